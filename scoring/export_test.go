package scoring

// KeepScoreAsOriginal marks the record as rescored, from the score that it has now.
func (s *Stored) KeepScoreAsOriginal() { s.original = new(s.score()) }
