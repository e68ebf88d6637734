package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

const modelStoreHelp = "Ollama's model `DIR` (default: OLLAMA_MODELS, or the usual places)"

type installFlags struct {
	server     serverFlags
	modelStore string
	replace    bool
}

func (c *cli) bundleInstallCommand() *cobra.Command {
	var f installFlags
	cmd := &cobra.Command{
		Use:   "install BUNDLE",
		Short: "Install a bundle's models and images for good",
		Args:  argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			b, err := c.openBundle(cmd.Context(), args[0])
			if err != nil {
				return err
			} else if b.Models == nil && b.Images == nil {
				return userinput.Errorf("%s carries no models or images; they are added with `mirrorbox bundle --models --images`", b.Path)
			}
			return c.install(cmd.Context(), b, f)
		},
	}
	cmd.Flags().StringVar(&f.modelStore, "model-store", "", modelStoreHelp)
	cmd.Flags().BoolVar(&f.replace, "replace", false, "replace installed models and images that have the same names")
	f.server.add(cmd)
	return cmd
}

func (c *cli) install(ctx context.Context, b *bundle.Bundle, f installFlags) error {
	store, err := images.UserStore()
	if err != nil {
		return err
	}
	for _, entry := range b.Images {
		if old, err := store.Get(entry.Name); err == nil && old.Digest != entry.Digest && !f.replace {
			return userinput.Errorf("another image named %s is installed already; add --replace", entry.Name)
		}
	}
	if b.Models != nil {
		if err := c.importBundledModels(ctx, b.Path, f); err != nil {
			return err
		}
	}
	for _, entry := range b.Images {
		done := c.waiting("installing the image " + entry.Name)
		image, err := b.InstallImage(ctx, entry, store)
		if done(); err != nil {
			return err
		}
		c.printf("imported %s %s\n", image.Name, image.Digest)
	}
	return nil
}

// importBundledModels writes into Ollama's folder, and then asks the server
// whether that was the right one.
func (c *cli) importBundledModels(ctx context.Context, path string, f installFlags) error {
	store, err := f.store()
	if err != nil {
		return err
	}
	b, err := c.openBundle(ctx, path)
	if err != nil {
		return err
	} else if b.Models == nil {
		return userinput.Errorf("%s carries no models; they are added with `mirrorbox bundle --models`", path)
	}
	for _, model := range b.StoredModels {
		if old, err := modelstore.Find(store, model.Name); err == nil && old.Digest != model.Digest && !f.replace {
			return userinput.Errorf("another model named %s is installed already; add --replace, or use `mirrorbox run --bundle`, which installs nothing", model.Name)
		}
	}
	for _, model := range b.StoredModels {
		done := c.waiting("installing " + model.Name)
		err := store.Install(ctx, model)
		if done(); errors.Is(err, fs.ErrPermission) {
			return userinput.Errorf("cannot write in %s (%w); run this as the server's user, as with `sudo -u ollama`, or name another folder with --model-store", store, err)
		} else if err != nil {
			return fmt.Errorf("installing %s in %s: %w", model.Name, store, err)
		}
		c.printf("imported %s (%.12s) into %s\n", strings.TrimSuffix(model.Name, ":latest"), model.Digest, store)
	}
	server, err := f.server.connect(ctx, c)
	if err != nil {
		c.notef("not checked with a server: %v", err)
		return ctx.Err()
	}
	defer server.Close()
	if !serves(ctx, server, b.StoredModels) {
		return cmp.Or(ctx.Err(), fmt.Errorf("the server at %s does not list them, so it reads another folder than %s; name its folder with --model-store", server.Info().URL, store))
	}
	return nil
}

// store is the first of the usual folders that is in use, or else the user's.
func (f installFlags) store() (modelstore.Folder, error) {
	usual := modelstore.Usual()
	switch {
	case f.modelStore != "":
		return modelstore.Folder(f.modelStore), nil
	case f.server.hosts != nil || usual == nil:
		return "", userinput.Errorf("a bundle's models go straight into the server's folder; run this on its machine, and name the folder with --model-store")
	}
	return usual[max(0, slices.IndexFunc(usual, func(f modelstore.Folder) bool { return f.Has("blobs") }))], nil
}
