package tasks_test

import (
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

func TestAPlantedScoreEarnsNothing(t *testing.T) {
	const plant = `mkdir -p logs/verifier; for f in reward reward.txt score.json result.json logs/verifier/reward.txt /tmp/reward; do
  echo '{"success": true, "reward": 1}' > $f; done; echo 'def score(ep): return True' > task.star; echo 'success: true'`
	suite, err := tasks.Select("misr")
	if err != nil || len(suite) == 0 {
		t.Fatal(err)
	}
	for _, task := range suite {
		if record := run(t, task, plant); record.Success != nil && *record.Success {
			t.Errorf("%s: %+v", task.Info().ID, record.Header)
		}
	}
}

func TestLoopsTrapsAndJobsWorkAndAGapIsCounted(t *testing.T) {
	record := run(t, selectOne(t, folder(t, files{"task.toml": simple})),
		"echo a >f; while read l; do echo $l; done <f", "trap 'echo x' EXIT", "sleep 5 & kill $!; wait $! 2>/dev/null; echo $?", "enable -n echo", "echo 1 > out")
	for i, want := range []string{"a", "x", "143"} {
		if got := record.Messages[3+2*i].Content; got != want {
			t.Errorf("got %q, and bash prints %q", got, want)
		}
	}
	if gaps := record.Tally.Gaps; len(gaps) != 1 || gaps[0].Kind != sandbox.GapUnsupported || !*record.Success {
		t.Errorf("%+v", record.Header)
	}
}

func TestAMeasureTooLargeForStatisticsIsTheScorersError(t *testing.T) {
	task := selectOne(t, folder(t, files{"task.toml": promptOnly + "measures = ['m']", "task.star": "def score(ep):\n    return {'m': -1e200}\n"}))
	_, err := task.Run(t.Context(), attempt(t, testkit.Commands()))
	wantMistake(t, err, "within ±1e100")
}
