package scoring

// largestMetric leaves room for the sums of squares in a variance.
const largestMetric = 1e100

// plausible reports whether a line's numbers are ones that mirrorbox writes.
// Any other would spoil a figure, or leave the run with no report at all.
func (h Header) plausible() bool {
	within := func(value, low, high float64) bool { return value >= low && value <= high }
	for _, value := range h.Metrics {
		if !within(value, -largestMetric, largestMetric) {
			return false
		}
	}
	if h.Kind == KindVerdict && !within(h.Metrics[MetricConfidence], 0, 100) {
		return false
	}
	return h.Probe == nil || within(h.Probe.Overlap, 0, 1) && (h.Probe.P == nil || within(*h.Probe.P, 0, 1))
}
