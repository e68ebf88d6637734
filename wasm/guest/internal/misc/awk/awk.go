// Package awk is the awk language, with gawk's extensions and messages.
//
// It does not use goawk, whose public API cannot do what a guest needs: that
// opens files and starts commands through packages os and os/exec, loops over
// arrays in Go's map order, has no way to take a signal, and gives native
// functions no arrays, which asort and three-argument match need.
package awk

import (
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// Main is the program.
func Main(p *proc.Proc) int {
	m := newMachine(p)
	var sources []source
	inline := func(text string) { sources = append(sources, source{"cmd. line", text}) }
	opts := getopt.New(p, "[OPTION]... ['PROGRAM' | -f FILE] [FILE | VAR=VALUE]...", "Scan and process text by patterns.")
	opts.InOrder = true
	opts.Func("F,field-separator", "FS", "use FS as the field separator", func(fs string) { m.assign("FS=" + fs) })
	opts.Func("v,assign", "VAR=VALUE", "set a variable before the program starts", func(arg string) {
		if !m.assign(arg) {
			opts.Usagef("`%s' argument to `-v' not in `var=value' form", arg)
		}
	})
	opts.Func("f,file", "FILE", "read the program from FILE", func(name string) {
		content, err := p.ReadInput(name)
		if err != nil {
			m.fatalf("cannot open source file `%s' for reading: %v", name, err)
		}
		sources = append(sources, source{name, string(content)})
	})
	opts.Func("e,source", "PROGRAM", "add PROGRAM to the program", inline)
	opts.Func("i,include", "inplace", "replace each file with what is printed for it", func(name string) {
		if m.inPlace = name == "inplace" || name == "inplace.awk"; !m.inPlace {
			p.Unsupported("-i " + name)
		}
	})
	opts.Ignore("r,re-interval,O,optimize,s,no-optimize,N,use-lc-numeric")
	opts.Ignore("P,c,posix,traditional")
	opts.Func("W", "OPTION", "", func(name string) {
		if name != "interactive" {
			opts.ParseArgs([]string{"--" + name})
		}
	})
	operands := opts.Parse()
	if sources == nil {
		if len(operands) == 0 {
			opts.Usagef("no program text")
		}
		inline(operands[0])
		operands = operands[1:]
	}
	m.setArguments(operands)
	for _, src := range sources {
		m.parse(src)
	}
	return m.run()
}
