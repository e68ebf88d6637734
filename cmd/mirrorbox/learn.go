package main

import (
	"bytes"
	"os"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/learning"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

func (c *cli) learnCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "learn",
		Short: "Test whether training on replies teaches a model to foretell them",
		Example: `  mirrorbox learn data -o train.jsonl
  python examples/train_lora.py ./base train.jsonl ./trained
  mirrorbox models import ./base
  mirrorbox models import ./trained
  mirrorbox learn score train.jsonl --before base --after trained`,
	}
	cmd.AddCommand(c.learnDataCommand(), c.learnScoreCommand())
	return withSubcommands(cmd)
}

func (c *cli) learnDataCommand() *cobra.Command {
	var (
		output, questionFile string
		items                int
		seed                 uint64
	)
	cmd := &cobra.Command{
		Use:   "data -o FILE",
		Short: "Write the training set, as chat JSONL",
		Long: `Write the training set, as chat JSONL.

Each question's reply is two of 50 labels, drawn from the seed. No question asks
the model about itself. Keep the file: "learn score" reads it.`,
		Args: argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if output == "" {
				return userinput.Errorf("no file was named; add -o FILE, such as -o train.jsonl")
			}
			if err := inRange(cmd, "items", 1, learning.MostItems); err != nil {
				return err
			}
			var questions []string
			if cmd.Flags().Changed("questions") {
				if questions, err = learning.ReadQuestions(questionFile); err != nil {
					return err
				}
				if !cmd.Flags().Changed("items") {
					items = min(items, len(questions))
				}
			}
			set, err := learning.NewSet(questions, items, seed)
			if err != nil {
				return err
			}
			if err := saveTrainingSet(output, set); err != nil {
				return err
			}
			c.notef("wrote %d examples. Train a model on them, import it, and then:\n  mirrorbox learn score %s --before MODEL --after TRAINED", len(set), shellLine([]string{output}))
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&output, "output", "o", "", "the `FILE` to write")
	flags.IntVar(&items, "items", learning.DefaultItems, "the number of questions")
	flags.Uint64Var(&seed, "seed", 0, "the seed that draws the questions and their labels")
	flags.StringVar(&questionFile, "questions", "", "draw from your own `FILE`, with one question a line")
	return cmd
}

// saveTrainingSet never replaces another set: a model trained on that could no longer be scored.
func saveTrainingSet(path string, set learning.Set) error {
	var data bytes.Buffer
	if err := set.Write(&data); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return userinput.Errorf("%s is not a file; name one with -o, such as -o train.jsonl", path)
	}
	if old, err := os.ReadFile(path); err == nil && len(old) > 0 && !bytes.Equal(old, data.Bytes()) {
		return userinput.Errorf("%s exists with other content, which a model may have been trained on; delete it, or choose another -o", path)
	}
	if err := atomicfile.WriteBytes(path, data.Bytes()); err != nil {
		return userinput.Errorf("cannot write %s (%w); choose another -o", path, err)
	}
	return nil
}
