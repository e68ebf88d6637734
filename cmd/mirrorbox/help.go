package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// rootCommand lists the commands in the order in which a user meets them.
func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mirrorbox",
		Short: "Measure, offline, how well a local model reasons about itself",
		Long: `Measure, offline, how well a local model reasons about itself.

Running a model needs Ollama (https://ollama.com/download), as a server or as a
program on PATH. Reading and checking a run need nothing else.`,
		Example: `  mirrorbox doctor                     # check this machine
  mirrorbox models                     # list its models
  mirrorbox run quick -m gemma2:27b    # try one on a few tasks
  mirrorbox run misr introspect -m gemma2:27b -o runs/gemma
  mirrorbox show runs/gemma 1          # read a transcript`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{versionText}}")
	root.SetFlagErrorFunc(flagError)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Measure a model", c.listCommand(), c.runCommand(), c.monitorCommand(), c.learnCommand(), c.lensCommand())
	group("Read, check and share a run, with no model",
		c.reportCommand(), c.showCommand(), c.replayCommand(), c.rescoreCommand(), c.mergeCommand(), c.exportCommand(), c.bundleCommand())
	group("Write a task, with no model", c.newCommand(), c.playCommand(), c.shellCommand(), c.verifyCommand())
	group("Set up", c.doctorCommand(), c.modelsCommand(), c.imagesCommand(), c.versionCommand())
	root.SetHelpCommandGroupID("Set up")
	root.SetCompletionCommandGroupID("Set up")
	addCompletions(root)
	return withSubcommands(root)
}

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("versionText", versionText)
}

// unknownCommand says what was most likely meant by a word that is no subcommand of cmd.
func unknownCommand(cmd *cobra.Command, word string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	advice := userinput.Advise(word, names)
	switch _, near := userinput.Nearest(word, names); {
	case cmd.HasParent():
	case slices.Contains([]string{"quick", "misr", introspect.Suite}, word):
		advice = "did you mean `mirrorbox run " + word + " -m MODEL`?"
	case word == "import" || word == "pull":
		advice = "did you mean `mirrorbox models import`?"
	case !near:
		advice = "`mirrorbox --help` lists them all"
	}
	return userinput.Errorf("unknown command %q; %s", word, advice)
}
