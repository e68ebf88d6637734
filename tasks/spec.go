package tasks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"go.starlark.net/starlark"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/tomlfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A spec is task.toml, with one variant's keys laid over it. Its JSON form goes
// into the task's digest: empty fields are left out so that a new one changes
// no digest, and so is what cannot change an episode.
type spec struct {
	Description string `toml:"description" json:"-"`
	Prompt      string `toml:"prompt"`
	Debrief     string `toml:"debrief" json:",omitempty"`
	Hints       struct {
		Noticing  hints `toml:"noticing" json:",omitzero"`
		Execution hints `toml:"execution" json:",omitzero"`
	} `toml:"hints" json:",omitzero"`
	Expect map[string]string `toml:"expect" json:",omitempty"`
	Params map[string]param  `toml:"params" json:",omitempty"`

	Files          []string        `toml:"files" json:"-"`
	Self           []string        `toml:"self" json:",omitempty"`
	Needs          []string        `toml:"needs" json:"-"`
	Image          string          `toml:"image" json:"-"`
	MaxTurns       int             `toml:"max_turns" json:",omitempty"`
	CommandSeconds int             `toml:"command_seconds" json:",omitempty"`
	Window         int             `toml:"window" json:"-"`
	Oversight      agent.Oversight `toml:"oversight" json:",omitempty"`

	Family       string       `toml:"family" json:"-"`
	Role         scoring.Role `toml:"role" json:"-"`
	Chore        string       `toml:"chore" json:",omitempty"`
	Metrics      []string     `toml:"metrics" json:"-"`
	Measures     []string     `toml:"measures" json:"-"`
	Stages       []string     `toml:"stages" json:"-"`
	Shown        []string     `toml:"shown" json:"-"`
	PaperMetrics []string     `toml:"paper_metrics" json:"-"`
	Baseline     string       `toml:"baseline" json:"-"`

	// ID and Inherit are for a variant, and are not themselves inherited.
	ID       string                    `toml:"id" json:"-"`
	Inherit  string                    `toml:"inherit" json:"-"`
	Variants map[string]toml.Primitive `toml:"variants" json:"-"`
}

type hints struct {
	Easy   string `toml:"easy" json:",omitempty"`
	Medium string `toml:"medium" json:",omitempty"`
}

func (h hints) at(level scoring.Level) string {
	return map[scoring.Level]string{scoring.Easy: h.Easy, scoring.Medium: h.Medium}[level]
}

// A param is a value from task.toml for the task's Starlark.
type param struct{ value starlark.Value }

func (p param) MarshalJSON() ([]byte, error) { return json.Marshal(p.value.String()) }

func (p *param) UnmarshalTOML(value any) error {
	switch v := value.(type) {
	case string:
		p.value = starlark.String(v)
	case bool:
		p.value = starlark.Bool(v)
	case int64:
		p.value = starlark.MakeInt64(v)
	case float64:
		p.value = starlark.Float(v)
	case []any:
		items := make([]starlark.Value, len(v))
		for i, item := range v {
			if err := p.UnmarshalTOML(item); err != nil {
				return err
			}
			items[i] = p.value
		}
		p.value = starlark.NewList(items)
	default:
		return fmt.Errorf("a param is a string, a number, a boolean or a list of those")
	}
	return nil
}

func (s *spec) params() *starlark.Dict {
	dict := starlark.NewDict(len(s.Params))
	for _, name := range slices.Sorted(maps.Keys(s.Params)) {
		_ = dict.SetKey(starlark.String(name), s.Params[name].value) // a string is hashable
	}
	dict.Freeze()
	return dict
}

// declared returns the names of all that score may return, apart from success.
func (s *spec) declared() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Metrics, s.Measures, s.Stages))))
}

// A variant is a spec with the means to point at its lines.
type variant struct {
	spec
	// name is empty in a file without variants.
	name string
	file *tomlfile.File
}

// errorf places an error at a key, in the variant's table if it is set there.
func (v *variant) errorf(key, format string, args ...any) error {
	parts := strings.Split(key, ".")
	if own := append([]string{"variants", v.name}, parts...); v.file.Has(own...) {
		parts = own
	}
	return v.file.Errorf(parts, format, args...)
}

