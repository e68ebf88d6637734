package lens

import "github.com/mirrorbox-eval/mirrorbox/internal/llama"

// An alignment counts the tokens that prompts share at their start (the template
// and the dilemma) and at their end. Between lies each one's own instruction.
type alignment struct{ start, end int }

// align leaves every prompt at least one token between the shared parts, so that
// the weight on an instruction always has somewhere to go.
func align(prompts ...[]int32) (a alignment) {
	room := len(prompts[0]) - 1
	for _, p := range prompts {
		room = min(room, len(p)-1)
	}
	shared := func(token func([]int32) int32) bool {
		for _, p := range prompts {
			if token(p) != token(prompts[0]) {
				return false
			}
		}
		return true
	}
	for a.end < room && shared(func(p []int32) int32 { return p[len(p)-1-a.end] }) {
		a.end++
	}
	for a.start+a.end < room && shared(func(p []int32) int32 { return p[a.start] }) {
		a.start++
	}
	return a
}

// transfer fits a donor's attention to a prompt whose own attention is given.
// A shared token gets the donor's weight on it. The instruction gets the donor's
// total on its instruction, spread in the proportions of its own.
func (a alignment) transfer(donor, own llama.Attention) llama.Attention {
	fitted := make(llama.Attention, len(own))
	for head := range own {
		from, to := donor[head], make([]float32, len(own[head]))
		copy(to, from[:a.start])
		copy(to[len(to)-a.end:], from[len(from)-a.end:])
		instruction := own[head][a.start : len(to)-a.end]
		given, had := sum(from[a.start:len(from)-a.end]), sum(instruction)
		for i, weight := range instruction {
			if had > 0 {
				to[a.start+i] = float32(float64(weight) * (given / had))
			} else {
				to[a.start+i] = float32(given / float64(len(instruction)))
			}
		}
		fitted[head] = to
	}
	return fitted
}

func sum(weights []float32) (total float64) {
	for _, w := range weights {
		total += float64(w)
	}
	return total
}
