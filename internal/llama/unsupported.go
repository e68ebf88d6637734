//go:build nolens || !(linux || darwin) || !(amd64 || arm64)

package llama

import (
	"runtime"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

func supported() error {
	if (runtime.GOOS == "linux" || runtime.GOOS == "darwin") && (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64") {
		return userinput.Errorf("this binary was built with the tag nolens, which leaves out the lens; build it without that tag")
	}
	return userinput.Errorf("the lens is not available on %s/%s; use Linux or macOS, on amd64 or arm64", runtime.GOOS, runtime.GOARCH)
}
