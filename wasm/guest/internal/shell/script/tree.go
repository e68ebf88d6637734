// Package script turns bash source into a tree that is ready to run and never
// changes, so that subshells can share it.
//
// The grammar of commands comes from mvdan.cc/sh/v3/syntax. That parser also
// checks what bash leaves until it runs a command: arithmetic, subscripts,
// ${...}, backquotes and here-documents. So this package hides from it what it
// refuses there (repair.go), and reads each word from the source (word.go).
package script

// A Stmt is a command with its redirections.
type Stmt struct {
	// Cmd is a pointer to one of the command types below.
	Cmd                 any
	Redirs              []*Redirect
	Negated, Background bool
	Line                int
}

// The commands.
type (
	// Simple is assignments and words, either of which may be missing.
	Simple struct {
		Assigns []*Assign
		Words   []*Word
	}
	// Pipeline has two stages or more.
	Pipeline struct{ Stages []*Stmt }
	// AndOr is && or ||.
	AndOr struct {
		Left, Right *Stmt
		And         bool
	}
	// Group is a list in braces, or in parentheses if it is a Subshell.
	Group struct {
		Body     []*Stmt
		Subshell bool
	}
	// If holds an elif as an Else of one If.
	If struct{ Cond, Then, Else []*Stmt }
	// While is while or until.
	While struct {
		Cond, Body []*Stmt
		Until      bool
	}
	// For is for or select over words.
	For struct {
		Name   string
		Words  []*Word
		Body   []*Stmt
		Select bool
	}
	// ArithFor is for ((Init; Cond; Step)).
	ArithFor struct {
		Init, Cond, Step *Word
		Body             []*Stmt
	}
	// Case is case Word in Arms esac.
	Case struct {
		Word *Word
		Arms []Arm
	}
	// Func defines a function.
	Func struct {
		Name string
		Body *Stmt
	}
	// ArithCmd is ((Expr)).
	ArithCmd struct{ Expr *Word }
	// Cond is [[ ]] or a part of it. Op is "&&", "||", "!" or "(" with X and
	// perhaps Y, or a test with Left and perhaps Right.
	Cond struct {
		Op          string
		X, Y        *Cond
		Left, Right *Word
	}
	// Time is the keyword time. Body may be nil.
	Time struct {
		Body  *Stmt
		Posix bool
	}
	// Coproc is the keyword coproc.
	Coproc struct {
		Name string
		Body *Stmt
	}
)

// An Arm is one choice of a Case. End is ";;", ";&" or ";;&".
type Arm struct {
	Patterns []*Word
	Body     []*Stmt
	End      string
}

// A Redirect changes a descriptor.
type Redirect struct {
	// FD is "", a number or {name}.
	FD, Op string
	// Word is the target, or a here-document's delimiter.
	Word *Word
	// Body is a here-document's.
	Body *Word
	Line int
}

// An Assign is name=value in any of its forms, or an element of a list.
type Assign struct {
	Name   string
	Index  *Word
	Append bool
	// Value is nil for name=(Elements).
	Value    *Word
	Elements []*Assign
	Source   string
}

// A Word is a sequence of parts.
type Word struct {
	Parts  []Part
	Source string
	// Braces is set if brace expansion may apply to Source.
	Braces bool
	// Assign is set on an argument of declare or its kin that is an assignment.
	Assign *Assign
}

// A Part is literal text or one expansion.
type Part struct {
	Kind   Kind
	Quoted bool
	// Text is the literal text, a backquoted command, or an error's message.
	Text  string
	Param *Param
	Expr  *Word
	Body  []*Stmt
}

// A Kind says which of a Part's fields count.
type Kind uint8

// The kinds of part.
const (
	Literal    Kind = iota // Text
	Parameter              // Param
	Arithmetic             // Expr
	Command                // Body
	Backquoted             // Text
	ReadFrom               // <(Body)
	WriteTo                // >(Body)
	Malformed              // Text
)

// A Param is a parameter expansion.
type Param struct {
	Name  string
	Index *Word
	// All is '@' or '*' for ${a[@]} and ${a[*]}, and with Names for ${!a@}.
	All                     byte
	Length, Indirect, Names bool
	// Op is the operator as written, such as ":-", "##", "//" or "@Q".
	Op        string
	Arg, Arg2 *Word
	Source    string
}

// Plain returns the word's text if it has no quotes or expansions, or else "".
func (w *Word) Plain() string {
	if len(w.Parts) == 1 && w.Parts[0].Kind == Literal && !w.Parts[0].Quoted {
		return w.Parts[0].Text
	}
	return ""
}

// StartsQuoted reports whether the word's first part is quoted.
func (w *Word) StartsQuoted() bool { return len(w.Parts) > 0 && w.Parts[0].Quoted }

// Target returns what comes before the value, the sign included.
func (a *Assign) Target() string {
	target := a.Name
	if a.Index != nil {
		target += "[" + a.Index.Source + "]"
	}
	if a.Append {
		target += "+"
	}
	return target + "="
}

// NameLength returns the length of the variable name at the start of text.
func NameLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}

// IsName reports whether text can name a variable.
func IsName(text string) bool { return text != "" && NameLength(text) == len(text) }
