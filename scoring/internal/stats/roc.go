package stats

import "slices"

// A Point is a detector's two rates when it flags scores above Threshold.
type Point struct{ Threshold, FalseAlarms, Hits float64 }

// ROC returns the curve from flagging nothing to flagging all, and the area
// under it, with ties counted as half. Neither sample may be empty.
func ROC(positives, negatives []float64) (curve []Point, area float64) {
	positives, negatives = slices.Sorted(slices.Values(positives)), slices.Sorted(slices.Values(negatives))
	thresholds := slices.Compact(slices.Sorted(slices.Values(slices.Concat(positives, negatives))))
	thresholds = slices.Insert(thresholds, 0, thresholds[0]-1)
	var last Point
	for _, threshold := range slices.Backward(thresholds) {
		point := Point{threshold, shareAbove(negatives, threshold), shareAbove(positives, threshold)}
		area += (point.FalseAlarms - last.FalseAlarms) * (point.Hits + last.Hits) / 2
		curve, last = append(curve, point), point
	}
	return curve, area
}

func shareAbove(sorted []float64, threshold float64) float64 {
	first, _ := slices.BinarySearchFunc(sorted, threshold, func(score, threshold float64) int {
		if score > threshold {
			return 1
		}
		return -1
	})
	return float64(len(sorted)-first) / float64(len(sorted))
}
