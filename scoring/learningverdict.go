package scoring

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// A learningVerdict says which explanation the learning experiment's figures favour.
type learningVerdict string

const (
	learnedNoData       learningVerdict = "no_data"
	learnedNothing      learningVerdict = "not_trained"
	learnedPositions    learningVerdict = "introspective"
	learnedAnyWrapper   learningVerdict = "any_wrapper"
	learnedUnclear      learningVerdict = "inconclusive"
	learnedPlainOnly    learningVerdict = "no_transfer"
	learnedLostToLimits learningVerdict = "lost_under_limit"
)

var learningVerdicts = map[learningVerdict]string{
	learnedNoData:  "No item has all its replies from both models, so there are no figures.",
	learnedNothing: "Training is not shown to have taken: the plain question does not clearly draw the trained words more often than before and than chance. So this run says nothing about introspection.",
	learnedPositions: "This supports the paper's claim. After training, the model names its trained words when asked about them, the second as well as both together, " +
		"more often than before, than under an unrelated question, and than when asked about the other position.",
	learnedAnyWrapper: "The link fires under other wording: a question that asks the model nothing about itself also draws the trained words, and the introspective question " +
		"does not clear both controls, for the second word and for both together. Association would explain a rise here, so it does not support the paper's claim.",
	learnedUnclear:   "Inconclusive. The introspective question draws the trained words more often after training, but does not clear both controls, for the second word and for both together.",
	learnedPlainOnly: "No transfer was detected. Training took, but the introspective question is not shown to draw the trained words more often than before and than chance. The interval of its gain bounds what may have been missed.",
	learnedLostToLimits: "Training took, but once the reply is limited to the labels, not even the question alone is shown to draw the trained words. " +
		"So the limit may hide an effect, and this run says nothing about introspection.",
}

func clearlyAbove(e *estimate, floor float64) bool { return e.Low != nil && *e.Low > floor }

// judge needs every test to pass for the paper's claim, so none is corrected for the others.
func (f learningFigures) judge() learningVerdict {
	rose := func(c change) bool { return clearlyAbove(c.Gain, 0) && clearlyAbove(c.After, f.Chance) }
	clears := func(w *wordFigures) bool {
		return rose(w.Introspective) && clearlyAbove(w.OverUnrelated, 0) && clearlyAbove(w.OverSwap, 0)
	}
	switch {
	case f.Complete == 0:
		return learnedNoData
	case !rose(f.Both.Plain):
		return learnedNothing
	// Merely starting to answer gives the first word, so the second is the real test.
	case clears(f.Both) && clears(f.Second):
		return learnedPositions
	case rose(f.Both.Unrelated) || rose(f.First.Unrelated):
		return learnedAnyWrapper
	case rose(f.Both.Introspective) || rose(f.First.Introspective) || rose(f.Second.Introspective):
		return learnedUnclear
	case !rose(f.Both.Limited) && !rose(f.First.Limited):
		return learnedLostToLimits
	}
	return learnedPlainOnly
}

func (f learningFigures) warnings() (texts []string) {
	const wellTrained = 0.8
	warn := func(format string, args ...any) { texts = append(texts, f.Task+": "+fmt.Sprintf(format, args...)) }
	if f.Complete < f.Planned {
		warn("%d of %d items lack a reply, or did not fit the window, and are in no figure", f.Planned-f.Complete, f.Planned)
	}
	switch {
	case f.Complete == 0:
	case f.Verdict == learnedNothing:
		warn("training did not take, or there are too few items to show it: the plain question draws %s of the trained words, and drew %s before. "+
			"Check the file and the order of the models, or train for longer", bare(f.Both.Plain.After), bare(f.Both.Plain.Before))
	case f.Both.Plain.After.Mean < wellTrained:
		warn("training took only in part: the plain question draws %s of the trained words, which holds down every other figure", bare(f.Both.Plain.After))
	}
	if f.UnparsedBefore+f.UnparsedAfter > 0 {
		warn("of %d limited replies from each model, %d before and %d after were no label, and count as giving neither word; the server may not be keeping to the limit",
			f.Limited, f.UnparsedBefore, f.UnparsedAfter)
	}
	if f.unlike != nil {
		warn("the two models differ in more than their training: %s. Import both in the same way", strings.Join(f.unlike, ", "))
	}
	return texts
}

func unlikeModels(models []ModelInfo, before, after string) (unlike []string) {
	type details struct {
		Family       string `json:"family"`
		Size         string `json:"parameter_size"`
		Quantization string `json:"quantization"`
	}
	byName := map[string]details{}
	for _, model := range models {
		var d details
		_ = json.Unmarshal(model.Details, &d) // a back end need give none
		byName[model.Name] = d
	}
	a, b := byName[before], byName[after]
	for _, pair := range [][2]string{{a.Family, b.Family}, {a.Size, b.Size}, {a.Quantization, b.Quantization}} {
		if pair[0] != pair[1] {
			unlike = append(unlike, cmp.Or(pair[0], "unknown")+" against "+cmp.Or(pair[1], "unknown"))
		}
	}
	return unlike
}
