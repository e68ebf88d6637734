package main

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// withSubcommands makes a command show its help when it is given nothing, and
// name the nearest subcommand when it is given an unknown one.
func withSubcommands(cmd *cobra.Command) *cobra.Command {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		return unknownCommand(cmd, args[0])
	}
	if cmd.RunE == nil {
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	return cmd
}

func flagError(cmd *cobra.Command, err error) error {
	if !cmd.HasParent() && cmd.Flags().NArg() > 0 {
		return cmd.Args(cmd, cmd.Flags().Args())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		typed := unknown.GetSpecifiedShortnames()
		if typed == "" {
			typed = unknown.GetSpecifiedName()
		}
		if near, ok := userinput.Nearest(typed, names); ok {
			return userinput.Errorf("%w; did you mean --%s?", err, near)
		}
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && strings.Contains(invalid.GetFlag().Value.Type(), "int") {
		return userinput.Errorf("--%s cannot be %q; give a whole number", invalid.GetFlag().Name, invalid.GetValue())
	}
	return userinput.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// argCount accepts from least to most arguments; a negative most is no bound.
func argCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		switch {
		case len(args) < least:
			return userinput.Errorf("an argument is missing; use: %s", usage)
		case most >= 0 && len(args) > most:
			return userinput.Errorf("unexpected argument %q; use: %s", args[most], usage)
		}
		return nil
	}
}

func oneOf(flag, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return userinput.Errorf("--%s cannot be %q; %s", flag, value, userinput.Advise(value, choices))
}

// inRange checks a flag's value if it was given.
func inRange(cmd *cobra.Command, flag string, least, most int) error {
	if value, _ := cmd.Flags().GetInt(flag); cmd.Flags().Changed(flag) && (value < least || value > most) {
		return userinput.Errorf("--%s cannot be %d; give a number from %d to %d", flag, value, least, most)
	}
	return nil
}

func (c *cli) printJSON(value any) error {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
