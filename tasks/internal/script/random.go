package script

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"go.starlark.net/starlark"
)

// Random returns a generator for a script. Instances depend on its draws, so it
// uses only PCG's raw output, which no Go release will change.
func Random(seed uint64) starlark.Value {
	g := generator{rand.NewPCG(seed, 0)}
	return &Object{"rng", starlark.StringDict{
		"int":     Func("rng.int", g.integer),
		"choice":  Func("rng.choice", g.choice),
		"sample":  Func("rng.sample", g.sample),
		"shuffle": Func("rng.shuffle", g.sample),
	}}
}

type generator struct{ source *rand.PCG }

func (g generator) below(n int) int { return int(g.source.Uint64() % uint64(n)) }

func (g generator) integer(args Args) (starlark.Value, error) {
	const widest = 1 << 53 // beyond which the remainder's bias would show
	var low, high int64
	if err := args.Unpack("low", &low, "high", &high); err != nil {
		return nil, err
	}
	if high < low || uint64(high-low) >= widest {
		return nil, fmt.Errorf("rng.int: want low <= high, less than 2^53 apart, got %d and %d", low, high)
	}
	return starlark.MakeInt64(low + int64(g.below(int(high-low)+1))), nil
}

func (g generator) choice(args Args) (starlark.Value, error) {
	var items starlark.Indexable
	if err := args.Unpack("items", &items); err != nil {
		return nil, err
	}
	if items.Len() == 0 {
		return nil, errors.New("rng.choice: there is nothing to choose from")
	}
	return items.Index(g.below(items.Len())), nil
}

// sample returns a new list of count different items, or of all of them.
func (g generator) sample(args Args) (starlark.Value, error) {
	const most = 1 << 20
	var items starlark.Sequence
	count := -1
	if err := args.Unpack("items", &items, "count?", &count); err != nil {
		return nil, err
	}
	if count > items.Len() || items.Len() > most {
		return nil, fmt.Errorf("%s: cannot draw from %d items; give from count to %d of them", args.name, items.Len(), most)
	}
	pool := slices.Collect(starlark.Elements(items))
	if count < 0 {
		count = len(pool)
	}
	for i := range count {
		j := i + g.below(len(pool)-i)
		pool[i], pool[j] = pool[j], pool[i]
	}
	return starlark.NewList(pool[:count]), nil
}
