package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

func (c *cli) imagesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "images",
		Short: "Build, import, export, list and remove sandbox images",
		Example: `  mirrorbox images build                         the default image, for --runtime containerd
  mirrorbox images export default -o image.tar   one file to carry across an air gap
  mirrorbox images import image.tar`,
	}
	cmd.AddCommand(c.imagesBuildCommand(), c.imagesImportCommand(), c.imagesExportCommand(), c.imagesListCommand(), c.imagesRemoveCommand())
	return withSubcommands(cmd)
}

// withStore makes a command's action of one that needs the user's images.
func withStore(action func(ctx context.Context, store *images.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		store, err := images.UserStore()
		if err != nil {
			return err
		}
		return action(cmd.Context(), store, args)
	}
}

func (c *cli) imagesBuildCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "build [RECIPE]",
		Short: "Build an image from a TOML recipe, or the default image",
		Args:  argCount(0, 1),
		RunE: withStore(func(ctx context.Context, store *images.Store, args []string) error {
			recipe, err := images.LoadRecipe(append(args, images.Default)[0])
			if err != nil {
				return err
			}
			recipe.Name = cmp.Or(name, recipe.Name)
			image, err := store.Build(ctx, recipe, c.notify)
			if err != nil {
				return err
			}
			c.printf("built %s %s\n", image.Name, image.Digest)
			return nil
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "store it as `NAME`, whatever the recipe says")
	return cmd
}

func (c *cli) imagesImportCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Import an OCI archive, or one from `docker save`; - is standard input",
		Args:  argCount(1, 1),
		RunE: withStore(func(ctx context.Context, store *images.Store, args []string) error {
			archive := c.stdin
			if bundle.IsZipped(args[0]) || bundle.IsUnzipped(args[0]) {
				return userinput.Errorf("%s is a bundle; `mirrorbox bundle install %[1]s` installs its images and models", args[0])
			}
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return userinput.Errorf("%w; give the path of an image's archive", err)
				}
				defer file.Close()
				if info, err := file.Stat(); err == nil && info.IsDir() {
					return userinput.Errorf("%s is a folder; give an archive, such as `tar -C %[1]s -cf image.tar .` makes of an OCI layout", args[0])
				}
				archive = file
			}
			done := c.waiting("reading and checking the archive")
			imported, err := store.Import(ctx, archive, name)
			done()
			for _, image := range imported {
				c.printf("imported %s %s\n", image.Name, image.Digest)
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "store it as `NAME`, whatever the archive says")
	return cmd
}

func (c *cli) imagesExportCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "export [IMAGE] -o FILE",
		Short: "Write an image, or the default image, as an OCI archive",
		Args:  argCount(0, 1),
		RunE: withStore(func(ctx context.Context, store *images.Store, args []string) error {
			if output == "" || output == "-" && isTerminal(c.stdout) {
				return userinput.Errorf("the archive needs somewhere to go; add -o FILE")
			}
			image, err := store.Get(append(args, images.Default)[0])
			if err != nil {
				return err
			}
			if output == "-" {
				return image.Export(ctx, c.stdout)
			}
			if err := exportImage(ctx, image, output); err != nil {
				return err
			}
			c.printf("exported %s %s to %s\n", image.Name, image.Digest, output)
			return nil
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write; - is standard output")
	return cmd
}

// exportImage leaves either the whole archive at path, or what was there.
func exportImage(ctx context.Context, image *images.Image, path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return userinput.Errorf("%s is not a regular file; give -o a file's name, or - for standard output", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return userinput.Errorf("cannot write %s (%w); choose another -o", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	_ = file.Chmod(0o644) // a memory stick may have no modes
	if err := errors.Join(image.Export(ctx, file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func (c *cli) imagesListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the images on this machine",
		Args:    argCount(0, 0),
		RunE: withStore(func(_ context.Context, store *images.Store, _ []string) error {
			list, err := store.List()
			switch {
			case err != nil:
				return err
			case asJSON:
				return c.printJSON(list)
			case len(list) == 0:
				c.notef("no images yet; add one with `mirrorbox images build` or `mirrorbox images import FILE`")
				return nil
			}
			table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
			_, _ = fmt.Fprintln(table, "NAME\tDIGEST\tPLATFORM\tSIZE") // Flush has the error
			for _, image := range list {
				platform := printable.Line(image.OS + "/" + image.Architecture)
				_, _ = fmt.Fprintf(table, "%s\t%.19s\t%s\t%.1f MB\n", image.Name, image.Digest, platform, float64(image.Size)/1e6)
			}
			return table.Flush()
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of objects")
	return cmd
}

func (c *cli) imagesRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rm IMAGE...",
		Aliases: []string{"remove"},
		Short:   "Remove images by name or digest",
		Args:    argCount(1, -1),
		RunE: withStore(func(ctx context.Context, store *images.Store, refs []string) error {
			for _, ref := range refs {
				if err := store.Remove(ctx, ref); err != nil {
					return err
				}
				c.printf("removed %s\n", ref)
			}
			return nil
		}),
	}
}
