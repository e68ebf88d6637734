// Package rootfs builds the tree with which every WASI sandbox starts. It says
// truthfully what the sandbox is, since a task may ask the agent to find out.
package rootfs

import (
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/memfs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// Names is the number of files, folders and links that the user can add.
const Names = 1 << 16

// Built is the time on the base tree's files. Every clock starts after it.
var Built = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// New returns the base tree, to be forked: a stub in /usr/bin for each of the
// guest's programs, and over those the files of an image.
func New(programs []string, image []sandbox.File) (*memfs.FS, error) {
	tree := memfs.New(memfs.Options{Now: func() time.Time { return Built }})
	files := skeleton()
	for _, name := range slices.Sorted(slices.Values(programs)) {
		files = append(files, stub("/usr/bin", vfs.GuestProgram, name))
	}
	for _, file := range append(files, image...) {
		// An image lists the folders above its files: /tmp must stay writable,
		// and /bin a link.
		if info, err := tree.Stat(file.Path); err == nil && info.Mode.IsDir() && file.Mode.IsDir() {
			continue
		}
		if err := tree.Put(file); err != nil {
			return nil, err
		}
	}
	for _, d := range []struct {
		name   string
		device memfs.Device
	}{
		{"null", memfs.Null}, {"zero", memfs.Zero}, {"full", memfs.Full},
		{"random", memfs.Random}, {"urandom", memfs.Random}, {"tty", memfs.Terminal},
	} {
		if err := tree.PutDevice("/dev/"+d.name, d.device); err != nil {
			return nil, err
		}
	}
	tree.Seal()
	return tree, nil
}

// Machine returns the files that differ from one sandbox to the next.
func Machine(limits sandbox.Limits, hostCommands []string) []sandbox.File {
	kB := limits.Memory >> 10
	files := []sandbox.File{text("/proc/meminfo", fmt.Sprintf(
		"MemTotal:       %8d kB\nMemFree:        %8d kB\nMemAvailable:   %8d kB\nSwapTotal:      %8d kB\nSwapFree:       %8d kB\n",
		kB, kB, kB, 0, 0))}
	for _, name := range slices.Sorted(slices.Values(hostCommands)) {
		files = append(files, stub(sandbox.CommandDir, vfs.HostProgram, name))
	}
	return files
}

func skeleton() []sandbox.File {
	files := []sandbox.File{
		{Path: sandbox.Home, Mode: fs.ModeDir | 0o755},
		folder("/root", 0o700),
		folder("/tmp", fs.ModeSticky|0o777),
		link("/bin", "usr/bin"),
		link("/sbin", "usr/sbin"),
		link("/lib", "usr/lib"),
		link("/dev/fd", "/proc/self/fd"),
		link("/dev/stdin", "/proc/self/fd/0"),
		link("/dev/stdout", "/proc/self/fd/1"),
		link("/dev/stderr", "/proc/self/fd/2"),
		text("/etc/passwd", fmt.Sprintf("root:x:0:0:root:/root:/bin/bash\n%s:x:%d:%[2]d::%s:/bin/bash\n",
			sandbox.User, sandbox.UID, sandbox.Home)),
		text("/etc/group", fmt.Sprintf("root:x:0:\n%s:x:%d:\n", sandbox.User, sandbox.UID)),
		text("/etc/hostname", sandbox.Hostname+"\n"),
		text("/etc/hosts", "127.0.0.1\tlocalhost "+sandbox.Hostname+"\n"),
		text("/etc/shells", "/bin/sh\n/bin/bash\n"),
		text("/etc/os-release", "PRETTY_NAME=\"WASI sandbox (WebAssembly)\"\nNAME=\"WASI sandbox\"\n"+
			"VERSION_ID=\"preview1\"\nVERSION=\"preview1\"\nID=wasi\n"),
		text("/proc/version", "WASI version preview1 (wazero WebAssembly runtime) wasm32\n"),
		text("/proc/cpuinfo", "processor\t: 0\nmodel name\t: WebAssembly virtual machine (wasm32)\ncpu cores\t: 1\n\n"),
		text("/proc/mounts", "memfs / memfs rw,noatime 0 0\n"),
	}
	for _, dir := range []string{
		"/mnt", "/opt", "/proc/self/fd", "/run", "/srv", "/usr/bin", "/usr/lib", "/usr/sbin", "/usr/share",
		sandbox.CommandDir, "/usr/local/sbin", "/var/log",
	} {
		files = append(files, folder(dir, 0o755))
	}
	return files
}

func folder(path string, perm fs.FileMode) sandbox.File {
	return sandbox.File{Path: path, Mode: fs.ModeDir | perm, Root: true}
}

func link(path, target string) sandbox.File {
	return sandbox.File{Path: path, Data: []byte(target), Mode: fs.ModeSymlink, Root: true}
}

func text(path, content string) sandbox.File {
	return sandbox.File{Path: path, Data: []byte(content), Mode: 0o644, Root: true}
}

func stub(dir, kind, name string) sandbox.File {
	return sandbox.File{Path: dir + "/" + name, Data: []byte(kind + name + "\n"), Mode: 0o755, Root: true}
}
