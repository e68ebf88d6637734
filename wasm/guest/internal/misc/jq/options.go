package jq

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
)

type options struct {
	style
	nullInput, rawOutput, joined, exitStatus, fromFile, stream, unbuffered bool

	program    string
	named      *object
	positional []value
}

func (m *machine) usagef(format string, args ...any) {
	m.p.Fatalf(2, format+"\nUse jq --help for help with command-line options,\n"+
		"or see the jq manpage, or online docs  at https://stedolan.github.io/jq", args...)
}

// flags declares the options. Those that getopt cannot read (with two values,
// or that change the meaning of later operands) are here only for --help.
func (m *machine) flags(o *options) *getopt.Set {
	opts := getopt.New(m.p, "[OPTION]... FILTER [FILE]...", "Apply a filter to JSON inputs.")
	opts.UsageStatus = 2
	opts.Bool(&o.nullInput, "n,null-input", "use null as the only input")
	opts.Bool(&m.input.raw, "R,raw-input", "read lines of text, not JSON")
	opts.Bool(&m.input.slurp, "s,slurp", "read all inputs into one array, or with -R one string")
	opts.Bool(&o.stream, "stream", "read each input as [path, leaf] events")
	opts.Flag("c,compact-output", "write each value on one line", func() { o.indent = "" })
	opts.Bool(&o.rawOutput, "r,raw-output", "write strings without quotes")
	opts.Flag("j,join-output", "like -r, with no newline after each value", func() { o.rawOutput, o.joined = true, true })
	opts.Bool(&o.ascii, "a,ascii-output", "escape all that is not ASCII")
	opts.Bool(&o.sorted, "S,sort-keys", "sort the keys of objects")
	opts.Bool(&o.color, "C,color-output", "colour the output")
	opts.Flag("M,monochrome-output", "do not colour the output", func() { o.color = false })
	opts.Flag("tab", "indent with tabs", func() { o.indent = "\t" })
	opts.Bool(&o.unbuffered, "unbuffered", "flush after each value")
	opts.Bool(&o.exitStatus, "e,exit-status", "fail if the last output is false or null")
	opts.Bool(&o.fromFile, "f,from-file", "FILTER names a file that holds the filter")
	opts.Flag("h", "", opts.Help)
	opts.Flag("V,version", "", func() { m.p.Print("jq-1.6\n"); m.p.Exit(0) })
	opts.Flag("indent N", "indent with N spaces", nil)
	opts.Flag("arg NAME TEXT", "set $NAME to a string", nil)
	opts.Flag("argjson NAME JSON", "set $NAME to a value", nil)
	opts.Flag("slurpfile NAME FILE", "set $NAME to an array of the values in FILE", nil)
	opts.Flag("rawfile NAME FILE", "set $NAME to the text of FILE", nil)
	opts.Flag("args", "put later operands in $ARGS.positional, as strings", nil)
	opts.Flag("jsonargs", "put later operands in $ARGS.positional, as values", nil)
	return opts
}

func (m *machine) parseOptions() *options {
	o := &options{style: style{indent: "  "}, named: newObject(), program: "."}
	opts, args := m.flags(o), m.p.Args[1:]
	operandsAre, hasProgram, onlyOperands := "files", false, false
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case onlyOperands || len(arg) < 2 || arg[0] != '-' || arg[1] != '-' && nameLength(arg[1:]) == 0:
			if hasProgram {
				m.operand(o, operandsAre, arg)
			} else {
				o.program, hasProgram = arg, true
			}
		case arg == "--":
			onlyOperands = true
		case arg == "--args" || arg == "--jsonargs":
			operandsAre = arg
		case arg == "--indent":
			if len(args) < 2 {
				m.usagef("--indent takes one parameter")
			}
			args = args[1:]
			o.indent = m.indentation(args[0])
		case slices.Contains([]string{"--arg", "--argjson", "--slurpfile", "--argfile", "--rawfile"}, arg):
			if len(args) < 3 {
				m.usagef("%s takes two parameters (e.g. %[1]s varname value)", arg)
			}
			if o.named.find(args[1]) < 0 {
				o.named.put(args[1], m.argument(arg, args[1], args[2]))
			}
			args = args[2:]
		case arg[1] == '-' && !slices.Contains(strings.Fields(longFlags), arg[2:]),
			arg[1] != '-' && strings.Trim(arg[1:], "nRscrjaSCMefhV") != "":
			m.p.Gap("jq " + arg)
			m.usagef("Unknown option %s", arg)
		default:
			opts.ParseArgs(args[:1])
		}
	}
	return o
}

// longFlags are the long options that getopt reads. jq takes no abbreviations.
const longFlags = "null-input raw-input slurp stream compact-output raw-output join-output ascii-output sort-keys" +
	" color-output monochrome-output tab unbuffered exit-status from-file help version"

func (m *machine) indentation(width string) string {
	n, _ := strconv.Atoi(width)
	if n < -1 || n > 7 {
		m.usagef("--indent takes a number between -1 and 7")
	} else if n == -1 {
		return "\t"
	}
	return strings.Repeat(" ", n)
}

func (m *machine) operand(o *options, kind, arg string) {
	if kind == "files" {
		m.input.files = append(m.input.files, arg)
	} else {
		o.positional = append(o.positional, m.argument(kind, "", arg))
	}
}

// argument returns the value that an option makes of its text.
func (m *machine) argument(option, name, text string) value {
	switch option {
	case "--arg", "--args":
		return validText(text)
	case "--argjson", "--jsonargs":
		v, err := fromJSON(text)
		if err != nil {
			m.usagef("invalid JSON text passed to %s", option)
		}
		return v
	}
	content, err := m.p.ReadInput(text)
	if err != nil {
		m.p.Fatalf(2, "Bad JSON in %s %s %s: Could not open %[3]s: %v", option, name, text, err)
	} else if option == "--rawfile" {
		return validText(string(content))
	}
	values, err := decodeAll(string(content))
	if err != nil {
		m.p.Fatalf(2, "Bad JSON in %s %s %s: %v", option, name, text, err)
	} else if option == "--argfile" && len(values) == 1 {
		return values[0]
	}
	return values
}
