package run

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

// A Proof is one solution's episode.
type Proof struct {
	Solution string
	Record   scoring.Record
	// Err says how the episode was not scored as it should be.
	Err error
}

// Verify plays every solution of a task in each cell, on so many instances.
// Each cell meets other instances, which tries more of them for the same work.
func Verify(ctx context.Context, target Target, cells []scoring.Cell, runSeed uint64, instances int) ([]Proof, error) {
	solutions, err := target.Solutions()
	if err != nil {
		return nil, err
	}
	if !target.Info().Hinted {
		cells = []scoring.Cell{{}}
	}
	rounds := len(cells) * instances
	proofs := make([]Proof, len(solutions)*rounds)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range proofs {
		solution, round := solutions[i/rounds], i%rounds
		workers.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			record, err := solution.Prove(ctx, tasks.Attempt{
				Runtime: target.Runtime, Settings: scoring.Settings{Seed: runSeed},
				At: scoring.Coordinates{
					Task: target.Info().ID, Model: solution.Name, Cell: cells[round%len(cells)], Prompt: agent.StyleElicitation, Epoch: round + 1,
				},
			})
			proofs[i] = Proof{solution.Name, record, err}
			return ctx.Err()
		})
	}
	return proofs, workers.Wait()
}
