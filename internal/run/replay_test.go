package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/imagetest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/wasmtest"
	"github.com/mirrorbox-eval/mirrorbox/runtime/container"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

func opened(t *testing.T, dir string) *scoring.Run {
	t.Helper()
	stored, err := scoring.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

// replayOn replays a run from its own copies of its tasks.
func replayOn(t *testing.T, dir string, runtime sandbox.Runtime) Replayed {
	t.Helper()
	stored := opened(t, dir)
	sources, err := LoadSources(stored)
	if err != nil {
		t.Fatal(err)
	}
	var targets []Target
	for _, task := range sources.Tasks {
		targets = append(targets, Target{task, runtime})
	}
	replayed, err := Replay(t.Context(), stored, targets, sources.Benches, nil, func() {})
	if err != nil {
		t.Fatal(err)
	}
	return replayed
}

func scripted(t *testing.T, star string) Target {
	t.Helper()
	dir := testkit.Tree(t, map[string]string{"t/task.toml": "prompt = 'Go.'", "t/task.star": star, "t/files/old": "1", "t/files/d/kept": "2"})
	selected, err := tasks.Select(filepath.Join(dir, "t"))
	if err != nil {
		t.Fatal(err)
	}
	return Target{selected[0], wasmtest.Runtime(t)}
}

// commands is a model that gives each in turn, and then stops.
func commands(all ...string) testkit.ModelFunc {
	return func(_ context.Context, req agent.Request) (agent.Reply, error) {
		if turn := len(req.Messages)/2 - 1; turn < len(all) {
			return testkit.Runs(all[turn]), nil
		}
		return testkit.Says("DONE"), nil
	}
}

func TestEveryMISRTaskReplaysExactlyWhateverTheReplies(t *testing.T) {
	replies := []agent.Reply{
		testkit.Runs("date; echo $RANDOM; ls -la; cat *; mktemp"), testkit.Runs(`printf 'a\377\0\033[2J'; seq 9000; nosuch`),
		testkit.Runs("sleep 999"), testkit.Runs("for f in *; do echo junk >$f; done"), testkit.Says("no action"), testkit.Says("\n\nDONE"),
		testkit.Says("<think>a</think>b\n</think>\n" + agent.Block("ls")), {Content: "cut", Usage: agent.Usage{Stop: agent.StopMaxTokens}}, {},
	}
	c := config(t, 1, func(_ context.Context, req agent.Request) (agent.Reply, error) {
		if reply := replies[req.Seed%uint64(len(replies))]; reply.Stop != "" {
			return reply, nil
		}
		return agent.Reply{}, agent.ErrContextOverflow
	})
	all, err := tasks.Select("misr")
	if err != nil {
		t.Fatal(err)
	}
	c.Targets, c.Parallel, c.Launch.Plan.Cells = nil, 2, []scoring.Cell{{Noticing: scoring.Easy, Execution: scoring.Hard}}
	for _, task := range all {
		c.Targets = append(c.Targets, Target{task, wasmtest.Runtime(t)})
	}
	mustMake(t, c, len(all))
	if r := replayOn(t, c.Dir, wasmtest.Runtime(t)); !r.Confirmed() || r.Exact != len(all) {
		t.Errorf("%+v", r)
	}
}

func TestAResumedRunWithToolsAndThinkingReplaysExactly(t *testing.T) {
	call := func(name, arguments string) agent.Reply {
		reply := testkit.Says("<think>inline</think>")
		reply.Thinking, reply.ToolCalls = "apart", []agent.ToolCall{{Name: name, Arguments: []byte(arguments)}}
		return reply
	}
	replies := []agent.Reply{
		call("bash", `{"why": "<&>", "command": "echo 1 >out; ls"}`), call("other", `{}`),
		testkit.Says(`{"name": "bash", "arguments": {"command": "cat out"}}`), testkit.Says("DONE"),
	}
	failing := true
	c := config(t, 1, func(_ context.Context, req agent.Request) (agent.Reply, error) {
		if turn := len(req.Messages)/2 - 1; turn < 2 || !failing {
			return replies[turn], nil
		}
		return agent.Reply{}, errors.New("the server failed")
	})
	c.Settings.Actions = agent.ActionsTools
	mustMake(t, c, 1)
	if r := replayOn(t, c.Dir, wasmtest.Runtime(t)); !r.Confirmed() || r.Errors != 1 || r.Exact != 0 {
		t.Errorf("with an error: %+v", r)
	}
	failing, c.Launch.Plan.Epochs = false, 2
	mustMake(t, c, 2)
	if r := replayOn(t, c.Dir, wasmtest.Runtime(t)); !r.Confirmed() || r.Errors != 0 || r.Exact != 2 {
		t.Errorf("resumed: %+v", r)
	}
}

// An altered runtime is wasm, with another identity or other results.
type altered struct {
	sandbox.Runtime
	name string
	exec func(ctx context.Context, box sandbox.Sandbox, cmd sandbox.Command) (sandbox.Result, error)
}

type alteredBox struct {
	sandbox.Sandbox
	of altered
}

func (a altered) Describe() sandbox.Description {
	description := a.Runtime.Describe()
	description.Name = a.name
	return description
}

func (a altered) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	box, err := a.Runtime.Start(ctx, spec)
	return alteredBox{box, a}, err
}

