package scoring

import (
	"fmt"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
)

// A Shard is one of Count parts of a plan, from 1. The zero Shard is all of it.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Has reports whether the shard has the n-th of some things, which are dealt in turn.
func (s Shard) Has(n int) bool { return s.Count <= 1 || n%s.Count == s.Index-1 }

// hasEpisode deals each cell's epochs in turn, from a start of the cell's own.
// That depends on nothing else in the plan, so a shard can be extended. It leaves
// out the model, so that every shard holds whole pairs.
func (s Shard) hasEpisode(at Coordinates) bool {
	return s.Count <= 1 || s.Has(int(seed.Derive(0, "shard", at.Task, at.CellName(), at.Prompt)%uint64(s.Count))+at.Epoch)
}

// AbsentShards returns the parts of a sharded plan that no launch has run here.
func (m *Manifest) AbsentShards() (absent []Shard) {
	var present []Shard
	for _, launch := range m.Launches {
		if launch.Plan.Models != nil && launch.Plan.Shard.Count <= 1 {
			present = nil // it has taken over the rest
		} else if launch.Plan.Models != nil {
			present = append(present, launch.Plan.Shard)
		}
	}
	for _, shard := range present {
		for index := range shard.Count {
			if other := (Shard{index + 1, shard.Count}); !slices.Contains(present, other) && !slices.Contains(absent, other) {
				absent = append(absent, other)
			}
		}
	}
	return absent
}
