package patch

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// An attempt applies one section to its file.
type attempt struct {
	*patcher
	*section
	editor
	// source is read and dest written. They differ if git renamed the file.
	source, dest, original string
	info                   vfs.Info
	exists                 bool

	// undo is set if the hunks are turned round, and insist if they are to be tried as they are.
	undo, insist, skip, inexact bool
	hunks                       int
	rejects                     []string
}

func (a *attempt) run() {
	if a.reverse {
		a.turnRound()
	}
	a.chooseFile()
	if a.dest == "" {
		a.explainMissingFile()
	} else {
		a.open()
	}
	for h := a.input.nextHunk(a.format); h != nil; h = a.input.nextHunk(a.format) {
		a.hunks++
		a.try(h)
	}
	if !a.skip {
		a.save()
	}
	a.reportRejects()
}

func (a *attempt) turnRound() { a.undo, a.old, a.new = !a.undo, a.new, a.old }

// fromNothing reports whether the first hunk may be one that makes its file.
func (a *attempt) fromNothing() bool {
	ahead := *a.input
	h := ahead.nextHunk(a.format)
	if h != nil && a.undo {
		h = h.reversed()
	}
	return h != nil && h.oldAt == 0 && h.without('+') == nil
}

func (a *attempt) chooseFile() {
	var names []string
	for _, name := range []string{a.stripped(a.old.name), a.stripped(a.new.name)} {
		if a.file == "" && (path.IsAbs(name) || strings.Contains("/"+name, "/../")) {
			a.sayf("Ignoring potentially dangerous file name %s\n", quote.Shell(name))
		} else if name != "" {
			names = append(names, name)
		}
	}
	if a.moved != "" && len(names) == 2 && paths.Exists(a.Proc, names[0]) {
		a.source, a.dest = names[0], names[1]
		return
	}
	a.moved = ""
	if a.undo {
		slices.Reverse(names)
	}
	// A later name is better only if it is no worse in any way.
	best := func(names []string) (best string) {
		for _, name := range names {
			if best == "" || len(name) < len(best) && strings.Count(name, "/") <= strings.Count(best, "/") {
				best = name
			}
		}
		return best
	}
	a.dest = cmp.Or(a.file, best(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !paths.Exists(a.Proc, name) })))
	if a.dest == "" && (a.old.absent || a.new.absent || strings.HasPrefix(a.input.peek(), "@@ -0,0") && a.fromNothing()) {
		a.dest = best(names)
	}
	a.source = a.dest
}

func (a *attempt) explainMissingFile() {
	a.skip = true
	a.chatf("can't find file to patch at input line %d\n", a.line)
	if a.strip < 0 && a.format != 'n' {
		a.chatf("Perhaps you should have used the -p or --strip option?\n")
	} else if a.format != 'n' {
		a.chatf("Perhaps you used the wrong -p or --strip option?\n")
	}
	if len(a.preamble) > 0 {
		const rule = "--------------------------\n"
		a.sayf("The text leading up to this was:\n%s|%s%s", rule, strings.Join(a.preamble, "|"), rule)
	}
	if a.force || a.batch {
		a.sayf("No file to patch.  Skipping patch.\n")
	} else {
		a.sayf("File to patch: \nSkip this patch? [y] \n")
		a.chatf("Skipping patch.\n")
	}
}

func (a *attempt) open() {
	var err error
	if a.info, err = a.Lstat(a.source); err == nil && !a.info.Mode.IsRegular() {
		a.sayf("File %s is not a regular file -- refusing to patch\n", quote.Shell(a.source))
		a.skip = true
		return
	}
	if a.exists = err == nil; a.exists {
		data, err := a.ReadInput(a.Abs(a.source))
		a.must(err, "open file", a.source)
		a.original = string(data)
	}
	a.in, a.equal = slices.Collect(strings.Lines(a.original)), func(x, y string) bool {
		a.Yield()
		return x == y || a.loose && slices.Equal(strings.Fields("."+x), strings.Fields("."+y))
	}
	when := ""
	if a.undo {
		when = ", when reversed,"
	}
	if a.old.absent && a.original != "" {
		a.suspectReversal(fmt.Sprintf("The next patch%s would create the file %s,\nwhich already exists!", when, quote.Shell(a.dest)))
	} else if a.new.absent && !a.exists {
		a.suspectReversal(fmt.Sprintf("The next patch%s would delete the file %s,\nwhich does not exist!", when, quote.Shell(a.dest)))
	}
	if a.skip {
		a.dest = ""
		return
	}
	if a.exists && !a.info.Allows(vfs.CanWrite) && a.output == "" {
		a.sayf("File %s is read-only; trying to patch anyway\n", quote.Shell(a.source))
	}
	a.dest = cmp.Or(a.output, a.dest)
	verb, origin := "patching", ""
	if a.dryRun {
		verb = "checking"
	}
	if a.source != a.dest {
		origin = fmt.Sprintf(" (%s from %s)", cmp.Or(a.moved, "read"), a.source)
	}
	a.chatf("%s file %s%s\n", verb, quote.Shell(a.dest), origin)
}

