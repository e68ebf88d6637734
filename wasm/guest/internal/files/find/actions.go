package find

import (
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

func (f *finder) parseAction(word string) (action test) {
	switch word {
	case "-prune":
		f.prunes = true
		return func(at *file) bool { at.pruned = true; return true }
	case "-quit":
		return func(*file) bool { f.quit = true; return true }
	case "-print", "-print0", "-printf", "-ls":
		action = f.printer(word, f.Stdout)
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		name := f.argument(word)
		out, err := f.Create(name)
		if err != nil {
			f.fail(name, err)
			f.Exit(1)
		}
		f.atEnd = append(f.atEnd, func() { out.Close() })
		action = f.printer("-"+word[2:], out)
	case "-delete":
		f.deletes, action = true, f.delete
	case "-exec", "-execdir", "-ok", "-okdir":
		action = f.parseCommand(word)
	default:
		return nil
	}
	f.hasAction = true
	return action
}

func (f *finder) delete(at *file) bool {
	remove := f.FS().Unlink
	if at.Mode.IsDir() {
		remove = f.FS().Rmdir
	}
	if at.path == "." {
		return true
	}
	err := remove(f.Abs(at.path))
	return err == nil || f.Failf("cannot delete %s: %v", quote.Locale(at.path), err)
}

func (f *finder) parseCommand(predicate string) test {
	asks := strings.HasPrefix(predicate, "-ok")
	place := func(at *file) (dir, name string) {
		if strings.HasSuffix(predicate, "dir") {
			return f.Abs(paths.Dir(at.path)), "./" + paths.Base(at.path)
		}
		return f.Dir, at.path
	}
	var words []string
	for word := f.argument(predicate); word != ";"; word = f.argument(predicate) {
		if word == "+" && !asks && len(words) > 0 && strings.Contains(words[len(words)-1], "{}") {
			return f.batch(predicate, words, place)
		}
		words = append(words, word)
	}
	if words == nil {
		f.Fatalf(1, "invalid argument `;' to `%s'", predicate)
	}
	return func(at *file) bool {
		dir, name := place(at)
		args := make([]string, len(words))
		for i, word := range words {
			args[i] = strings.ReplaceAll(word, "{}", name)
		}
		if asks {
			if f.Eprintf("< %s ... %s > ? ", args[0], at.path); !f.ReadYes() {
				return false
			}
		}
		return f.run(dir, args)
	}
}

// batch returns the action of -exec ... {} +, which gathers names.
func (f *finder) batch(predicate string, words []string, place func(*file) (dir, name string)) test {
	const mostBytes = 128 << 10
	command, last := words[:len(words)-1], words[len(words)-1]
	if slices.ContainsFunc(command, func(w string) bool { return strings.Contains(w, "{}") }) {
		f.Fatalf(1, "Only one instance of {} is supported with %s ... +", predicate)
	}
	if last != "{}" {
		f.Fatalf(1, "In '%s ... {} +' the '{}' must appear by itself, but you specified %s", predicate, quote.Locale(last))
	}
	var names []string
	var namesDir string
	var length int
	flush := func() {
		if names != nil && !f.run(namesDir, slices.Concat(command, names)) {
			f.Status = 1
		}
		names, length = nil, 0
	}
	f.atEnd = append(f.atEnd, flush)
	return func(at *file) bool {
		dir, name := place(at)
		if dir != namesDir || length+len(name) >= mostBytes {
			flush()
		}
		names, namesDir, length = append(names, name), dir, length+len(name)+1
		return true
	}
}

func (f *finder) run(dir string, args []string) bool {
	child := f.Fork()
	if dir != f.Dir {
		child.Dir, _ = paths.Canonical(f.Proc, dir, paths.None)
	}
	if err := child.Exec(args); err != nil {
		f.Errorf("%s: %v", quote.Locale(args[0]), err)
		return false
	}
	status := f.Wait(child)
	if signal := child.KilledBy(); signal != 0 {
		f.Errorf("%s terminated by signal %d", quote.Locale(args[0]), signal)
	}
	return status == 0
}
