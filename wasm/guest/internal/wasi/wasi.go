// Package wasi makes a WASI preview 1 module one of the guest's processes. The
// host runs the module's code and hands each of its system calls to this
// package, so it has the same descriptors, pipes, signals and files as any
// other program.
package wasi

import (
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/abi"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A Module is an instance that runs only when it is asked to.
type Module interface {
	// Next answers the module's last call, runs it until its next, and returns
	// the function's name: "" if the module trapped.
	Next(result int32, params *abi.Params) string
	// Load and Store copy from and to its memory, if the range is within that.
	Load(address uint32, data []byte) bool
	Store(address uint32, data []byte) bool
}

type server struct {
	p      *proc.Proc
	module Module
	args   abi.Params
	fds    map[int64]*descriptor
	buffer []byte
}

// Serve runs a module as the process p, and returns its exit status.
func Serve(p *proc.Proc, module Module) int {
	s := &server{p: p, module: module, fds: map[int64]*descriptor{preopen: {path: "/", folder: true}}}
	for fd := range 3 {
		if file, err := p.File(fd); err == nil {
			s.fds[int64(fd)] = &descriptor{file: file}
		}
	}
	defer func() {
		for _, d := range s.fds {
			d.close()
		}
	}()
	for result := success; ; {
		switch name := module.Next(int32(result), &s.args); name {
		case "":
			p.Errorf("the WASI module trapped")
			return 128 + int(proc.SIGABRT)
		case "proc_exit":
			return int(s.args[0])
		default:
			result = s.answer(name)
		}
	}
}

// An errno is WASI's. A call fails by panicking with one.
type errno int32

const (
	success      errno = 0
	badFile      errno = 8
	badAddress   errno = 21
	invalid      errno = 28
	ioError      errno = 29
	tooManyFiles errno = 33
	noSuchCall   errno = 52
	notFolder    errno = 54
)

var errnos = [...]errno{
	vfs.EPERM: 63, vfs.ENOENT: 44, vfs.ENXIO: 60, vfs.EBADF: badFile, vfs.EAGAIN: 6, vfs.EACCES: 2,
	vfs.EBUSY: 10, vfs.EEXIST: 20, vfs.ENOTDIR: notFolder, vfs.EISDIR: 31, vfs.EINVAL: invalid,
	vfs.EMFILE: tooManyFiles, vfs.EFBIG: 22, vfs.ENOSPC: 51, vfs.ESPIPE: 70, vfs.EPIPE: 64,
	vfs.ENAMETOOLONG: 37, vfs.ENOTEMPTY: 55, vfs.ELOOP: 32,
}

func check(err error) {
	if err == nil {
		return
	}
	if e, ok := errors.AsType[vfs.Errno](err); ok && int(e) < len(errnos) && errnos[e] != success {
		panic(errnos[e])
	}
	panic(ioError)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (s *server) answer(name string) (result errno) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case errno:
			result = cause
		default:
			panic(cause) // a signal
		}
	}()
	s.p.Yield()
	a := s.args
	switch name {
	case "args_sizes_get":
		s.storeSizes(s.p.Args, a[0], a[1])
	case "args_get":
		s.storeStrings(s.p.Args, a[0], a[1])
	case "environ_sizes_get":
		s.storeSizes(s.environment(), a[0], a[1])
	case "environ_get":
		s.storeStrings(s.environment(), a[0], a[1])
	case "clock_res_get":
		s.store64(a[1], 1000)
	case "clock_time_get":
		s.store64(a[2], now(a[0]))
	case "poll_oneoff":
		s.poll(a[0], a[1], a[2], a[3])
	case "random_get":
		s.random(a[0], a[1])
	case "sched_yield":
		runtime.Gosched()
	default:
		if !s.descriptorCall(name) && !s.pathCall(name) {
			s.p.Gap(s.p.Name() + " " + name)
			return noSuchCall
		}
	}
	return success
}

// environment has PWD, since WASI has no other way to give a working folder.
func (s *server) environment() []string {
	env := slices.DeleteFunc(slices.Clone(s.p.Env), func(pair string) bool { return strings.HasPrefix(pair, "PWD=") })
	return append(env, "PWD="+s.p.Dir)
}

func (s *server) storeSizes(list []string, count, size int64) {
	total := 0
	for _, text := range list {
		total += len(text) + 1
	}
	s.store32(count, len(list))
	s.store32(size, total)
}

func (s *server) storeStrings(list []string, pointers, buffer int64) {
	for i, text := range list {
		s.store32(pointers+4*int64(i), int(buffer))
		s.store(buffer, append([]byte(text), 0))
		buffer += int64(len(text)) + 1
	}
}

func (s *server) random(address, length int64) {
	for ; length > 0; address, length = address+8, length-8 {
		s.store(address, le.AppendUint64(nil, s.p.System.Random())[:min(length, 8)])
	}
}

var le = binary.LittleEndian

// load returns memory in a buffer that lasts until the next load.
func (s *server) load(address, length int64) []byte {
	data := s.scratch(length)
	if !s.module.Load(uint32(address), data) {
		panic(badAddress)
	}
	return data
}

func (s *server) text(address, length int64) string { return string(s.load(address, length)) }

// largestLoad bounds what one argument can make the guest allocate.
const largestLoad = 1 << 16

func (s *server) scratch(length int64) []byte {
	if length < 0 || length > largestLoad {
		panic(invalid)
	}
	s.buffer = slices.Grow(s.buffer[:0], int(length))
	return s.buffer[:length]
}

func (s *server) store(address int64, data []byte) {
	if !s.module.Store(uint32(address), data) {
		panic(badAddress)
	}
}

func (s *server) store32(address int64, value int) {
	s.store(address, le.AppendUint32(nil, uint32(value)))
}

func (s *server) store64(address int64, values ...int64) { s.store(address, words(nil, values...)) }

func words(data []byte, values ...int64) []byte {
	for _, value := range values {
		data = le.AppendUint64(data, uint64(value))
	}
	return data
}
