package ollama

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

var (
	errStalled          = errors.New("the server went silent (MIRRORBOX_STALL_TIMEOUT allows it longer)")
	errEndless          = errors.New("the server went on sending far beyond the reply budget")
	errAnsweredRemotely = errors.New("the reply came from a remote host")
	errReplaced         = errors.New("the model was replaced during the run")
)

// Ollama has no error codes, so faults are known by their wordings.
var (
	overflowWordings = []string{
		"exceeds the available context size", "longer than the context length",
		"exceeds the context length", "exceeds the model's maximum context length",
	}
	badCallWordings = []string{"parsing tool call", "invalid tool call", "xml syntax error", "failed to parse xml"}
	// parserWordings mean a bad call only where tools were offered.
	parserWordings = []string{
		"tool call", "function call", "function name", "failed to parse", "invalid character", "unexpected end of json",
		"invalid format", "invalid argument", "malformed", "unterminated", "mismatched arg_key", "is not declared",
		"tool '", "is missing for tool", "expected element type",
	}
	runnerWordings = []string{"runner", "running the model", "load model", "cuda", "llm prediction response"}
)

// judgeError picks out the errors that are the model's doing, and overflows.
func judgeError(err error, toolsOffered bool) (agent.Stop, error) {
	text := err.Error()
	if refused, ok := errors.AsType[api.StatusError](err); ok {
		text = refused.ErrorMessage
	} else if _, ok := errors.AsType[*url.Error](err); ok {
		return "", err
	} else if strings.HasPrefix(text, "{") && !json.Valid([]byte(text)) {
		// api.Client returns half a line as an error, and the model wrote some of it.
		return "", errors.New("the connection was cut in the middle of a reply")
	}
	text = strings.ToLower(text)
	says := func(wordings ...string) bool {
		return slices.ContainsFunc(wordings, func(w string) bool { return strings.Contains(text, w) })
	}
	generated := status(err) == 0 || status(err) == http.StatusInternalServerError
	switch {
	case generated && says(badCallWordings...): // first, since it quotes the model
		return agent.StopBadToolCall, nil
	case says(overflowWordings...):
		return "", fmt.Errorf("%w: %w", agent.ErrContextOverflow, brief{err})
	case says("token repeat limit"):
		return agent.StopRepeat, nil
	case generated && toolsOffered && says(parserWordings...) && !says(runnerWordings...):
		return agent.StopBadToolCall, nil
	}
	return "", err
}

// transient reports whether the same request could succeed later.
func transient(err error) bool {
	if errors.Is(err, agent.ErrContextOverflow) || errors.Is(err, errEndless) || errors.Is(err, errAnsweredRemotely) || errors.Is(err, errReplaced) {
		return false
	}
	code := status(err)
	return code == 0 || code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests
}

// away reports whether the server itself failed to answer. Behind a tunnel that
// is a dropped connection, and behind a proxy a status.
func away(err error) bool {
	_, unanswered := errors.AsType[*url.Error](err)
	return unanswered && status(err) == 0 || status(err) > http.StatusInternalServerError
}

// outageDelays is how many first retry delays a server may take to come back.
const outageDelays = 600

// An outage is the failure of a server that may well come back. Whether to wait
// is left to the caller, who may have other servers.
type outage struct {
	error
	patience time.Duration
}

func (o outage) Unwrap() error { return o.error }

// Patience is how long the server is worth waiting for.
func (o outage) Patience() time.Duration { return o.patience }

// outage marks err as one, if its cause is that a server which has worked is away.
func (s *Server) outage(cause, err error) error {
	if away(cause) && s.served.Load() {
		return outage{err, outageDelays * s.patience.retry}
	}
	return err
}
