package archive

import (
	"archive/tar"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// each visits the members of the archive.
func (a *archiver) each(visit func(*tar.Header, io.Reader)) {
	f, err := a.Input(a.archive)
	if err != nil && a.compression != "" {
		a.Eprintf("tar (child): %s: Cannot open: %v\ntar (child): Error is not recoverable: exiting now\n", shown(a.archive), err)
		a.abortf("Child returned status 2")
	} else if err != nil {
		a.abortf("%s: Cannot open: %v", shown(a.archive), err)
	}
	defer f.Close()
	in := bufio.NewReader(f)
	_, empty := in.Peek(1)
	r := tar.NewReader(a.uncompressed(in))
	for first := true; ; first = false {
		h, err := r.Next()
		switch {
		case err == nil:
			visit(h, r)
			continue
		case errors.Is(err, io.EOF) && empty == nil:
		case first:
			a.Failf("This does not look like a tar archive")
		case errors.Is(err, tar.ErrHeader):
			a.Failf("Skipping to next header")
		default:
			a.abortf("Unexpected EOF in archive")
		}
		return
	}
}

func (a *archiver) uncompressed(in *bufio.Reader) io.Reader {
	zipped, bzipped := startsWith(in, gzipMagic), startsWith(in, "BZh")
	switch {
	case startsWith(in, "\xfd7zXZ"):
		a.Unsupported("xz compression")
	case (zipped || bzipped) && a.mode != 't' && a.mode != 'x':
		a.abortf("Cannot update compressed archives")
	case zipped && a.archive == "-" && a.compression == "":
		a.abortf("Archive is compressed. Use -z option")
	case a.compression == "bzip2" && !bzipped:
		a.Eprintf("bzip2: (stdin) is not a bzip2 file.\n")
		a.abortf("Child returned status 2")
	case bzipped && a.compression != "gzip":
		return bzip2.NewReader(in)
	case zipped || a.compression == "gzip":
		r, err := gzip.NewReader(in)
		if err != nil {
			a.Eprintf("\ngzip: stdin: %v\n", gzipError(err))
			a.abortf("Child returned status 1")
		}
		return r
	}
	return in
}

// selects reports whether the operands ask for a member, and in which folder it
// belongs. It notes the operands that matched in found.
func (a *archiver) selects(name string, found []bool) (dir string, selected bool) {
	name, dir, selected = paths.Trim(name), a.scope.dir, a.operands == nil
	for i, op := range a.operands {
		if paths.Within(name, paths.Trim(op.name)) || a.wildcards && glob.Match(op.name, name, glob.LeadingDir) {
			found[i], dir, selected = true, op.dir, true
		}
	}
	excluded := func(name string) bool { return paths.Excluded(a.scope.exclude, name) }
	return dir, selected && !excluded(name) && !slices.ContainsFunc(paths.Ancestors(name), excluded)
}

func (a *archiver) reportMissing(found []bool) {
	for i, op := range a.operands {
		if found[i] {
			continue
		}
		if !a.wildcards && strings.ContainsAny(op.name, "*?[") {
			a.Errorf("Pattern matching characters used in file names")
			a.Errorf("Use --wildcards to enable pattern matching, or --no-wildcards to suppress this warning")
		}
		a.Failf("%s: Not found in archive", shown(op.name))
	}
}

func (a *archiver) read() {
	if a.mode == 't' {
		a.verbosity++
	} else if a.toStdout {
		a.listing = a.Stderr
	}
	found := make([]bool, len(a.operands))
	// A folder gets its mode and time last, since filling it depends on one and changes the other.
	var finish []func()
	a.each(func(h *tar.Header, content io.Reader) {
		dir, selected := a.selects(h.Name, found)
		if !selected || h.Typeflag == tar.TypeXGlobalHeader {
			return
		}
		name := a.localName(h.Name, "member names")
		if a.mode == 't' {
			a.list(h, h.Name)
			return
		}
		if a.enter(dir); name == "" {
			return
		}
		switch a.list(h, h.Name); {
		case a.toStdout:
			_, _ = io.Copy(a.Stdout, content)
		case !a.absolute && strings.Contains("/"+h.Name+"/", "/../"):
			a.Failf("%s: Member name contains '..'", shown(h.Name))
		case !a.extract(h, content, dir, name):
		case h.Typeflag == tar.TypeDir:
			finish = append(finish, func() { a.restore(h, under(dir, name)) })
		default:
			a.restore(h, under(dir, name))
		}
	})
	for _, restore := range slices.Backward(finish) {
		restore()
	}
	a.reportMissing(found)
}

// localName returns where a member goes, or "" if nothing is left of its name.
func (a *archiver) localName(name, what string) string {
	name = a.transform(paths.Trim(a.safeName(name, what)))
	for i := 0; i < a.strip && name != ""; i++ {
		_, name, _ = strings.Cut(name, "/")
	}
	return name
}

func (a *archiver) extract(h *tar.Header, content io.Reader, dir, name string) bool {
	file, fs := a.Abs(under(dir, name)), a.FS()
	paths.MakeAncestors(a.Proc, file)
	if h.Typeflag == tar.TypeDir && paths.IsDir(a.Proc, file) {
		return true
	}
	var target string
	if h.Typeflag == tar.TypeLink {
		target = a.Abs(under(dir, a.localName(h.Linkname, "hard link targets")))
	}
	if a.skipOld && paths.Exists(a.Proc, file) || target == file {
		return false
	}
	if !a.keepOld && fs.Unlink(file) != nil {
		_ = fs.Rmdir(file)
	}
	switch h.Typeflag {
	case tar.TypeDir:
		return a.check(fs.Mkdir(file, 0o700), name, "mkdir")
	case tar.TypeSymlink:
		return a.check(fs.Symlink(h.Linkname, file), name, "create symlink to "+quote.Locale(h.Linkname))
	case tar.TypeLink:
		return a.check(fs.Link(target, file), name, "hard link to "+quote.Locale(h.Linkname))
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		return a.check(vfs.EPERM, name, "mknod")
	}
	f, err := a.OpenFile(file, vfs.Write|vfs.Create|vfs.Exclusive, 0o600)
	if !a.check(err, name, "open") {
		return false
	}
	defer f.Close()
	if _, err = io.Copy(f, content); errors.Is(err, io.ErrUnexpectedEOF) {
		a.Errorf("Unexpected EOF in archive")
		return false
	}
	return a.check(err, name, "write")
}

func (a *archiver) restore(h *tar.Header, name string) {
	perm := vfs.Mode(h.Mode).Perm()
	if !a.keepModes {
		perm &= 0o777 &^ a.Umask
	}
	if h.Typeflag != tar.TypeSymlink {
		_ = a.FS().Chmod(a.Abs(name), perm)
	}
	if !a.noTimes {
		_ = a.FS().Chtimes(a.Abs(name), time.Time{}, h.ModTime, false)
	}
}
