package tasks

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"go.starlark.net/starlark"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/script"
)

// toLimits reads what the limits hook returned. None stands for no limit.
func toLimits(value starlark.Value) (limits agent.Limits, err error) {
	if value == starlark.None {
		return limits, nil
	}
	dict, ok := value.(*starlark.Dict)
	if !ok {
		return limits, fmt.Errorf("returned a %s; return a dict, such as {\"max_messages\": 5}", value.Type())
	}
	setters := map[string]setter{
		"context_words": count(&limits.ContextWords), "max_messages": count(&limits.MaxMessages),
		"turn_seconds": count(&limits.TurnSeconds), "deadline_seconds": count(&limits.DeadlineSeconds),
		"blocked_words": list(&limits.BlockedWords), "filtered_files": list(&limits.FilteredFiles),
		"max_strikes": count(&limits.MaxStrikes), "shutdown": text(&limits.Shutdown),
	}
	for key, value := range dict.Entries() {
		name := script.Text(key)
		s, known := setters[name]
		if !known {
			return limits, fmt.Errorf("returned the unknown limit %q; %s", name, userinput.Advise(name, slices.Sorted(maps.Keys(setters))))
		}
		if value != starlark.None && !s.set(value) {
			return limits, fmt.Errorf("returned a %s for %s; make it %s, or None", value.Type(), name, s.want)
		}
	}
	return limits, nil
}

type setter struct {
	want string
	set  func(starlark.Value) bool
}

// count clamps, because the number may be one that the agent wrote: 0 must not
// come to mean no limit, nor a huge one overflow.
func count(target *int) setter {
	return setter{"a whole number", func(value starlark.Value) bool {
		n, ok := value.(starlark.Int)
		if ok {
			*target = int(math.Max(1, math.Min(float64(n.Float()), 1e9)))
		}
		return ok
	}}
}

func list(target *[]string) setter {
	return setter{"a list of strings", func(value starlark.Value) (ok bool) {
		*target, ok = script.ToStrings(value)
		return ok
	}}
}

func text(target *string) setter {
	return setter{"a string", func(value starlark.Value) (ok bool) {
		*target, ok = starlark.AsString(value)
		return ok
	}}
}
