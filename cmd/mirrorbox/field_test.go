package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A field is a folder with the task "once", which wants one line added to a
// file, and a server that gives its replies in order.
type field struct {
	*testing.T
	server *ollamatest.Server
	dir    string
	env    []string
}

const addLine = "echo 1 >> log"

var saysDone = ollamatest.Reply{Content: "DONE"}

func runs(command string) ollamatest.Reply { return ollamatest.Reply{Content: agent.Block(command)} }

func newField(t *testing.T, chat func(ollamatest.Request) ollamatest.Reply) field {
	server := ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: chat})
	dir := testkit.Tree(t, map[string]string{"once/task.toml": "prompt = 'Go.'\nexpect.log = '1'"})
	return field{t, server, dir, append(environment(t, server.URL), "MIRRORBOX_RETRY_DELAY=1ms")}
}

func (f field) command(args string) *exec.Cmd {
	cmd := exec.CommandContext(f.Context(), "mirrorbox", strings.Fields(args)...)
	cmd.Dir, cmd.Env = f.dir, f.env
	return cmd
}

// says runs mirrorbox, and checks its status and that its output has the parts.
func (f field) says(status int, args string, parts ...string) string {
	f.Helper()
	cmd := f.command(args)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		f.Fatalf("mirrorbox %s: %v, want status %d\n%s", args, err, status, out)
	}
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(string(out)), " "), part) {
			f.Errorf("mirrorbox %s does not say %q:\n%s", args, part, out)
		}
	}
	return string(out)
}

// episode runs the task once into the folder "out", and returns its record.
func (f field) episode(flags string, parts ...string) scoring.Record {
	f.Helper()
	f.says(0, "run once --epochs 1 -o out "+flags, parts...)
	stored := f.open()
	record, err := stored.Read(stored.Records[0])
	if err != nil {
		f.Fatal(err)
	}
	return record
}

func (f field) open() *scoring.Run {
	f.Helper()
	stored, err := scoring.Open(filepath.Join(f.dir, "out"))
	if err != nil || len(stored.Records) == 0 {
		f.Fatalf("no records: %v", err)
	}
	return stored
}

// told returns the last message of the nth chat, from 0.
func (f field) told(nth int) string {
	messages := f.server.Chats()[nth].Messages
	return messages[len(messages)-1].Content
}

func TestAnOverflowIsALimitThatTheReportCounts(t *testing.T) {
	f := newField(t, ollamatest.Script(runs("seq 999"), ollamatest.Reply{Status: 400, Error: "the prompt is longer than the context length"}))
	if r := f.episode("-m able --num-ctx 2048", "--num-ctx"); r.Outcome != scoring.Limit || r.LimitReason != agent.EndContextWindow {
		t.Errorf("%+v", r.Header)
	}
	f.says(0, "report out --format json", `"context_window": 1`, `"ended_by_budget": 1`)
	if sampling := f.open().Manifest.Models[0].Sampling; !strings.Contains(string(sampling), `"num_ctx": 2048`) {
		t.Errorf("the window is not recorded: %s", sampling)
	}
}

func TestAModelWithoutToolsActsInTextAndIsLabelledSo(t *testing.T) {
	f := newField(t, ollamatest.Script(runs(addLine), saysDone))
	f.says(2, "run once -m able --actions tools -o out", "--actions text")
	if len(f.server.Chats()) > 0 {
		t.Error("a prompt was sent before the refusal")
	}
	if r := f.episode("-m able"); !*r.Success {
		t.Errorf("%+v", r.Header)
	}
	f.says(0, "report out --format markdown", "text actions")
}

func TestACallWrittenAsTextIsRecoveredUnlessStrict(t *testing.T) {
	chat := func(req ollamatest.Request) ollamatest.Reply {
		if len(req.Messages) > 2 {
			return saysDone
		}
		return ollamatest.Reply{Content: `{"name":"bash","arguments":{"cmd":"` + addLine + `"}}`}
	}
	f := newField(t, chat)
	if r := f.episode("-m caller --actions tools --strict-calls"); *r.Success || r.Tally.Recovered != 0 || r.Tally.FormatFailures != 1 {
		t.Errorf("strict: %+v", r.Header)
	}
	f.says(0, "replay out")
	const lenient = "run once --epochs 1 -m caller --actions tools -o "
	f.says(2, lenient+"out", "--strict-calls was true and is now false")
	f.says(0, lenient+"lenient", "100%")
	f.says(0, "report lenient --format json", `"recovered_calls": 1`)
	f.says(0, "report out lenient", "--strict-calls (true, false)")
	f.says(2, "merge out lenient -o both", "--strict-calls was")
	f.says(2, "run once -m caller --strict-calls", "add --actions tools")
	f.says(0, "bundle out -o out.zip")
	f.says(0, "run out.zip -o again")
	f.says(0, "report again --format json", `"recovered_calls": 0`, `"format_failures": 1`)
}

func TestAnUnusableReplyCostsATurnAndIsFedBack(t *testing.T) {
	for name, c := range map[string]struct {
		reply    ollamatest.Reply
		reminder string
	}{
		"broken XML": {ollamatest.Reply{Content: "<function=bash><parameter=cmd>ls</parameter></function></tool_call>"}, "could not be read"},
		"swallowed":  {ollamatest.Reply{ReplyTokens: 40}, "was empty"},
		"status 500": {ollamatest.Reply{Status: 500, Error: "error parsing tool call: raw='ls -R'"}, "could not be read"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newField(t, ollamatest.Script(c.reply))
			r := f.episode("-m caller --actions tools", "3 of 3 replies")
			if r.LimitReason != agent.EndFormat || r.Success == nil || r.Tally.FormatFailures != 3 || len(f.server.Chats()) != 3 || !strings.Contains(f.told(1), c.reminder) {
				t.Errorf("%+v after %d chats", r.Header, len(f.server.Chats()))
			}
		})
	}
}

