package misc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// machineName agrees with /proc/version and /proc/cpuinfo, as all here must.
const machineName = "wasm32"

func uname(p *proc.Proc) int {
	const unknown = "unknown"
	facts := []struct {
		names, help, text string
		wanted            bool
	}{
		{names: "s,kernel-name", help: "the kernel's name", text: "WASI"},
		{names: "n,nodename", help: "the host's name", text: sandbox.Hostname},
		{names: "r,kernel-release", help: "the kernel's release", text: "preview1"},
		{names: "v,kernel-version", help: "the kernel's version", text: "wazero"},
		{names: "m,machine", help: "the hardware", text: machineName},
		{names: "p,processor", help: "the processor", text: unknown},
		{names: "i,hardware-platform", help: "the platform", text: unknown},
		{names: "o,operating-system", help: "the operating system", text: "WASI"},
	}
	var all bool
	opts := getopt.New(p, "[OPTION]...", "Print facts about the system.")
	opts.Bool(&all, "a,all", "all that is known")
	for i := range facts {
		opts.Bool(&facts[i].wanted, facts[i].names, facts[i].help)
	}
	noOperands(opts)
	var words []string
	for _, fact := range facts {
		if all && fact.text != unknown || !all && fact.wanted {
			words = append(words, fact.text)
		}
	}
	if words == nil {
		words = []string{facts[0].text}
	}
	p.Print(strings.Join(words, " ") + "\n")
	return 0
}

func arch(p *proc.Proc) int {
	noOperands(getopt.New(p, "", "Print the machine's architecture."))
	p.Print(machineName + "\n")
	return 0
}

func hostname(p *proc.Proc) int {
	answer := sandbox.Hostname + "\n"
	opts := getopt.New(p, "[OPTION]", "Print the host's name.")
	opts.UsageStatus = 255
	opts.Flag("s,f,short,fqdn,long", "the short or the full name, which are the same", func() {})
	opts.Flag("d,domain", "the domain, if there is one", func() { answer = "" })
	opts.Flag("i,ip-address", "the address of the name", func() { answer = "127.0.0.1\n" })
	opts.Flag("I,all-ip-addresses", "the addresses on networks, if there are any", func() { answer = "\n" })
	if len(opts.Parse()) > 0 {
		p.Fatalf(1, "you must be root to change the host name")
	}
	p.Print(answer)
	return 0
}

func nproc(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]...", "Print the number of processors.")
	opts.Flag("all", "count those that are installed", func() {})
	opts.Func("ignore", "N", "leave out N, but never the last", func(string) {})
	noOperands(opts)
	p.Print("1\n")
	return 0
}

func free(p *proc.Proc) int {
	var human, total bool
	shift := 10
	opts := getopt.New(p, "[OPTION]...", "Show the memory that the sandbox may use.")
	for i, names := range []string{"b,bytes", "k,kibi", "m,mebi", "g,gibi"} {
		opts.Flag(names, "count in "+[...]string{"bytes", "KiB", "MiB", "GiB"}[i], func() { shift = 10 * i })
	}
	opts.Bool(&human, "h,human", "choose a unit for each amount")
	opts.Bool(&total, "t,total", "add a line of totals")
	noOperands(opts)
	info, err := p.ReadInput("/proc/meminfo")
	if err != nil {
		p.Fatalf(1, "/proc/meminfo: %v", err)
	}
	amount := func(name string) (bytes int64) {
		words := strings.Fields(string(info))
		if i := slices.Index(words, name+":"); i >= 0 && i+1 < len(words) {
			bytes, _ = strconv.ParseInt(words[i+1], 10, 64)
		}
		return bytes << 10
	}
	row := func(title string, amounts ...int64) {
		p.Printf("%-8s", title)
		for _, n := range amounts {
			if human {
				p.Printf(" %11s", humanMemory(n))
			} else {
				p.Printf(" %11d", n>>shift)
			}
		}
		p.Print("\n")
	}
	all, unused, available := amount("MemTotal"), amount("MemFree"), amount("MemAvailable")
	p.Print("               total        used        free      shared  buff/cache   available\n")
	row("Mem:", all, all-available, unused, 0, 0, available)
	if row("Swap:", 0, 0, 0); total {
		row("Total:", all, all-available, unused)
	}
	return 0
}

func humanMemory(bytes int64) string {
	n, unit := float64(bytes), -1
	for ; n >= 1000 && unit < 3; unit++ {
		n /= 1024
	}
	switch {
	case unit < 0:
		return fmt.Sprintf("%dB", bytes)
	case n < 9.95:
		return fmt.Sprintf("%.1f%ci", n, "KMGT"[unit])
	}
	return fmt.Sprintf("%d%ci", int(n), "KMGT"[unit])
}

// bootTime is when the sandbox's own files in /proc were made.
func bootTime(p *proc.Proc) time.Time {
	info, err := p.Stat("/proc/meminfo")
	if err != nil || info.Modified.After(time.Now()) {
		return time.Now()
	}
	return info.Modified
}

func uptime(p *proc.Proc) int {
	var pretty, since bool
	opts := getopt.New(p, "[OPTION]", "Tell how long the sandbox has been running.")
	opts.Bool(&pretty, "p,pretty", "in words")
	opts.Bool(&since, "s,since", "as the time when it started")
	noOperands(opts)
	now, boot := datetime.Now(p), bootTime(p)
	up := int(now.Sub(boot).Minutes())
	days, hours, minutes := counted(up/60/24, "day"), counted(up/60%24, "hour"), counted(up%60, "minute")
	parts := slices.Concat(days, []string{fmt.Sprintf("%2d:%02d", up/60%24, up%60)})
	switch {
	case since:
		p.Print(boot.In(now.Location()).Format(time.DateTime) + "\n")
	case pretty && up == 0:
		p.Print("up 0 minutes\n")
	case pretty:
		p.Printf("up %s\n", strings.Join(slices.Concat(days, hours, minutes), ", "))
	default:
		if hours == nil {
			parts[len(days)] = fmt.Sprintf("%d min", up%60)
		}
		p.Printf(" %s up %s,  0 user,  load average: 0.00, 0.00, 0.00\n", now.Format(time.TimeOnly), strings.Join(parts, ", "))
	}
	return 0
}

// counted gives "1 day" or "2 days", and nothing for none.
func counted(n int, noun string) []string {
	switch n {
	case 0:
		return nil
	case 1:
		return []string{"1 " + noun}
	}
	return []string{fmt.Sprintf("%d %ss", n, noun)}
}
