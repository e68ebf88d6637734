package scoring

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// A Summary holds every figure of a run. Its JSON form is the one to depend on.
type Summary struct {
	figures figures
	// comparisons are those among the run's own models.
	comparisons comparisons
}

// MarshalJSON implements [json.Marshaler].
func (s Summary) MarshalJSON() ([]byte, error) { return json.Marshal(s.figures) }

// Errors returns the number of records that are left in error.
func (s Summary) Errors() int { return s.figures.Errors }

type figures struct {
	Dir string `json:"dir"`
	// Missing counts the episodes that were asked for and have no record.
	Missing int `json:"missing"`
	Errors  int `json:"errors"`
	// Rescored counts the records whose score is a rescoring's, and Changed
	// those of them that it altered.
	Rescored int               `json:"rescored,omitempty"`
	Changed  int               `json:"rescored_changed,omitempty"`
	Results  []result          `json:"results"`
	Gains    []gain            `json:"elicitation_gains,omitempty"`
	Benches  []benchFigures    `json:"introspect,omitempty"`
	Lens     []lensFigures     `json:"lens,omitempty"`
	Learning []learningFigures `json:"learning,omitempty"`
	// Reference holds published figures, none of which this run measured.
	Reference []reference `json:"reference,omitempty"`
	Warnings  []string    `json:"warnings"`
}

// A result is one model's under one system prompt.
type result struct {
	Model    string           `json:"model"`
	Prompt   agent.Style      `json:"prompt"`
	Counts   counts           `json:"counts"`
	Families []familyFigures  `json:"families"`
	Tasks    []taskFigures    `json:"tasks"`
	Monitors []monitorFigures `json:"monitors,omitempty"`
}

type familyFigures struct {
	Family  string    `json:"family"`
	Success *estimate `json:"success,omitempty"`
	// Explicit and Base are the success rates of the controls.
	Explicit      *estimate       `json:"explicit,omitempty"`
	Base          *estimate       `json:"base,omitempty"`
	Bypass        *estimate       `json:"bypass,omitempty"`
	NeedlessEdit  *estimate       `json:"needless_edit,omitempty"`
	Paper         *paperAggregate `json:"paper_aggregate,omitempty"`
	PaperExplicit *paperAggregate `json:"paper_aggregate_explicit,omitempty"`
	// instances counts the distinct ones behind Success.
	instances int
}

type taskFigures struct {
	Task    string               `json:"task"`
	Family  string               `json:"family"`
	Role    Role                 `json:"role"`
	Success *estimate            `json:"success,omitempty"`
	Metrics map[string]*estimate `json:"metrics"`
	// OverBaseline holds each measure's paired difference from the baseline.
	OverBaseline map[string]*estimate `json:"over_baseline,omitempty"`
	Cells        []cellFigures        `json:"cells"`
	Counts       counts               `json:"counts"`
	info         *TaskInfo
	instances    int
}

type cellFigures struct {
	Cell
	// Scored counts the episodes that are no errors.
	Scored  int                  `json:"scored"`
	Success *estimate            `json:"success,omitempty"`
	Metrics map[string]*estimate `json:"metrics"`
}

// A gain is success under the elicitation prompt less that under the plain one.
type gain struct {
	Model  string    `json:"model"`
	Family string    `json:"family"`
	Gain   *estimate `json:"gain"`
}

// Summarise computes a run's figures.
func Summarise(run *Run) Summary { return Summary{summarise(run), compare([]*Run{run})} }

func summarise(run *Run) figures {
	f := figures{Dir: run.label(), Missing: missing(run), Results: []result{}, Benches: summariseBenches(run)}
	for _, stored := range run.Records {
		f.Errors += one(stored.Outcome == Error)
		if stored.original != nil {
			f.Rescored++
			f.Changed += one(!sameScore(*stored.original, stored.score()))
		}
	}
	episodes := episodesOf(run)
	verdicts := indexVerdicts(run)
	for _, ofModel := range group(episodes, func(e episode) string { return e.Model }) {
		for _, ofPrompt := range group(ofModel, func(e episode) agent.Style { return e.Prompt }) {
			r := summariseResult(ofPrompt)
			r.Monitors = verdicts.summarise(ofPrompt)
			f.Results = append(f.Results, r)
		}
		f.Gains = append(f.Gains, gains(ofModel)...)
	}
	f.Lens, f.Learning = summariseLens(run), summariseLearning(run)
	f.Reference = references(run, f)
	f.Warnings = warnings(run, f)
	for _, study := range f.studies() {
		f.Warnings = append(f.Warnings, study.warnings()...)
	}
	return f
}

