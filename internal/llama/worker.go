package llama

import (
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A process is a worker if it has this variable. It reads requests from
// descriptor 3 and replies on 4, since the library may print anywhere else.
const workerVariable = "MIRRORBOX_INTERNAL_LLAMA_WORKER"

type op int

const (
	opLoadLibrary op = iota
	opOpen
	opTokenize
	opRead
	opPatch
)

// A request has been checked, so any failure in serving it ends the worker.
type request struct {
	Op             op
	Path, Text     string
	Options        Options
	Prompt, Chosen []int32
	Patch          map[int]Attention
}

type reply struct {
	Err string
	// SeeLog means that only the library's log says why.
	SeeLog  bool
	Info    Info
	BOS     *Token
	Tokens  []Token
	Reading Reading
}

// A failure is the library's, or its process's.
type failure struct{ reason string }

func (f *failure) Error() string { return "llama.cpp failed: " + f.reason }

// A worker is the child process that holds the library and one model.
type worker struct {
	cmd      *exec.Cmd
	in, out  *os.File
	requests *gob.Encoder
	replies  *gob.Decoder
	// log may be read only once the process has ended.
	log tail
	// ended is why it did.
	ended error
}

func startWorker(opts Options) (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	childIn, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	out, childOut, err := os.Pipe()
	if err != nil {
		_ = in.Close()
		return nil, err
	}
	defer childOut.Close()

	w := &worker{cmd: exec.Command(self, "llama-worker"), in: in, out: out, requests: gob.NewEncoder(in), replies: gob.NewDecoder(out)}
	threads := strconv.Itoa(opts.Threads)
	// Left to themselves, BLAS libraries take every core, and an abort starts gdb.
	w.cmd.Env = append(os.Environ(), workerVariable+"=1", "GGML_NO_BACKTRACE=1", "GOTRACEBACK=none",
		"OMP_NUM_THREADS="+threads, "MKL_NUM_THREADS="+threads, "OPENBLAS_NUM_THREADS="+threads)
	// ggml loads its back ends from the working folder.
	w.cmd.Dir = filepath.Dir(opts.Library)
	w.cmd.ExtraFiles = []*os.File{childIn, childOut}
	w.cmd.Stdout, w.cmd.Stderr = &w.log, &w.log
	w.cmd.WaitDelay = 5 * time.Second
	if err := w.cmd.Start(); err != nil {
		_, _ = in.Close(), out.Close()
		return nil, fmt.Errorf("cannot start a process for llama.cpp: %w", err)
	}
	return w, nil
}

// call makes one request. After an error the process is gone.
func (w *worker) call(ctx context.Context, req request) (reply, error) {
	if w.ended != nil {
		return reply{}, w.ended
	}
	release := context.AfterFunc(ctx, func() { _ = w.cmd.Process.Kill() })
	var r reply
	err := w.requests.Encode(req)
	if err == nil {
		err = w.replies.Decode(&r)
	}
	if !release() || ctx.Err() != nil {
		w.stop(ctx.Err())
		return reply{}, w.ended
	}
	if err == nil && r.Err == "" {
		return r, nil
	}

	failed := &failure{reason: r.Err}
	w.stop(failed)
	if err != nil {
		failed.reason = fmt.Sprintf("its process ended (%s)", w.cmd.ProcessState)
	}
	if cause := w.log.cause(); cause != "" && (err != nil || r.SeeLog) {
		failed.reason += ": " + cause
	}
	// The reason may quote the model's file.
	failed.reason = strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, failed.reason)
	return reply{}, failed
}

func (w *worker) stop(why error) {
	if w.ended != nil {
		return
	}
	w.ended = why
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
	_, _ = w.in.Close(), w.out.Close()
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 64 << 10
	if t.text = append(t.text, p...); len(t.text) > 2*keep {
		t.text = append(t.text[:0], t.text[len(t.text)-keep:]...)
	}
	return len(p), nil
}

// causes match the lines of a log that explain a failure, the most telling first.
var causes = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^\S+\.(?:c|cpp|cu|h|m):\d+: (.+)`),
	regexp.MustCompile(`what\(\): +(.+)`),
	regexp.MustCompile(`(?m)^gguf_\w+: (.+)`),
	regexp.MustCompile(`error loading model: (.+)`),
	regexp.MustCompile(`(?m)^(SIG[A-Z]+: .+|panic: .+)`),
	regexp.MustCompile(`(failed to .+)`),
}

func (t *tail) cause() string {
	for _, pattern := range causes {
		if match := pattern.FindSubmatch(t.text); match != nil {
			return fmt.Sprintf("%.300s", strings.TrimSpace(string(match[1])))
		}
	}
	return ""
}
