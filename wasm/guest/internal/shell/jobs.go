package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// mostJobs bounds the jobs whose status is remembered.
const mostJobs = 1024

// A job is a pipeline that was started in the background.
type job struct {
	// id is 0 once the job has left the table, when only wait PID finds it.
	id    int
	procs []*proc.Proc
	stmt  *script.Stmt
	// foreign marks a job of the parent shell.
	foreign bool
}

func inheritedJobs(jobs []*job) (copies []*job) {
	for _, j := range jobs {
		if j.id != 0 && !j.done() {
			copies = append(copies, &job{j.id, j.procs, j.stmt, true})
		}
	}
	return copies
}

func (j *job) leader() *proc.Proc { return j.procs[len(j.procs)-1] }

// running returns a process that has not ended, or nil.
func (j *job) running() *proc.Proc {
	for _, p := range j.procs {
		select {
		case <-p.Done():
		default:
			return p
		}
	}
	return nil
}

func (j *job) done() bool { return j.running() == nil }

func (sh *shell) background(s *script.Stmt) {
	stages := []*script.Stmt{s}
	if pipeline, ok := s.Cmd.(*script.Pipeline); ok && !s.Negated {
		stages = pipeline.Stages
	}
	var input *proc.Stream
	if sh.p.FD(0) == sh.stdin {
		input, _ = sh.open("/dev/null", "<")
	}
	procs, _ := sh.startStages(stages, input, false, func(sub *shell) {
		sub.loops = 0
		sub.p.Ignore(proc.SIGINT)
		sub.p.Ignore(proc.SIGQUIT)
	})
	sh.addJob(procs, s)
	sh.status = 0
}

func (sh *shell) addJob(procs []*proc.Proc, s *script.Stmt) {
	sh.jobs = slices.DeleteFunc(sh.jobs, func(j *job) bool { return j.foreign })
	if len(sh.jobs) >= mostJobs {
		if i := slices.IndexFunc(sh.jobs, (*job).done); i >= 0 {
			sh.jobs = slices.Delete(sh.jobs, i, i+1)
		}
	}
	j := &job{id: 1, procs: procs, stmt: s}
	if table := sh.jobTable(); len(table) > 0 {
		j.id = table[len(table)-1].id + 1
	}
	sh.jobs, sh.lastJob, sh.freshJob = append(sh.jobs, j), j.leader().PID, true
}

func (sh *shell) jobTable() []*job {
	return slices.DeleteFunc(slices.Clone(sh.jobs), func(j *job) bool { return j.id == 0 })
}

// findJob returns the job that %1, %%, %-, %name or %?text stands for, or nil.
func (sh *shell) findJob(spec string) *job {
	spec = strings.TrimPrefix(spec, "%")
	table := sh.jobTable()
	for i, j := range slices.Backward(table) {
		text, anywhere := strings.CutPrefix(spec, "?")
		switch {
		case spec == "" || spec == "%" || spec == "+", spec == "-" && i == max(0, len(table)-2), spec == strconv.Itoa(j.id),
			strings.HasPrefix(j.stmt.String(), spec), anywhere && strings.Contains(j.stmt.String(), text):
			return j
		}
	}
	return nil
}

func (sh *shell) jobOf(pid int64) *job {
	for _, j := range sh.jobs {
		if slices.ContainsFunc(j.procs, func(p *proc.Proc) bool { return int64(p.PID) == pid }) {
			return j
		}
	}
	return nil
}

// awaitAny waits until one of the jobs is done and returns it. It returns nil
// if a trapped signal comes first.
func (sh *shell) awaitAny(jobs ...*job) *job {
	defer func() { sh.wake = nil }()
	for len(sh.pending) == 0 {
		if i := slices.IndexFunc(jobs, (*job).done); i >= 0 {
			return jobs[i]
		}
		sh.awaitChange(jobs)
	}
	return nil
}

func (sh *shell) awaitChange(jobs []*job) {
	changed := make(chan struct{})
	wake := sync.OnceFunc(func() { close(changed) })
	defer wake()
	sh.wake = wake
	for _, j := range jobs {
		p := cmp.Or(j.running(), j.leader())
		go func() {
			select {
			case <-p.Done():
				wake()
			case <-changed:
			}
		}()
	}
	sh.p.Await(changed)
}

// reap takes a finished job out of the table, and returns its status.
func (sh *shell) reap(j *job) int {
	var statuses []int
	for _, p := range j.procs {
		statuses = append(statuses, sh.p.Wait(p))
	}
	if j.id != 0 {
		j.id = 0
		sh.childEnded()
	}
	return sh.pipelineStatus(statuses)
}

