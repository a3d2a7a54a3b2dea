package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/countersign/countersign/internal/settings"
)

func configFlag(cmd *cobra.Command) {
	cmd.Flags().String("config", "", "the YAML configuration `file`, with the platforms, notifications and other settings")
}

// readConfig reads the file that cmd's --config flag names, if any. It applies the file's values to
// the flags that neither the command line nor an environment variable has set. The result's Flags
// field contains only the values that were applied.
func (a *app) readConfig(cmd *cobra.Command) (*settings.Settings, error) {
	flags := cmd.Flags()
	path := flags.Lookup("config").Value.String()
	if !flags.Changed("config") {
		return settings.Default(), nil
	} else if path == "" {
		return nil, errors.New("--config is empty; name a file, or leave the flag out")
	}
	data, err := readText(path, a.in)
	if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}
	// A failed copy can leave an empty file. Accepting it would drop the configured roles and block
	// lists.
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("--config: %s is empty; write the settings in it, or leave the flag out", path)
	}
	// Every value is also set on a scratch flag set, so that an invalid value is reported even if
	// it is overridden or unused.
	scratch := a.serveCommand().Flags()
	scratch.Func("data", "", refuseTilde)
	scratch.Func("tls-ca", "", refuseTilde)
	var names []string
	scratch.VisitAll(func(f *pflag.Flag) {
		if f.Name != "config" && f.Name != resetAdminFlag {
			names = append(names, f.Name)
		}
	})
	configured, err := settings.Parse(path, data, os.LookupEnv, names)
	if err != nil {
		return nil, multiLineError{err}
	}
	var used []settings.Flag
	for _, f := range configured.Flags {
		setErr := tryFlag(scratch.Lookup(f.Name).Value, f.Value)
		if flag := flags.Lookup(f.Name); setErr == nil && flag != nil && !flag.Changed {
			setErr = flags.Set(f.Name, f.Value)
			used = append(used, f)
		}
		if setErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %s: %w", configured.Place(f.Line), strings.ReplaceAll(f.Name, "-", "_"), setErr))
		}
	}
	if err != nil {
		return nil, multiLineError{err}
	}
	configured.Flags = used
	return configured, nil
}

var errTilde = errors.New("~ is not expanded in this file; write ${HOME} instead")

func refuseTilde(path string) error {
	if strings.HasPrefix(path, "~") {
		return errTilde
	}
	return nil
}

// tryFlag sets a flag. Its error does not quote the value, as the flag's own error would.
func tryFlag(flag pflag.Value, value string) error {
	switch err := flag.Set(value); {
	case err == nil || errors.Is(err, errTilde):
		return err
	case strings.HasPrefix(flag.Type(), "int"):
		return errors.New("not a whole number; write only digits, with no unit")
	default:
		return errors.New("not a valid value for this flag; see 'countersign serve --help'")
	}
}

var flagInText = regexp.MustCompile(`--[a-z-]+`)

// withConfigLine prefixes err with a position in the configuration file, if err mentions a flag
// whose value came from that file.
func withConfigLine(err error, configured *settings.Settings) error {
	if err == nil {
		return nil
	}
	for _, named := range flagInText.FindAllString(err.Error(), -1) {
		if i := slices.IndexFunc(configured.Flags, func(f settings.Flag) bool { return "--"+f.Name == named }); i >= 0 {
			return fmt.Errorf("%s: %w", configured.Place(configured.Flags[i].Line), err)
		}
	}
	return err
}

// multiLineError marks an error that lists one problem on each line, so that printError keeps its
// line breaks instead of escaping them.
type multiLineError struct{ error }

// Unwrap returns the marked error, so that --json can print a problem that has several lines.
func (e multiLineError) Unwrap() error { return e.error }
