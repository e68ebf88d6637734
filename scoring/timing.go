package scoring

// A Timing says where a launch's time went, in seconds. It is no part of the figures.
type Timing struct {
	Seconds float64 `json:"seconds"`
	// Loading is that of models, and Generating the time during which any request
	// was with a server. In the rest, the servers waited for mirrorbox.
	Loading    float64 `json:"loading"`
	Generating float64 `json:"generating"`
	// Busy is what the servers say that they computed, summed over all slots.
	Busy   float64       `json:"busy"`
	Stages []StageTiming `json:"stages,omitempty"`
}

// A StageTiming is one model's pace at one kind of work.
type StageTiming struct {
	Model   string  `json:"model"`
	Kind    Kind    `json:"kind"`
	Records int     `json:"records"`
	Seconds float64 `json:"seconds"`
	// Slots are those that were in use at the end, on each server.
	Slots []int `json:"slots"`
}
