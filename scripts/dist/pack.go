package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/md5"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"
)

// pack adds the platform's archive to files, and for Linux its Debian package.
func (r release) pack(files tree) (err error) {
	name := fmt.Sprintf("mirrorbox_%s_%s_%s", r.version, r.os, r.arch)
	content := tree{}
	content.add(name+"/", r.docs)
	content.add(name+"/man/man1/", r.man)
	content.add(name+"/completions/", r.completions)
	if r.os == "windows" {
		content[name+"/mirrorbox.exe"] = r.binary
		files[name+".zip"], err = content.zip(r.time)
		return err
	}
	content[name+"/mirrorbox"] = r.binary
	if files[name+".tar.gz"], err = content.tarGz(r.time); err != nil || r.os != "linux" {
		return err
	}
	// To dpkg, a hyphen starts the packager's revision, and a tilde marks a pre-release.
	version := strings.ReplaceAll(r.version, "-", "~")
	files[fmt.Sprintf("mirrorbox_%s_%s.deb", version, r.arch)], err = r.deb(version)
	return err
}

func (t tree) add(prefix string, files tree) {
	for name, data := range files {
		t[prefix+name] = data
	}
}

func modeOf(name string, data []byte) fs.FileMode {
	if strings.HasSuffix(name, "/") || bytes.HasPrefix(data, []byte("#!")) || path.Base(name) == "mirrorbox" && bytes.IndexByte(data, 0) >= 0 {
		return 0o755
	}
	return 0o644
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // a buffer takes anything
	_ = w.Close()
	return packed.Bytes()
}

func (t tree) tarGz(at time.Time) ([]byte, error) {
	// dpkg makes no folder that the archive does not have.
	all := tree{}
	for name, data := range t {
		all[name] = data
		for i := range len(name) {
			if name[i] == '/' {
				all[name[:i+1]] = nil
			}
		}
	}
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, name := range all.names() {
		data := all[name]
		if err := w.WriteHeader(&tar.Header{
			Name: name, Size: int64(len(data)), Mode: int64(modeOf(name, data)), ModTime: at, Uname: "root", Gname: "root", Format: tar.FormatGNU,
		}); err != nil {
			return nil, err
		}
		if _, err := w.Write(data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return gzipped(packed.Bytes()), err
}

func (t tree) zip(at time.Time) ([]byte, error) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range t.names() {
		member, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: at.UTC()})
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(t[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return packed.Bytes(), err
}

const control = `Package: mirrorbox
Version: %s
Architecture: %s
Maintainer: The mirrorbox project <mirrorbox@example.invalid>
Installed-Size: %d
Depends: libc6
Suggests: containerd, runc
Section: science
Priority: optional
Description: measure, offline, how well a local model reasons about itself
 Runs MISR, Introspect-Bench and your own tasks on open-weight models, in a
 built-in sandbox. Models come through Ollama, which is installed separately.
`

// deb is an ar archive of three members.
func (r release) deb(version string) ([]byte, error) {
	content := tree{
		"./usr/bin/mirrorbox":                                  r.binary,
		"./usr/share/doc/mirrorbox/copyright":                  r.docs["LICENSE"],
		"./usr/share/bash-completion/completions/mirrorbox":    r.completions["mirrorbox.bash"],
		"./usr/share/zsh/vendor-completions/_mirrorbox":        r.completions["_mirrorbox"],
		"./usr/share/fish/vendor_completions.d/mirrorbox.fish": r.completions["mirrorbox.fish"],
	}
	content.add("./usr/share/doc/mirrorbox/", r.docs)
	for name, page := range r.man {
		content["./usr/share/man/man1/"+name+".gz"] = gzipped(page)
	}
	var sums []byte
	kilobytes := 0
	for _, name := range content.names() {
		sums, kilobytes = fmt.Appendf(sums, "%x  %s\n", md5.Sum(content[name]), name[len("./"):]), kilobytes+len(content[name])/1024+1
	}
	about, badAbout := tree{"./control": fmt.Appendf(nil, control, version, r.arch, kilobytes), "./md5sums": sums}.tarGz(r.time)
	data, badData := content.tarGz(r.time)

	packed := []byte("!<arch>\n")
	for i, member := range [][]byte{[]byte("2.0\n"), about, data} {
		name := []string{"debian-binary", "control.tar.gz", "data.tar.gz"}[i]
		packed = fmt.Appendf(packed, "%-16s%-12d0     0     100644  %-10d`\n%s%s", name, r.time.Unix(), len(member), member, strings.Repeat("\n", len(member)%2))
	}
	return packed, cmp.Or(badAbout, badData)
}
