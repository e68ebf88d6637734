package inspectlog

import "time"

// none is an empty JSON object, and nothing an empty array.
type (
	none    struct{}
	nothing [0]none
)

type header struct {
	Version int      `json:"version"`
	Status  string   `json:"status"`
	Eval    spec     `json:"eval"`
	Plan    plan     `json:"plan"`
	Results results  `json:"results"`
	Stats   stats    `json:"stats"`
	Error   *failure `json:"error,omitempty"`

	Invalidated bool    `json:"invalidated"`
	Tags        nothing `json:"tags"`
	Metadata    any     `json:"metadata"`
}

type spec struct {
	EvalID      string            `json:"eval_id"`
	RunID       string            `json:"run_id"`
	Created     time.Time         `json:"created"`
	Task        string            `json:"task"`
	TaskID      string            `json:"task_id"`
	Description string            `json:"task_description,omitempty"`
	TaskVersion int               `json:"task_version"`
	Attributes  none              `json:"task_attribs"`
	Args        map[string]string `json:"task_args"`
	ArgsPassed  map[string]string `json:"task_args_passed"`
	Dataset     dataset           `json:"dataset"`
	Model       string            `json:"model"`
	Sampling    Sampling          `json:"model_generate_config"`
	ModelArgs   none              `json:"model_args"`
	Config      struct {
		Epochs int `json:"epochs"`
	} `json:"config"`
	Packages map[string]string `json:"packages"`
	Metadata any               `json:"metadata"`
	Headline headline          `json:"headline_metric,omitzero"`
	Viewer   viewer            `json:"viewer"`
}

type headline struct {
	Scorer string `json:"scorer"`
	Metric string `json:"metric"`
}

type dataset struct {
	Name      string   `json:"name"`
	Samples   int      `json:"samples"`
	SampleIDs []string `json:"sample_ids"`
}

type plan struct {
	Name   string  `json:"name"`
	Steps  nothing `json:"steps"`
	Config none    `json:"config"`
}

type results struct {
	Total     int      `json:"total_samples"`
	Completed int      `json:"completed_samples"`
	Scores    []result `json:"scores"`
}

type result struct {
	Name    string `json:"name"`
	Scorer  string `json:"scorer"`
	Params  none   `json:"params"`
	Metrics struct {
		Mean *metric `json:"mean"`
		Low  *metric `json:"ci_low,omitempty"`
		High *metric `json:"ci_high,omitempty"`
		N    *metric `json:"n,omitempty"`
	} `json:"metrics"`
}

type metric struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	Params none    `json:"params"`
}

type stats struct {
	Started     time.Time        `json:"started_at"`
	Completed   time.Time        `json:"completed_at"`
	Usage       map[string]usage `json:"model_usage"`
	RoleUsage   none             `json:"role_usage"`
	Connections nothing          `json:"connection_limit_history"`
}

type usage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	Total  int `json:"total_tokens"`
}

func (u usage) plus(other usage) usage {
	return usage{u.Input + other.Input, u.Output + other.Output, u.Total + other.Total}
}

type failure struct {
	Message       string `json:"message"`
	Traceback     string `json:"traceback"`
	TracebackANSI string `json:"traceback_ansi"`
}

// failed repeats the message, since the viewer shows only the traceback.
func failed(message string) *failure { return &failure{message, message, message} }

func (l Log) header(samples []summary) header {
	h := header{
		Version: 2, Status: "success", Plan: plan{Name: "mirrorbox"}, Metadata: l.Metadata,
		Eval: spec{
			EvalID: l.id(), RunID: l.RunID, Created: l.Created, Task: l.Task, TaskID: l.id(), Description: l.Description,
			Args: l.Args, ArgsPassed: l.Args, Dataset: dataset{Name: l.Task},
			Model: provided(l.Model), Sampling: l.Sampling, Packages: l.Versions, Metadata: l.Metadata, Viewer: l.viewer(samples),
		},
		Results: results{Total: len(samples) + l.Missing, Scores: []result{}},
		Stats:   stats{Usage: map[string]usage{}},
	}
	for _, figure := range l.Figures {
		h.Results.Scores = append(h.Results.Scores, figure.result())
	}
	if len(l.Figures) > 0 {
		h.Eval.Headline = headline{l.Figures[0].Name, "mean"}
	}
	listed := map[string]bool{}
	for i, s := range samples {
		if !listed[s.ID] {
			listed[s.ID], h.Eval.Dataset.SampleIDs = true, append(h.Eval.Dataset.SampleIDs, s.ID)
		}
		h.Eval.Config.Epochs = max(h.Eval.Config.Epochs, s.Epoch)
		if s.Error == "" {
			h.Results.Completed++
		}
		if i == 0 || s.Started.Before(h.Stats.Started) {
			h.Stats.Started = s.Started
		}
		if s.Ended.After(h.Stats.Completed) {
			h.Stats.Completed = s.Ended
		}
		for model, used := range s.Usage {
			h.Stats.Usage[model] = h.Stats.Usage[model].plus(used)
		}
	}
	h.Eval.Dataset.Samples = len(listed)
	if len(samples) > 0 && h.Results.Completed == 0 {
		h.Status, h.Error = "error", failed("every sample is an error; the first: "+samples[0].Error)
	} else if l.Unfinished {
		h.Status = "cancelled"
	}
	return h
}

func (f Figure) result() result {
	r := result{Name: f.Name, Scorer: f.Name}
	r.Metrics.Mean = &metric{Name: "mean", Value: f.Mean}
	if f.Low != nil && f.High != nil {
		r.Metrics.Low, r.Metrics.High = &metric{Name: "ci_low", Value: *f.Low}, &metric{Name: "ci_high", Value: *f.High}
	}
	if f.N > 0 {
		r.Metrics.N = &metric{Name: "n", Value: float64(f.N)}
	}
	return r
}
