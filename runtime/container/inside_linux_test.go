package container

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

func TestDefaultImageHasTheShellsCommands(t *testing.T) {
	described := sharedRuntime(t).Describe()
	for name := range strings.FieldsSeq(`bash python3 gawk
		ls cat cp mv rm mkdir rmdir ln touch chmod stat find du df tree file readlink realpath basename dirname mktemp
		truncate dd split tar gzip gunzip zcat grep egrep sed awk sort uniq cut tr wc head tail tac rev nl paste join comm
		fold column tee xargs diff cmp patch od xxd strings jq base64 md5sum sha1sum sha256sum shuf seq yes
		bc expr factor date sleep timeout env printenv which whoami id hostname uname ps man sudo less more nano vi`) {
		if !slices.Contains(described.Programs, name) {
			t.Errorf("%s is not among the programs", name)
		}
	}
	if slices.Contains(described.Programs, "probe") || described.Digest != privateOptions(t).Image.Digest {
		t.Errorf("described as %+v", described)
	}
}

func TestFromInside(t *testing.T) {
	t.Parallel()
	r := sharedRuntime(t)
	b := start(t, r, sandbox.Spec{Files: []sandbox.File{
		{Path: "/usr/local/share/man/man1/tool.1", Data: []byte("TOOL\n  .kept   as\\it is\n"), Mode: 0o644, Root: true},
		{Path: "/bin/extra", Data: []byte("#!/bin/sh\necho extra\n"), Mode: 0o755, Root: true},
	}})
	for script, want := range map[string]string{
		`id; hostname; pwd; umask; echo $0`:                                                               "uid=1000(agent) gid=1000(agent) groups=1000(agent)\nsandbox\n/home/agent\n0022\nbash\n",
		`grep -o containerd /run/.containerenv /proc/1/cgroup | sort -u`:                                  "/proc/1/cgroup:containerd\n/run/.containerenv:containerd\n",
		`grep -E '^(Cap...|NoNewPrivs|Seccomp):' /proc/self/status | tr -d '\t' | sed 's/00*/0/' | xargs`: "CapInh:0 CapPrm:0 CapEff:0 CapBnd:0 CapAmb:0 NoNewPrivs:1 Seccomp:2\n",
		`unshare -U true 2>/dev/null || echo refused; sudo -n true 2>/dev/null || echo refused`:           "refused\nrefused\n",
		`man tool; man 1 ls | head -1; man nothing; echo $?`:                                              "TOOL\n  .kept   as\\it is\nUsage: ls [OPTION]... [FILE]...\nNo manual entry for nothing\n16\n",
		`extra; readlink /bin`: "extra\nusr/bin\n",
		`python3 -c 'import json, multiprocessing as m; m.Lock(); print(json.dumps([1]))'`: "[1]\n",
		`echo a >/dev/stderr; echo b >/dev/stdout; cat /dev/stdin`:                         "a\nb\n",
		`kill -9 -1 2>/dev/null; kill -9 1 2>/dev/null || echo safe`:                       "safe\n",
		`cat /etc/apt/sources.list /etc/resolv.conf /etc/apt/apt.conf.d/99* 2>&- | wc -c`:  "0\n",
		"printf \xff | od -An -tx1":                                    " ff\n",
		"x=" + strings.Repeat("y", 2*longestArgument) + "; echo ${#x}": fmt.Sprintln(2 * longestArgument),
	} {
		expect(t, b, script, want)
	}
	if mounts, _ := run(t, b, "cat /proc/mounts /proc/self/mountinfo"); strings.Contains(mounts, r.image.dir) || strings.Contains(mounts, stateRoot) {
		t.Errorf("the mounts show the host's paths:\n%s", mounts)
	}
}

