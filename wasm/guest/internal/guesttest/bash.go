package guesttest

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

var unshare = []string{"--mount", "--uts", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"}

// likeSandbox runs its arguments as the sandbox's user, with that user's home,
// host name and empty /tmp, all of which exist only in the new namespaces.
const likeSandbox = `set -e
mkdir -p home/agent tmp
chmod 755 home home/agent; chmod 1777 tmp
chown 1000:1000 home/agent /proc/self/fd/0 /proc/self/fd/1 /proc/self/fd/2
printf 'root:x:0:0:root:/root:/bin/bash\nagent:x:1000:1000::/home/agent:/bin/bash\n' > passwd
printf 'root:x:0:\nagent:x:1000:\n' > group
chmod 644 passwd group
mount -n --bind passwd /etc/passwd; mount -n --bind group /etc/group
mount -n --bind home /home; mount -n --bind tmp /tmp
hostname sandbox
cd /home/agent; umask 022; set +e
setpriv --reuid 1000 --regid 1000 --clear-groups --no-new-privs env -i "$@"
status=$?
set -- /proc/[0-9]*
[ $# -eq 1 ] || sleep 0.3
exit $status`

var canIsolate = sync.OnceValue(func() bool {
	return exec.Command("unshare", append(unshare, "setpriv", "--reuid", "1000", "true")...).Run() == nil
})

// Bash runs a script under the real bash, in an empty folder and with the
// sandbox's environment. The folder's name and the user are the host's, so the
// script must depend on neither, nor on permissions.
func Bash(t testing.TB, script string) Outcome {
	t.Helper()
	return onHost(t, testkit.Program(t, "bash"), "-c", "umask 022; "+script, "bash")
}

func isolatedBash(t testing.TB, script string) Outcome {
	t.Helper()
	if !canIsolate() {
		t.Fatal("recording needs root, unshare and setpriv")
	}
	args := append(unshare, "sh", "-c", likeSandbox, "sh")
	args = append(append(args, sandbox.Environment()...), "bash", "-c", script)
	return onHost(t, "unshare", args...)
}

func onHost(t testing.TB, program string, args ...string) Outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr capture
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = t.TempDir(), sandbox.Environment(), 10*time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(""), &stdout, &stderr
	if err := cmd.Run(); ctx.Err() != nil || err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("the real bash: %v, running:\n%s", err, strings.TrimPrefix(args[len(args)-1], Fixture))
	}
	return Outcome{Stdout: string(stdout.data), Stderr: string(stderr.data), Status: cmd.ProcessState.ExitCode()}
}
