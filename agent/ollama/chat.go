package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

const (
	maxRetries = 5
	// maxStallRetries is lower because each stall has already taken minutes.
	maxStallRetries = 1
	// maxFailures is how many calls in a row may use up their retries before
	// the server, and not some prompt, is taken to be at fault.
	maxFailures = 3
)

var _ agent.Model = (*Model)(nil)

// Chat implements [agent.Model]. It retries the faults of the server and the
// network, and never those of the model: that would inflate its score.
func (m *Model) Chat(ctx context.Context, req agent.Request) (agent.Reply, error) {
	settings := m.settingsFor(req)
	wire, err := m.request(settings, req)
	if err != nil {
		return agent.Reply{}, err
	}
	// A load on a server that was given up only asks whether it is back.
	probing := len(wire.Messages) == 0 && m.givenUp.Load()
	if probing {
		m.server.revive(ctx)
	}
	var previous *stream
	for retries, stalls := 0, 0; ; retries++ {
		got, err := m.server.receive(ctx, wire, settings.MaxTokens)
		stop, err := m.judge(wire, settings, got, previous, err)
		if err == nil || errors.Is(err, agent.ErrContextOverflow) {
			loaded := len(wire.Messages) == 0 || got.metrics.LoadDuration >= shortestLoad
			err = cmp.Or(m.confirm(ctx, loaded || retries > 0), err)
		}
		if ctx.Err() != nil {
			return agent.Reply{}, ctx.Err()
		}
		if err == nil {
			m.server.served.Store(true)
			m.failures.Store(0)
			m.givenUp.Store(false)
			reply := got.reply()
			reply.Stop, reply.Retries = stop, retries
			return reply, nil
		}
		if !transient(err) {
			return agent.Reply{}, m.refusal(err)
		}
		if errors.Is(err, errStalled) {
			stalls++
		}
		if retries == maxRetries || stalls > maxStallRetries || probing && away(err) {
			return agent.Reply{}, m.giveUp(err, retries+1)
		}
		previous = got
		delay := m.server.patience.retry << retries
		m.server.notify(fmt.Sprintf("%s: %v; trying again in %v", m.info.Name, brief{err}, delay))
		select {
		case <-ctx.Done():
			return agent.Reply{}, ctx.Err()
		case <-time.After(delay):
		}
		m.server.revive(ctx)
	}
}

// judge says how an attempt ended: with a reply for which the model answers, or
// with an error. previous is the attempt before it, if any.
func (m *Model) judge(req *api.ChatRequest, s Settings, got, previous *stream, err error) (agent.Stop, error) {
	if got.done {
		return m.judgeDone(req, s, got)
	}
	if err != nil {
		return judgeError(err, len(req.Tools) > 0)
	}
	// Up to version 0.33, the repeat guard just ends the stream. A parser of
	// thinking or of calls can hide the repeats; then the sign is that the same
	// seed ends at the same place again.
	got.unfinished = true
	parsed := len(req.Messages) > 0 && (len(req.Tools) > 0 || m.info.Can("thinking"))
	if got.repeats >= visibleRepeats || parsed && previous != nil && previous.unfinished && previous.text() == got.text() {
		return agent.StopRepeat, nil
	}
	return "", fmt.Errorf("the reply ended unfinished, after %q", got.text())
}

func (m *Model) judgeDone(req *api.ChatRequest, s Settings, got *stream) (agent.Stop, error) {
	read, written := got.metrics.PromptEvalCount, got.metrics.EvalCount
	words := 0 // a lower bound on the prompt's tokens
	for _, msg := range req.Messages {
		for range strings.FieldsSeq(msg.Content) {
			words++
		}
	}
	// A server that cuts the prompt against our wishes says nothing of it.
	if implausible := read > 0 && words >= 200 && read < words*3/4; read >= s.NumCtx || implausible && words > s.NumCtx {
		return "", fmt.Errorf("%w: the server stopped reading after %d tokens", agent.ErrContextOverflow, read)
	} else if implausible {
		m.warnedOfCounts.Do(func() {
			m.server.notify(fmt.Sprintf("%s: the server counted only %d tokens in a prompt of %d words; it or the model's template may be dropping text", m.info.Name, read, words))
		})
	}

	const slack = 8 // runners differ in how near to the end of the window they stop
	switch {
	case got.reason != "length":
		return agent.StopDone, nil
	case written < s.MaxTokens && read+written >= s.NumCtx-slack:
		return agent.StopWindow, nil
	default:
		return agent.StopMaxTokens, nil
	}
}

// refusal words an error that no retry would mend.
func (m *Model) refusal(err error) error {
	switch code := status(err); {
	case errors.Is(err, agent.ErrContextOverflow):
		return err
	case errors.Is(err, errReplaced):
		return fmt.Errorf("%w: %s at %s: %w; put the run's model back under that name, or start a new run", agent.ErrUnavailable, m.info.Name, m.server.info.URL, err)
	case errors.Is(err, errAnsweredRemotely), code == 401, code == 403, code == 404:
		return fmt.Errorf("%w: %s at %s: %w; check it with `mirrorbox models`", agent.ErrUnavailable, m.info.Name, m.server.info.URL, brief{err})
	default:
		return fmt.Errorf("%s at %s: %w", m.info.Name, m.server.info.URL, brief{err})
	}
}

func (m *Model) giveUp(err error, tries int) error {
	failure := fmt.Errorf("%s at %s failed %d times: %w", m.info.Name, m.server.info.URL, tries, brief{err})
	if m.failures.Add(1) >= maxFailures || away(err) {
		m.givenUp.Store(true)
		return m.server.outage(err, fmt.Errorf("%w: %w; check that the server is running and has enough memory", agent.ErrUnavailable, failure))
	}
	return failure
}
