//go:build wasip1

package main

import (
	"unsafe"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/abi"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// All that the guest can ask of the host. Package abi gives the conventions.

//go:wasmimport mirrorbox take
//go:noescape
func hostTake(into *byte) int64

//go:wasmimport mirrorbox request
func hostRequest() int64

//go:wasmimport mirrorbox gap
func hostGap(kind, what string) int64

//go:wasmimport mirrorbox stop
func hostStop(reason, detail string) int64

//go:wasmimport mirrorbox command
func hostCommand(name, args string) int64

//go:wasmimport mirrorbox open
func hostOpen(path string, flag, perm uint32) int64

//go:wasmimport mirrorbox stat
//go:noescape
func hostStat(path string, follow bool, info *abi.Info) int64

//go:wasmimport mirrorbox readdir
func hostReadDir(path string) int64

//go:wasmimport mirrorbox mkdir
func hostMkdir(path string, perm uint32) int64

//go:wasmimport mirrorbox unlink
func hostUnlink(path string) int64

//go:wasmimport mirrorbox rmdir
func hostRmdir(path string) int64

//go:wasmimport mirrorbox rename
func hostRename(from, to string) int64

//go:wasmimport mirrorbox link
func hostLink(existing, path string) int64

//go:wasmimport mirrorbox symlink
func hostSymlink(target, path string) int64

//go:wasmimport mirrorbox readlink
func hostReadlink(path string) int64

//go:wasmimport mirrorbox chmod
func hostChmod(path string, perm uint32) int64

//go:wasmimport mirrorbox chtimes
//go:noescape
func hostChtimes(path string, follow bool, times *abi.Info) int64

//go:wasmimport mirrorbox usage
func hostUsage(total bool) int64

//go:wasmimport mirrorbox read
//go:noescape
func hostRead(file int32, data *byte, length int32) int64

//go:wasmimport mirrorbox write
//go:noescape
func hostWrite(file int32, data *byte, length int32) int64

//go:wasmimport mirrorbox seek
func hostSeek(file int32, offset int64, whence int32) int64

//go:wasmimport mirrorbox truncate
func hostTruncate(file int32, size int64) int64

//go:wasmimport mirrorbox fstat
//go:noescape
func hostFstat(file int32, info *abi.Info) int64

//go:wasmimport mirrorbox close
func hostClose(file int32) int64

//go:wasmimport mirrorbox module_start
func hostModuleStart(path string) int64

//go:wasmimport mirrorbox module_next
//go:noescape
func hostModuleNext(module, result int32, params *abi.Params) int64

//go:wasmimport mirrorbox module_copy
//go:noescape
func hostModuleCopy(module int32, address uint32, data *byte, length int32, store bool) int64

//go:wasmimport mirrorbox module_end
func hostModuleEnd(module int32) int64

func failure(result int64) error {
	if result < 0 {
		return vfs.Errno(-result)
	}
	return nil
}

// reply fetches what the last call left, given its result.
func reply(length int64) []byte {
	if length <= 0 {
		return nil
	}
	data := make([]byte, length)
	hostTake(unsafe.SliceData(data))
	return data
}
