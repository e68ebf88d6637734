package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"mvdan.cc/sh/v3/syntax"
)

// errAbandoned is Ctrl-C at a prompt.
var errAbandoned = errors.New("input abandoned")

// An input reads what a person types, with editing and history on a terminal.
type input struct {
	cli *cli
	// terminal is nil when the input is a pipe or a file.
	terminal *term.Terminal
	keys     *keyWatcher
	lines    *bufio.Reader
}

// A keyWatcher tells Ctrl-C from Ctrl-D, which package term reports alike. It
// has the editor wipe the line and enter it.
type keyWatcher struct {
	io.ReadWriter
	interrupted bool
}

func (k *keyWatcher) Read(data []byte) (int, error) {
	const ctrlC, wipeAndEnter = "\x03", "\x05\x15\r"
	n, err := k.ReadWriter.Read(data)
	if strings.Contains(string(data[:n]), ctrlC) {
		k.interrupted = true
		return copy(data, wipeAndEnter), err
	}
	return n, err
}

func (c *cli) newInput() *input {
	if !isTerminal(c.stdin) || !isTerminal(c.stdout) {
		return &input{cli: c, lines: bufio.NewReader(c.stdin)}
	}
	keys := &keyWatcher{ReadWriter: struct {
		io.Reader
		io.Writer
	}{c.stdin, c.stdout}}
	return &input{cli: c, keys: keys, terminal: term.NewTerminal(keys, "")}
}

func (in *input) line(ctx context.Context, prompt string) (string, error) {
	if in.terminal != nil {
		fd := int(in.cli.stdin.(*os.File).Fd())
		state, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		defer term.Restore(fd, state) //nolint:errcheck // nothing can be done about a lost terminal
		if width, height, err := term.GetSize(fd); err == nil && width > 0 {
			_ = in.terminal.SetSize(width, height)
		}
		in.terminal.SetPrompt(prompt)
	}
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = in.read()
		read <- err
	}()
	select {
	case err := <-read:
		return line, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (in *input) read() (string, error) {
	if in.terminal == nil {
		line, err := in.lines.ReadString('\n')
		if line != "" {
			err = nil
		}
		return strings.TrimRight(line, "\r\n"), err
	}
	in.keys.interrupted = false
	line, err := in.terminal.ReadLine()
	if in.keys.interrupted {
		return "", errAbandoned
	}
	return line, err
}

// command reads lines until they make a whole shell command.
func (in *input) command(ctx context.Context, prompt string) (script string, err error) {
	for {
		line, err := in.line(ctx, prompt)
		if errors.Is(err, io.EOF) && script != "" {
			return strings.TrimSuffix(script, "\n"), nil
		} else if err != nil {
			return "", err
		}
		if script += line + "\n"; strings.TrimSpace(script) == "" {
			script = ""
			continue
		}
		_, err = syntax.NewParser().Parse(strings.NewReader(script), "")
		if !strings.HasSuffix(line, `\`) && !syntax.IsIncomplete(err) && (err == nil || !strings.Contains(err.Error(), "unclosed here-document")) {
			return strings.TrimSuffix(script, "\n"), nil
		}
		prompt = "> "
	}
}
