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
	cmd.Flags().String("config", "", "the configuration `file`: platforms, the internal destination and the baseline")
}

// readConfig reads the file that cmd's --config names, if any. Flags that neither
// the command line nor a variable has set get the file's values, and those alone
// stay in the result's Flags.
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
	if len(bytes.TrimSpace(data)) == 0 { // as a failed copy leaves it; its roles and block lists would be gone
		return nil, fmt.Errorf("--config: %s is empty; write the settings in it, or leave the flag out", path)
	}
	// Each value is tried on these, so a wrong one is a mistake even where it is not used.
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
			setErr, used = flags.Set(f.Name, f.Value), append(used, f)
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

var errTilde = errors.New("no shell reads this file, so ~ would be a folder's name; write ${HOME}")

func refuseTilde(path string) error {
	if strings.HasPrefix(path, "~") {
		return errTilde
	}
	return nil
}

// tryFlag sets a flag. Unlike the flag's own error, its error does not quote the value.
func tryFlag(flag pflag.Value, value string) error {
	switch err := flag.Set(value); {
	case err == nil || errors.Is(err, errTilde):
		return err
	case strings.HasPrefix(flag.Type(), "int"):
		return errors.New("not a whole number; write one in digits alone, with no unit")
	default:
		return errors.New("not a value of this flag; see 'countersign serve --help'")
	}
}

var flagInText = regexp.MustCompile(`--[a-z-]+`)

// withConfigLine adds the file's line to an error about a flag whose value came from there.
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

// multiLineError is an error of ours that has one on each line.
type multiLineError struct{ error }
