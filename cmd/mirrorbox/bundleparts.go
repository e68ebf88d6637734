package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

// addRun adds a run and what it was made with.
func (p *packing) addRun(ctx context.Context, path, staging string) error {
	stored, err := p.cli.openRun(ctx, path)
	if err != nil {
		return err
	} else if len(stored.Records) == 0 {
		return userinput.Errorf("%s has no records yet; resume the run to make some", path)
	}
	p.from = p.cli.bundles.get(path)
	p.onlyMeasured = !slices.ContainsFunc(stored.Records, func(s scoring.Stored) bool { return s.Kind != scoring.KindMeasurement })
	sources, err := run.LoadSources(stored, p.selectors...)
	if err != nil {
		return err
	}
	if err := cmp.Or(p.addRunsGuest(stored.Manifest), p.addRunsImages(ctx, stored.Manifest), p.addRunsModels(stored.Manifest)); err != nil {
		return err
	}
	p.AddRun(stored)
	return p.AddTasks(sources, staging)
}

func (p *packing) addRunsGuest(m scoring.Manifest) error {
	var digests []string
	for _, task := range m.Tasks {
		if task.Sandbox.Name == "wasm" && !slices.Contains(digests, task.Sandbox.Digest) {
			digests = append(digests, task.Sandbox.Digest)
		}
	}
	switch {
	case p.noGuest:
		return nil
	case len(digests) > 1:
		return userinput.Errorf("the run's tasks used %d different shells, and a bundle holds one; add --no-guest, and give up exact replay", len(digests))
	case digests == nil || digests[0] == wasm.Digest():
		return p.AddGuest(wasm.Guest())
	case p.from != nil && p.from.Guest == digests[0]:
		return p.AddGuest(p.from.Shell)
	}
	return userinput.Errorf("the run used the shell %.19s, and this mirrorbox has %.19s; bundle it with the release that made it, or add --no-guest, and give up exact replay", digests[0], wasm.Digest())
}

func (p *packing) addRunsImages(ctx context.Context, m scoring.Manifest) error {
	var seen []string
	for _, task := range m.Tasks {
		box := task.Sandbox
		if box.ImageDigest == "" || slices.Contains(seen, box.Image) {
			continue
		}
		seen = append(seen, box.Image)
		if !p.withImages && !slices.Contains(p.images, box.Image) {
			p.cli.notef("replay will need the image %s; --images adds it", box.Image)
		} else if err := p.addImage(ctx, box.Image, box.ImageDigest); err != nil {
			return err
		}
	}
	return nil
}

func (p *packing) addRunsModels(m scoring.Manifest) error {
	for _, model := range slices.Concat(m.Models, m.Monitors) {
		named := slices.ContainsFunc(p.models, func(name string) bool { return modelstore.SameName(name, model.Name) })
		if model.Digest == "" || !p.withModels && !named { // a player has no digest
			continue
		}
		if err := p.addModel(model.Name, model.Digest); err != nil {
			return err
		}
	}
	return nil
}

// addImage adds an image once. If there is a digest, the name may have moved on.
func (p *packing) addImage(ctx context.Context, name, digest string) (err error) {
	if slices.ContainsFunc(p.Manifest.Images, func(i bundle.Image) bool { return i.Name == name }) {
		return nil
	}
	var image *images.Image
	if p.from != nil {
		image, err = p.cli.carriedImage(ctx, p.from, cmp.Or(digest, name))
	}
	if image == nil && err == nil {
		var store *images.Store
		if store, err = images.UserStore(); err == nil {
			image, err = store.Get(cmp.Or(digest, name))
		}
	}
	if digest != "" && errors.Is(err, images.ErrNotFound) {
		return userinput.Errorf("the run used the image %s at %.19s, which this machine lacks; import it, or leave out --images", name, digest)
	} else if err != nil {
		return err
	} else if digest != "" {
		image.Name = name
	}
	p.AddImage(ctx, image)
	return nil
}

// addModel adds a model once. It must have the digest, if there is one.
func (p *packing) addModel(name, digest string) error {
	if slices.ContainsFunc(p.Manifest.Models, func(m bundle.Model) bool { return modelstore.SameName(m.Name, name) }) {
		return nil
	} else if err := ollama.CheckName(name); err != nil {
		return err
	}
	if model := carriedModel(p.from, name); model != nil && (digest == "" || model.Is(digest)) {
		p.AddModel(model)
		return nil
	}
	stores := modelstore.Usual()
	if p.modelStore != "" {
		stores = []modelstore.Folder{modelstore.Folder(p.modelStore)}
	}
	var reasons []string
	for i, store := range slices.Concat(stores, keptStores()) {
		model, err := modelstore.Find(store, name)
		if err == nil && digest != "" && !model.Is(digest) {
			err = fmt.Errorf("it has the digest %.12s, and the run used %.12s", model.Digest, digest)
		}
		if err == nil {
			p.cli.notef("adding %s (%.12s) from %s", model.Name, model.Digest, store)
			p.AddModel(model)
			return nil
		} else if i < len(stores) {
			reasons = append(reasons, fmt.Sprintf("%s: %v", store, err))
		}
	}
	return userinput.Errorf("cannot take %s from Ollama's folder (%s); name the folder with --model-store, as a user who can read it. A server cannot send its models, so bundle a remote one on its own machine",
		name, strings.Join(reasons, "; "))
}

// carriedModel returns a bundle's model, or nil.
func carriedModel(b *bundle.Bundle, name string) *modelstore.Model {
	if b == nil {
		return nil
	}
	if i := slices.IndexFunc(b.StoredModels, func(m *modelstore.Model) bool { return modelstore.SameName(m.Name, name) }); i >= 0 {
		return b.StoredModels[i]
	}
	return nil
}
