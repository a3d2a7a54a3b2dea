package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

//go:embed startingrules.yaml
var startingRules string

const defaultRulesFile = "rules.yaml"

func (a *app) rulesInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write starting rules for Claude Code",
		Long: `Write rules under which reading, searching, editing and testing the project need nobody,
files with secrets are denied, and pushes, deployments and everything else need a person.

FILE is rules.yaml by default, or - for standard output. An existing file is never replaced.`,
		Example: `  countersign rules init && countersign hook install --as agent --rules rules.yaml
  countersign rules init - | countersign rules set --as admin coding -`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			name := append(args, defaultRulesFile)[0]
			if name == "-" {
				_, err := io.WriteString(a.out, startingRules)
				return err
			}
			if err := writeStartingRules(name); err != nil {
				return err
			}
			const next = "Wrote %s. Read it, and then run: countersign hook install --as agent --rules %s"
			return a.printResult(map[string]string{"file": name}, next, name, shellQuote(name))
		},
	}
}

// writeStartingRules creates the named file. The rule that protects the rules file gets that file's name.
func writeStartingRules(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; name another file, or - to print the rules", name)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(strings.ReplaceAll(startingRules, `"**/`+defaultRulesFile+`"`, strconv.Quote("**/"+filepath.Base(name))))
	return errors.Join(err, file.Close())
}
