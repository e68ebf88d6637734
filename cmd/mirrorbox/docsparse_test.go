package main

import (
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// This covers the blocks that cannot be run, too.
func TestEveryCommandLineInTheDocsParses(t *testing.T) {
	typed := regexp.MustCompile(`(?m)^\w*\$ ((?:.*\\\n)*.*\n)`)
	checked := 0
	for _, block := range slices.Concat(docBlocks(t, "README.md"), docBlocks(t, "docs/*.md")) {
		script := block.code
		if block.language == "console" {
			script = ""
			for _, line := range typed.FindAllStringSubmatch(block.code, -1) {
				script += line[1]
			}
		}
		n, err := checkCommandLines(script)
		if checked += n; err != nil {
			t.Errorf("%s: %v, in:\n%s", block.page, err, block.code)
		}
	}
	if checked < 50 {
		t.Errorf("found only %d command lines", checked)
	}
}

func TestABadCommandLineIsFound(t *testing.T) {
	for _, script := range []string{
		"mirrorbox rnu quick", "./mirrorbox run quick --epoch 1", "sudo -E mirrorbox images biuld", "mirrorbox show", "true | mirrorbox run quick --epochs many",
	} {
		if _, err := checkCommandLines(script); err == nil {
			t.Errorf("%s passed", script)
		}
	}
}

// checkCommandLines parses each use of mirrorbox in a script, and runs nothing.
func checkCommandLines(script string) (checked int, problems error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return 0, err
	}
	// Every flag that takes a value takes this one.
	anything := &expand.Config{
		Env:      expand.FuncEnviron(func(string) string { return "1" }),
		CmdSubst: func(w io.Writer, _ *syntax.CmdSubst) error { _, err := io.WriteString(w, "1"); return err },
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, arg := range call.Args {
			word, err := expand.Literal(anything, arg)
			words, problems = append(words, word), errors.Join(problems, err)
		}
		if at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "mirrorbox" }); at == 0 || at > 0 && words[0] == "sudo" {
			checked, problems = checked+1, errors.Join(problems, parseCommandLine(words[at+1:]))
		}
	}
	return checked, problems
}

func parseCommandLine(args []string) error {
	root := new(cli).rootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	cmd, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); errors.Is(err, pflag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}
