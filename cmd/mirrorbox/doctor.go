package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/runtime/container"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return "devel"
}

func versionText() string {
	return fmt.Sprintf("mirrorbox %s (%s, %s/%s)\nguest %s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, wasm.Digest())
}

func (c *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Identify this build and its shell",
		Args:  argCount(0, 0),
		Run: func(*cobra.Command, []string) {
			c.printf("%s", versionText())
		},
	}
}

func (c *cli) doctorCommand() *cobra.Command {
	var server serverFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine is ready, and say how to mend it",
		Args:  argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ready := true
			for _, check := range []struct {
				name   string
				needed bool
				run    func(context.Context) (string, error)
			}{
				{"wasm sandbox", true, c.checkWasm},
				{"Ollama", true, func(ctx context.Context) (string, error) { return c.checkOllama(ctx, &server) }},
				{"containerd", false, checkContainerd},
			} {
				found, err := check.run(cmd.Context())
				switch {
				case cmd.Context().Err() != nil:
					return cmd.Context().Err()
				case err == nil:
					c.printf("ok    %s: %s\n", check.name, found)
				case check.needed:
					ready = false
					c.printf("FAIL  %s: %v\n", check.name, err)
				default:
					c.printf("--    %s (optional): %v\n", check.name, err)
				}
			}
			if !ready {
				return exitStatus(statusFailed)
			}
			return nil
		},
	}
	server.add(cmd)
	return cmd
}

func (c *cli) checkWasm(ctx context.Context) (_ string, err error) {
	shell, err := openWasm(ctx, c, "")
	if err != nil {
		return "", err
	}
	defer closing(shell, &err)
	box, err := shell.Start(ctx, sandbox.Spec{})
	if err != nil {
		return "", err
	}
	defer closing(box, &err)
	var output strings.Builder
	if _, err := box.Exec(ctx, sandbox.Command{Script: "seq 3 | wc -l", Stdout: &output, Stderr: &output}); err != nil {
		return "", err
	}
	if output.String() != "3\n" {
		return "", fmt.Errorf("a test command printed %q; reinstall mirrorbox", output.String())
	}
	return fmt.Sprintf("works, with %d commands", len(shell.Describe().Programs)), nil
}

func (c *cli) checkOllama(ctx context.Context, flags *serverFlags) (_ string, err error) {
	server, err := flags.connect(ctx, c)
	if err != nil {
		return "", err
	}
	defer closing(server, &err)
	models, err := server.List(ctx)
	if err != nil {
		return "", err
	}
	usable := 0
	for _, model := range models {
		if model.Problem == "" {
			usable++
		}
	}
	info := server.Info()
	found := fmt.Sprintf("version %s at %s (%s)", info.Version, info.URL, info.Source)
	if usable == 0 {
		return "", errors.New(found + " has no usable model; " + howToAddAModel)
	}
	return fmt.Sprintf("%s; usable models: %d", found, usable), nil
}

func checkContainerd(context.Context) (string, error) {
	if err := container.Check(container.Options{}); err != nil {
		return "", err
	}
	image, err := findImage(images.Default, images.Linux, "wasm")
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("installed, with the image %s (%.19s)", image.Name, image.Digest), nil
}