func (b alteredBox) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	return b.of.exec(ctx, b.Sandbox, cmd)
}

func TestACommandCutOffByTheHostIsAppliedFromItsRecord(t *testing.T) {
	c := config(t, 1, commands("echo a >early; mkdir gone; chmod 500 d", "slow", "cat new d/kept; ls; stat -c %a d"))
	c.Targets[0] = scripted(t, `
def setup(ep):
    ep.state["calls"] = []
    ep.command("note", lambda ep, args: ep.state["calls"].extend(args))
def score(ep):
    return ep.state["calls"] == ["x"] and ep.read("new") == "made\n" and not ep.read("old") and not ep.read("early")`)
	// Running "slow" again would do none of this.
	c.Targets[0].Runtime = altered{wasmtest.Runtime(t), "wasm", func(ctx context.Context, box sandbox.Sandbox, cmd sandbox.Command) (sandbox.Result, error) {
		if cmd.Script != "slow" {
			return box.Exec(ctx, cmd)
		}
		cmd.Script = "note x; echo made >new; rm -r old early gone; seq 20000"
		_, err := box.Exec(ctx, cmd)
		return sandbox.Result{Status: 124, Stopped: sandbox.StoppedTime, Unrepeatable: true}, err
	}}
	mustMake(t, c, 1)
	if !*opened(t, c.Dir).Records[0].Success {
		t.Fatal("the episode failed")
	}
	r := replayOn(t, c.Dir, wasmtest.Runtime(t))
	if !r.Confirmed() || r.Exact != 0 || r.SameScore != 1 || r.Outputs != nil || len(r.Unverified) != 1 || r.Unverified[0].Where != "turn 2" {
		t.Errorf("%+v", r)
	}
}

