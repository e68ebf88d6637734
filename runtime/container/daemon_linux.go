package container

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// daemonConfig keeps a daemon within its folder. The disabled plugins would
// write elsewhere, listen on other sockets, or load kernel modules.
const daemonConfig = `version = 2
root = %q
state = %q
disabled_plugins = [
  "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.images", "io.containerd.cri.v1.runtime",
  "io.containerd.podsandbox.controller.v1.podsandbox", "io.containerd.sandbox.controller.v1.podsandbox",
  "io.containerd.internal.v1.opt", "io.containerd.nri.v1.nri",
  "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper", "io.containerd.snapshotter.v1.zfs",
]
[grpc]
address = %q
[debug]
level = "warn"
`

// patience bounds each wait for something that should take an instant.
const patience = time.Minute

// startDaemon starts a containerd in a run's folder and returns its socket.
// Removing the folder with [runDir.remove] ends it.
func startDaemon(ctx context.Context, dir runDir) (address string, err error) {
	address, config := dir.join("containerd.sock"), dir.join("containerd.toml")
	if err := os.WriteFile(config, fmt.Appendf(nil, daemonConfig, dir.join("root"), dir.join("state"), address), 0o600); err != nil {
		return "", err
	}
	log, err := os.Create(dir.join("containerd.log"))
	if err != nil {
		return "", err
	}
	defer log.Close()
	cmd := exec.Command("containerd", "--config", config)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	cmd.Dir, cmd.Stdout, cmd.Stderr = "/", log, log
	// In its own group it is spared a Ctrl-C, after which it is still needed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	started, exited := make(chan error), make(chan error, 1)
	go func() {
		runtime.LockOSThread() // Pdeathsig comes when the parent thread ends
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err == nil {
			exited <- cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		return "", err
	}
	for deadline := time.After(patience); knock(address) != nil; {
		select {
		case err := <-exited:
			return "", fmt.Errorf("containerd ended at once (%w): %s", err, lastLine(log.Name()))
		case <-deadline:
			return "", fmt.Errorf("containerd did not answer within %v: %s", patience, lastLine(log.Name()))
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
	return address, nil
}

func lastLine(file string) string {
	data, _ := os.ReadFile(file) // it only adds to an error
	text := strings.TrimSpace(string(data))
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// poll calls try until it returns nil, or patience runs out.
func poll(try func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
