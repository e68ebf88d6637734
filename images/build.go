package images

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// Build builds an image and stores it, in place of any of the same name.
// Unless it is nil, notify is told of each step.
func (s *Store) Build(ctx context.Context, recipe Recipe, notify func(string)) (*Image, error) {
	if notify == nil {
		notify = func(string) {}
	}
	if err := recipe.check(); err != nil {
		return nil, userinput.Errorf("%w", err)
	}
	for _, c := range recipe.Files { // before the slow part
		if _, err := os.Stat(c.From); err != nil {
			return nil, userinput.Errorf("%w: correct from in the recipe's [[files]]", err)
		}
	}
	st, err := s.stage(ctx)
	if err != nil {
		return nil, err
	}
	defer st.discard()
	content, err := s.base(ctx, recipe, notify)
	if err != nil {
		return nil, err
	}
	if recipe.Debian != nil {
		install := func(w io.Writer) error { return recipe.Debian.install(ctx, w, notify) }
		if content, err = appendLayer(content, filepath.Join(st.dir, "debian"), install); err != nil {
			return nil, err
		}
	}
	if len(recipe.Files) > 0 {
		notify("copying files")
		pack := func(w io.Writer) error { return packFiles(ctx, recipe.Files, w) }
		if content, err = appendLayer(content, filepath.Join(st.dir, "files"), pack); err != nil {
			return nil, err
		}
	}
	notify("checking the image")
	if err := st.add(ctx, recipe.Name, content); err != nil {
		return nil, fmt.Errorf("building %s: %w", recipe.Name, err)
	}
	stored, err := st.commit(ctx)
	if err != nil {
		return nil, err
	}
	return stored[0], nil
}

// base returns the image that a recipe starts from.
func (s *Store) base(ctx context.Context, recipe Recipe, notify func(string)) (v1.Image, error) {
	platform := v1.Platform{OS: cmp.Or(recipe.OS, Linux), Architecture: runtime.GOARCH}
	if platform.OS == WASI {
		platform.Architecture = "wasm"
	}
	var content v1.Image
	switch {
	case recipe.Base == "":
		blank := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
		return mutate.ConfigFile(blank, &v1.ConfigFile{OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"}})
	case strings.Contains(recipe.Base, "@"):
		ref, err := name.NewDigest(recipe.Base)
		if err != nil {
			return nil, userinput.Errorf("base %q: write REGISTRY/NAME@sha256: and all 64 digits of the digest", recipe.Base)
		}
		notify("pulling " + recipe.Base)
		content, err = remote.Image(ref, remote.WithContext(ctx), remote.WithPlatform(platform), remote.WithAuthFromKeychain(authn.DefaultKeychain))
		if err != nil {
			return nil, fmt.Errorf("pulling %s: %w (with no registry at hand, import an archive of it)", recipe.Base, err)
		}
	default:
		img, err := s.Get(recipe.Base)
		if errors.Is(err, ErrNotFound) && strings.ContainsAny(recipe.Base, ":/") {
			return nil, userinput.Errorf("base %q is not in the store, and a tag can change: import it, or pull it as NAME@sha256:DIGEST", recipe.Base)
		} else if err != nil {
			return nil, fmt.Errorf("base: %w", err)
		}
		content = img.content
	}
	config, err := content.ConfigFile()
	if err != nil {
		return nil, fmt.Errorf("base %s: %w", recipe.Base, err)
	}
	if recipe.OS != "" && config.OS != recipe.OS {
		return nil, userinput.Errorf("base %s is for %s, and the recipe for %s: change base or os", recipe.Base, config.OS, recipe.OS)
	}
	return content, nil
}

// appendLayer adds the tar stream that write makes, keeping it in scratch.
func appendLayer(base v1.Image, scratch string, write func(io.Writer) error) (v1.Image, error) {
	file, err := os.Create(scratch)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	packed := gzip.NewWriter(file)
	if err := write(packed); err != nil {
		return nil, err
	}
	if err := errors.Join(packed.Close(), file.Close()); err != nil {
		return nil, err
	}
	kind := types.OCILayer
	if manifest, err := base.MediaType(); err == nil && manifest == types.DockerManifestSchema2 {
		kind = types.DockerLayer
	}
	layer, err := tarball.LayerFromFile(scratch, tarball.WithMediaType(kind))
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// packFiles writes the copies as a tar stream. It keeps no owners or times, so
// that the same files always give the same digest.
func packFiles(ctx context.Context, copies []Copy, w io.Writer) error {
	archive := tar.NewWriter(w)
	for _, c := range copies {
		from, err := filepath.EvalSymlinks(c.From)
		if err != nil {
			return err
		}
		err = filepath.Walk(from, func(file string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			rel, err := filepath.Rel(from, file)
			if err != nil {
				return err
			}
			return packFile(ctx, archive, file, info, path.Join(c.To, filepath.ToSlash(rel)))
		})
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func packFile(ctx context.Context, archive *tar.Writer, file string, info fs.FileInfo, to string) (err error) {
	// Whatever the builder's umask, the sandbox's user must be able to read it.
	header := &tar.Header{Name: to[1:], Mode: 0o644, ModTime: time.Unix(0, 0)}
	if info.IsDir() || info.Mode()&0o100 != 0 {
		header.Mode = 0o755
	}
	switch {
	case to == "/" && info.IsDir():
		return nil
	case to == "/":
		return userinput.Errorf("%s cannot become the image's root: give the file's full path in to", file)
	case info.IsDir():
		header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
		return archive.WriteHeader(header)
	case info.Mode()&fs.ModeSymlink != 0:
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = os.Readlink(file); err != nil {
			return err
		}
		return archive.WriteHeader(header)
	case !info.Mode().IsRegular():
		return userinput.Errorf("%s is not a file, a folder or a link: move it out of what the recipe copies", file)
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	header.Typeflag, header.Size = tar.TypeReg, info.Size()
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(archive, contextReader{ctx, content})
	return err
}
