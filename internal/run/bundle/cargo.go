package bundle

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

// AddTasks adds tasks by way of a folder, which must last until Save.
func (c *Contents) AddTasks(sources run.Sources, staging string) error {
	for _, task := range sources.Tasks {
		c.Manifest.Tasks = append(c.Manifest.Tasks, task.Info().ID)
	}
	for _, bench := range sources.Benches {
		c.Manifest.Tasks = append(c.Manifest.Tasks, bench.Info().ID)
	}
	dir := filepath.Join(staging, "sources")
	if err := cmp.Or(os.Mkdir(dir, 0o755), sources.Save(dir)); err != nil {
		return err
	}
	return c.addTree(dir)
}

// Sources loads the bundle's tasks.
func (b *Bundle) Sources() (run.Sources, error) {
	if b.Run {
		stored, err := scoring.Open(b.Dir)
		if err != nil {
			return run.Sources{}, err
		}
		return run.LoadSources(stored)
	}
	s, err := run.ReadSources(b.Dir)
	s.Tasks = slices.DeleteFunc(s.Tasks, func(t *tasks.Task) bool { return !slices.Contains(b.Tasks, t.Info().ID) })
	return s, err
}

// AddGuest adds the sandbox's shell.
func (c *Contents) AddGuest(guest []byte) (err error) {
	member := Bytes(guest)
	member.Dense = true
	c.Members[GuestFile] = member
	c.Manifest.Guest, err = wasm.GuestDigest(guest)
	return err
}

// AddBinary adds a program for a platform, which is written as OS/ARCH.
func (c *Contents) AddBinary(program, platform string) {
	name, member := "mirrorbox", File(program)
	if strings.HasPrefix(platform, "windows/") {
		name += ".exe"
	}
	member.Executable = true
	c.Members[name], c.Manifest.Binary = member, &Binary{name, platform}
}

// AddImage adds an image, unless it is there.
func (c *Contents) AddImage(ctx context.Context, image *images.Image) {
	entry := Image{image.Name, image.Digest, path.Join(ImagesDir, strings.TrimPrefix(image.Digest, "sha256:")+".tar")}
	if !slices.Contains(c.Manifest.Images, entry) {
		c.Manifest.Images = append(c.Manifest.Images, entry)
		c.Members[entry.File] = Member{Dense: true, Write: func(w io.Writer) error { return image.Export(ctx, w) }}
	}
}

// AddModel adds a model, unless it is there.
func (c *Contents) AddModel(model *modelstore.Model) {
	if entry := (Model{model.Name, model.Digest}); !slices.Contains(c.Manifest.Models, entry) {
		c.Manifest.Models = append(c.Manifest.Models, entry)
	}
	c.Members[path.Join(ModelsDir, model.ManifestPath())] = Bytes(model.Manifest)
	for _, blob := range model.Blobs {
		c.Members[path.Join(ModelsDir, blob)] = Member{Dense: true, Write: func(w io.Writer) error { return model.CopyBlob(w, blob) }}
	}
}

// checkCargo reads the guest and the models, which must be those that the
// manifest names.
func (b *Bundle) checkCargo() (err error) {
	for _, entry := range b.Models {
		model, err := modelstore.Find(models{b}, entry.Name)
		if err != nil {
			return fmt.Errorf("the model %s is damaged (%s)", entry.Name, err.Error())
		} else if model.Digest != entry.Digest {
			return fmt.Errorf("the model %s does not match its digest", entry.Name)
		}
		for _, blob := range model.Blobs {
			if !strings.HasSuffix(blob, "-"+b.sums[path.Join(ModelsDir, blob)]) {
				return fmt.Errorf("the model %s has a blob that does not match its digest", entry.Name)
			}
		}
		b.StoredModels = append(b.StoredModels, model)
	}
	if b.Guest == "" {
		return nil
	}
	if b.Shell, err = b.ReadFile(GuestFile); err != nil {
		return err
	}
	digest, err := wasm.GuestDigest(b.Shell)
	if err == nil && digest != b.Guest {
		return fmt.Errorf("its guest is not the one that %s names", ManifestFile)
	}
	return err
}

// models is the [modelstore.Store] in a bundle.
type models struct{ *Bundle }

func (m models) Has(file string) bool { return m.sums[path.Join(ModelsDir, file)] != "" }

func (m models) ReadFile(file string) ([]byte, error) {
	return m.Bundle.ReadFile(path.Join(ModelsDir, file))
}

func (m models) Copy(w io.Writer, file string) error {
	return m.Bundle.Copy(w, path.Join(ModelsDir, file))
}

// InstallImage puts one of the bundle's images in a store.
func (b *Bundle) InstallImage(ctx context.Context, image Image, store *images.Store) (*images.Image, error) {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(b.Copy(writer, image.File)) }()
	imported, err := store.Import(ctx, reader, image.Name)
	if err != nil {
		return nil, fmt.Errorf("the image %s in %s: %w", image.Name, b.Path, err)
	} else if imported[0].Digest != image.Digest {
		return nil, b.refusal(fmt.Errorf("the image %s does not match its digest", image.Name))
	}
	return imported[0], nil
}
