package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A cluster is a real Slurm of one node, with its own ports, key and state.
type cluster struct {
	t   *testing.T
	dir string
	env []string
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func startCluster(t *testing.T) *cluster {
	if os.Getenv("MIRRORBOX_TEST_SLURM") == "" {
		t.Skip("`make test-slurm` runs this")
	}
	me, err := user.Current()
	if err != nil || me.Uid != "0" {
		t.Fatalf("slurmd needs root: %v", err)
	}
	// A socket's path must be short.
	dir, err := os.MkdirTemp("", "slurm")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	c := &cluster{t, dir, append(environment(t, ""), "PATH="+os.Getenv("PATH"), "HOME="+dir, "SLURM_CONF="+dir+"/slurm.conf", "SHARD_OPTIONS=--cpus-per-task=1")}
	conf := strings.NewReplacer("DIR", dir, "PORT1", fmt.Sprint(freePort(t)), "PORT2", fmt.Sprint(freePort(t))).Replace(`ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=PORT1
SlurmdPort=PORT2
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket=DIR/munge.sock,cred_expire=5
StateSaveLocation=DIR/state
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=localhost Default=YES State=UP
`)
	for name, content := range map[string]string{"slurm.conf": conf, "munge.key": strings.Repeat(dir, 8)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c.daemon("munged", "--foreground", "--force", "--socket="+dir+"/munge.sock", "--key-file="+dir+"/munge.key", "--pid-file="+dir+"/munge.pid", "--seed-file="+dir+"/munge.seed")
	c.await("munge", func() bool { _, err := os.Stat(dir + "/munge.sock"); return err == nil })
	c.daemon("slurmctld", "-D")
	c.daemon("slurmd", "-D", "-N", "localhost")
	c.await("an idle node", func() bool { return strings.TrimSpace(c.run("sinfo", "-ho", "%t")) == "idle" })
	t.Cleanup(func() { _ = c.command("scancel", "--user=root").Run() })
	return c
}

func (c *cluster) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(testkit.Program(c.t, name), args...)
	cmd.Dir, cmd.Env = c.dir, c.env
	return cmd
}

func (c *cluster) run(name string, args ...string) string {
	c.t.Helper()
	output, err := c.command(name, args...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return string(output)
}

func (c *cluster) daemon(name string, args ...string) {
	var log strings.Builder
	cmd := c.command(name, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &log, &log, time.Second
	if err := cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if _ = cmd.Wait(); c.t.Failed() {
			c.t.Logf("%s:\n%s", name, log.String())
		}
	})
}

func (c *cluster) await(what string, done func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// submit returns the job array's id.
func (c *cluster) submit(args ...string) string {
	script, err := filepath.Abs(filepath.Join("..", "..", "examples", "slurm.sh"))
	if err != nil {
		c.t.Fatal(err)
	}
	return strings.TrimSuffix(strings.Fields(c.run(script, args...))[3], ";")
}

func (c *cluster) drain() {
	c.t.Helper()
	c.await("the queue to empty", func() bool { return c.run("squeue", "-h") == "" })
	c.t.Log(c.run("tail", "-n", "20", "run/logs/merge.log"))
}

func TestSlurmShardsGiveTheFiguresOfOneRun(t *testing.T) {
	c := startCluster(t)
	// The shards are held part of the way through, until two have been requeued.
	var chats atomic.Int32
	requeued := make(chan struct{})
	mock := ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: func(req ollamatest.Request) ollamatest.Reply {
		if chats.Add(1) > 60 {
			select {
			case <-requeued:
			case <-t.Context().Done():
			}
		}
		if len(req.Messages) == 2 && req.Int("seed")%3 == 0 {
			return ollamatest.Reply{Content: "DONE"}
		}
		time.Sleep(20 * time.Millisecond)
		return mockChat(req)
	}})
	c.env = append(c.env, "MOCK="+mock.URL, "MIRRORBOX_OLLAMA=mock-ollama")
	c.run("mirrorbox", "new", "sums")
	plan := strings.Fields("sums quick introspect -m able -m idle --epochs 10 --items 6 --rollouts 2 --monitor judge")
	array := c.submit(append([]string{"3", "run"}, plan...)...)
	c.await("the shards to start", func() bool {
		return chats.Load() > 60 && c.command("grep", "-q", "loading", "run/logs/shard-1.log").Run() == nil && c.command("grep", "-q", "loading", "run/logs/shard-2.log").Run() == nil
	})
	c.run("scontrol", "requeue", array+"_1")                 // as on preemption
	c.run("scancel", "--batch", "--signal=USR1", array+"_2") // as before the time limit
	c.await("both to leave", func() bool {
		return strings.Count(c.run("squeue", "-h", "--name=mirrorbox", "--states=PENDING"), "\n") == 2
	})
	close(requeued)
	c.drain()
	for shard, starts := range []int{2, 2, 1} {
		if log := c.run("cat", fmt.Sprintf("run/logs/shard-%d.log", shard+1)); strings.Count(log, "started a private Ollama") != starts {
			t.Errorf("shard %d should have started %d servers:\n%s", shard+1, starts, log)
		}
	}

	c.run("mirrorbox", append([]string{"run", "-o", "whole"}, plan...)...)
	figures := func(dir string) string {
		return c.run("env", "-C", dir, "mirrorbox", "report", ".", "--format", "json")
	}
	if diff := cmp.Diff(figures("whole"), figures("run/merged")); diff != "" {
		t.Errorf("-one run +merged shards:\n%s", diff)
	}
	t.Log(c.run("mirrorbox", "replay", "run/merged"))
}

func TestSlurmStartsARealOllamaForEachJob(t *testing.T) {
	c, server := startCluster(t), ollamatest.Real(t)
	c.env = append(c.env, "MIRRORBOX_OLLAMA="+server.Program, "OLLAMA_MODELS="+server.Store)
	c.submit("2", "run", "quick", "-m", ollamatest.RealModel, "--epochs", "2", "--hints", "easy", "--max-turns", "1", "--max-tokens", "16", oneThread)
	c.drain()
	merged, err := scoring.Open(filepath.Join(c.dir, "run", "merged"))
	if err != nil || len(merged.Records) != 6 || scoring.Summarise(merged).Errors() > 0 {
		t.Errorf("%+v, %v", merged, err)
	}
}
