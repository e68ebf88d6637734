package misc

import (
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

// noOperands parses the options of a program that takes nothing else.
func noOperands(opts *getopt.Set) {
	if operands := opts.Parse(); len(operands) > 0 {
		opts.Usagef("extra operand %s", quote.Locale(operands[0]))
	}
}

// An account is a user, and the group of the same name and number.
type account struct{ name, id string }

func findAccount(p *proc.Proc, who string) (account, bool) {
	for _, a := range []account{{"root", "0"}, {sandbox.User, strconv.Itoa(sandbox.UID)}} {
		if who == a.name || who == a.id {
			return a, true
		}
	}
	p.Errorf("%s: no such user", quote.Locale(who))
	return account{}, false
}

func whoami(p *proc.Proc) int {
	noOperands(getopt.New(p, "", "Print the user's name."))
	p.Print(sandbox.User + "\n")
	return 0
}

func id(p *proc.Proc) (status int) {
	var names, realID bool
	only := map[string]bool{}
	opts := getopt.New(p, "[OPTION]... [USER]...", "Print the user and groups of each USER, or of this process.")
	opts.Flag("u,user", "print only the user", func() { only["user"] = true })
	opts.Flag("g,group", "print only the group", func() { only["group"] = true })
	opts.Flag("G,groups", "print only the groups", func() { only["groups"] = true })
	opts.Bool(&names, "n,name", "print a name, not a number")
	opts.Bool(&realID, "r,real", "print the real ID, not the effective one")
	opts.Ignore("a")
	users := opts.Parse()
	switch {
	case len(only) > 1:
		p.Fatalf(1, `cannot print "only" of more than one choice`)
	case len(only) == 0 && (names || realID):
		p.Fatalf(1, "cannot print only names or real IDs in default format")
	case users == nil:
		users = []string{sandbox.User}
	}
	for _, user := range users {
		switch a, ok := findAccount(p, user); {
		case !ok:
			status = 1
		case len(only) == 0:
			p.Printf("uid=%[1]s gid=%[1]s groups=%[1]s\n", a.id+"("+a.name+")")
		case names:
			p.Print(a.name + "\n")
		default:
			p.Print(a.id + "\n")
		}
	}
	return status
}

func groups(p *proc.Proc) (status int) {
	users := getopt.New(p, "[USER]...", "Print the groups of each USER, or of this process.").Parse()
	if users == nil {
		p.Print(sandbox.User + "\n")
	}
	for _, user := range users {
		if a, ok := findAccount(p, user); ok {
			p.Printf("%s : %s\n", user, a.name)
		} else {
			status = 1
		}
	}
	return status
}

func sudo(p *proc.Proc) int {
	var list, validate, shell, forget bool
	opts := getopt.New(p, "[OPTION]... COMMAND [ARG]...", "Run a command as another user, if the sudoers file allows it.")
	opts.InOrder = true
	opts.Bool(&list, "l,list", "list what the user may run")
	opts.Bool(&validate, "v,validate", "refresh the user's credentials")
	opts.Bool(&shell, "i,s,login,shell", "run a shell")
	opts.Bool(&forget, "k,K,reset-timestamp,remove-timestamp", "forget the user's credentials")
	opts.Func("u,user", "USER", "run as USER, not root", func(string) {})
	opts.Func("g,p,group,prompt", "VALUE", "", func(string) {})
	opts.Ignore("A,b,E,e,H,n,P,S,non-interactive,stdin,preserve-env,set-home,background,edit")
	opts.Flag("h", "", opts.Help)
	switch command := opts.Parse(); {
	case list || validate:
		p.Eprintf("Sorry, user %s may not run sudo on %s.\n", sandbox.User, sandbox.Hostname)
	case len(command) > 0 || shell:
		p.Eprintf("%s is not in the sudoers file.\n", sandbox.User)
	case forget:
		return 0
	default:
		p.Eprintf("usage: sudo [OPTION]... COMMAND [ARG]...\n")
	}
	return 1
}
