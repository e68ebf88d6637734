package sandbox

import (
	"cmp"
	"time"
)

// Limits bound what a sandbox may use. A zero field takes its default.
type Limits struct {
	// Time is for one command.
	Time time.Duration
	// Memory, in bytes, is for all of a command's processes together.
	Memory int64
	// Disk is the number of bytes that the user's files may hold.
	Disk int64
	// Output is the number of bytes that one command may print.
	Output    int64
	Processes int
}

// WithDefaults returns the limits with every zero field filled in.
func (l Limits) WithDefaults() Limits {
	return Limits{
		Time:      cmp.Or(l.Time, 30*time.Second),
		Memory:    cmp.Or(l.Memory, 512<<20),
		Disk:      cmp.Or(l.Disk, 128<<20),
		Output:    cmp.Or(l.Output, 64<<20),
		Processes: cmp.Or(l.Processes, 256),
	}
}

// Environment returns the variables with which every command starts.
func Environment() []string {
	return []string{
		"HOME=" + Home,
		"LANG=C.UTF-8",
		"LOGNAME=" + User,
		"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
		"SHELL=/bin/bash",
		"TERM=dumb",
		"TZ=UTC",
		"USER=" + User,
	}
}
