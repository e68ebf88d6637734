//go:build wasip1

package main

import (
	"unsafe"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/wasi"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/abi"
)

func (host) Module(p *proc.Proc, path string) int {
	handle := hostModuleStart(path)
	if err := failure(handle); err != nil {
		p.Errorf("cannot execute binary file: %v", err)
		return proc.FailureStatus(err)
	}
	defer hostModuleEnd(int32(handle))
	return wasi.Serve(p, hostModule(handle))
}

// A hostModule is a handle on a module that the host runs beside the guest.
type hostModule int32

func (m hostModule) Next(result int32, params *abi.Params) string {
	return string(reply(hostModuleNext(int32(m), result, params)))
}

func (m hostModule) Load(address uint32, data []byte) bool { return m.copy(address, data, false) }

func (m hostModule) Store(address uint32, data []byte) bool { return m.copy(address, data, true) }

func (m hostModule) copy(address uint32, data []byte, store bool) bool {
	return hostModuleCopy(int32(m), address, unsafe.SliceData(data), int32(len(data)), store) == 0
}
