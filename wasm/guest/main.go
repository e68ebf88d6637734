//go:build wasip1

// Guest is the sandbox's shell and commands, as one WASI reactor. It lives as
// long as its sandbox, and the host calls run once for each command.
package main

import (
	"fmt"
	"math"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/programs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/abi"
)

var all = programs.All()

func init() {
	// With a timer pending, processes that wait for each other sleep into the
	// time limit, as they would anywhere, and Go reports no deadlock.
	time.AfterFunc(math.MaxInt64, func() {})
}

func main() {}

//go:wasmexport run
func run(memory int64, processes int32) int32 {
	// Collect garbage harder well before it could break the limit.
	debug.SetMemoryLimit(memory / 2)
	request := abi.Unpack(reply(hostRequest()))
	script, dir, env := request[0], request[1], request[2:]
	system := &proc.System{
		FS: hostFS{}, Host: host{}, Programs: all, MaxProcesses: int(processes),
		Exhausted: func() { hostStop(string(sandbox.StoppedProcesses), "") },
	}
	status, jobsEnded := programs.RunScript(system.Init(dir, env,
		proc.NewStream(hostFile(0), nil), proc.NewStream(nil, hostFile(1)), proc.NewStream(nil, hostFile(2))), script)
	if jobsEnded {
		status |= abi.JobsEnded
	}
	return int32(status)
}

type host struct{}

func (host) Gap(gap sandbox.Gap) { hostGap(string(gap.Kind), gap.What) }

func (host) Crash(program string, cause any) {
	hostStop(string(sandbox.StoppedCrash), fmt.Sprintf("%s crashed: %v", program, cause))
}

func (host) Command(p *proc.Proc, name string) int {
	length := hostCommand(name, string(abi.Pack(p.Args[1:]...)))
	if err := failure(length); err != nil {
		p.Errorf("%v", err)
		return proc.FailureStatus(err)
	}
	answer := abi.Unpack(reply(length))
	p.Print(answer[0])
	p.Eprintf("%s", answer[1])
	status, _ := strconv.Atoi(answer[2])
	return status
}
