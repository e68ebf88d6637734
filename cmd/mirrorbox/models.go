package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

const howToAddAModel = "add one with `ollama pull` or `mirrorbox models import`, which takes a GGUF file or a name such as HuggingFaceTB/SmolLM2-360M-Instruct (730 MB)"

func (c *cli) modelsCommand() *cobra.Command {
	var flags serverFlags
	var asJSON, asNames bool
	cmd := &cobra.Command{
		Use:   "models",
		Short: "List the installed models, or import one",
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if asJSON && asNames {
				return userinput.Errorf("--json and --names are two formats; give one of them")
			}
			server, err := flags.connect(cmd.Context(), c)
			if err != nil {
				return err
			}
			defer closing(server, &err)
			models, err := server.List(cmd.Context())
			switch {
			case err != nil:
				return err
			case asJSON:
				return c.printJSON(models)
			case asNames:
				c.printModelNames(models)
			case len(models) == 0:
				c.notef("the server at %s has no models; %s", server.Info().URL, howToAddAModel)
			default:
				c.printModels(models)
			}
			return nil
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of objects")
	cmd.Flags().BoolVar(&asNames, "names", false, "print only the names of the models that can be run, smallest first")
	cmd.AddCommand(c.modelsImportCommand(&flags))
	return withSubcommands(cmd)
}

func (c *cli) printModelNames(models []ollama.ModelInfo) {
	slices.SortStableFunc(models, func(a, b ollama.ModelInfo) int { return cmp.Compare(a.Size, b.Size) })
	for _, m := range models {
		if m.Problem == "" {
			c.printf("%s\n", printable.Line(m.Name))
		}
	}
}

func (c *cli) printModels(models []ollama.ModelInfo) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = cmp.Or(printable.Line(cell), "-")
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	yesNo := map[bool]string{true: "yes", false: "no"}
	row("NAME", "DIGEST", "SIZE", "PARAMETERS", "QUANTISATION", "CONTEXT", "TOOLS", "THINKING")
	for _, m := range models {
		var context, tools, thinking string
		if m.Problem == "" {
			tools, thinking = yesNo[m.Can("tools")], yesNo[m.Can("thinking")]
		}
		if m.Context > 0 {
			context = fmt.Sprint(m.Context)
		}
		row(m.Name, fmt.Sprintf("%.12s", m.Digest), modelSize(m.Size), m.ParameterSize, m.Quantization, context, tools, thinking)
	}
	_ = table.Flush() // it writes to memory
	c.printf("%s", text.String())
	for _, m := range models {
		if m.Problem != "" {
			c.notef("%s cannot be run: %s", m.Name, m.Problem)
		}
	}
}

func modelSize(bytes int64) string {
	if bytes >= 1e9 {
		return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}

func (c *cli) modelsImportCommand(flags *serverFlags) *cobra.Command {
	var options ollama.ImportOptions
	var store string
	cmd := &cobra.Command{
		Use:   "import SOURCE",
		Short: "Install a model from a file, a folder, Hugging Face or a bundle",
		Long: `Install a model, with a chat template and stop tokens to match.

SOURCE is a GGUF file, a safetensors folder, or a Hugging Face name: OWNER/NAME,
or OWNER/NAME:QUANTISATION for one of several GGUF files. Downloads honour
HF_ENDPOINT and HF_TOKEN, and an interrupted one continues where it stopped.

SOURCE may also be a bundle, whose models are copied into Ollama's folder as
they are, and so keep their digests.`,
		Example: `  mirrorbox models import HuggingFaceTB/SmolLM2-360M-Instruct
  mirrorbox models import gemma-2-27b-it-Q4_K_M.gguf --name gemma2:27b`,
		Args: argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if bundle.Is(args[0]) && options.Name != "" {
				return userinput.Errorf("a bundle's models keep their names; leave out --name, and use `ollama cp` afterwards")
			} else if bundle.Is(args[0]) {
				return c.importBundledModels(cmd.Context(), args[0], installFlags{*flags, store, options.Replace})
			} else if store != "" {
				return userinput.Errorf("--model-store is for a bundle; other sources go through the server, so leave it out")
			}
			server, err := flags.connect(cmd.Context(), c)
			if err != nil {
				return err
			}
			defer closing(server, &err)
			progress := &importProgress{cli: c}
			options.Progress = progress.show
			model, err := server.Import(cmd.Context(), args[0], options)
			progress.meter.stop()
			if err != nil {
				return err
			}
			for _, warning := range model.Warnings {
				c.notef("warning: %s", warning)
			}
			c.printf("imported %s (%s, %s, chat format %s). Next:\n  mirrorbox run quick -m %[1]s\n",
				strings.TrimSuffix(model.Name, ":latest"), model.Quantization, modelSize(model.Size), cmp.Or(model.ChatFormat, "unknown"))
			return nil
		},
	}
	cmd.Flags().StringVar(&options.Name, "name", "", "the model's `NAME` (default: from the source)")
	cmd.Flags().StringVar(&store, "model-store", "", "for a bundle: "+modelStoreHelp)
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "replace an installed model of that name")
	return cmd
}

// importProgress shows a meter for each step of an import. Without a terminal
// it prints a line for each step, and for each tenth of a download.
type importProgress struct {
	cli   *cli
	meter *meter
	last  ollama.Progress
}

func (p *importProgress) show(now ollama.Progress) {
	switch {
	case now.Step != p.last.Step || now.Total != p.last.Total:
		p.meter.stop()
		p.meter = p.cli.newMeter(now.Step, cmp.Or(now.Total, -1), progressbar.OptionShowBytes(true))
		if !p.meter.live() {
			p.cli.notef("%s", strings.TrimSuffix(now.Step+" "+modelSize(now.Total), " 0 MB"))
		}
	case !p.meter.live() && now.Step == ollama.Downloading && now.Total > 0 && 10*now.Done/now.Total > 10*p.last.Done/now.Total:
		p.cli.notef("  %d%%", 100*now.Done/now.Total)
	}
	p.meter.set(now.Done)
	p.last = now
}
