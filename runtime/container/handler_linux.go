package container

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/containerd/containerd/api/types/runc/options"
	runtimeoptions "github.com/containerd/containerd/api/types/runtimeoptions/v1"
)

const (
	runcHandler   = "io.containerd.runc.v2"
	gvisorHandler = "io.containerd.runsc.v1"
)

// gvisorConfig turns off what would keep the host and the sandbox from seeing
// each other's files and pipes.
const gvisorConfig = `[runsc_config]
file-access = "shared"
host-fifo = "open"
overlay2 = "none"
`

// A handler is what containerd starts containers with.
type handler struct {
	name string
	// program is the OCI runtime that runcHandler drives, and empty for others.
	program string
}

func parseHandler(ociRuntime string) handler {
	switch {
	case ociRuntime == "gvisor" || ociRuntime == "runsc":
		return handler{name: gvisorHandler}
	case ociRuntime == runcHandler:
		return handler{runcHandler, "runc"}
	case strings.HasPrefix(ociRuntime, "io.containerd."):
		return handler{name: ociRuntime}
	}
	return handler{runcHandler, cmp.Or(ociRuntime, "runc")}
}

// shim returns the program that containerd derives from the handler's name.
func (h handler) shim() string {
	parts := strings.Split(h.name, ".")
	return "containerd-shim-" + strings.Join(parts[len(parts)-2:], "-")
}

// options returns the handler's settings, or nil. With a private daemon, the
// OCI runtime's state goes into the run's folder too.
func (h handler) options(dir string, private bool) (any, error) {
	switch h.name {
	case runcHandler:
		settings := &options.Options{BinaryName: h.program}
		if private {
			settings.Root = filepath.Join(dir, "runc")
		}
		return settings, nil
	case gvisorHandler:
		file := filepath.Join(dir, "runsc.toml")
		return &runtimeoptions.Options{TypeUrl: gvisorHandler + ".options", ConfigPath: file}, os.WriteFile(file, []byte(gvisorConfig), 0o600)
	}
	return nil, nil
}
