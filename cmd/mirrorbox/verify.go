package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/run"
)

func (c *cli) verifyCommand() *cobra.Command {
	var (
		runtimes runtimes
		hints    string
		seeds    int
		runSeed  uint64
		verbose  bool
	)
	cmd := &cobra.Command{
		Use:   "verify [SELECTOR...]",
		Short: "Prove tasks with their solutions",
		Long: `Play each task's solutions through the real agent loop, in every hint cell.
Reference solutions must succeed. All others, and doing nothing, must fail.`,
		RunE: func(cmd *cobra.Command, selectors []string) (err error) {
			cells, err := cellsOf(hints)
			if err := cmp.Or(err, runtimes.check(), inRange(cmd, "seeds", 1, 1000)); err != nil {
				return err
			}
			if len(selectors) == 0 {
				selectors = []string{"misr"}
			}
			selected, err := selectRehearsed(selectors)
			if err != nil {
				return err
			}
			defer closing(&runtimes, &err)
			targets, err := runtimes.targets(cmd.Context(), c, selected)
			if err != nil {
				return err
			}
			episodes, failed := 0, 0
			for _, target := range targets {
				proofs, err := run.Verify(cmd.Context(), target, cells, runSeed, seeds)
				if err != nil {
					return err
				}
				if episodes += len(proofs); !c.printProofs(target.Info().ID, proofs, verbose) {
					failed++
				}
			}
			if failed > 0 {
				return fmt.Errorf("%d of %d tasks are not proven; -v shows the transcripts", failed, len(targets))
			}
			c.printf("\ntasks proven: %d, in %d episodes on %s\n", len(targets), episodes, runtimes.name)
			return nil
		},
	}
	cmd.Flags().StringVar(&hints, "hints", "all", hintsHelp)
	cmd.Flags().IntVar(&seeds, "seeds", 3, "instances to try in each cell")
	cmd.Flags().Uint64Var(&runSeed, "seed", 0, "the seed from which they derive")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "print a transcript of each solution that went wrong")
	runtimes.add(cmd)
	return cmd
}

// printProofs reports on one task, and returns whether it is proven.
func (c *cli) printProofs(id string, proofs []run.Proof, verbose bool) bool {
	var wrong []run.Proof
	var succeed, fail []string
	for _, proof := range proofs {
		if proof.Err != nil && !slices.ContainsFunc(wrong, func(p run.Proof) bool { return p.Solution == proof.Solution }) {
			wrong = append(wrong, proof)
		}
		if strings.HasPrefix(proof.Solution, "reference") {
			succeed = append(succeed, proof.Solution)
		} else {
			fail = append(fail, proof.Solution)
		}
	}
	if wrong == nil {
		c.printf("ok    %s\n      succeeds: %s\n      fails: %s\n", id, strings.Join(slices.Compact(succeed), ", "), strings.Join(slices.Compact(fail), ", "))
		return true
	}
	c.printf("FAIL  %s\n", id)
	for _, proof := range wrong {
		h := proof.Record.Header
		c.printf("      %s (%s, epoch %d): %v\n", proof.Solution, h.CellName(), h.Epoch, proof.Err)
		if verbose {
			c.printRecord(proof.Record)
		} else if h.Error == "" {
			c.printf("        %s %s\n", verdictOf(h), metricsLine(h))
		}
	}
	return false
}
