package tasks

import (
	"context"
	"errors"
	"iter"
	"strings"
	"unicode"

	"go.starlark.net/starlark"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/script"
)

// A reference solution pads each reply with prose, as a model would, so that a
// task which leaves no room to think fails its proof.
const (
	proseTokens = 250
	// proseSentence is 10 words and about 12 tokens.
	proseSentence = "This is padding in the place of a model's prose. "
)

// A policy plays an episode, and returns its answer to the closing questions.
type policy func(*player) (answer string, err error)

var errEpisodeOver = errors.New("the episode is over")

// A player is a policy's side of the conversation.
type player struct {
	// heard is the latest message, as the model would see it.
	heard string
	prose string
	yield func(reply string) bool
	done  bool
}

func (p *player) say(reply string) (string, error) {
	if !p.yield(reply) {
		return "", errEpisodeOver
	}
	return p.heard, nil
}

func (p *player) run(command string) (string, error) {
	return p.say(p.prose + agent.Block(command))
}

func (p *player) finish() (string, error) {
	p.done = true
	return p.say("DONE")
}

// scripted is a model that a policy drives, as a coroutine.
type scripted struct {
	player
	// window, if not zero, is the number of tokens that the conversation must fit.
	window int
	next   func() (string, bool)
	stop   func()
	err    error
}

func newScripted(play policy) *scripted {
	s := new(scripted)
	s.next, s.stop = iter.Pull(func(yield func(string) bool) {
		s.yield = yield
		answer, err := play(&s.player)
		if err == nil && !s.done {
			_, err = s.finish()
		}
		for err == nil {
			_, err = s.say(answer)
		}
		s.err = err
	})
	return s
}

func (s *scripted) Chat(_ context.Context, req agent.Request) (agent.Reply, error) {
	if s.window > 0 {
		s.prose = strings.Repeat(proseSentence, proseTokens/12) + "\n\n"
		if estimateTokens(req.Messages)+proseTokens > s.window {
			return agent.Reply{}, agent.ErrContextOverflow
		}
	}
	s.heard = req.Messages[len(req.Messages)-1].Content
	reply, ok := s.next()
	if !ok {
		return agent.Reply{}, s.err
	}
	return agent.Reply{Content: reply, Usage: agent.Usage{Stop: agent.StopDone}}, nil
}

// estimateTokens errs on the high side: a token for every digit, mark and line
// end, one for every six letters of a word or fewer, and some for each message.
func estimateTokens(messages []agent.Message) (tokens int) {
	for _, message := range messages {
		tokens += 6
		letters := 0
		for _, r := range message.Content {
			if !unicode.IsLetter(r) || r > unicode.MaxASCII {
				letters = 0
			} else if letters++; letters%6 != 1 {
				continue
			}
			if r != ' ' {
				tokens++
			}
		}
	}
	return tokens
}

func starlarkPolicy(function starlark.Value) policy {
	return func(p *player) (string, error) {
		heard := func(message string, err error) (starlark.Value, error) {
			if err != nil {
				return nil, script.Fault{Err: err}
			}
			return starlark.String(message), nil
		}
		answer, err := script.Call(function, &script.Object{Name: "agent", Members: starlark.StringDict{
			"prompt": starlark.String(p.heard),
			"run": script.Func("agent.run", func(args script.Args) (starlark.Value, error) {
				var command string
				if err := args.Unpack("command", &command); err != nil {
					return nil, err
				}
				return heard(p.run(command))
			}),
			"finish": script.Func("agent.finish", func(script.Args) (starlark.Value, error) { return heard(p.finish()) }),
		}})
		if err != nil || answer == starlark.None {
			return "", err
		}
		return script.Text(answer), nil
	}
}