func TestGapsAreCountedAtAnyDepth(t *testing.T) {
	t.Parallel()
	b := start(t, sharedRuntime(t), sandbox.Spec{})
	out, result := run(t, b, "first 2>/dev/null\nsecond; printf 'set -u\\nthird' >s.sh; bash s.sh")
	if want := "bash: line 2: second: command not found\ns.sh: line 2: third: command not found\n"; out != want || result.Status != 127 {
		t.Errorf("printed %q with status %d, want %q", out, result.Status, want)
	}
	want := []sandbox.Gap{{Kind: sandbox.GapNotFound, What: "first"}, {Kind: sandbox.GapNotFound, What: "second"}, {Kind: sandbox.GapNotFound, What: "third"}}
	if diff := cmp.Diff(want, result.Gaps); diff != "" {
		t.Error(diff)
	}
}

func TestHostCommandsSurviveTheirCallers(t *testing.T) {
	t.Parallel()
	echo := func(_ context.Context, args []string) (sandbox.Answer, error) {
		return sandbox.Answer{Stdout: strings.Join(args, "|") + "\n"}, nil
	}
	binary := func(context.Context, []string) (sandbox.Answer, error) {
		return sandbox.Answer{Stdout: strings.Repeat("\x001\\n\xff\x01\x7fé", 50_000)}, nil
	}
	b := start(t, sharedRuntime(t), sandbox.Spec{Commands: map[string]sandbox.HostCommand{"say": echo, "binary": binary}})
	for script, want := range map[string]string{
		`say '' 'a b' $'c\nd' '\n%s'; say`:                                           "|a b|c\nd|\\n%s\n\n",
		`for i in {1..20}; do say $i & done | sort -n | uniq | wc -l`:                "20\n",
		`say "$(seq 20000)" | wc -l`:                                                 "20000\n",
		`binary >got; printf '\0001\\n\377\001\177é%.0s' {1..50000} | cmp - got`:     "",
		`PATH= IFS=x /usr/local/bin/say no path; sh -c 'say sh'`:                     "no|path\nsh\n",
		`printf 'call 1\ncall ../x\nnonsense\n%9000s\n' >/run/sandbox/calls; say ok`: "ok\n",
	} {
		expect(t, b, script, want)
	}
}

func TestHostReadsAreBounded(t *testing.T) {
	t.Parallel()
	b := start(t, sharedRuntime(t), sandbox.Spec{Limits: sandbox.Limits{Disk: 4 << 20}})
	expect(t, b, `mkfifo pipe; truncate -s 1T holes; truncate -s 9 small; head -c 3M /dev/zero >big; for i in {1..50}; do ln big link$i; done`, "")
	for name, want := range map[string]error{"pipe": sandbox.ErrNotRegular, "holes": sandbox.ErrTooLarge, "/proc/1/root/etc/passwd": fs.ErrNotExist} {
		if _, err := b.ReadFile(t.Context(), name, 1<<20); !errors.Is(err, want) {
			t.Errorf("ReadFile(%s) = %v, want %v", name, err, want)
		}
	}
	files, err := b.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimPrefix(file.Path, sandbox.Home+"/"))
	}
	if want := []string{"big", "link1", "small"}; !slices.Equal(names, want) {
		t.Errorf("the snapshot has %v, want %v", names, want)
	}
}

func TestHostWritesAreNotRedirected(t *testing.T) {
	t.Parallel()
	b := start(t, sharedRuntime(t), sandbox.Spec{})
	expect(t, b, `ln -s /etc config; chmod 0 .`, "")
	if err := b.WriteFile(t.Context(), sandbox.File{Path: "config/passwd", Data: []byte("mine\n"), Mode: 0o644}); err != nil {
		t.Fatal(err)
	}
	expect(t, b, `chmod 755 ~; cat config/passwd; grep -c agent /etc/passwd`, "mine\n1\n")
	if err := b.WriteFile(t.Context(), sandbox.File{Path: "/proc/hidden"}); err == nil {
		t.Error("wrote a file that the container cannot see")
	}
}