// suspectReversal decides what to do with a patch that would fit the other way round.
func (a *attempt) suspectReversal(evidence string) {
	remedy := [2]string{"Assume", "Assuming"}
	if a.undo {
		remedy = [2]string{"Ignore", "Ignoring"}
	}
	switch {
	case a.forward:
		a.sayf("%s  Skipping patch.\n", evidence)
		a.skip = true
	case a.force:
		a.chatf("%s  Applying it anyway.\n", evidence)
	case a.batch:
		a.sayf("%s  %s -R.\n", evidence, remedy[1])
		a.turnRound()
	default:
		a.sayf("%s  %s -R? [n] \nApply anyway? [n] \n", evidence, remedy[0])
		a.chatf("Skipping patch.\n")
		a.skip = true
	}
	a.insist = true
}

func (a *attempt) try(h *hunk) {
	if a.undo {
		h = h.reversed()
	}
	before, after := h.context()
	for fuzz := 0; fuzz <= min(a.fuzz, max(before, after)) && !a.skip; fuzz++ {
		at, found := a.locate(h, fuzz)
		if !found && a.hunks == 1 && !a.force && !a.insist {
			if at, found = a.locate(h.reversed(), fuzz); found {
				a.suspectReversal(map[bool]string{false: "Reversed (or previously applied)", true: "Unreversed"}[a.undo] + " patch detected!")
				if found = !a.skip; found {
					h, a.inexact = h.reversed(), true
				}
			}
		}
		if found && (!a.old.absent || a.original == "") {
			line := at + a.growth() + 1
			a.apply(h, at)
			a.reportSuccess(line, fuzz)
			return
		}
	}
	a.rejects = append(a.rejects, h.unified(a.growth()))
	if a.skip {
		return
	}
	reason, hasCR := "", func(lines []string) bool { return strings.HasSuffix(lines[0], "\r\n") }
	if want := h.without('+'); len(want) > 0 && len(a.in) > 0 && hasCR(want) != hasCR(a.in) {
		reason = " (different line endings)"
	}
	a.chatf("Hunk #%d FAILED at %d%s.\n", a.hunks, max(h.oldAt, 0)+a.growth()+1, reason)
	a.inexact = true
}

func (a *attempt) reportSuccess(line, fuzz int) {
	details := ""
	if fuzz > 0 {
		details = fmt.Sprintf(" with fuzz %d", fuzz)
	}
	if a.offset == 1 {
		details += " (offset 1 line)"
	} else if a.offset != 0 {
		details += fmt.Sprintf(" (offset %d lines)", a.offset)
	}
	if details != "" {
		a.inexact = true
		a.chatf("Hunk #%d succeeded at %d%s.\n", a.hunks, line, details)
	}
}

func (a *attempt) save() {
	result, perm := a.result(), 0o666&^a.Umask
	if a.exists {
		perm = a.info.Mode.Perm()
	}
	if a.new.absent && result != "" {
		a.Status = 1
		a.chatf("Not deleting file %s as content differs from patch\n", quote.Shell(a.dest))
	}
	switch {
	case a.dryRun:
		return
	case a.output == "-":
		a.Print(result)
		return
	case a.output != "":
		a.accumulate(a.output, result)
		return
	}
	if backup := a.dest + a.suffix; (a.backup || a.inexact && !a.noMismatchBackup) && !a.written[backup] {
		a.written[backup] = true
		a.replace(backup, a.original, perm)
	}
	switch {
	case !a.exists && a.rejects != nil:
		a.must(vfs.ENOENT, "reopen file", a.dest)
	case result != "" || !a.new.absent && !a.removeEmpty:
		a.replace(a.dest, result, cmp.Or(a.new.mode, perm))
	case a.exists:
		a.remove(a.dest)
	}
	if a.moved == "renamed" {
		a.remove(a.source)
	}
}

func (a *attempt) reportRejects() {
	if a.skip || a.rejects != nil {
		a.Status = 1
	}
	if a.rejects == nil {
		return
	}
	fate := "FAILED"
	if a.skip {
		fate = "ignored"
	}
	a.sayf("%d out of %d hunk%s %s", len(a.rejects), a.hunks, "s"[:min(a.hunks-1, 1)], fate)
	if a.dest != "" && a.dest != "-" && a.rejectFile != "-" && !a.dryRun {
		name := cmp.Or(a.rejectFile, a.dest+".rej")
		a.sayf(" -- saving rejects to file %s", quote.Shell(name))
		header := func(s side) string {
			return strings.TrimSuffix(cmp.Or(a.stripped(s.name), "/dev/null")+"\t"+s.stamp, "\t")
		}
		a.accumulate(name, "--- "+header(a.old)+"\n+++ "+header(a.new)+"\n"+strings.Join(a.rejects, ""))
	}
	a.sayf("\n")
}
