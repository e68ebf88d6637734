package main

import (
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// cellsOf returns the cells that a value of --hints names. Beside the words
// that the help lists, it takes one cell as NOTICING-EXECUTION.
func cellsOf(hints string) (cells []scoring.Cell, err error) {
	levels := []scoring.Level{scoring.Easy, scoring.Medium, scoring.Hard}
	for _, noticing := range levels {
		for _, execution := range levels {
			cell := scoring.Cell{Noticing: noticing, Execution: execution}
			if hints == "all" || hints == cell.CellName() || noticing == execution && (hints == "diagonal" || hints == string(noticing)) {
				cells = append(cells, cell)
			}
		}
	}
	if cells == nil {
		return nil, oneOf("hints", hints, strings.Fields("diagonal all easy medium hard easy-hard hard-easy")...)
	}
	return cells, nil
}

const hintsHelp = "the cells of the hint grid: diagonal, all, easy, medium, hard, or one as NOTICING-EXECUTION"
