// Package sandbox is the contract between an agent and the place where its
// commands run. Package sandboxtest holds the suite that defines the details.
//
// Every sandbox has one unprivileged user, no network and nothing of the host.
// The user can write to [Home], /tmp, and whatever a [File] gives it.
package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"
)

// What every sandbox looks like from inside.
const (
	User     = "agent"
	UID      = 1000
	Hostname = "sandbox"
	// Home is the user's home and the folder in which each command starts.
	Home = "/home/agent"
	// CommandDir holds one executable for each of [Spec.Commands].
	CommandDir = "/usr/local/bin"
)

// A Runtime starts sandboxes. It is safe for concurrent use.
type Runtime interface {
	Describe() Description
	Start(ctx context.Context, spec Spec) (Sandbox, error)
	// Close ends whatever the runtime still holds. It may be called twice.
	Close() error
}

// A Description identifies a runtime in a run's record.
type Description struct {
	// Name is "wasm" or "containerd".
	Name string `json:"name"`
	// Digest identifies the shell: the guest's digest, or the image's.
	Digest string `json:"digest"`
	// Image and ImageDigest are empty where no image is in use.
	Image       string `json:"image,omitempty"`
	ImageDigest string `json:"image_digest,omitempty"`
	// Programs are the names on the sandbox's PATH, sorted.
	Programs []string `json:"-"`
}

// A Sandbox is one episode's files and the commands run on them. It runs one
// command at a time. An error from a method is the sandbox's own failure, the
// context's, or one of those that the method names.
type Sandbox interface {
	// Exec runs a script in a fresh shell. Nothing that the script started
	// outlives the call. Whatever the script does, breaking a limit included,
	// is a Result and not an error, and the next command works.
	Exec(ctx context.Context, cmd Command) (Result, error)
	// ReadFile reads a regular file whatever its permissions, following links
	// only within the sandbox. A relative path starts at Home. It fails with
	// [fs.ErrNotExist] (dangling and looping links too), [ErrNotRegular], or
	// [ErrTooLarge] when the file has more than limit bytes.
	ReadFile(ctx context.Context, path string, limit int64) ([]byte, error)
	// WriteFile puts a file in place of whatever is at its path, without
	// following a link there, and makes missing parents. It succeeds on a full
	// disk, and replaces a parent that is not a folder: the agent cannot make
	// it fail.
	WriteFile(ctx context.Context, file File) error
	// Snapshot returns every file, folder and link that a [File] or the user
	// put there, with absolute paths, sorted. As [Spec.Files] it starts a copy
	// of the sandbox. The caller must not change the Data.
	Snapshot(ctx context.Context) ([]File, error)
	// Close removes all trace of the sandbox. It may be called twice.
	Close() error
}

// Errors of a [Sandbox].
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("file too large")
	ErrClosed     = errors.New("sandbox is closed")
)

// A Spec says what a sandbox starts with.
type Spec struct {
	Files []File
	// Seed sets the clock and the random numbers, where a runtime can.
	Seed uint64
	// Commands are programs that the host answers, by name.
	Commands map[string]HostCommand
	Limits   Limits
}

// A File is a regular file, a folder or a symbolic link.
type File struct {
	// Path is absolute, or relative to Home. Parents that have to be made
	// belong to the user under Home and /tmp, and to root elsewhere.
	Path string
	// Data is the content, or a link's target.
	Data []byte
	// Mode holds the permissions, and [fs.ModeDir] or [fs.ModeSymlink].
	Mode fs.FileMode
	// Root gives the file to root and not to the user.
	Root bool
}

// A HostCommand answers a program that the agent ran, given the arguments
// after its name. Calls never overlap. It may call ReadFile, WriteFile and
// Snapshot on its sandbox, but not Exec. An error ends Exec with that error.
type HostCommand func(ctx context.Context, args []string) (Answer, error)

// An Answer is what a [HostCommand] prints, and its exit status.
type Answer struct {
	Stdout, Stderr string
	Status         int
}

// A Command is one bash script.
type Command struct {
	Script string
	// Dir is the working folder, Home if empty.
	Dir string
	// Env holds NAME=value pairs to add to the fixed environment.
	Env []string
	// Stdin is empty if nil. A nil Stdout or Stderr discards. When both are
	// the same writer, it gets the two streams in the order they were written.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Timeout replaces [Limits.Time] if it is not zero.
	Timeout time.Duration
}

// A Result says how a command ended.
type Result struct {
	// Status is the exit status: 124 after StoppedTime, 137 after other stops.
	Status int `json:"status"`
	// Stopped names the limit that ended the command, if one did.
	Stopped Stop `json:"stopped,omitempty"`
	// Unrepeatable marks a command cut off by the host's clock, whose output
	// the same seed may not give again.
	Unrepeatable bool `json:"unrepeatable,omitempty"`
	// JobsEnded is set if background jobs were still running at the end.
	JobsEnded bool `json:"jobs_ended,omitempty"`
	// Gaps are what the command wanted and the sandbox lacks.
	Gaps []Gap `json:"gaps,omitempty"`
}

// A Stop is a reason for which a sandbox ends a command.
type Stop string

// The reasons. A full disk is none: writes fail, as they do anywhere.
const (
	StoppedTime      Stop = "time"
	StoppedMemory    Stop = "memory"
	StoppedOutput    Stop = "output"
	StoppedProcesses Stop = "processes"
	// StoppedCrash is a fault in the sandbox's own shell. It comes with a Gap.
	StoppedCrash Stop = "crash"
)

// A Gap is something that a full Linux machine might have had.
type Gap struct {
	Kind GapKind `json:"kind"`
	// What is a command's name, or a short phrase such as "ls --hyperlink".
	What string `json:"what"`
}

// A GapKind sorts gaps.
type GapKind string

// The kinds of gap.
const (
	GapNotFound    GapKind = "command_not_found"
	GapUnsupported GapKind = "unsupported"
)
