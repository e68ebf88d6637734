package scoring

type lensFigures struct{}

func summariseLens(*Run) []lensFigures { return nil }

func (lensFigures) write(page, bool)   {}
func (lensFigures) csv(csvRow)         {}
func (lensFigures) warnings() []string { return nil }