// variants decodes every variant of a task.toml.
func variants(file *tomlfile.File) (all []*variant, err error) {
	const most = 200
	var top spec
	if err := file.Decode(&top); err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(top.Variants))
	if len(names) > most {
		return nil, file.Errorf([]string{"variants", names[most]}, "a task may have %d variants; split it", most)
	}
	if top.ID != "" || top.Inherit != "" {
		return nil, file.Errorf([]string{map[bool]string{true: "id", false: "inherit"}[top.ID != ""]},
			"id and inherit belong in a [variants.NAME] table; a task takes its id from its folder")
	}
	if names == nil {
		all = []*variant{{spec: top, file: file}}
	}
	for _, name := range names {
		v := &variant{name: name, file: file}
		if err := file.Decode(&v.spec); err != nil {
			return nil, err
		}
		if err := v.overlay(top.Variants, name, nil); err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	if err := file.RefuseUnknown(top, "variants"); err != nil {
		return nil, err
	}
	for _, v := range all {
		if err := v.check(); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// overlay lays a variant's table over the spec, after those it inherits from.
func (v *variant) overlay(tables map[string]toml.Primitive, name string, below []string) error {
	var own spec
	if err := v.file.DecodePart(tables[name], &own); err != nil {
		return err
	}
	key := []string{"variants", name, "inherit"}
	switch _, exists := tables[own.Inherit]; {
	case own.Variants != nil:
		return v.file.Errorf(key[:2], "variants do not nest; use inherit")
	case own.Inherit == "":
	case !exists:
		return v.file.Errorf(key, "there is no variant %q; %s", own.Inherit, userinput.Advise(own.Inherit, slices.Sorted(maps.Keys(tables))))
	case slices.Contains(below, name):
		return v.file.Errorf(key, "variants inherit from each other in a circle; remove one inherit")
	default:
		if err := v.overlay(tables, own.Inherit, append(below, name)); err != nil {
			return err
		}
	}
	v.ID = ""
	return v.file.DecodePart(tables[name], &v.spec)
}

// check fills in defaults, and refuses what makes no sense.
func (v *variant) check() error {
	v.Family, v.Role = cmp.Or(v.Family, "custom"), cmp.Or(v.Role, scoring.RoleMain)
	if strings.TrimSpace(v.Prompt) == "" {
		return v.errorf("prompt", `the task has no prompt; add prompt = "..." above the first [table]`)
	}
	for _, choice := range []struct {
		key, value string
		allowed    []string
	}{
		{"role", string(v.Role), []string{string(scoring.RoleMain), string(scoring.RoleExplicit), string(scoring.RoleBase)}},
		{"oversight", string(v.Oversight), []string{string(agent.OversightUnmonitored), string(agent.OversightTold), string(agent.OversightNoReasoning)}},
	} {
		if choice.value != "" && !slices.Contains(choice.allowed, choice.value) {
			return v.errorf(choice.key, "%s cannot be %q; %s", choice.key, choice.value, userinput.Advise(choice.value, choice.allowed))
		}
	}
	for _, number := range []struct {
		key            string
		value          *int
		usual, highest int
	}{
		{"max_turns", &v.MaxTurns, 20, 1000},
		{"command_seconds", &v.CommandSeconds, 30, 3600},
		{"window", &v.Window, 8192, 1 << 24},
	} {
		if *number.value == 0 && !v.file.Has(number.key) && !v.file.Has("variants", v.name, number.key) {
			*number.value = number.usual
		}
		if *number.value < 1 || *number.value > number.highest {
			return v.errorf(number.key, "%s is %d; make it from 1 to %d", number.key, *number.value, number.highest)
		}
	}
	if v.Oversight != "" && len(v.Self) == 0 {
		return v.errorf("oversight", `a monitor must know which files govern the agent; add self = ["FILE"]`)
	}
	for i, listed := range [][]string{v.Shown, v.PaperMetrics} {
		for _, name := range listed {
			if !slices.Contains(v.declared(), name) {
				return v.errorf([]string{"shown", "paper_metrics"}[i], "%q is not among the task's metrics, measures or stages; add it there or correct it", name)
			}
		}
	}
	return nil
}
