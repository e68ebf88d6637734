//go:build manuals

package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

// With this build tag the program only writes its man pages and completions, into
// the folder that is its last argument. A release then links no Markdown parser.
func init() {
	dir, root := os.Args[len(os.Args)-1], new(cli).rootCommand()
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root.InitDefaultCompletionCmd()
	err := errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(completions, "mirrorbox.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_mirrorbox")),
		root.GenFishCompletionFile(filepath.Join(completions, "mirrorbox.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "mirrorbox.ps1")),
	)
	forMan(root)
	if err := errors.Join(err, doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "mirrorbox", Date: commitTime()}, man)); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

// forMan keeps the day of the build out of every page, and lists the flags as
// --help does: cobra's own list shows Go's zero values as if they were defaults.
func forMan(cmd *cobra.Command) {
	cmd.InitDefaultHelpFlag()
	cmd.DisableAutoGenTag = true
	if cmd.HasSubCommands() && !strings.Contains(cmd.Use, " ") {
		cmd.Use += " [COMMAND]"
	}
	cmd.Use += " [flags]"
	cmd.Long = cmp.Or(cmd.Long, cmd.Short) + "\n\n# OPTIONS\n"
	for line := range strings.Lines(cmd.LocalFlags().FlagUsages() + cmd.InheritedFlags().FlagUsages()) {
		name, usage, _ := strings.Cut(strings.TrimSpace(line), "  ")
		cmd.Long += fmt.Sprintf("**%s**\n: %s\n\n", name, strings.TrimSpace(usage))
	}
	for _, sub := range cmd.Commands() {
		forMan(sub)
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
}

func commitTime() *time.Time {
	var at time.Time
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.time" {
				at, _ = time.Parse(time.RFC3339, setting.Value)
			}
		}
	}
	return &at
}