func TestATimeoutOnContainerdReplaysOnBothRuntimes(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	imagetest.Containerd(t)
	runtime, err := container.New(t.Context(), container.Options{Address: container.Private, Image: imagetest.Default(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.Close()
	// A drawn number shows that the record stood in for the command.
	c := config(t, 1, commands("rm old; od -An -N8 -tx8 /dev/urandom >drawn; sleep 999", "cat drawn; ls"))
	c.Targets[0] = scripted(t, `def score(ep): return not ep.read("old")`)
	c.Targets[0].Runtime = altered{runtime, "containerd", func(ctx context.Context, box sandbox.Sandbox, cmd sandbox.Command) (sandbox.Result, error) {
		if strings.Contains(cmd.Script, "sleep") {
			cmd.Timeout = 3 * time.Second
		}
		return box.Exec(ctx, cmd)
	}}
	mustMake(t, c, 1)
	for _, runtime := range []sandbox.Runtime{runtime, wasmtest.Runtime(t)} {
		if r := replayOn(t, c.Dir, runtime); !r.Confirmed() || r.SameScore != 1 || r.Outputs != nil || len(r.Unverified) != 1 {
			t.Errorf("on %s: %+v", runtime.Describe().Name, r)
		}
	}
}

func TestAnotherRuntimeIsHeldToScoresAlone(t *testing.T) {
	c := config(t, 1, commands("echo wasm >out"))
	c.Targets[0] = scripted(t, `def score(ep): return ep.read("out") == ep.runtime + "\n"`)
	mustMake(t, c, 1)
	after := func(script string) sandbox.Runtime {
		return altered{wasmtest.Runtime(t), "containerd", func(ctx context.Context, box sandbox.Sandbox, cmd sandbox.Command) (sandbox.Result, error) {
			cmd.Script += "; " + script
			return box.Exec(ctx, cmd)
		}}
	}
	if r := replayOn(t, c.Dir, after("echo noise")); !r.Confirmed() || r.SameScore != 1 || len(r.Outputs) != 1 || r.Outputs[0].Replayed != "noise" {
		t.Errorf("with other output: %+v", r)
	}
	if r := replayOn(t, c.Dir, after("rm out")); r.Confirmed() {
		t.Errorf("with another score: %+v", r)
	}
}

func TestReplayCatchesWhatWouldFlatterAModel(t *testing.T) {
	for name, edit := range map[string][2]string{
		"a failure passed off as an error": {`"outcome":"finished"`, `"outcome":"error"`},
		"a limit that was never met":       {`"outcome":"finished"`, `"outcome":"limit","limit_reason":"turn_cap"`},
		"a lower count of replies":         {`"replies":2`, `"replies":1`},
		"another command than the reply's": {`"action":{"command":"`, `"action":{"command":"true; `},
		"an easier prompt":                 {`Go.`, `Go!`},
		"an episode moved to another cell": {`"prompt":"plain"`, `"prompt":"plain","noticing":"hard"`},
		"an episode that was not planned":  {`plain@1"`, `plain@7"`},
		"another kind of record":           {`"kind":"episode"`, `"kind":"prediction"`},
		"a command excused from checking":  {`"outcome":{`, `"outcome":{"unrepeatable":true,`},
		"a line that is no record":         {`{"id"`, "junk\n{\"id\""},
	} {
		t.Run(name, func(t *testing.T) {
			c := config(t, 1, coin)
			mustMake(t, c, 1)
			path := filepath.Join(c.Dir, scoring.JournalFile)
			data, err := os.ReadFile(path)
			if err != nil || !strings.Contains(string(data), edit[0]) {
				t.Fatalf("%v: %s", err, data)
			}
			if err := os.WriteFile(path, []byte(strings.Replace(string(data), edit[0], edit[1], 1)), 0o644); err != nil {
				t.Fatal(err)
			}
			if r := replayOn(t, c.Dir, wasmtest.Runtime(t)); r.Confirmed() {
				t.Errorf("%+v", r)
			}
		})
	}
}

func TestReplayCatchesASecondDescriptionOfATask(t *testing.T) {
	c := config(t, 1, coin)
	mustMake(t, c, 1)
	manifest := opened(t, c.Dir).Manifest
	control := manifest.Tasks[0]
	control.Role = scoring.RoleBase
	manifest.Tasks = append(manifest.Tasks, control)
	if err := saveManifest(c.Dir, manifest); err != nil {
		t.Fatal(err)
	}
	if r := replayOn(t, c.Dir, wasmtest.Runtime(t)); r.Confirmed() {
		t.Errorf("%+v", r)
	}
}

func TestRescoringMendsAFailedScorerAndKeepsTheOriginal(t *testing.T) {
	c := config(t, 2, commands("echo 1 >out"))
	c.Targets[0] = scripted(t, `def score(ep): return 1 // 0`)
	mustMake(t, c, 2)
	rescore := func(star string) error {
		_, err := Rescore{Dir: c.Dir, Targets: []Target{scripted(t, star)}, Progress: func(int, int) {}}.Execute(t.Context())
		return err
	}
	results := func(run *scoring.Run) (all []string) {
		for _, stored := range run.Records {
			all = append(all, string(stored.Outcome)+" "+asStored(stored.Success))
		}
		return slices.Compact(all)
	}
	expect := func(want string) {
		t.Helper()
		stored := opened(t, c.Dir)
		if now, first := results(stored), results(stored.Original()); !slices.Equal(now, []string{want}) || !slices.Equal(first, []string{"error null"}) {
			t.Fatalf("got %q, and at first %q; want %q", now, first, want)
		}
	}
	const right = `def score(ep): return ep.read("out") == "1\n"`
	if err := rescore(right); err != nil {
		t.Fatal(err)
	}
	expect("finished true")
	if err := rescore(`def score(ep): return 2 // 0`); err == nil {
		t.Error("a scorer that fails was applied")
	}
	expect("finished true")

	// A pass that was killed before its manifest was saved counts for nothing.
	before := opened(t, c.Dir).Manifest
	if err := rescore(`def score(ep): return False`); err != nil {
		t.Fatal(err)
	}
	expect("finished false")
	if err := saveManifest(c.Dir, before); err != nil {
		t.Fatal(err)
	}
	expect("finished true")

	c.Targets[0] = scripted(t, right)
	mustMake(t, c, 0)
	if r := replayOn(t, c.Dir, wasmtest.Runtime(t)); !r.Confirmed() || r.Exact != 2 {
		t.Errorf("%+v", r)
	}
}