func (c *call) wait() (status int) {
	own := slices.DeleteFunc(c.jobTable(), func(j *job) bool { return j.foreign })
	await := func(jobs ...*job) (ok bool) {
		j := c.awaitAny(jobs...)
		if j == nil {
			status = 128 + int(c.pending[0])
			return false
		}
		if j.id != 0 && j.leader().KilledBy() != proc.SIGTERM {
			c.reportDeath(j.leader(), j.stmt)
		}
		if status = c.reap(j); c.has('p') {
			c.set(c.flags['p'], strconv.Itoa(j.leader().PID))
		}
		return true
	}
	if len(c.args) > 0 {
		own = nil
	}
	for _, arg := range c.args {
		j, failure := c.waitedJob(arg)
		if status = failure; j != nil && c.has('n') {
			own = append(own, j)
		} else if j != nil && !await(j) {
			break
		}
	}
	switch {
	case c.has('n') && len(own) == 0:
		return 127
	case c.has('n'):
		await(own...)
	case len(c.args) == 0:
		if c.lastPipe != nil && c.lastPipe.PID == c.lastJob {
			own = append(own, &job{procs: []*proc.Proc{c.lastPipe}})
		}
		for _, j := range own {
			if !await(j) {
				return status
			}
		}
		c.jobs = nil
		return 0
	}
	return status
}

// waitedJob returns the job that an argument of wait names, or a status.
func (c *call) waitedJob(arg string) (*job, int) {
	pid, isNumber := parseInteger(arg)
	switch j := c.jobOf(pid); {
	case strings.HasPrefix(arg, "%"):
		if j = c.findJob(arg); j != nil && !j.foreign {
			return j, 0
		}
		c.failf("%s: no such job", arg)
	case !isNumber:
		return nil, c.failf("`%s': not a pid or valid job spec", arg)
	case j != nil && !j.foreign:
		return j, 0
	case c.lastPipe != nil && int64(c.lastPipe.PID) == pid:
		return &job{procs: []*proc.Proc{c.lastPipe}}, 0
	default:
		c.failf("pid %d is not a child of this shell", pid)
	}
	return nil, 127
}

// selectedJobs returns the jobs that the arguments name, or else fallback.
func (c *call) selectedJobs(fallback []*job) (jobs []*job, status int) {
	if len(c.args) == 0 {
		return fallback, 0
	}
	for _, arg := range c.args {
		pid, _ := parseInteger(arg)
		if j := cmp.Or(c.jobOf(pid), c.findJob(arg)); j != nil {
			jobs = append(jobs, j)
		} else {
			status = c.failf("%s: no such job", arg)
		}
	}
	return jobs, status
}

func (c *call) jobsBuiltin() int {
	jobs, status := c.selectedJobs(c.jobTable())
	marks := map[*job]string{c.findJob("-"): "-"}
	marks[c.findJob("+")] = "+"
	for _, j := range jobs {
		id, state, source := j.id, "Running", j.stmt.String()+" &"
		if c.has('s') || j.done() && (c.has('r') || c.has('p')) {
			continue
		}
		if j.done() {
			state, source = "Done", j.stmt.String()
			if code, sig := c.reap(j), j.leader().KilledBy(); sig != 0 {
				state = sig.Description()
			} else if code != 0 {
				state = "Exit " + strconv.Itoa(code)
			}
		}
		switch {
		case c.has('p'):
			c.printf("%d\n", j.procs[0].PID)
		case c.has('l'):
			c.printf("[%d]%1s %5d %-24s%s\n", id, marks[j], j.procs[0].PID, state, source)
		default:
			c.printf("[%d]%1s  %-24s%s\n", id, marks[j], state, source)
		}
	}
	return status
}

func (c *call) disown() int {
	fallback := c.jobTable()
	if !c.has('a') && !c.has('r') && len(c.args) == 0 {
		if len(fallback) == 0 {
			return c.failf("current: no such job")
		}
		fallback = fallback[len(fallback)-1:]
	}
	jobs, status := c.selectedJobs(fallback)
	if !c.has('h') {
		c.jobs = slices.DeleteFunc(c.jobs, func(j *job) bool { return slices.Contains(jobs, j) })
	}
	return status
}

// needsTerminal is fg, bg and suspend.
func (c *call) needsTerminal() int {
	if c.options.idle["monitor"] {
		return c.unsupported("job control")
	}
	return c.failf("no job control")
}
