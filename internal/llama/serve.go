//go:build !nolens && (linux || darwin) && (amd64 || arm64)

package llama

import (
	"encoding/gob"
	"errors"
	"os"
	"os/signal"
)

func supported() error { return nil }

// Taking over here lets any binary that imports the package, a test's included,
// be its own worker.
func init() {
	if os.Getenv(workerVariable) == "" {
		return
	}
	// A terminal interrupts the whole group, and the parent decides what follows.
	signal.Ignore(os.Interrupt)
	serve(gob.NewDecoder(os.NewFile(3, "requests")), gob.NewEncoder(os.NewFile(4, "replies")))
	os.Exit(0)
}

// A loggedError is one whose cause the library gives only in its log.
type loggedError string

func (e loggedError) Error() string { return string(e) }

// serve answers requests until the parent goes. Memory is freed by the exit.
func serve(requests *gob.Decoder, replies *gob.Encoder) {
	var lib *library
	var e *engine
	for {
		var req request
		if requests.Decode(&req) != nil {
			return
		}
		var r reply
		var err error
		switch req.Op {
		case opLoadLibrary:
			if lib, err = loadLibrary(req.Path); err == nil {
				r.Info.Library.Version = lib.version()
			}
		case opOpen:
			if e, err = openEngine(lib, req.Path, req.Options); err == nil {
				r.Info, r.BOS = e.info, e.bos()
			}
		case opTokenize:
			r.Tokens, err = e.tokenize(req.Text)
		case opRead:
			r.Reading, err = e.read(req.Prompt, req.Chosen)
		case opPatch:
			r.Reading.Output, err = e.patch(req.Patch)
		}
		if err != nil {
			r = reply{Err: err.Error(), SeeLog: errors.As(err, new(loggedError))}
		}
		if replies.Encode(r) != nil || err != nil {
			return
		}
	}
}
