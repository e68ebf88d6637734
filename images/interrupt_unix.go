//go:build unix

package images

import (
	"os/exec"
	"syscall"
)

// interruptOnCancel makes the end of cmd's context a SIGTERM to it and to its
// children. That is the only way of stopping mmdebstrap after which it removes
// its mounts and its folder.
func interruptOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
