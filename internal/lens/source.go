package lens

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// A Source is a model's weights, and the way that a chat is put to it.
type Source struct {
	Name, Digest string
	// Weights is the path of the GGUF file.
	Weights  string
	Warnings []string
	chat     chat
}

// Find looks for a model in Ollama's stores, unless its name is that of a GGUF file.
func Find(name string, stores []modelstore.Folder) (*Source, error) {
	if strings.EqualFold(filepath.Ext(name), ".gguf") {
		return fromFile(name)
	}
	var tried []string
	for _, store := range stores {
		model, err := modelstore.Find(store, name)
		if userinput.Is(err) {
			return nil, err
		} else if err == nil {
			return fromStore(store, model)
		}
		tried = append(tried, fmt.Sprintf("%s: %v", store, err))
	}
	return nil, userinput.Errorf("cannot take %s from Ollama's folder (%s); check the name with `mirrorbox models`, or name the folder with --model-store",
		name, cmp.Or(strings.Join(tried, "; "), "there is none"))
}

func fromFile(path string) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, userinput.Errorf("cannot read the model (%w); give -m a GGUF file or an installed model", err)
	}
	defer file.Close()
	s, hash := &Source{Name: filepath.Base(path), Weights: path}, sha256.New()
	if err := s.settleTemplate(); err != nil {
		return nil, err
	}
	if _, err := io.Copy(hash, file); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	s.Digest = fmt.Sprintf("%x", hash.Sum(nil))
	return s, nil
}

// A build is a manifest: one that has layers, or one that lists other builds.
type build struct {
	Digest    string
	Config    blob
	Layers    []blob
	Manifests []build
}

type blob struct{ MediaType, Digest string }

const layerType = "application/vnd.ollama.image."

// blobFile takes a digest that modelstore has checked.
func blobFile(digest string) string { return "blobs/" + strings.Replace(digest, ":", "-", 1) }

var errNoGGUF = errors.New("it has no GGUF weights")

// ggufBuild returns the build that llama.cpp can load.
func ggufBuild(store modelstore.Folder, manifest []byte) (top build, err error) {
	if err := json.Unmarshal(manifest, &top); err != nil {
		return top, err
	}
	for _, b := range append(top.Manifests, top) {
		if b.Digest != "" && top.Manifests != nil {
			data, err := store.ReadFile(blobFile(b.Digest))
			if err != nil || json.Unmarshal(data, &b) != nil {
				continue // only the builds for this machine's runners are pulled
			}
		}
		if slices.ContainsFunc(b.Layers, func(l blob) bool { return l.MediaType == layerType+"model" }) {
			return b, nil
		}
	}
	return top, errNoGGUF
}

func fromStore(store modelstore.Folder, model *modelstore.Model) (*Source, error) {
	s := &Source{Name: model.Name, Digest: model.Digest}
	if err := s.readBuild(store, model.Manifest); err != nil {
		return nil, userinput.Errorf("cannot look inside %s: %w; install it again from one GGUF file with `mirrorbox models import`", s.Name, err)
	}
	return s, s.settleTemplate()
}

func (s *Source) readBuild(store modelstore.Folder, manifest []byte) error {
	b, err := ggufBuild(store, manifest)
	if err != nil {
		return err
	}
	for _, layer := range append(b.Layers, blob{layerType + "config", b.Config.Digest}) {
		var data []byte
		file := blobFile(layer.Digest)
		switch strings.TrimPrefix(layer.MediaType, layerType) {
		case "model":
			if s.Weights != "" {
				return errors.New("its weights are in several files")
			}
			s.Weights = filepath.Join(string(store), file)
		case "adapter":
			// Leaving it out would measure another model under this one's name.
			return errors.New("it has an adapter that is not merged into its weights")
		case "template", "prompt":
			data, err = store.ReadFile(file)
			s.chat.template = string(data)
		case "system":
			data, err = store.ReadFile(file)
			s.chat.system = string(data)
		case "messages":
			data, err = store.ReadFile(file)
			err = cmp.Or(err, json.Unmarshal(data, &s.chat.history))
		case "config":
			data, err = store.ReadFile(file)
			err = cmp.Or(err, json.Unmarshal(data, &s.chat.config))
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", file, err)
		}
	}
	return nil
}
