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
	"syscall"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// The annotations in which an OCI archive names an image. Some tools put only
// the tag in the standard one.
const (
	refAnnotation      = "org.opencontainers.image.ref.name"
	fullNameAnnotation = "io.containerd.image.name"
)

// A candidate is an image in an archive, with the name that it has there.
type candidate struct {
	name    string
	content v1.Image
}

// Import stores the images in an OCI archive or one from `docker save`, which
// may be compressed with gzip, zstd, xz or bzip2. They replace any of the same
// names. If name is not empty, it names the archive's only image. An archive
// that is damaged, or has a path that leads out of it, changes nothing.
func (s *Store) Import(ctx context.Context, archive io.Reader, name string) ([]*Image, error) {
	if name != "" {
		if err := checkName(name); err != nil {
			return nil, err
		}
	}
	st, err := s.stage(ctx)
	if err != nil {
		return nil, err
	}
	defer st.discard()
	found, err := readArchive(contextReader{ctx, archive}, st.dir)
	if err != nil {
		return nil, refusal(ctx, err)
	}
	if name != "" && len(found) > 1 {
		return nil, userinput.Errorf("the archive has %d images, so one name is not enough: import it without --name", len(found))
	}
	for _, c := range found {
		if c.name = cmp.Or(name, c.name); checkName(c.name) != nil {
			return nil, userinput.Errorf("the archive gives its image no usable name: choose one with --name")
		}
		if err := st.add(ctx, c.name, c.content); err != nil {
			return nil, refusal(ctx, err)
		}
	}
	return st.commit(ctx)
}

// refusal blames the archive for err, unless this machine is at fault.
func refusal(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, syscall.ENOSPC) {
		return err
	}
	if missing := new(fs.PathError); errors.Is(err, fs.ErrNotExist) && errors.As(err, &missing) {
		err = fmt.Errorf("%s is missing", filepath.Base(missing.Path))
	}
	return userinput.Errorf("the archive is damaged or unsafe, and nothing was imported (%w): copy or export it again", err)
}

// readArchive returns the images in an archive, keeping their data in scratch.
func readArchive(archive io.Reader, scratch string) ([]candidate, error) {
	plain, err := decompress(archive)
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	spool, err := os.Create(filepath.Join(scratch, "archive.tar"))
	if err != nil {
		return nil, err
	}
	defer spool.Close()
	has, err := listArchive(io.TeeReader(plain, spool))
	if err != nil {
		return nil, err
	}
	var found []candidate
	switch {
	case has["index.json"]:
		found, err = readOCI(io.NewSectionReader(spool, 0, 1<<62), filepath.Join(scratch, "layout"))
	case has["manifest.json"]:
		found, err = readDocker(spool.Name())
	default:
		err = errors.New("it has neither the index.json of an OCI archive nor the manifest.json of `docker save`")
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("it has no image for linux/%s or %s", runtime.GOARCH, WASI)
	}
	return found, err
}

// listArchive reads an archive to its end, and returns the paths in it.
func listArchive(archive io.Reader) (map[string]bool, error) {
	has := map[string]bool{}
	for header, err := range entries(tar.NewReader(archive)) {
		if err != nil {
			return nil, err
		}
		target := header.Linkname
		if header.Typeflag == tar.TypeSymlink && !path.IsAbs(target) {
			target = path.Join(path.Dir(header.Name), target)
		}
		if path.IsAbs(header.Name) || escapes(header.Name) || path.IsAbs(target) || escapes(target) {
			return nil, fmt.Errorf("%q leads out of the archive", header.Name)
		}
		has[path.Clean(header.Name)] = true
	}
	_, err := io.Copy(io.Discard, archive) // a compressor's checksum comes last
	return has, err
}

func readOCI(archive io.Reader, dir string) ([]candidate, error) {
	if err := extractFiles(tar.NewReader(archive), dir); err != nil {
		return nil, err
	}
	index, err := layout.Path(dir).ImageIndex()
	if err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	var found []candidate
	for _, entry := range listed.Manifests {
		if len(listed.Manifests) > 1 && !runsHere(entry) {
			continue
		}
		content, err := imageAt(index, entry, 0)
		if err != nil {
			return nil, err
		}
		found = append(found, candidate{cmp.Or(entry.Annotations[fullNameAnnotation], entry.Annotations[refAnnotation]), content})
	}
	return found, nil
}

func runsHere(entry v1.Descriptor) bool {
	p := entry.Platform
	return p == nil || p.OS == WASI || p.OS == Linux && p.Architecture == runtime.GOARCH
}

// imageAt returns the image that an entry of an index stands for: itself, or
// the one for this machine if it lists several.
func imageAt(index v1.ImageIndex, entry v1.Descriptor, depth int) (v1.Image, error) {
	if !entry.MediaType.IsIndex() {
		content, err := index.Image(entry.Digest)
		if err != nil {
			return nil, err
		}
		return content, checkMetadata(content, entry.Digest)
	}
	inner, err := index.ImageIndex(entry.Digest)
	if err != nil {
		return nil, err
	}
	listed, err := inner.IndexManifest()
	if err != nil {
		return nil, err
	}
	const deepest = 4 // a damaged index can list itself
	for _, child := range listed.Manifests {
		if depth < deepest && (len(listed.Manifests) == 1 || runsHere(child)) {
			return imageAt(inner, child, depth+1)
		}
	}
	return nil, fmt.Errorf("it has no image for linux/%s or %s", runtime.GOARCH, WASI)
}

// extractFiles writes an archive's regular files, and nothing else, into dir.
func extractFiles(archive *tar.Reader, dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for header, err := range entries(archive) {
		if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if err := root.MkdirAll(path.Dir(header.Name), 0o700); err != nil {
			return err
		}
		file, err := root.Create(header.Name)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, archive)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func readDocker(file string) ([]candidate, error) {
	open := func() (io.ReadCloser, error) { return os.Open(file) }
	manifest, err := tarball.LoadManifest(open)
	if err != nil {
		return nil, err
	}
	var found []candidate
	for _, entry := range manifest {
		var c candidate
		var tag *name.Tag
		if len(entry.RepoTags) > 0 {
			parsed, err := name.NewTag(entry.RepoTags[0])
			if err != nil {
				return nil, err
			}
			c.name, tag = entry.RepoTags[0], &parsed
		}
		if c.content, err = tarball.Image(open, tag); err != nil {
			return nil, err
		}
		// The configuration's file name is all that records its digest.
		config, err := c.content.RawConfigFile()
		if err != nil {
			return nil, err
		}
		stem := strings.TrimSuffix(path.Base(entry.Config), ".json")
		if match := digestPattern.FindStringSubmatch(stem); match != nil && !strings.HasPrefix(hexDigest(config), match[1]) {
			return nil, fmt.Errorf("configuration: %w", errDigest)
		}
		found = append(found, c)
	}
	return found, nil
}
