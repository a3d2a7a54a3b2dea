package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/countersign/countersign/cmd/countersign/internal/document"
	"github.com/countersign/countersign/contracts"
)

// input is the fields of a call, from a file of YAML or JSON and from flags that beat it.
type input[T any] struct {
	cmd      *cobra.Command
	file     *document.Document
	settings []setting
}

// setting is a flag that sets a field. It keeps what it is given until the file has been read.
type setting struct {
	flag, field string
	values      *[]string
}

// flag adds a flag for the field of the same name, or for the one after a colon, as
// in task:task_fingerprint. A flag for a list may be repeated.
func (in *input[T]) flag(name, usage string) {
	name, field, renamed := strings.Cut(name, ":")
	if !renamed {
		field = strings.ReplaceAll(name, "-", "_")
	}
	s := setting{name, field, new([]string)}
	in.settings = append(in.settings, s)
	in.cmd.Flags().Func(name, usage, func(value string) error {
		*s.values = append(*s.values, value)
		return document.Set(new(T), field, value)
	})
}

// readFile fills v from a file, or from standard input for "-".
func (in *input[T]) readFile(path string, stdin io.Reader, v *T) error {
	text, err := readText(path, stdin)
	if err != nil {
		return err
	}
	if in.file, err = document.Read(fileName(path), text, v); err != nil {
		return multiLineError{err}
	}
	return nil
}

func fileName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// applyFlags sets the fields of the flags that were given.
func (in *input[T]) applyFlags(v *T) {
	for _, s := range in.settings {
		for _, value := range *s.values {
			_ = document.Set(v, s.field, value) // the flag has tried it
		}
	}
}

// locate adds to the server's refusal of a field the flag or the line that it came from.
func (in *input[T]) locate(err error) error {
	problem, ok := errors.AsType[*contracts.Problem](err)
	if !ok || problem.Field == "" {
		return err
	}
	var place string
	if in.file != nil {
		place = in.file.Place(problem.Field)
	}
	for _, s := range in.settings {
		if field, _, _ := strings.Cut(problem.Field, "["); s.field == field && len(*s.values) > 0 {
			place = "--" + s.flag
		}
	}
	if place != "" {
		problem.Detail = place + ": " + problem.Detail
	}
	return err
}

// usageFlag adds --usage, which takes quantities such as input_token=12000.
func usageFlag(cmd *cobra.Command, usage *contracts.Usage, what string) {
	cmd.Flags().Func("usage", what+", as `unit=quantity`, such as input_token=12000,output_token=2000", func(list string) error {
		for item := range strings.SplitSeq(list, ",") {
			unit, quantity, ok := strings.Cut(item, "=")
			if !ok {
				return errors.New("write UNIT=QUANTITY, with commas between them and none in a number")
			}
			before := *usage
			if err := document.Set(usage, unit, quantity); err != nil {
				return err
			}
			if len(quantities(before)) == len(quantities(*usage)) {
				return fmt.Errorf("%s is given twice; add the two up", unit)
			}
		}
		return nil
	})
}

// exactly checks the number of arguments, and refuses a flag that a script's unset
// variable has left empty: it would read as no flag at all.
func exactly(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		err := cobra.ExactArgs(n)(cmd, args)
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if f.Changed && f.Value.Type() == "string" && f.Value.String() == "" {
				err = fmt.Errorf("--%s is empty; give it a value, or leave the flag out", f.Name)
			}
		})
		return err
	}
}

// fileAfter completes a command's first argument with first, and its second as a file.
func fileAfter(first cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) == 1 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return first(cmd, args, prefix)
	}
}
