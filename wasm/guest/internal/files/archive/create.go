package archive

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// recordSize is the multiple to which an archive is padded.
const recordSize = 10240

type packer struct {
	*archiver
	w *tar.Writer
	// self is the archive's inode.
	self uint64
	// stored gives the time of each member that the archive had before.
	stored map[string]time.Time
	// links names the member that holds each file with several links.
	links  map[uint64]string
	packed []string
}

type member struct {
	header *tar.Header
	data   []byte
}

func (a *archiver) create() {
	if a.mode == 'c' && a.operands == nil && !a.hasList {
		a.usagef("Cowardly refusing to create an empty archive")
	}
	var old []member
	if a.mode != 'c' && paths.Exists(a.Proc, a.archive) {
		old = a.load()
	}
	k := &packer{archiver: a, stored: map[string]time.Time{}, links: map[uint64]string{}}
	for _, m := range old {
		k.stored[m.header.Name] = m.header.ModTime
	}
	k.write(old, func() {
		for _, op := range a.operands {
			a.enter(op.dir)
			k.add(op, paths.Trim(op.name), nil)
		}
	})
	for _, name := range slices.Backward(k.packed) {
		if a.removeFiles && a.FS().Unlink(a.Abs(name)) != nil {
			a.check(a.FS().Rmdir(a.Abs(name)), name, "rmdir")
		}
	}
	if n := len(a.operands); n > 0 && len(a.scope.exclude) > len(a.operands[n-1].exclude) {
		a.Failf("The following options were used after any non-optional arguments in archive create or update mode.  " +
			"These options are positional and affect only arguments that follow them.  Please, rearrange them properly.")
		for _, pattern := range a.scope.exclude[len(a.operands[n-1].exclude):] {
			a.Failf("--exclude %s has no effect", quote.Locale(pattern))
		}
	}
}

// load returns the members of an archive that is about to be rewritten.
func (a *archiver) load() (members []member) {
	a.each(func(h *tar.Header, content io.Reader) {
		data, _ := io.ReadAll(content)
		members = append(members, member{h, data})
	})
	if a.Status != 0 {
		a.Fatalf(2, "Exiting with failure status due to previous errors")
	}
	return members
}

func (a *archiver) deleteMembers() {
	found := make([]bool, len(a.operands))
	kept := slices.DeleteFunc(a.load(), func(m member) bool {
		_, selected := a.selects(m.header.Name, found)
		return selected && a.operands != nil
	})
	(&packer{archiver: a}).write(kept, func() {})
	a.reportMissing(found)
}

// write makes the archive from old members and those that addNew adds.
func (k *packer) write(old []member, addNew func()) {
	if k.auto {
		k.compression = map[string]string{".gz": "gzip", ".tgz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}[path.Ext(k.archive)]
	}
	if k.compression != "" && k.mode != 'c' {
		k.usagef("Cannot update compressed archives")
	} else if k.compression != "" && k.compression != "gzip" {
		k.Unsupported("writing with " + k.compression)
	}
	name := k.archive
	if name == "-" {
		name, k.listing = "/dev/stdout", k.Stderr
	}
	f, err := k.Create(name)
	if err != nil {
		k.abortf("%s: Cannot open: %v", shown(name), err)
	}
	defer f.Close()
	info, _ := f.Stat()
	out, finish := &meter{to: f}, f.Close
	if k.compression == "gzip" {
		zipped := gzip.NewWriter(f)
		zipped.OS, out.to, finish = 3, zipped, zipped.Close
	}
	k.w, k.self = tar.NewWriter(out), info.Inode
	for _, m := range old {
		k.put(m.header, bytes.NewReader(m.data))
	}
	addNew()
	k.mustWrite(k.w.Close())
	_, err = out.Write(make([]byte, size.Blocks(out.bytes, recordSize)*recordSize-out.bytes))
	k.mustWrite(cmp.Or(err, finish()))
}

func (k *packer) mustWrite(err error) {
	if err != nil {
		k.abortf("%s: Cannot write: %v", shown(k.archive), err)
	}
}

func (k *packer) put(h *tar.Header, content io.Reader) {
	k.mustWrite(k.w.WriteHeader(h))
	_, err := io.CopyN(k.w, content, h.Size)
	k.mustWrite(err)
}

func (k *packer) add(op operand, name string, ancestors []uint64) {
	if paths.Excluded(op.exclude, name) {
		return
	}
	file, stored := under(op.dir, name), k.transform(k.safeName(name, "member names"))
	info, err := paths.Describe(k.Proc, file, k.follow)
	if !k.check(err, name, "stat") || slices.Contains(ancestors, info.Inode) {
		return
	}
	if info.Mode.IsRegular() && info.Inode == k.self {
		k.Errorf("%s: file is the archive; not dumped", shown(name))
		return
	}
	h := k.header(stored, info)
	var content io.Reader
	var children []string
	switch first, linked := k.links[info.Inode]; {
	case info.Mode.IsDir():
		h.Typeflag, h.Name, name = tar.TypeDir, paths.Join(h.Name, ""), paths.Join(name, "")
		children, err = k.FS().ReadDir(k.Abs(file))
	case info.Mode.IsSymlink():
		h.Typeflag, h.Linkname = tar.TypeSymlink, paths.Target(k.Proc, file)
	case linked:
		h.Typeflag, h.Linkname = tar.TypeLink, first
	case info.Mode.IsRegular():
		var f *proc.File
		if f, err = k.Open(file); err == nil {
			defer f.Close()
			h.Size, content = info.Size, f
		}
		if len(k.operands) > 1 || info.Links > 1 {
			k.links[info.Inode] = k.transform(k.safeName(name, "hard link targets"))
		}
	default:
		k.Unsupported("archiving a " + attr.TypeName(info))
	}
	if !k.check(err, paths.Trim(name), "open") {
		delete(k.links, info.Inode)
		return
	}
	if before, had := k.stored[h.Name]; k.mode != 'u' || !had || h.ModTime.After(before) {
		k.list(h, name)
		k.put(h, content)
		k.packed = append(k.packed, file)
	}
	for _, child := range children {
		if !op.noRecursion {
			k.add(op, name+child, append(ancestors, info.Inode))
		}
	}
}

func (k *packer) header(name string, info vfs.Info) *tar.Header {
	h := &tar.Header{Format: tar.FormatGNU, Typeflag: tar.TypeReg, Name: name, Mode: int64(info.Mode.Perm()), ModTime: info.Modified.Truncate(time.Second)}
	identify := func(given string) (string, int) {
		name, number, _ := strings.Cut(cmp.Or(given, attr.Owner(info)), ":")
		id, known := attr.LookupID(cmp.Or(number, name))
		if !known {
			id = attr.UserID
		}
		if k.numeric {
			return "", id
		}
		return cmp.Or(map[string]string{"0": "root", "1000": attr.User}[name], name), id
	}
	h.Uname, h.Uid = identify(k.owner)
	h.Gname, h.Gid = identify(k.group)
	if k.modified != "" {
		var ok bool
		if h.ModTime, ok = datetime.Parse(k.modified, datetime.Now(k.Proc)); !ok {
			k.usagef("Unknown date format %s", quote.Locale(k.modified))
		}
	}
	return h
}
