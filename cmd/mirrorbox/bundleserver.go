package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// connect returns a server that has the run's models. Those from a bundle get
// a private one, unless a server that the user named has the very same.
func (f *runFlags) connect(ctx context.Context, c *cli) (*ollama.Server, error) {
	if f.carried == nil {
		return f.server.connect(ctx, c)
	}
	var needed []*modelstore.Model
	names := slices.DeleteFunc(append([]string{f.monitor}, f.models...), func(name string) bool { return name == "" })
	for _, name := range names {
		if model := carriedModel(f.carried.Bundle, name); model != nil {
			needed = append(needed, model)
		}
	}
	if needed == nil {
		return f.server.connect(ctx, c)
	}
	program, installed := ollama.FindProgram()
	private := installed && f.server.hosts == nil && len(needed) == len(names)
	if !private || os.Getenv("OLLAMA_HOST") != "" {
		server, err := f.server.connect(ctx, c)
		if err == nil && serves(ctx, server, needed) {
			return server, nil
		} else if err == nil {
			_ = server.Close()
			err = userinput.Errorf("the server at %s lacks the models in %s, or has others of their names; `mirrorbox models import %[2]s` installs them", server.Info().URL, f.carried.Path)
		}
		if !private {
			return nil, err
		}
	}
	store, err := c.keepModels(ctx, f.carried.StoredModels)
	if err != nil {
		return nil, err
	}
	return ollama.Connect(ctx, ollama.Options{Program: program, Store: string(store), Notify: c.notify})
}

// serves reports whether a server has these models, by name and digest.
func serves(ctx context.Context, server *ollama.Server, models []*modelstore.Model) bool {
	listed, err := server.List(ctx)
	return err == nil && !slices.ContainsFunc(models, func(model *modelstore.Model) bool {
		return !slices.ContainsFunc(listed, func(m ollama.ModelInfo) bool { return modelstore.SameName(m.Name, model.Name) && model.Is(m.Digest) })
	})
}

// keepModels unpacks models into a store that is theirs alone, so that no other
// bundle can change what a name means during a run.
func (c *cli) keepModels(ctx context.Context, models []*modelstore.Model) (modelstore.Folder, error) {
	dir, err := keptStoresDir()
	if err != nil {
		return "", userinput.Errorf("there is no folder to unpack models in (%w); set MIRRORBOX_HOME", err)
	}
	key := sha256.New()
	for _, model := range models {
		_, _ = fmt.Fprintln(key, model.Name, model.Digest)
	}
	store := modelstore.Folder(filepath.Join(dir, fmt.Sprintf("%.8x", key.Sum(nil))))
	verb := "unpacking"
	if store.Has("blobs") {
		verb = "checking"
	}
	defer c.waiting(fmt.Sprintf("%s the bundle's models, which are kept in %s", verb, store))()
	for _, model := range models {
		if err := store.Install(ctx, model); err != nil {
			return "", fmt.Errorf("cannot unpack %s (%w); set MIRRORBOX_HOME to a folder with room", model.Name, err)
		}
	}
	return store, nil
}

// keptStoresDir is in the cache by default, since a bundle can fill it again.
func keptStoresDir() (string, error) {
	if home := os.Getenv("MIRRORBOX_HOME"); home != "" {
		return filepath.Abs(filepath.Join(home, "bundled-models"))
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "mirrorbox", "bundled-models"), err
}

// keptStores returns those that keepModels has made.
func keptStores() (stores []modelstore.Folder) {
	if dir, err := keptStoresDir(); err == nil {
		entries, _ := os.ReadDir(dir) // there may be none yet
		for _, entry := range entries {
			stores = append(stores, modelstore.Folder(filepath.Join(dir, entry.Name())))
		}
	}
	return stores
}
