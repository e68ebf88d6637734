package proc

import (
	"slices"
	"strconv"
	"strings"
)

// SIGQUIT is ignored, as SIGINT is, by a shell's background jobs.
const SIGQUIT Signal = 3

// signalNames holds the name and the description of each signal from 1.
var signalNames = [...][2]string{
	{"HUP", "Hangup"}, {"INT", "Interrupt"}, {"QUIT", "Quit"}, {"ILL", "Illegal instruction"},
	{"TRAP", "Trace/breakpoint trap"}, {"ABRT", "Aborted"}, {"BUS", "Bus error"}, {"FPE", "Floating point exception"},
	{"KILL", "Killed"}, {"USR1", "User defined signal 1"}, {"SEGV", "Segmentation fault"}, {"USR2", "User defined signal 2"},
	{"PIPE", "Broken pipe"}, {"ALRM", "Alarm clock"}, {"TERM", "Terminated"}, {"STKFLT", "Stack fault"},
	{"CHLD", "Child exited"}, {"CONT", "Continued"}, {"STOP", "Stopped (signal)"}, {"TSTP", "Stopped"},
	{"TTIN", "Stopped (tty input)"}, {"TTOU", "Stopped (tty output)"}, {"URG", "Urgent I/O condition"},
	{"XCPU", "CPU time limit exceeded"}, {"XFSZ", "File size limit exceeded"}, {"VTALRM", "Virtual timer expired"},
	{"PROF", "Profiling timer expired"}, {"WINCH", "Window changed"}, {"IO", "I/O possible"}, {"PWR", "Power failure"},
	{"SYS", "Bad system call"},
}

func (s Signal) entry() [2]string {
	if s < 1 || int(s) > len(signalNames) {
		return [2]string{}
	}
	return signalNames[s-1]
}

// Name returns a name such as "TERM", or "" if the signal has none.
func (s Signal) Name() string { return s.entry()[0] }

// Description returns words such as "Terminated".
func (s Signal) Description() string { return s.entry()[1] }

// Stops reports whether the signal would suspend a process, which none can here.
func (s Signal) Stops() bool { return strings.HasPrefix(s.Description(), "Stopped") }

// ParseSignal reads a number, 0 included, or a name with or without SIG.
func ParseSignal(text string) (Signal, bool) {
	if n, err := strconv.Atoi(text); err == nil {
		return Signal(n), n >= 0 && n <= len(signalNames)
	}
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	i := slices.IndexFunc(signalNames[:], func(entry [2]string) bool { return entry[0] == name })
	return Signal(i + 1), i >= 0
}
