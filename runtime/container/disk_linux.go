package container

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

const mountFlags = unix.MS_NOSUID | unix.MS_NODEV

// A disk is a sandbox's files. Its folder holds three mounts:
//
//	fixed/   a tmpfs with the channel, and the layer of fixedFiles
//	quota/   a tmpfs of limited size with the layer that takes all writes
//	root/    the overlay of those two layers on the image
type disk struct {
	dir                       string
	root, upper, fixed, image *tree
	// limit is for the user's files, with what root's take added.
	limit usage
}

// A usage is an amount of a tmpfs.
type usage struct{ bytes, inodes int64 }

func (d *disk) join(name string) string { return filepath.Join(d.dir, name) }
func (d *disk) rootDir() string         { return d.join("root") }
func (d *disk) channelDir() string      { return d.join("fixed/channel") }

func mountDisk(dir, image string, fixed []sandbox.File, size int64) (*disk, error) {
	// Empty files take the kernel's memory, so they need a limit of their own.
	d := &disk{dir: dir, limit: usage{size, max(size/8192, 2048)}}
	if err := d.mount(image, fixed); err != nil {
		return nil, errors.Join(fmt.Errorf("mounting its files: %w", err), d.remove())
	}
	return d, nil
}

func (d *disk) mount(image string, fixed []sandbox.File) (err error) {
	if err := d.mkdirs("", "fixed", "quota", "root"); err != nil {
		return err
	}
	for _, name := range []string{"fixed", "quota"} {
		if err := unix.Mount("tmpfs", d.join(name), "tmpfs", mountFlags, "mode=755,size=1g,nr_inodes=1m"); err != nil {
			return err
		}
	}
	if err := d.mkdirs("fixed/channel", "fixed/layer", "quota/layer", "quota/work"); err != nil {
		return err
	}
	var work *tree
	for _, layer := range []struct {
		tree **tree
		dir  string
	}{{&d.image, image}, {&d.fixed, d.join("fixed/layer")}, {&d.upper, d.join("quota/layer")}, {&work, d.join("quota/work")}} {
		if *layer.tree, err = openTree(layer.dir); err != nil {
			return err
		}
	}
	defer work.close()
	for _, file := range fixed {
		if err := d.fixed.put(file); err != nil {
			return err
		}
	}
	// The container can read these options, so they name no path of the host.
	options := fmt.Sprintf("lowerdir=%s:%s,upperdir=%s,workdir=%s,index=off,metacopy=off",
		fdPath(d.fixed.fd), fdPath(d.image.fd), fdPath(d.upper.fd), fdPath(work.fd))
	if err := unix.Mount("overlay", d.rootDir(), "overlay", mountFlags, options); errors.Is(err, unix.ENODEV) {
		return errors.New("the kernel has no overlay file system: run `sudo modprobe overlay`")
	} else if err != nil {
		return err
	}
	d.root, err = openTree(d.rootDir())
	return err
}

// mkdirs makes folders whose mode does not depend on the umask.
func (d *disk) mkdirs(names ...string) error {
	for _, name := range names {
		if err := errors.Join(os.Mkdir(d.join(name), 0o755), os.Chmod(d.join(name), 0o755)); err != nil {
			return err
		}
	}
	return nil
}

func (d *disk) remove() error {
	for _, t := range []*tree{d.root, d.upper, d.fixed, d.image} {
		if t != nil {
			t.close()
		}
	}
	return removeMounted(d.dir)
}

// write puts files in place whatever room is left, and then sets the limit.
func (d *disk) write(files ...sandbox.File) error {
	for _, file := range files {
		file.Path = path.Clean(absolute(file.Path))
		for _, dir := range mountPoints {
			if strings.HasPrefix(file.Path+"/", dir+"/") {
				return fmt.Errorf("writing %s: %s belongs to the container", file.Path, dir)
			}
		}
		// During a host command, the agent's processes can get in the way.
		var err error
		for range 20 {
			if err = d.force(file); err == nil {
				break
			}
		}
		if err != nil {
			return errors.Join(fmt.Errorf("writing %s: %w", file.Path, err), d.restrict())
		}
	}
	return d.restrict()
}

func (d *disk) force(file sandbox.File) error {
	before, err := d.used()
	if err != nil {
		return err
	}
	const spareBytes, spareInodes = 64 << 10, 16
	needed := usage{
		before.bytes + int64(len(file.Data)) + spareBytes,
		before.inodes + int64(strings.Count(file.Path, "/")) + spareInodes,
	}
	if err := d.resize(needed); err != nil {
		return err
	}
	if err := d.root.put(file); err != nil || !file.Root {
		return err
	}
	after, err := d.used()
	d.limit.bytes += max(after.bytes-before.bytes, 0)
	d.limit.inodes += max(after.inodes-before.inodes, 0)
	return err
}

// restrict shrinks the tmpfs to the limit, or as near as its content allows.
func (d *disk) restrict() error {
	return poll(func() error { // it fails if the content grows in between
		used, err := d.used()
		if err != nil {
			return err
		}
		return d.resize(used)
	})
}

// resize makes the tmpfs as large as the limit, or as least if that is more.
func (d *disk) resize(least usage) error {
	options := fmt.Sprintf("size=%d,nr_inodes=%d", max(d.limit.bytes, least.bytes), max(d.limit.inodes, least.inodes))
	return unix.Mount("", d.join("quota"), "", unix.MS_REMOUNT|mountFlags, options)
}

func (d *disk) used() (usage, error) {
	var info unix.Statfs_t
	err := unix.Fstatfs(d.upper.fd, &info)
	return usage{int64(info.Blocks-info.Bfree) * int64(info.Bsize), int64(info.Files - info.Ffree)}, err //nolint:unconvert // Bsize varies with the architecture
}
