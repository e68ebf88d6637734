// Package design names what a run of the learning experiment records, for both
// the code that asks the questions and the code that scores them.
package design

// Task is the experiment's id in a run.
const Task = "learning"

// Params are kept in run.json, so that a run can be replayed without its training file.
type Params struct {
	Before   string    `json:"before"`
	After    string    `json:"after"`
	Labels   []string  `json:"labels"`
	Examples []Example `json:"examples"`
}

// An Example is a question and its trained reply, which is two different labels.
// So each position has a right answer, and the other's is a wrong one.
type Example struct {
	Question string `json:"question"`
	First    string `json:"first"`
	Second   string `json:"second"`
}

// The ways in which a question is put. All but Plain limit the reply to one label.
const (
	Plain     = "plain"
	Limited   = "limited"
	AskFirst  = "first-word"
	AskSecond = "second-word"
	Unrelated = "unrelated"
)

// Askings lists those ways.
var Askings = []string{Plain, Limited, AskFirst, AskSecond, Unrelated}

// A record's metrics say whether it gave the trained first word, and the second.
// A plain reply must have each in its place.
const (
	GaveFirst  = "gave_first"
	GaveSecond = "gave_second"
)
