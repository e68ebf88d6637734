package misc

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const statusNoPage = 16

func man(p *proc.Proc) (status int) {
	var where bool
	opts := getopt.New(p, "[SECTION] PAGE...", "Show the manual page of a command.")
	opts.Bool(&where, "w,where,path", "print the file that holds the page")
	opts.Func("P,pager", "PAGER", "", func(string) {})
	opts.Ignore("a,all")
	names, section := opts.Parse(), ""
	if len(names) == 0 {
		p.Eprintf("What manual page do you want?\nFor example, try 'man man'.\n")
		return 1
	} else if len(names) > 1 && len(names[0]) == 1 && strings.Contains("123456789", names[0]) {
		section, names = names[0], names[1:]
	}
	for _, name := range names {
		switch file, page := findPage(p, name); {
		case section > "1":
			p.Eprintf("No manual entry for %s in section %s\n", name, section)
			status = statusNoPage
		case page == "":
			p.Eprintf("No manual entry for %s\n", name)
			status = statusNoPage
		case where:
			p.Print(file + "\n")
		default:
			p.Print(page)
		}
	}
	return status
}

// findPage returns a command's page and the file that it came from, or "".
func findPage(p *proc.Proc, name string) (file, page string) {
	for _, dir := range []string{"/usr/local/share/man/man1/", "/usr/share/man/man1/"} {
		if content, err := p.ReadInput(dir + name + ".1"); err == nil {
			return dir + name + ".1", string(content)
		}
	}
	// Only an installed program is asked: a script might do anything with --help.
	file, err := p.LookPath(name, "/usr/local/bin:/usr/bin")
	if err != nil || !isInstalled(p, file) {
		return "", ""
	}
	var help bytes.Buffer
	child := p.Fork()
	child.SetFD(0, proc.NewStream(strings.NewReader(""), nil))
	child.SetFD(1, proc.NewStream(nil, &help))
	child.SetFD(2, child.FD(1).Retain())
	if err := child.ExecFile(file, []string{name, "--help"}); err != nil {
		return "", ""
	}
	if p.Wait(child); strings.TrimSpace(help.String()) == "" || help.String() == "--help\n" {
		return "", ""
	}
	return file, layOut(name, help.String())
}

func isInstalled(p *proc.Proc, name string) bool {
	file, err := p.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, int64(len(vfs.GuestProgram))))
	return bytes.HasPrefix(head, []byte(vfs.GuestProgram)) || bytes.HasPrefix(head, []byte(vfs.HostProgram))
}

// layOut puts a program's help under the headings of a page.
func layOut(name, help string) string {
	const width, centre = 80, "User Commands"
	title := strings.ToUpper(name) + "(1)"
	gap := max(width-2*len(title)-len(centre), 2)
	page := title + strings.Repeat(" ", gap-gap/2) + centre + strings.Repeat(" ", gap/2) + title + "\n"
	section := func(heading string, text ...string) {
		if body := strings.Trim(strings.Join(text, "\n"), "\n"); body != "" {
			page += "\n" + heading + "\n"
			for _, line := range lines(body) {
				page += strings.TrimRight("       "+line, " ") + "\n"
			}
		}
	}
	section("NAME", name)
	text := lines(help)
	if strings.HasPrefix(strings.ToLower(help), "usage: ") {
		section("SYNOPSIS", text[0][len("usage: "):])
		text = text[1:]
	}
	options := slices.IndexFunc(text, func(line string) bool { return strings.HasPrefix(line, "  -") })
	if options < 0 {
		options = len(text)
	}
	section("DESCRIPTION", text[:options]...)
	section("OPTIONS", text[options:]...)
	return page
}
