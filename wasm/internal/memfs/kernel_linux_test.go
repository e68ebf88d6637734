package memfs

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// TestAgreesWithTheKernel makes the same random calls on a real folder.
func TestAgreesWithTheKernel(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		// No link aims upward, so no path can leave the folder.
		name := func() string {
			parts := make([]string, 1+random.IntN(5)/2)
			for i := range parts {
				parts[i] = string("abc"[random.IntN(3)])
			}
			return strings.Join(parts, "/")
		}
		path := func() string { return name() + []string{"", "", "", "", "", "/", "/."}[random.IntN(7)] }
		f, real := tree(t, Options{Bytes: 1 << 20, Names: 1000, Now: time.Now}), t.TempDir()+"/"
		var history []string
		for range 300 {
			a, b := path(), path()
			var got, want error
			op := []string{"mkdir", "write", "symlink", "link", "rename", "unlink", "rmdir", "stat"}[random.IntN(8)]
			switch op {
			case "mkdir":
				got, want = f.Mkdir("/w/"+a, 0o755), syscall.Mkdir(real+a, 0o755)
			case "write":
				got, want = write(f, "/w/"+a, vfs.Truncate, b), os.WriteFile(real+a, []byte(b), 0o644)
			case "symlink":
				a = name()
				got, want = f.Symlink(a, "/w/"+b), syscall.Symlink(a, real+b)
			case "link":
				got, want = f.Link("/w/"+a, "/w/"+b), syscall.Link(real+a, real+b)
			case "rename":
				got, want = f.Rename("/w/"+a, "/w/"+b), syscall.Rename(real+a, real+b)
			case "unlink":
				got, want = f.Unlink("/w/"+a), syscall.Unlink(real+a)
			case "rmdir":
				got, want = f.Rmdir("/w/"+a), syscall.Rmdir(real+a)
			case "stat":
				var ours vfs.Info
				var theirs syscall.Stat_t
				ours, got = f.Stat("/w/" + a)
				want = syscall.Stat(real+a, &theirs)
				if ours.Mode.Type() != vfs.Mode(theirs.Mode).Type() ||
					ours.Mode.IsRegular() && (ours.Size != theirs.Size || ours.Links != int(theirs.Nlink)) {
					t.Fatalf("seed %d: %s is %+v, want %+v, after %q", seed, a, ours, theirs, history)
				}
			}
			ours, _ := errors.AsType[vfs.Errno](got)
			theirs, _ := errors.AsType[syscall.Errno](want)
			// Which of several objections comes first varies with the kernel.
			several := strings.Contains(a+b, "/.") || strings.HasSuffix(a, "/") || strings.HasSuffix(b, "/")
			if (got == nil) != (want == nil) || !several && uint32(ours) != uint32(theirs) {
				t.Fatalf("seed %d: %s %s %s gave %v, want %v, after %q", seed, op, a, b, got, want, history)
			}
			if got == nil {
				history = append(history, fmt.Sprint(op, " ", a, " ", b))
			}
		}
	}
}
