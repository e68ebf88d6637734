package container

import (
	"github.com/containerd/containerd/v2/contrib/seccomp"
	"github.com/opencontainers/runtime-spec/specs-go"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

const (
	// initUID runs the first process, out of the agent's reach.
	initUID = 65534
	// spareProcesses are the first process, and the threads that runc has in
	// the cgroup while it starts a command.
	spareProcesses = 8
	cpuPeriod      = 100_000 // microseconds
)

// process describes a process with no privileges and no way to gain any.
func process(uid uint32, dir string, env []string, args ...string) *specs.Process {
	return &specs.Process{
		Args: args, Cwd: dir, Env: env,
		User:            specs.User{UID: uid, GID: uid},
		Capabilities:    &specs.LinuxCapabilities{},
		NoNewPrivileges: true,
		Rlimits: []specs.POSIXRlimit{
			{Type: "RLIMIT_NOFILE", Soft: 1024, Hard: 1024},
			{Type: "RLIMIT_STACK", Soft: 8 << 20, Hard: 8 << 20},
			// At 1 the kernel does not even start the host's crash reporter.
			{Type: "RLIMIT_CORE", Soft: 1, Hard: 1},
		},
	}
}

func (b *box) containerSpec(id string) *specs.Spec {
	spec := &specs.Spec{
		Version:  "1.0.2", // all that is used, and crun refuses a version newer than its own
		Hostname: sandbox.Hostname,
		Root:     &specs.Root{Path: b.disk.rootDir()},
		Process:  process(initUID, "/", sandbox.Environment(), b.runtime.image.bash, channelMount+"/init"),
		Mounts: []specs.Mount{
			{Destination: "/proc", Type: "proc", Source: "proc", Options: []string{"nosuid", "noexec", "nodev"}},
			{Destination: "/dev", Type: "tmpfs", Source: "tmpfs", Options: []string{"nosuid", "mode=755", "size=64k"}},
			{Destination: "/dev/pts", Type: "devpts", Source: "devpts", Options: []string{"nosuid", "noexec", "newinstance", "ptmxmode=0666", "mode=0620", "max=32"}},
			{Destination: "/dev/shm", Type: "tmpfs", Source: "shm", Options: []string{"nosuid", "noexec", "nodev", "mode=1777", "size=4m", "nr_inodes=1024"}},
			{Destination: channelMount, Type: "bind", Source: b.disk.channelDir(), Options: []string{"bind", "ro", "nosuid", "noexec", "nodev"}},
		},
		Linux: &specs.Linux{
			CgroupsPath: "/" + cgroupPrefix + id,
			Resources:   resources(b.limits),
			// A new network namespace has nothing but its own loopback.
			Namespaces: []specs.LinuxNamespace{
				{Type: specs.PIDNamespace}, {Type: specs.IPCNamespace}, {Type: specs.UTSNamespace},
				{Type: specs.MountNamespace}, {Type: specs.NetworkNamespace},
			},
			MaskedPaths: []string{
				"/proc/acpi", "/proc/asound", "/proc/cmdline", "/proc/interrupts", "/proc/kcore", "/proc/keys",
				"/proc/latency_stats", "/proc/sched_debug", "/proc/scsi", "/proc/timer_list", "/proc/timer_stats",
			},
			ReadonlyPaths: []string{"/proc/bus", "/proc/fs", "/proc/irq", "/proc/sys", "/proc/sysrq-trigger"},
		},
	}
	spec.Linux.Seccomp = seccomp.DefaultProfile(spec)
	// Only the native system calls: stricter, and less to compile for each command.
	spec.Linux.Seccomp.Architectures = nil
	return spec
}

func resources(limits sandbox.Limits) *specs.LinuxResources {
	// The kernel charges a tmpfs to the memory of whoever writes to it.
	memory := &specs.LinuxMemory{Limit: new(limits.Memory + limits.Disk)}
	if canLimitSwap(cgroupRoot) {
		memory.Swap = memory.Limit // memory and swap together
	}
	return &specs.LinuxResources{
		Memory:  memory,
		CPU:     &specs.LinuxCPU{Quota: new(int64(cpuPeriod)), Period: new(uint64(cpuPeriod))},
		Pids:    &specs.LinuxPids{Limit: new(int64(limits.Processes + spareProcesses))},
		Devices: []specs.LinuxDeviceCgroup{{Allow: false, Access: "rwm"}},
	}
}
