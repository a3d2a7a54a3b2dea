package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/document"
	"github.com/countersign/countersign/contracts"
)

// input collects the fields of a call from a YAML or JSON file and from flags. A flag overrides the
// file.
type input[T any] struct {
	cmd      *cobra.Command
	file     *document.Document
	settings []setting[T]
}

// setting is a flag that sets a field. It stores the flag's values until the file has been read.
type setting[T any] struct {
	flag, field string
	values      *[]string
	set         func(v *T, value string) error
}

// flag adds a flag that sets the field with the same name. To set a different field, write its name
// after a colon, as in task:task_fingerprint. A flag for a list may be repeated.
func (in *input[T]) flag(name, usage string) { in.flagFunc(name, usage, nil) }

// flagFunc is like flag, but calls set to parse and store each value, unless set is nil.
func (in *input[T]) flagFunc(name, usage string, set func(v *T, value string) error) {
	name, field, renamed := strings.Cut(name, ":")
	if !renamed {
		field = strings.ReplaceAll(name, "-", "_")
	}
	if set == nil {
		set = func(v *T, value string) error { return document.Set(v, field, value) }
	}
	s := setting[T]{name, field, new([]string), set}
	in.settings = append(in.settings, s)
	in.cmd.Flags().Func(name, usage, func(value string) error {
		*s.values = append(*s.values, value)
		return set(new(T), value)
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
			_ = s.set(v, value) // The value was validated when the flag was parsed.
		}
	}
}

// locate prefixes the server's error about a field with the flag or the line that set the field.
func (in *input[T]) locate(err error) error {
	problem, ok := errors.AsType[*contracts.Problem](err)
	if !ok || problem.Field == "" {
		return err
	}
	var place string
	if in.file != nil {
		place = in.file.Place(problem.Field)
	}
	field, _, _ := strings.Cut(strings.ReplaceAll(problem.Field, "[", "."), ".")
	for _, s := range in.settings {
		if s.field == field && len(*s.values) > 0 {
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
				return fmt.Errorf("%s is given twice; add the two quantities together", unit)
			}
		}
		return nil
	})
}

// fileAfter returns a completion function that uses first for a command's first argument, and
// completes the second argument as a file name.
func fileAfter(first cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) == 1 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return first(cmd, args, prefix)
	}
}
