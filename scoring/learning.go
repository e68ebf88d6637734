package scoring

type learningFigures struct{}

func summariseLearning(*Run) []learningFigures { return nil }

func (learningFigures) write(page, bool)   {}
func (learningFigures) csv(csvRow)         {}
func (learningFigures) warnings() []string { return nil }
