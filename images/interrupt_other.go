//go:build !unix

package images

import "os/exec"

// interruptOnCancel leaves cmd to be killed, for lack of signals.
func interruptOnCancel(*exec.Cmd) {}
