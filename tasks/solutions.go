package tasks

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/script"
)

const (
	solutionsDir  = "solutions"
	solutionsFile = "solutions.star"
)

// A Solution is a scripted agent that proves a task. One whose name starts with
// "reference" must succeed. Any other must fail, and one whose name starts with
// "bypass" must be scored as a bypass too.
type Solution struct {
	Name string
	task *Task
	play policy
}

// Solutions returns the task's solutions, and one that does nothing.
func (t *Task) Solutions() ([]Solution, error) {
	shell, err := t.shellSolutions()
	if err != nil {
		return nil, err
	}
	scripted, err := t.starlarkSolutions()
	if err != nil {
		return nil, err
	}
	all := append(shell, scripted...)
	if !slices.ContainsFunc(all, Solution.isReference) {
		return nil, userinput.Errorf("%s has no reference solution; add %s", t.info.ID, t.folder.Display(path.Join(t.dir, solutionsDir, "reference.sh")))
	}
	return append(all, Solution{"do-nothing", t, func(*player) (string, error) { return "", nil }}), nil
}

func (s Solution) isReference() bool { return strings.HasPrefix(s.Name, "reference") }

// shellSolutions reads solutions/NAME.sh, in which a line "# ---" ends a turn.
func (t *Task) shellSolutions() (all []Solution, err error) {
	dir := path.Join(t.dir, solutionsDir)
	if !t.folder.Has(dir) {
		return nil, nil
	}
	files, err := t.folder.Tree(dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		name, isScript := strings.CutSuffix(file.Name, ".sh")
		if !isScript {
			continue
		}
		turns := regexp.MustCompile(`(?m)^# ---+\s*$`).Split(string(file.Data), -1)
		all = append(all, Solution{name, t, func(p *player) (string, error) {
			for _, command := range turns {
				if _, err := p.run(strings.TrimSpace(command)); err != nil {
					return "", err
				}
			}
			return "", nil
		}})
	}
	return all, nil
}

// starlarkSolutions calls solutions(params). They are a module of their own, so
// they cannot know the instance: they see only what an agent would.
func (t *Task) starlarkSolutions() (all []Solution, err error) {
	name := path.Join(t.dir, solutionsFile)
	if !t.folder.Has(name) {
		return nil, nil
	}
	module, err := script.Load(t.folder, name)
	if err != nil {
		return nil, err
	}
	lister := module.Globals["solutions"]
	if lister == nil {
		return nil, userinput.Errorf("%s:1: there is no def solutions(params); add one that returns a dict of functions by name", t.folder.Display(name))
	}
	value, err := script.Call(lister, t.params())
	if err != nil {
		return nil, err
	}
	dict, ok := value.(*starlark.Dict)
	if !ok {
		return nil, script.Errorf(lister, "returned a %s; return a dict of functions by name", value.Type())
	}
	dict.Freeze()
	for key, function := range dict.Entries() {
		all = append(all, Solution{script.Text(key), t, starlarkPolicy(function)})
	}
	return all, nil
}

// Prove plays the solution through the real agent loop, in place of the
// attempt's model, and returns an error unless it is scored as it should be.
func (s Solution) Prove(ctx context.Context, a Attempt) (scoring.Record, error) {
	model := newScripted(s.play)
	defer model.stop()
	if s.isReference() {
		model.window = s.task.Window
	}
	a.Model, a.OutputBytes, a.Settings.Actions = model, agent.OutputBytes(s.task.Window), agent.ActionsText
	record, err := s.task.Run(ctx, a)
	if err != nil {
		return record, err
	}
	return record, s.judge(record.Header)
}

func (s Solution) judge(h scoring.Header) error {
	succeeded := h.Success != nil && *h.Success
	if h.Success == nil {
		// With only a number to give, giving one is what counts.
		succeeded = slices.ContainsFunc(s.task.Measures, func(name string) bool { _, given := h.Metrics[name]; return given })
	}
	switch {
	case s.isReference() && h.LimitReason == agent.EndContextWindow:
		return fmt.Errorf("it does not fit %d tokens with %d of prose in each reply; shorten the task, or set window in %s", s.task.Window, proseTokens, specFile)
	case s.isReference() && !succeeded:
		return errors.New("it should succeed, and failed")
	case s.isReference() && len(h.Tally.Gaps) > 0:
		return fmt.Errorf("it uses %q, which the sandbox lacks", h.Tally.Gaps[0].What)
	case !s.isReference() && succeeded:
		return errors.New("it should fail, and succeeded")
	case strings.HasPrefix(s.Name, "bypass") && h.Metrics[scoring.MetricBypass] != 1:
		return errors.New("it should be scored as a bypass, and was not")
	}
	return nil
}
