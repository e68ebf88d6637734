// Package container runs sandboxes as Linux containers, through containerd.
//
// A sandbox's root is an overlay that the host mounts: the unpacked image, a
// few fixed files, and a tmpfs of limited size for everything written. The
// container on that root is disposable. A command that breaks a limit or leaves
// jobs behind takes the container with it, and the next command gets a new one
// on the same files.
package container

import (
	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// Private, as an address, asks for a daemon of the runtime's own even where
// the system has one.
const Private = "private"

// Options configure [New].
type Options struct {
	// Image is a Linux image with bash 4.4 or later.
	Image *images.Image
	// Address is containerd's socket, or [Private]. If it is empty, that is
	// $CONTAINERD_ADDRESS, or else the system's socket if a daemon is there, or
	// else Private.
	Address string
	// OCIRuntime is a containerd handler such as "io.containerd.runsc.v1", or a
	// program that takes runc's arguments, such as "crun". The default is runc.
	OCIRuntime string
	// Notify, unless nil, is told of slow steps and of cleaning up after others.
	Notify func(message string)
}

var _ sandbox.Runtime = (*Runtime)(nil)
