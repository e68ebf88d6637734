//go:build unix

package ollama

import (
	"os"
	"os/exec"
	"syscall"
)

// tether leaves a watcher in the server's process group and becomes the server.
// The watcher reads a pipe that only we can write to, so it wakes however we
// end, and kills the group. Linux's parent-death signal would miss the runners.
const tether = `(trap '' HUP INT TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec "$0" serve 3<&-`

func serveCommand(program string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", tether, program)
}

// startTethered starts cmd so that it and its children end with this process,
// or when kill is called.
func startTethered(cmd *exec.Cmd) (kill func(), err error) {
	watched, held, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	cmd.ExtraFiles = []*os.File{watched}
	// Its own group also keeps Ctrl-C from the server while a run is saved.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		_ = held.Close()
		return nil, err
	}
	return func() {
		// The watcher keeps the group's id from being reused until now.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = held.Close()
	}, nil
}
