package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// argsOfUsage checks the number of a command's arguments against its usage line, and names those
// that are missing. In that line, the arguments come before the flags. An argument in brackets is
// optional, and one with three dots may be repeated.
func argsOfUsage(cmd *cobra.Command, args []string) error {
	positional, _, _ := strings.Cut(cmd.Use, " -")
	required, _, _ := strings.Cut(positional, " [")
	names := strings.Fields(required)[1:]
	switch limit := len(strings.Fields(positional)) - 1; {
	case len(args) < len(names):
		return fmt.Errorf("missing %s; the usage is: %s", strings.Join(names[len(args):], " and "), cmd.UseLine())
	case len(args) > limit && !strings.Contains(positional, "..."):
		return fmt.Errorf("too many arguments; the usage is: %s", cmd.UseLine())
	}
	return nil
}

// argsAndNoEmptyFlags is like argsOfUsage, and also rejects empty string flags. An unset variable in
// a script leaves a flag empty, which would otherwise be treated as if the flag were absent.
func argsAndNoEmptyFlags(cmd *cobra.Command, args []string) (err error) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Changed && f.Value.Type() == "string" && f.Value.String() == "" {
			err = fmt.Errorf("--%s is empty; give it a value, or leave the flag out", f.Name)
		}
	})
	return cmp.Or(err, argsOfUsage(cmd, args))
}
