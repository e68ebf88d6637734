package container

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

const systemAddress = "/run/containerd/containerd.sock"

// Check says what this machine lacks for [New], and how to supply it. It is
// quick, starts nothing, and does not look at the image.
func Check(opts Options) error {
	_, err := check(opts)
	return err
}

// check also returns the address to use.
func check(opts Options) (address string, err error) {
	address = strings.TrimPrefix(cmp.Or(opts.Address, os.Getenv("CONTAINERD_ADDRESS")), "unix://")
	var problems []string
	if problem := privilegeProblem(); problem != "" {
		problems = append(problems, problem)
	} else if problem := kernelProblem(); problem != "" {
		problems = append(problems, problem)
	}
	switch {
	case address == "":
		if address = systemAddress; errors.Is(knock(address), errNoDaemon) {
			address = Private
		}
	case address != Private:
		if errors.Is(knock(address), errNoDaemon) {
			problems = append(problems, fmt.Sprintf("no containerd answers at %s: start it, or unset CONTAINERD_ADDRESS to have mirrorbox start its own", address))
		}
	}
	if address == Private { // a daemon that runs already has a PATH of its own
		problems = append(problems, programProblems(parseHandler(opts.OCIRuntime))...)
	}
	if len(problems) > 0 {
		return "", userinput.Errorf("%s", strings.Join(problems, "; "))
	}
	return address, nil
}

var errNoDaemon = errors.New("no daemon")

// knock fails with errNoDaemon unless something listens at address, or might.
func knock(address string) error {
	conn, err := net.DialTimeout("unix", address, 5*time.Second)
	if err == nil {
		return conn.Close()
	} else if errors.Is(err, os.ErrPermission) {
		return err
	}
	return errNoDaemon
}

func privilegeProblem() string {
	if os.Geteuid() != 0 {
		return "containers need root: run `sudo --preserve-env=HOME,MIRRORBOX_HOME,OLLAMA_HOST mirrorbox ...`, or use --runtime wasm"
	}
	var held [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0])
	if err == nil && held[0].Effective&(1<<unix.CAP_SYS_ADMIN) == 0 {
		return "containers need CAP_SYS_ADMIN, which this root lacks: if mirrorbox is itself in a container, start that with --privileged, or use --runtime wasm"
	}
	return ""
}

func kernelProblem() string {
	fd, err := openIn(unix.AT_FDCWD, ".", unix.O_PATH)
	if errors.Is(err, unix.ENOSYS) {
		return "containers need Linux 5.6 or later: upgrade the kernel, or use --runtime wasm"
	} else if err == nil {
		unix.Close(fd)
	}
	if missing := missingControllers(cgroupRoot); len(missing) > 0 {
		return fmt.Sprintf("limits need cgroup controllers that %s lacks (%s): boot with cgroup_enable=%s, or use --runtime wasm",
			cgroupRoot, strings.Join(missing, ", "), missing[0])
	}
	return ""
}

func programProblems(h handler) []string {
	var problems, packages []string
	for _, program := range []string{"containerd", h.shim(), h.program} {
		if _, err := exec.LookPath(program); program == "" || err == nil {
			continue
		}
		switch program {
		case "containerd", "runc", "crun":
			packages = append(packages, program)
		case "containerd-shim-runc-v2":
			if len(packages) == 0 {
				packages = append(packages, "containerd")
			}
		default:
			problems = append(problems, fmt.Sprintf("--oci-runtime needs %s, which is not on PATH: install it, or leave the option out to use runc", program))
		}
	}
	if len(packages) > 0 {
		problems = append(problems, fmt.Sprintf("not installed: %s: run `sudo apt-get install %s`, or your system's equivalent",
			strings.Join(packages, " and "), strings.Join(packages, " ")))
	}
	return problems
}
