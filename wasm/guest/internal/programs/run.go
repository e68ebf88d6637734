package programs

import (
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// drain is how long jobs may go on after the shell, so that the output of
// something like `tee >(wc -l)` is not lost.
const drain = 100 * time.Millisecond

// RunScript runs `bash -c script` as a child of init, and then kills whatever
// is left. It reports whether anything was.
func RunScript(init *proc.Proc, script string) (status int, jobsEnded bool) {
	defer init.Discard()
	shell := init.Fork()
	if err := shell.ExecFile("/usr/bin/bash", []string{"bash", "-c", script}); err != nil {
		init.Eprintf("bash: %v\n", err)
		return proc.FailureStatus(err), false
	}
	status = init.Wait(shell)
	if settles(init.System) {
		return status, false
	}
	init.System.KillAll()
	for !settles(init.System) {
	}
	return status, true
}

// settles reports whether every process ends within the drain.
func settles(system *proc.System) bool {
	var over <-chan time.Time
	for left := system.Processes(); len(left) > 0; left = system.Processes() {
		if over == nil {
			over = time.After(drain)
		}
		select {
		case <-left[0].Done():
		case <-over:
			return false
		}
	}
	return true
}