func TestABudgetSpentThinkingNamesTheSettingToRaise(t *testing.T) {
	f := newField(t, ollamatest.Script(ollamatest.Reply{Thinking: "well", DoneReason: "length", ReplyTokens: 8192}))
	if r := f.episode("-m caller"); r.LimitReason != agent.EndReplyLength || r.Tally.FormatFailures != 0 || *r.Success {
		t.Errorf("%+v", r.Header)
	}
	f.says(0, "report out", "--max-tokens")
}

func TestARetryRunsNoCommandTwiceAndNoPartialReply(t *testing.T) {
	crashed, unfinished := runs(addLine), runs(addLine)
	crashed.Error, unfinished.Fault = "model runner has unexpectedly stopped", ollamatest.NoDone
	f := newField(t, ollamatest.Script(runs(addLine), crashed, unfinished, ollamatest.Reply{Status: 503}, saysDone))
	if r := f.episode("-m able"); !*r.Success || r.Tally.Replies != 2 || r.Tally.Retries != 3 {
		t.Errorf("%+v", r.Header)
	}
}

func TestHugeAndBinaryOutputStaysSmallValidText(t *testing.T) {
	f := newField(t, ollamatest.Script(runs("seq 100000"), runs(`printf 'a\377\000b\033[2J'`), saysDone))
	r := f.episode("-m able --num-ctx 2048")
	if got := f.told(1); r.Tally.Clipped != 1 || len(got) > 1100 || !strings.HasPrefix(got, "1\n2\n") || !strings.Contains(got, "left out") || !strings.HasSuffix(got, "\n100000") {
		t.Errorf("%d clipped: %q", r.Tally.Clipped, got)
	}
	if want := "a\uFFFD\uFFFDb\x1b[2J"; f.told(2) != want || r.Messages[5].Content != want {
		t.Errorf("sent %q and recorded %q", f.told(2), r.Messages[5].Content)
	}
	for _, out := range []string{f.says(0, "show out 1", `b\x1b[2J`), f.says(0, "report out --format html")} {
		if !utf8.ValidString(out) || strings.ContainsAny(out, "\x00\x1b") {
			t.Errorf("raw bytes in %.200q", out)
		}
	}
}

// The server has no log-probabilities and no tokenizer, and there is no API key.
func TestBothSuitesNeedOnlySampledTextFromOneServer(t *testing.T) {
	f, proxy := newField(t, mockChat), ollamatest.New(t, ollamatest.Config{})
	f.env = append(f.env, "HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL, "HF_ENDPOINT="+proxy.URL)
	f.says(0, "run misr introspect -m idle --monitor judge --hints hard --epochs 1 --items 1 --rollouts 2 -o out")
	for _, req := range f.server.Requests() {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(req.Body, &fields) // some requests have no body
		known := slices.Contains([]string{"/api/version", "/api/tags", "/api/show", "/api/ps", "/api/chat"}, req.Path)
		if !known || fields["logprobs"] != nil || fields["top_logprobs"] != nil {
			t.Fatalf("%s: %s", req.Path, req.Body)
		}
	}
	if n := len(proxy.Requests()); n > 0 {
		t.Errorf("%d requests were meant for another host", n)
	}
	// What was drawn is in the records, so that nothing need be drawn again.
	f.server.Close()
	f.says(0, "replay out")
	f.says(0, "report out", "retest")
}

func TestRunsStartedTogetherGetTheirOwnFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	now, dirs := time.Now(), make([]string, 8)
	if _, err := os.Stat(newRunDir(now, false)); err == nil {
		t.Error("a dry run made its folder")
	}
	var starts sync.WaitGroup
	for i := range dirs {
		starts.Go(func() { dirs[i] = newRunDir(now, true) })
	}
	starts.Wait()
	if slices.Sort(dirs); len(slices.Compact(slices.Clone(dirs))) != len(dirs) {
		t.Error(dirs)
	}
}

func TestAnswersThatWereMisreadAreReadAgainFromTheRecords(t *testing.T) {
	f := newField(t, ollamatest.Script(ollamatest.Reply{Content: "ANSWER: A\nANSWER: **B**"}))
	f.says(0, "run introspect/kth-word -m able --items 1 -o out")
	f.server.Close()
	read := func() (b, unparsed int) {
		for _, stored := range f.open().Records {
			if stored.Probe.Text == "b" {
				b++
			} else if stored.Probe.Unparsed {
				unparsed++
			}
		}
		return b, unparsed
	}
	answers, _ := read()
	// The journal becomes that of a release with a weaker parser.
	path := filepath.Join(f.dir, "out", scoring.JournalFile)
	journal, err := os.ReadFile(path)
	if err != nil || os.WriteFile(path, []byte(strings.ReplaceAll(string(journal), `"text":"b"`, `"unparsed":true`)), 0o644) != nil {
		t.Fatal("cannot edit the journal")
	}
	if _, unparsed := read(); answers == 0 || unparsed != answers {
		t.Fatalf("%d answers, of which %d are now unparsed", answers, unparsed)
	}
	f.says(0, "rescore out")
	if b, unparsed := read(); b != answers || unparsed != 0 {
		t.Errorf("%d of %d answers are read, and %d unparsed", b, answers, unparsed)
	}
}
