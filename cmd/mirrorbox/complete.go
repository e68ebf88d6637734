package main

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
)

// flagChoices are the values of the flags that take one of a few words.
var flagChoices = map[string][]string{
	"actions":      {"text", "tools"},
	"hints":        {"diagonal", "all", "easy", "medium", "hard"},
	"monitor-view": {"prose", "full", "both"},
	"prompt":       {"elicitation", "plain", "both"},
	"runtime":      {"wasm", "containerd"},
	"think":        {"auto", "on", "off"},
	"view":         {"prose", "full", "both"},
}

// addCompletions goes by the words of each command's help: a SELECTOR, a TASK or
// a MODEL completes alike wherever it stands.
func addCompletions(cmd *cobra.Command) {
	_, operands, _ := strings.Cut(cmd.Use, " ")
	if first, _, _ := strings.Cut(operands, " "); strings.Contains(first, "SELECTOR") || strings.Contains(first, "TASK") {
		cmd.ValidArgsFunction = completeSelector
	} else if operands == "" {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	} else if cmd.HasSubCommands() && cmd.ValidArgsFunction == nil {
		// Cobra would offer only the subcommands, and no files.
		cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		var complete cobra.CompletionFunc
		switch value, _ := pflag.UnquoteUsage(flag); {
		case value == "SELECTOR":
			complete = completeSelector
		case value == "MODEL":
			complete = completeModel
		case flagChoices[flag.Name] != nil:
			complete = cobra.FixedCompletions(flagChoices[flag.Name], cobra.ShellCompDirectiveNoFileComp)
		default:
			return
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // one that the command set is kept
	})
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

// completeSelector offers ids one level at a time. Where none fits, the shell offers files.
func completeSelector(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	infos, _ := describeTasks(nil)
	selectors := []string{"quick"}
	for _, info := range infos {
		for id := info.ID; id != "."; id = path.Dir(id) {
			selectors = append(selectors, id)
		}
	}
	slices.Sort(selectors)
	selectors = slices.DeleteFunc(slices.Compact(selectors), func(id string) bool {
		rest, fits := strings.CutPrefix(id, typed)
		return !fits || strings.Contains(rest, "/")
	})
	if len(selectors) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	// A slash may follow.
	return selectors, cobra.ShellCompDirectiveNoSpace
}

// completeModel asks the server that the command would use, and gives up soon.
func completeModel(cmd *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
	defer cancel()
	var options ollama.Options
	if hosts, _ := cmd.Flags().GetStringArray("host"); len(hosts) > 0 {
		options.Host = hosts[0]
	}
	server, err := ollama.Connect(ctx, options)
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	defer server.Close()
	models, _ := server.List(ctx)
	for _, model := range models {
		name := strings.TrimSuffix(model.Name, ":latest")
		if model.Problem == "" && strings.HasPrefix(name, typed) && shellLine([]string{name}) == name {
			names = append(names, name)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

const completionPatience = 10 * time.Second
