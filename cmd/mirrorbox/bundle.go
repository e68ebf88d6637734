package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

type bundleFlags struct {
	output, modelStore                      string
	binary, withModels, withImages, noGuest bool
	models, images, selectors               []string
	bench                                   benchFlags
}

func (c *cli) bundleCommand() *cobra.Command {
	f := bundleFlags{bench: benchFlags{clues: 10}}
	cmd := &cobra.Command{
		Use:   "bundle [DIR] -o FILE",
		Short: "Pack a run for a reviewer, or a kit for a machine with no network",
		Long: `Pack a run, with its report, tasks, shell and checksums, into one zip file.
report, show, export, replay and run then work from that file.

With no DIR it packs a kit to carry across an air gap: this program, and the
models, images and tasks that are named. The same inputs give the same bytes.`,
		Example: `  mirrorbox bundle runs/gemma -o gemma.zip
  mirrorbox bundle runs/gemma --binary --models --images -o everything.zip
  mirrorbox bundle -m gemma2:27b -o kit.zip`,
		Args: argCount(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("binary") {
				f.binary = len(args) == 0
			}
			if err := f.check(args); err != nil {
				return err
			}
			return c.bundle(cmd.Context(), &f, args)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "the zip `FILE` to write")
	flags.BoolVar(&f.binary, "binary", false, "add this program; a kit has it unless --binary=false")
	flags.BoolVar(&f.withModels, "models", false, "add the run's models and monitors")
	flags.BoolVar(&f.withImages, "images", false, "add the run's images")
	flags.StringArrayVarP(&f.models, "model", "m", nil, "add an installed `MODEL`; repeat it for several")
	flags.StringArrayVar(&f.images, "image", nil, "add the image `NAME`; repeat it for several")
	flags.StringArrayVar(&f.selectors, "tasks", nil, "a `SELECTOR` for a kit, or the task folder or item file of a run that kept no copy")
	flags.StringArrayVar(&f.bench.files, "item-file", nil, "a kit's own Introspect-Bench items, as `[TASK=]FILE`")
	flags.StringVar(&f.modelStore, "model-store", "", modelStoreHelp)
	flags.BoolVar(&f.noGuest, "no-guest", false, "leave out the shell, as for a run that another release made")
	cmd.AddCommand(c.bundleInstallCommand())
	return cmd
}

func (f *bundleFlags) check(args []string) error {
	info, err := os.Stat(f.output)
	switch {
	case f.output == "" || f.output == "-":
		return userinput.Errorf("the bundle needs a file to go in; add -o FILE.zip")
	case err == nil && !info.Mode().IsRegular():
		return userinput.Errorf("%s is not a regular file; give -o a file's name, such as bundle.zip", f.output)
	case err == nil && info.Size() > 0 && !bundle.IsZipped(f.output):
		return userinput.Errorf("%s is there already, and is not a bundle; remove it, or choose another -o", f.output)
	case len(args) == 0 && (f.withModels || f.withImages):
		return userinput.Errorf("--models and --images add those of a run; name its folder, or use -m MODEL and --image NAME for a kit")
	case len(args) > 0 && f.bench.files != nil:
		return userinput.Errorf("--item-file is for a kit; a run's items are in its folder, or are named with --tasks")
	}
	return nil
}

// A packing is a bundle that is being put together.
type packing struct {
	*bundleFlags
	*bundle.Contents
	cli *cli
	// from is set when the run comes out of another bundle.
	from *bundle.Bundle
	// onlyMeasured is set for a run of the lens alone, which cannot be replayed.
	onlyMeasured bool
}

func (c *cli) bundle(ctx context.Context, f *bundleFlags, args []string) error {
	staging, err := os.MkdirTemp("", "mirrorbox-packing-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	p := packing{bundleFlags: f, cli: c, Contents: &bundle.Contents{Manifest: bundle.Manifest{Mirrorbox: version()}, Members: map[string]bundle.Member{}}}
	if len(args) == 0 {
		err = p.addKit(ctx, staging)
	} else {
		var release func()
		if release, err = run.Hold(args[0]); err != nil {
			return err
		}
		defer release()
		err = p.addRun(ctx, args[0], staging)
	}
	if err != nil {
		return err
	}
	if err := p.addNamed(ctx); err != nil {
		return err
	}
	meter := c.newMeter("writing "+f.output, -1, progressbar.OptionShowBytes(true))
	size, digest, err := p.Save(ctx, f.output, meter.set)
	meter.stop()
	if err != nil {
		return err
	}
	c.printf("wrote %s (%.1f MB)\nsha256 %s\n", f.output, float64(size)/1e6, digest)
	switch {
	case p.onlyMeasured:
		c.notef("To read it: mirrorbox report %s", shellLine([]string{f.output}))
	case p.Manifest.Run:
		c.notef("To check it: mirrorbox replay %s", shellLine([]string{f.output}))
	default:
		c.notef("Ollama is not in the kit. On the other side:\n%s", firstUse(p.Manifest, filepath.Base(f.output)))
	}
	return nil
}

// firstUse gives the commands that try a kit, without unzipping its weights.
func firstUse(kit bundle.Manifest, file string) string {
	file = shellLine([]string{file})
	line := "mirrorbox run quick --bundle " + file
	if len(kit.Models) == 0 {
		line += " -m MODEL"
	}
	if kit.Binary == nil {
		return "  " + line
	}
	return "  unzip " + file + " " + kit.Binary.File + "\n  ./" + line
}

func (p *packing) addKit(ctx context.Context, staging string) error {
	selectors, designs, err := splitSelectors(p.selectors)
	if err != nil {
		return err
	} else if designs == nil && p.bench.files != nil {
		return userinput.Errorf("--item-file is for Introspect-Bench; add --tasks introspect")
	}
	var sources run.Sources
	if sources.Tasks, err = selectRehearsed(selectors); err != nil {
		return err
	}
	if sources.Benches, err = p.bench.load(p.cli, designs); err != nil {
		return err
	}
	for _, task := range sources.Tasks {
		if name := task.ImageName(); name != "" {
			if err := p.addImage(ctx, name, ""); err != nil {
				return userinput.Errorf("%s asks for the image %q: %w", task.Info().ID, name, err)
			}
		}
	}
	if !p.noGuest {
		err = p.AddGuest(wasm.Guest())
	}
	return cmp.Or(err, p.AddTasks(sources, staging))
}

// addNamed adds what the flags name, apart from tasks.
func (p *packing) addNamed(ctx context.Context) error {
	for _, name := range p.models {
		if err := p.addModel(name, ""); err != nil {
			return err
		}
	}
	for _, name := range p.images {
		if err := p.addImage(ctx, name, ""); err != nil {
			return err
		}
	}
	if !p.binary {
		return nil
	}
	program, err := os.Executable()
	p.AddBinary(program, runtime.GOOS+"/"+runtime.GOARCH)
	return err
}
