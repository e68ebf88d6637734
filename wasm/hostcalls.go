package wasm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/abi"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// hostCalls are the guest's imports, which guest/imports.go declares. A string
// or a buffer takes two parameters: its address and its length.
var hostCalls = map[string]func(c call) int64{
	"take": func(c call) int64 {
		copy(c.memoryAt(0, len(c.reply)), c.reply)
		c.reply = nil
		return 0
	},
	"request": func(c call) int64 { return c.replyWith(c.request(), nil) },
	"gap": func(c call) int64 {
		c.addGap(sandbox.GapKind(c.text(0)), c.text(2))
		return 0
	},
	"stop": func(c call) int64 {
		if detail := c.text(2); detail != "" {
			c.addGap(sandbox.GapUnsupported, detail)
		}
		c.stop(sandbox.Stop(c.text(0)))
		return 0
	},
	"command": call.hostCommand,

	"open": call.open,
	"stat": func(c call) int64 {
		stat := c.files.Lstat
		if c.number(2) != 0 {
			stat = c.files.Stat
		}
		return c.storeInfo(3)(stat(c.text(0)))
	},
	"readdir": func(c call) int64 {
		names, err := c.files.ReadDir(c.text(0))
		c.spend(time.Duration(len(names)) * callTime)
		return c.replyWith(abi.Pack(names...), err)
	},
	"readlink": func(c call) int64 {
		target, err := c.files.Readlink(c.text(0))
		return c.replyWith([]byte(target), err)
	},
	"mkdir":   func(c call) int64 { return result(0, c.files.Mkdir(c.text(0), vfs.Mode(c.number(2)))) },
	"chmod":   func(c call) int64 { return result(0, c.files.Chmod(c.text(0), vfs.Mode(c.number(2)))) },
	"unlink":  func(c call) int64 { return result(0, c.files.Unlink(c.text(0))) },
	"rmdir":   func(c call) int64 { return result(0, c.files.Rmdir(c.text(0))) },
	"rename":  func(c call) int64 { return result(0, c.files.Rename(c.text(0), c.text(2))) },
	"link":    func(c call) int64 { return result(0, c.files.Link(c.text(0), c.text(2))) },
	"symlink": func(c call) int64 { return result(0, c.files.Symlink(c.text(0), c.text(2))) },
	"chtimes": func(c call) int64 {
		var encoded abi.Info
		c.loadWords(3, encoded[:])
		times := encoded.Decode()
		return result(0, c.files.Chtimes(c.text(0), times.Accessed, times.Modified, c.number(2) != 0))
	},
	"usage": func(c call) int64 {
		used, total := c.files.Usage()
		if c.number(0) != 0 {
			return total
		}
		return used
	},

	"read":  call.read,
	"write": call.write,
	"seek": onFile(func(c call, f vfs.File) int64 {
		return result(f.Seek(int64(c.params[1]), int(c.number(2))))
	}),
	"truncate": onFile(func(c call, f vfs.File) int64 {
		err := f.Truncate(int64(c.params[1]))
		c.checkHost()
		return result(0, err)
	}),
	"fstat": onFile(func(c call, f vfs.File) int64 { return c.storeInfo(1)(f.Stat()) }),
	"close": onFile(func(c call, f vfs.File) int64 {
		delete(c.handles.items, c.number(0))
		return result(0, f.Close())
	}),

	"module_start": call.startModule,
	"module_next":  call.resumeModule,
	"module_copy":  call.copyModuleMemory,
	"module_end": func(c call) int64 {
		c.modules.items[c.number(0)].end()
		delete(c.modules.items, c.number(0))
		return 0
	},
}

// A call is one from the guest. A parameter that is out of range panics, which
// counts as a crash of the guest.
type call struct {
	*execution
	memory api.Memory
	params []uint64
}

func (c call) number(i int) int32 { return int32(c.params[i]) }

func (c call) memoryAt(i, length int) []byte {
	data, ok := c.memory.Read(uint32(c.params[i]), uint32(length))
	if !ok {
		panic("an address outside its memory")
	}
	return data
}

func (c call) bytes(i int) []byte { return c.memoryAt(i, int(uint32(c.params[i+1]))) }

func (c call) text(i int) string { return string(c.bytes(i)) }

func (c call) loadWords(i int, words []int64) {
	_, _ = binary.Decode(c.memoryAt(i, 8*len(words)), binary.LittleEndian, words)
}

func (c call) storeWords(i int, words []int64) {
	data := c.memoryAt(i, 8*len(words))
	for j, word := range words {
		binary.LittleEndian.PutUint64(data[8*j:], uint64(word))
	}
}

func (c call) storeInfo(i int) func(vfs.Info, error) int64 {
	return func(info vfs.Info, err error) int64 {
		encoded := abi.FromInfo(info)
		c.storeWords(i, encoded[:])
		return result(0, err)
	}
}

func (c call) replyWith(data []byte, err error) int64 {
	c.reply = data
	return result(int64(len(data)), err)
}

func result(value int64, err error) int64 {
	if err == nil {
		return value
	}
	errno, ok := errors.AsType[vfs.Errno](err)
	if !ok {
		errno = vfs.EIO
	}
	return -int64(errno)
}

func onFile(do func(call, vfs.File) int64) func(call) int64 {
	return func(c call) int64 {
		file := c.handles.items[c.number(0)]
		if file == nil {
			return result(0, vfs.EBADF)
		}
		return do(c, file)
	}
}

func (c call) open() int64 {
	const mostFiles = 4096
	if len(c.handles.items) >= mostFiles {
		return result(0, vfs.EMFILE)
	}
	file, err := c.files.Open(c.text(0), vfs.Flag(c.number(2)), vfs.Mode(c.number(3)))
	if err != nil {
		return result(0, err)
	}
	return c.handles.add(file)
}

func (c call) read() int64 {
	if c.number(0) == 0 {
		return c.transferred(c.readStdin(c.bytes(1)))
	}
	return onFile(func(c call, f vfs.File) int64 { return c.transferred(f.Read(c.bytes(1))) })(c)
}

func (c call) write() int64 {
	switch c.number(0) {
	case 1:
		return c.transferred(c.writeOutput(c.cmd.Stdout, c.bytes(1)))
	case 2:
		return c.transferred(c.writeOutput(c.cmd.Stderr, c.bytes(1)))
	}
	return onFile(func(c call, f vfs.File) int64 { return c.transferred(f.Write(c.bytes(1))) })(c)
}

// transferred charges for a read or a write. One that fell short leaves its
// error for the next.
func (c call) transferred(n int, err error) int64 {
	c.spend(time.Duration(n/8) * wordTime)
	if n > 0 || errors.Is(err, io.EOF) {
		err = nil
	}
	return result(int64(n), err)
}

func (c call) hostCommand() int64 {
	name := c.text(0)
	command := c.machine.commands[name]
	if command == nil {
		return result(0, vfs.ENOEXEC)
	}
	var answer sandbox.Answer
	start := time.Now()
	// If the command panics, that is the host's failure and not the guest's.
	c.err = fmt.Errorf("host command %s panicked", name)
	answer, c.err = command(c.ctx, abi.Unpack(c.bytes(2)))
	if c.err != nil {
		c.fail(c.err)
	}
	c.refund(start)
	c.checkHost()
	c.spend(time.Millisecond)
	return c.replyWith(abi.Pack(answer.Stdout, answer.Stderr, strconv.Itoa(answer.Status)), nil)
}
