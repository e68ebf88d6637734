package container

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A tree is a folder that the host treats as a root. The agent may be changing
// it meanwhile, so no path in it is ever joined to a path of the host: the
// kernel resolves each within the tree, or it is walked a name at a time.
type tree struct{ fd int }

const folderFlags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC

func openTree(dir string) (*tree, error) {
	fd, err := unix.Open(dir, folderFlags, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	return &tree{fd}, nil
}

func (t *tree) close() { unix.Close(t.fd) }

// fdPath names an open file.
func fdPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// openIn opens name as a process would whose root is dir.
func openIn(dir int, name string, flags uint64) (fd int, err error) {
	how := unix.OpenHow{Flags: flags | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_MAGICLINKS}
	for range 1000 { // the kernel gives up on ".." if anything was renamed meanwhile
		if fd, err = unix.Openat2(dir, name, &how); !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			break
		}
	}
	return fd, err
}

func (t *tree) stat(name string, flags uint64) (info unix.Stat_t, err error) {
	fd, err := openIn(t.fd, name, unix.O_PATH|flags)
	if err != nil {
		return info, err
	}
	defer unix.Close(fd)
	err = unix.Fstat(fd, &info)
	return info, err
}

// read has the errors of [sandbox.Sandbox.ReadFile].
func (t *tree) read(name string, limit int64) ([]byte, error) {
	fd, err := openIn(t.fd, name, unix.O_PATH) // which cannot block, even on a pipe
	switch {
	case errors.Is(err, unix.ELOOP), errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.ENAMETOOLONG), errors.Is(err, unix.EINVAL):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, err
	}
	defer unix.Close(fd)
	return readRegular(fd, limit)
}

// readRegular reads what an O_PATH descriptor refers to, if that is a regular file.
func readRegular(fd int, limit int64) ([]byte, error) {
	var info unix.Stat_t
	switch err := unix.Fstat(fd, &info); {
	case err != nil:
		return nil, err
	case info.Mode&unix.S_IFMT != unix.S_IFREG:
		return nil, sandbox.ErrNotRegular
	case info.Size > limit:
		return nil, sandbox.ErrTooLarge
	}
	file, err := os.Open(fdPath(fd))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size)
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // it shrank
	}
	return data[:n], err
}

// put does what [sandbox.Sandbox.WriteFile] says, given a clean, absolute path.
func (t *tree) put(file sandbox.File) error {
	if file.Path == "/" {
		return errors.New("the root cannot be replaced")
	}
	parent, err := t.makeFolder(path.Dir(file.Path))
	if err != nil {
		return err
	}
	defer unix.Close(parent)
	name, owner := path.Base(file.Path), sandbox.UID
	if file.Root {
		owner = 0
	}
	if file.Mode.IsDir() {
		fd, err := unix.Openat(parent, name, folderFlags, 0)
		if err != nil {
			if fd, err = replaceWithFolder(parent, name); err != nil {
				return err
			}
		}
		defer unix.Close(fd)
		return setOwnerAndMode(fd, owner, file.Mode)
	}
	if err := os.RemoveAll(fdPath(parent) + "/" + name); err != nil {
		return err
	}
	if file.Mode&fs.ModeSymlink != 0 {
		if err := unix.Symlinkat(string(file.Data), parent, name); err != nil {
			return err
		}
		return unix.Fchownat(parent, name, owner, owner, unix.AT_SYMLINK_NOFOLLOW)
	}
	fd, err := unix.Openat(parent, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	created := os.NewFile(uintptr(fd), file.Path)
	defer created.Close()
	if _, err := created.Write(file.Data); err != nil {
		return err
	}
	return setOwnerAndMode(fd, owner, file.Mode)
}

// makeFolder opens a folder, making it and its parents where there is none.
func (t *tree) makeFolder(dir string) (int, error) {
	fd, err := unix.Openat(t.fd, ".", folderFlags, 0)
	reached := ""
	for name := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		if err != nil {
			break
		}
		parent := fd
		reached += "/" + name
		fd, err = t.enter(parent, reached)
		unix.Close(parent)
	}
	return fd, err
}

// enter opens or makes the folder dir, whose parent is open. It follows root's
// links, such as /bin. One of the agent's could redirect the host's write.
func (t *tree) enter(parent int, dir string) (int, error) {
	name := path.Base(dir)
	fd, err := unix.Openat(parent, name, folderFlags, 0)
	if err == nil {
		return fd, nil
	}
	var info unix.Stat_t
	if unix.Fstatat(parent, name, &info, unix.AT_SYMLINK_NOFOLLOW) == nil && info.Uid == 0 {
		if fd, err := openIn(t.fd, dir, unix.O_RDONLY|unix.O_DIRECTORY); err == nil {
			return fd, nil
		}
	}
	if fd, err = replaceWithFolder(parent, name); err != nil {
		return -1, err
	}
	owner := 0
	if strings.HasPrefix(dir+"/", sandbox.Home+"/") || strings.HasPrefix(dir, "/tmp/") {
		owner = sandbox.UID
	}
	if err := setOwnerAndMode(fd, owner, 0o755); err != nil {
		unix.Close(fd)
		return -1, err
	}
	return fd, nil
}

func replaceWithFolder(parent int, name string) (int, error) {
	if err := unix.Unlinkat(parent, name, 0); err != nil && !errors.Is(err, unix.ENOENT) {
		return -1, err
	}
	if err := unix.Mkdirat(parent, name, 0o700); err != nil {
		return -1, err
	}
	return unix.Openat(parent, name, folderFlags, 0)
}

func setOwnerAndMode(fd, owner int, mode fs.FileMode) error {
	bits := uint32(mode.Perm())
	if mode&fs.ModeSticky != 0 {
		bits |= unix.S_ISVTX
	}
	return errors.Join(unix.Fchown(fd, owner, owner), unix.Fchmod(fd, bits))
}
