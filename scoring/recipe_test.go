package scoring

import (
	"strings"
	"testing"
)

func TestAMergedAndRescoredRunSaysHowToRepeatIt(t *testing.T) {
	shard := func(index int) Plan { return Plan{Models: []string{"m"}, Shard: Shard{index, 2}} }
	r := runIn("a", "sf")
	r.Manifest.Launches = []Launch{
		{Command: []string{"run", "my tasks"}, Plan: shard(1)},
		{Command: []string{"merge"}, Plan: shard(2), Merged: 1},
		{Command: []string{"merge"}, Merged: 1},
		{Command: []string{"rescore"}, Rescoring: &Rescoring{}},
	}
	text := markdownReport([]*Run{r})
	for _, part := range []string{"| run 'my tasks' | shard 1/2 |", "| merge |", "a merge of 1 run", "run the whole plan", "leave out the rescoring"} {
		if strings.Count(text, part) != 1 {
			t.Errorf("want %q once in %s", part, text)
		}
	}
}
