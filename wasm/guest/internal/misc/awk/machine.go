package awk

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// The variables that the interpreter itself reads or sets, as in specialNames.
const (
	varFS = iota
	varOFS
	varRS
	varORS
	varRT
	varNR
	varFNR
	varFILENAME
	varSUBSEP
	varRSTART
	varRLENGTH
	varCONVFMT
	varOFMT
	varARGC
	varARGV
	varARGIND
	varENVIRON
	varPROCINFO
	varERRNO
	varIGNORECASE
	varFPAT
	varFIELDWIDTHS
	specialCount
)

const specialNames = "FS OFS RS ORS RT NR FNR FILENAME SUBSEP RSTART RLENGTH CONVFMT OFMT ARGC ARGV ARGIND" +
	" ENVIRON PROCINFO ERRNO IGNORECASE FPAT FIELDWIDTHS"

// A machine is a program and the state of its run.
type machine struct {
	p *proc.Proc

	rules rules
	// special holds the actions of BEGIN, END, BEGINFILE and ENDFILE.
	special   map[string]block
	functions map[string]*function
	variables map[string]*variable
	patterns  map[string]*pattern
	warned    map[string]bool

	globals       [specialCount]value
	frame         []value
	result        value
	place         place
	depth, status int
	seed          int64
	random        *rand.Rand

	record     record
	splitSpecs [3]string
	current    *reader
	argument   int
	sawFile    bool
	readers    map[string]*reader

	stdout       *output
	outputs      []*output
	outputByName map[string]*output
	inPlace      bool
	edited       *bytes.Buffer
}

func newMachine(p *proc.Proc) *machine {
	const defaultFPAT = "[^[:space:]]+"
	m := &machine{
		p: p, seed: 1, stdout: &output{Writer: p.Stdout}, splitSpecs: [3]string{"", defaultFPAT, ""},
		special: map[string]block{}, functions: map[string]*function{}, variables: map[string]*variable{},
		patterns: map[string]*pattern{}, warned: map[string]bool{},
		readers: map[string]*reader{}, outputByName: map[string]*output{},
	}
	m.globals = [specialCount]value{
		varFS: str(" "), varOFS: str(" "), varRS: str("\n"), varORS: str("\n"), varSUBSEP: str("\x1c"),
		varNR: num(0), varFNR: num(0), varRSTART: num(0), varRLENGTH: num(0), varARGIND: num(0), varIGNORECASE: num(0),
		varCONVFMT: str("%.6g"), varOFMT: str("%.6g"), varFPAT: str(defaultFPAT),
	}
	for i, name := range strings.Fields(specialNames) {
		m.variables[name] = &variable{name: name, global: &m.globals[i]}
	}
	environ := m.array(m.global("ENVIRON"))
	for _, pair := range p.Env {
		name, content, _ := strings.Cut(pair, "=")
		*environ.at(name) = field(content)
	}
	*m.array(m.global("PROCINFO")).at("pid") = integer(p.PID)
	return m
}

func (m *machine) setArguments(operands []string) {
	argv := m.array(m.global("ARGV"))
	for i, arg := range append([]string{m.p.Name()}, operands...) {
		*argv.at(strconv.Itoa(i)) = field(arg)
	}
	m.globals[varARGC] = integer(len(operands) + 1)
}

func (m *machine) global(name string) *variable {
	if m.variables[name] == nil {
		m.variables[name] = &variable{name: name, global: new(value)}
	}
	return m.variables[name]
}

func (m *machine) function(name string) *function {
	if m.functions[name] == nil {
		m.functions[name] = &function{name: name}
	}
	return m.functions[name]
}

// assign carries out an argument of the form name=value, if it is one.
func (m *machine) assign(arg string) bool {
	name, content, found := strings.Cut(arg, "=")
	if bare := strings.TrimPrefix(name, "inplace::"); !found || bare == "" || nameLength(bare) < len(bare) {
		return false
	}
	if _, ok := builtins()[name]; ok || strings.Contains(keywords, " "+name+" ") {
		m.fatalf("cannot use gawk builtin `%s' as variable name", name)
	}
	m.global(name).locate(m).set(m, field(m.unescape(content)))
	return true
}

// where begins a message with the place in the program and in the input.
func (m *machine) where() (prefix string) {
	if m.place.line > 0 {
		prefix = m.place.String() + " "
	}
	if fnr := m.globals[varFNR].int(); fnr > 0 {
		prefix += fmt.Sprintf("(FILENAME=%s FNR=%d) ", m.globals[varFILENAME].s, fnr)
	}
	return prefix
}

func (m *machine) warnf(format string, args ...any) {
	m.p.Errorf("%swarning: %s", m.where(), fmt.Sprintf(format, args...))
}

func (m *machine) warnOnce(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !m.warned[message] {
		m.warned[message] = true
		m.warnf("%s", message)
	}
}

func (m *machine) fatalf(format string, args ...any) {
	m.p.Errorf("%sfatal: %s", m.where(), fmt.Sprintf(format, args...))
	for _, out := range m.outputs {
		_ = out.Flush()
	}
	m.p.Exit(2)
}

// run runs the whole program, and returns its exit status.
func (m *machine) run() int {
	defer m.release()
	m.place = place{}
	m.setRecord("")
	_, hasBegin := m.special["BEGIN"]
	wantsInput := len(m.rules) > 0 || len(m.special) > boolean(hasBegin).int()
	if m.guard(m.special["BEGIN"].exec) != flowExit && wantsInput {
		for m.guard((*machine).readAll) != flowExit {
			m.p.Yield()
		}
	}
	m.endEdit()
	m.guard(m.special["END"].exec)
	m.finish()
	return m.status
}

// readAll applies the rules until the input ends.
func (m *machine) readAll() flow {
	for {
		line, ok := m.nextRecord()
		if !ok {
			return flowExit
		}
		m.setRecord(line)
		if how := m.rules.exec(m); how == flowExit {
			return how
		} else if how == flowNextFile {
			m.endFile()
		}
	}
}

// guard catches a next, nextfile or exit that came from inside an expression.
func (m *machine) guard(run func(*machine) flow) (how flow) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case flow:
			how, m.frame, m.depth = cause, nil, 0
			if how == flowNextFile {
				m.closeCurrent()
			}
		default:
			panic(cause)
		}
	}()
	return run(m)
}
