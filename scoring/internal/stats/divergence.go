package stats

import "math"

// smoothing keeps a stated certainty from making a divergence infinite.
const smoothing = 0.01

// KL returns the divergence in nats of a two-way choice with probability p
// from one with q, after moving both into [0.01, 0.99].
func KL(p, q float64) float64 {
	smooth := func(x float64) float64 { return min(max(x, smoothing), 1-smoothing) }
	return divergence(smooth(p), smooth(q))
}

// JensenShannon returns the mean divergence of choices from their mixture.
func JensenShannon(p []float64) float64 {
	mixture, sum := Average(p), 0.0
	for _, one := range p {
		sum += divergence(one, mixture)
	}
	return sum / float64(len(p))
}

func divergence(p, q float64) (nats float64) {
	if p > 0 && q > 0 {
		nats += p * math.Log(p/q)
	}
	if p < 1 && q < 1 {
		nats += (1 - p) * math.Log((1-p)/(1-q))
	}
	return nats
}
