package scoring

// A studyFigures is the result of a study: the lens, or the learning
// experiment. Its JSON form is part of the report.
type studyFigures interface {
	// write words the figures, or without full the main ones.
	write(p page, full bool)
	csv(row csvRow)
	warnings() []string
}

func (f figures) studies() (all []studyFigures) {
	for _, lens := range f.Lens {
		all = append(all, lens)
	}
	for _, learning := range f.Learning {
		all = append(all, learning)
	}
	return all
}
