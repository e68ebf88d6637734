package walks_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// enterAirGap, as the test program's first argument, makes it a launcher.
const enterAirGap = "enter-air-gap"

// unplug takes the user's network away.
func (u *user) unplug() {
	u.t.Helper()
	u.airGapped = true
	if output, err := u.command(":").CombinedOutput(); err != nil {
		testkit.Missing(u.t, "cannot make a network namespace: %v %s", err, output)
	}
}

// behindAirGap makes cmd start in a new network namespace, through this program.
func behindAirGap(cmd *exec.Cmd) {
	cmd.Path, cmd.Args = "/proc/self/exe", append([]string{"walks", enterAirGap}, cmd.Args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWNET | syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}},
			AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
		}
	}
}

// execBehindAirGap brings loopback up, gives up its privilege and becomes argv.
func execBehindAirGap(argv []string) error {
	runtime.LockOSThread() // capabilities belong to a thread
	if err := onlyLoopback(); err != nil {
		return err
	}
	var err error
	if os.Geteuid() == 0 {
		err = errors.Join(syscall.Setgroups(nil), syscall.Setgid(nobody), syscall.Setuid(nobody))
	} else {
		err = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
	}
	if err != nil {
		return err
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}

func onlyLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, each := range interfaces {
		if each.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			return fmt.Errorf("%s is up, so this is no air gap", each.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