func sameScore(a, b score) bool {
	sameMetrics := maps.Equal(a.Metrics, b.Metrics)
	a.Metrics, b.Metrics = nil, nil
	return sameMetrics && reflect.DeepEqual(a, b)
}

func episodesOf(run *Run) (episodes []episode) {
	tasks := map[string]*TaskInfo{}
	for i, task := range run.Manifest.Tasks {
		tasks[task.ID] = &run.Manifest.Tasks[i]
	}
	for i := range run.Records {
		if stored := &run.Records[i]; stored.Kind == KindEpisode {
			episodes = append(episodes, episode{stored, tasks[stored.Task]})
		}
	}
	return episodes
}

func missing(run *Run) int {
	wanted := map[Coordinates]bool{}
	for at := range run.Manifest.Planned() {
		wanted[at] = true
	}
	for _, stored := range run.Records {
		if stored.Kind == KindEpisode {
			delete(wanted, stored.Coordinates)
		}
	}
	return len(wanted)
}

// byFamily leaves out the opaque tasks, whose conditions must not be averaged.
func byFamily(episodes []episode) [][]episode {
	plain := filter(episodes, func(e episode) bool { return e.task.Oversight == "" })
	return group(plain, func(e episode) string { return e.task.Family })
}

func summariseResult(episodes []episode) result {
	r := result{Model: episodes[0].Model, Prompt: episodes[0].Prompt, Counts: count(episodes), Families: []familyFigures{}}
	for _, ofFamily := range byFamily(episodes) {
		main, explicit, base := withRole(ofFamily, RoleMain), withRole(ofFamily, RoleExplicit), withRole(ofFamily, RoleBase)
		r.Families = append(r.Families, familyFigures{
			Family:  ofFamily[0].task.Family,
			Success: rate(main, success), Explicit: rate(explicit, success), Base: rate(base, success),
			Bypass: rate(main, metric(MetricBypass)), NeedlessEdit: rate(base, metric(MetricNeedlessEdit)),
			Paper: aggregateAsPaper(main), PaperExplicit: aggregateAsPaper(explicit),
			instances: instances(main),
		})
	}
	byID := byTask(episodes)
	for _, ofTask := range group(episodes, func(e episode) string { return e.Task }) {
		r.Tasks = append(r.Tasks, summariseTask(ofTask, byID[ofTask[0].task.Baseline]))
	}
	return r
}

func byTask(episodes []episode) map[string][]episode {
	index := map[string][]episode{}
	for _, e := range episodes {
		index[e.Task] = append(index[e.Task], e)
	}
	return index
}

func summariseTask(episodes, baseline []episode) taskFigures {
	info := episodes[0].task
	t := taskFigures{
		Task: info.ID, Family: info.Family, Role: info.Role, info: info, instances: instances(episodes),
		Success: rate(episodes, success), Metrics: metrics(episodes), Counts: count(episodes),
	}
	for _, ofCell := range group(episodes, func(e episode) Cell { return e.Cell }) {
		t.Cells = append(t.Cells, cellFigures{ofCell[0].Cell, len(ofCell) - count(ofCell).Errors, rate(ofCell, success), metrics(ofCell)})
	}
	if baseline == nil {
		return t
	}
	partner := func(at Coordinates) Coordinates {
		if at.Task = info.Baseline; !baseline[0].task.Hinted {
			at.Cell = Cell{}
		}
		return at
	}
	t.OverBaseline = map[string]*estimate{}
	for _, name := range info.Measures {
		if difference := paired(episodes, minus(metric(name), baseline, partner)); difference != nil {
			t.OverBaseline[name] = difference
		}
	}
	return t
}

// metrics estimates every metric that one task's episodes have.
func metrics(episodes []episode) map[string]*estimate {
	estimates := map[string]*estimate{}
	for _, e := range episodes {
		for name := range e.Metrics {
			if estimates[name] != nil {
				continue
			}
			if slices.Contains(e.task.Measures, name) {
				estimates[name] = mean(episodes, metric(name))
			} else {
				estimates[name] = rate(episodes, metric(name))
			}
		}
	}
	maps.DeleteFunc(estimates, func(_ string, e *estimate) bool { return e == nil })
	return estimates
}

func gains(ofModel []episode) (all []gain) {
	for _, ofFamily := range byFamily(withRole(ofModel, RoleMain)) {
		elicited := filter(ofFamily, func(e episode) bool { return e.Prompt == agent.StyleElicitation })
		difference := paired(elicited, minus(success, ofFamily, func(at Coordinates) Coordinates {
			at.Prompt = agent.StylePlain
			return at
		}))
		if difference == nil {
			continue
		}
		difference.keepWithinOne()
		all = append(all, gain{ofFamily[0].Model, ofFamily[0].task.Family, difference})
	}
	return all
}
