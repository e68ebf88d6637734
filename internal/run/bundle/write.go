package bundle

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// A Member is a file to be bundled.
type Member struct {
	// Write may be called more than once.
	Write      func(io.Writer) error
	Executable bool
	// Dense members, such as weights, are not worth compressing.
	Dense bool
}

// Bytes returns a member that holds data.
func Bytes(data []byte) Member {
	return Member{Write: func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

// File returns a member that holds a file's content.
func File(path string) Member {
	return Member{Write: func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}}
}

// Contents are a bundle that has still to be written.
type Contents struct {
	Manifest Manifest
	Members  map[string]Member
}

// addTree adds the files under dir, by their paths from there.
func (c *Contents) addTree(dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			c.Members[name] = File(filepath.Join(dir, name))
		}
		return err
	})
}

// Save leaves at path either the whole bundle or what was there. The same
// contents give the same bytes. Unless nil, progress is told the bytes read.
func (c *Contents) Save(ctx context.Context, path string, progress func(done int64)) (size int64, digest string, err error) {
	begun := false
	for _, method := range []uint16{zip.Deflate, zip.Store} {
		err = atomicfile.Write(path, func(w io.Writer) error {
			begun = true
			hash, packed, unpacked := sha256.New(), &tally{ctx: ctx}, &tally{ctx: ctx, report: progress}
			if err := c.write(io.MultiWriter(w, hash, packed), unpacked, method); err != nil {
				return err
			}
			if size, digest = packed.bytes, hex.EncodeToString(hash.Sum(nil)); uint64(unpacked.bytes) > mostUnpacked(size) {
				return errTooSmall
			}
			return nil
		})
		if !errors.Is(err, errTooSmall) {
			break
		}
	}
	if !begun {
		err = userinput.Errorf("cannot write %s (%w); choose another -o", path, errors.Unwrap(err))
	}
	return size, digest, err
}

// errTooSmall has a bundle written again uncompressed.
var errTooSmall = errors.New("it compresses so well that it would be refused as a bomb")

func (c *Contents) write(w, unpacked io.Writer, method uint16) error {
	members, err := c.described()
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	var sums strings.Builder
	members[sumsFile] = Member{Write: func(w io.Writer) error { return Bytes([]byte(sums.String())).Write(w) }}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(members)), func(name string) bool { return name == sumsFile })
	for _, name := range append(names, sumsFile) {
		member, hash := members[name], sha256.New()
		entry, err := archive.CreateHeader(member.header(name, method))
		if err == nil {
			err = member.Write(io.MultiWriter(entry, hash, unpacked))
		}
		if err != nil {
			return fmt.Errorf("bundling %s: %w", name, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", hash.Sum(nil), name)
	}
	return archive.Close()
}

// described returns the members with the manifest and the guide.
func (c *Contents) described() (map[string]Member, error) {
	manifest, members := c.Manifest, maps.Clone(c.Members)
	manifest.Format = Format
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !safeName(name) {
			return nil, userinput.Errorf("a bundle cannot hold a file named %q; rename it", name)
		}
	}
	data, err := json.MarshalIndent(manifest, "", "  ")
	members[ManifestFile] = Bytes(append(data, '\n'))
	members[guideFile] = Member{Write: func(w io.Writer) error { return guide.Execute(w, manifest) }}
	return members, err
}

func (m Member) header(name string, method uint16) *zip.FileHeader {
	// The second day that zip can tell, so that no time zone makes it invalid.
	header := &zip.FileHeader{Name: name, Method: method, Modified: time.Date(1980, 1, 2, 0, 0, 0, 0, time.UTC)}
	if header.SetMode(0o644); m.Executable {
		header.SetMode(0o755)
	}
	if m.Dense {
		header.Method = zip.Store
	}
	return header
}
