package container

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/imagetest"
	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// victimRoot makes the test binary a run that waits to be killed.
const victimRoot = "MIRRORBOX_TEST_VICTIM_ROOT"

// runVictim prints its folder from within a command that never ends.
func runVictim(root string) {
	err := func() error {
		store, err := images.UserStore()
		if err != nil {
			return err
		}
		img, err := store.Get(images.Default)
		if err != nil {
			return err
		}
		r, err := newIn(context.Background(), root, Options{Image: img})
		if err != nil {
			return err
		}
		b, err := r.Start(context.Background(), sandbox.Spec{})
		if err != nil {
			return err
		}
		_, err = b.Exec(context.Background(), sandbox.Command{Script: "sleep 600 & echo " + printable.Quote(string(r.dir)) + "; wait", Stdout: os.Stdout, Timeout: time.Hour})
		return err
	}()
	fmt.Fprintln(os.Stderr, "the victim ended by itself:", err)
	os.Exit(1)
}

// killRun kills a run in mid-command, and returns its folder and its sandbox's processes.
func killRun(t *testing.T, root, address string) (runDir, []string) {
	t.Helper()
	victim := exec.Command(os.Args[0])
	victim.Env = append(os.Environ(), victimRoot+"="+root, "CONTAINERD_ADDRESS="+address, "MIRRORBOX_HOME="+imagetest.Home(t))
	victim.Stderr = os.Stderr
	stdout, err := victim.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = victim.Process.Kill()
		_ = victim.Wait()
	}()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	dir := runDir(strings.TrimSpace(line))
	members, err := os.ReadFile(filepath.Join(cgroupDirs(dir.id() + "-*")[0], "cgroup.procs"))
	if err != nil {
		t.Fatal(err)
	}
	return dir, strings.Fields(string(members))
}

// traces lists whatever on the machine mentions a run.
func traces(t *testing.T, dir runDir) []string {
	t.Helper()
	found := cgroupDirs(dir.id() + "-*")
	if exists(string(dir)) {
		found = append(found, "its folder")
	}
	if mounts, err := os.ReadFile("/proc/self/mountinfo"); err != nil || strings.Contains(string(mounts), dir.id()) {
		found = append(found, "a mount")
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, name := range processes {
		pid, _ := strconv.Atoi(filepath.Base(name))
		if args := strings.Join(commandLine(pid), " "); strings.Contains(args, dir.id()) {
			found = append(found, args)
		}
	}
	return found
}

func expectNoTrace(t *testing.T, dir runDir) {
	t.Helper()
	// A shim of a daemon that stays ends in its own time.
	if err := poll(func() error {
		if found := traces(t, dir); len(found) > 0 {
			return fmt.Errorf("left behind: %q", found)
		}
		return nil
	}); err != nil {
		t.Error(err)
	}
}

// ownRoot returns a stateRoot that no other test's start sweeps. Its path is
// short enough for the sockets in it.
func ownRoot(t *testing.T) string {
	t.Helper()
	root, err := os.MkdirTemp("/tmp", "runs")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		dir, lock, err := claimRunDir(context.Background(), root, func(string) {})
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(dir.remove(), lock.Close(), os.RemoveAll(root)); err != nil {
			t.Error(err)
		}
	})
	return root
}

func ownRuntime(t *testing.T, root string, opts Options) *Runtime {
	t.Helper()
	r, err := newIn(t.Context(), root, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func TestNextStartRemovesAKilledRunOnly(t *testing.T) {
	t.Parallel()
	for _, daemon := range []string{"private", "running"} {
		t.Run(daemon, func(t *testing.T) {
			opts := privateOptions(t)
			root := ownRoot(t)
			live := ownRuntime(t, root, opts)
			if daemon == "running" { // the live run's daemon stands in for the system's
				opts.Address = live.dir.join("containerd.sock")
			}
			b := start(t, live, sandbox.Spec{})
			expect(t, b, "echo alive >file", "")
			container := b.(*box).instance

			dead, processes := killRun(t, root, opts.Address)
			if err := poll(func() error {
				if slices.ContainsFunc(processes, func(pid string) bool { n, _ := strconv.Atoi(pid); return commandLine(n)[0] != "" }) {
					return errors.New("the agent's processes outlive the run")
				}
				return nil
			}); err != nil || len(processes) < 3 {
				t.Errorf("processes %v: %v", processes, err)
			}
			if len(traces(t, dead)) == 0 {
				t.Fatal("the killed run left nothing, so this proves nothing")
			}

			var notes []string
			opts.Notify = func(note string) { notes = append(notes, note) }
			next := ownRuntime(t, root, opts)
			expectNoTrace(t, dead)
			if want := []string{"removing what a killed run left"}; !slices.Equal(notes, want) {
				t.Errorf("notes are %q", notes)
			}
			if err := next.Close(); err != nil {
				t.Error(err)
			}
			expectNoTrace(t, next.dir)
			if expect(t, b, "cat file", "alive\n"); b.(*box).instance != container {
				t.Error("the live run lost its container")
			}
			if listed, err := live.client.Containers(t.Context()); len(listed) != 1 || err != nil {
				t.Errorf("the daemon has %d containers, want the live one: %v", len(listed), err)
			}
		})
	}
}

// A writerFunc is an [io.Writer].
type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) { f(); return len(p), nil }

func TestInterruptAndCloseLeaveNothing(t *testing.T) {
	t.Parallel()
	opts := privateOptions(t)
	r := ownRuntime(t, ownRoot(t), opts)
	endless := func(out io.Writer) sandbox.Command {
		return sandbox.Command{Script: "sleep 600 & echo started; wait", Stdout: out}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	if _, err := start(t, r, sandbox.Spec{}).Exec(ctx, endless(writerFunc(interrupt))); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted command gave %v", err)
	}
	closed := make(chan error, 1)
	closeRuntime := func() { go func() { closed <- r.Close() }() }
	if _, err := start(t, r, sandbox.Spec{}).Exec(t.Context(), endless(writerFunc(closeRuntime))); !errors.Is(err, sandbox.ErrClosed) {
		t.Fatalf("a command in a closed runtime gave %v", err)
	}
	if err := <-closed; err != nil {
		t.Error(err)
	}
	if found := traces(t, r.dir); len(found) > 0 {
		t.Errorf("left behind: %q", found)
	}
	if _, err := r.Start(t.Context(), sandbox.Spec{}); !errors.Is(err, sandbox.ErrClosed) {
		t.Errorf("Start after Close gave %v", err)
	}
}

func TestADaemonsDeathIsAnErrorAndLeavesNothing(t *testing.T) {
	t.Parallel()
	opts := privateOptions(t)
	r := ownRuntime(t, ownRoot(t), opts)
	b, err := r.Start(t.Context(), sandbox.Spec{})
	if err != nil {
		t.Fatal(err)
	}
	kill := func() { _ = poll(r.dir.killDaemons) }
	if result, err := b.Exec(t.Context(), sandbox.Command{Script: "echo started; sleep 600", Stdout: writerFunc(kill), Timeout: time.Hour}); err == nil {
		t.Errorf("got %+v, which would be held against the model", result)
	}
	r.Close()
	expectNoTrace(t, r.dir)
}
