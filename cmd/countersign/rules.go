package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/toolrules"
)

// rulesFile is a flag that names a rules file. Without a file, every tool call needs approval.
type rulesFile string

func (f *rulesFile) Type() string   { return "file" }
func (f *rulesFile) String() string { return string(*f) }

func (f *rulesFile) Set(path string) error {
	// An unset variable in a script must not silently turn off the rules that deny calls.
	if path == "" || path == "-" {
		return errors.New("name a file, or leave the flag out")
	}
	*f = rulesFile(path)
	return nil
}

func (f *rulesFile) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(f, "rules",
		"the YAML `file` of rules that allow, deny or ask about tool calls; without it, every call needs approval")
}

func (f *rulesFile) read() (*toolrules.Rules, error) {
	if *f == "" {
		return toolrules.None(), nil
	}
	data, err := readText(string(*f), nil)
	if err != nil {
		return nil, fmt.Errorf("--rules: %w", err)
	}
	rules, err := toolrules.Parse(string(*f), data)
	if err != nil {
		return nil, multiLineError{err}
	}
	return rules, nil
}

func (a *app) rulesCommand() *cobra.Command {
	var file rulesFile
	call := toolrules.Call{Arguments: json.RawMessage("{}")}
	test := &cobra.Command{
		Use:   "test TOOL [ARGUMENTS]",
		Short: "Show whether the rules allow, deny or ask about a tool call, and why",
		Long: `Show whether the rules allow, deny or ask about a tool call that is made in the current
folder, and why. The tool is not run, and no server is needed.

ARGUMENTS is the tool's input, as a JSON object, @FILE, or @- for standard input.`,
		Example: `  countersign rules test --rules rules.yaml Bash '{"command": "git status; rm -r src"}'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if err := argsOfUsage(cmd, args); err != nil || len(args) == 1 {
				return err
			}
			return jsonFlag{&call.Arguments, a.in}.Set(args[1])
		},
		RunE: func(_ *cobra.Command, args []string) error {
			rules, err := file.read()
			if err != nil {
				return err
			}
			call.Tool = args[0]
			call.Folder, err = os.Getwd()
			if err != nil {
				return err
			}
			return a.printVerdict(rules.Judge(call))
		},
	}
	file.addTo(test)
	return parentCommand("rules", "Test the rules that the hook and the MCP proxy apply to tool calls", test)
}

func (a *app) printVerdict(v toolrules.Verdict) error {
	summary := string(v.Ruling)
	switch v.Ruling {
	case toolrules.Deny:
		summary += ": " + v.Reason
	case toolrules.Ask:
		summary += fmt.Sprintf(": role %s, quorum %d, timeout %s", cmp.Or(v.Terms.Role, "any"), v.Terms.Quorum, v.Terms.Timeout)
	}
	err := a.printResult(struct {
		Action    toolrules.Ruling    `json:"action"`
		Reason    string              `json:"reason,omitempty"`
		Role      string              `json:"role,omitempty"`
		Quorum    int                 `json:"quorum,omitzero"`
		TimeoutMS int64               `json:"timeout_ms,omitzero"`
		Findings  []toolrules.Finding `json:"findings"`
	}{v.Ruling, v.Reason, v.Terms.Role, v.Terms.Quorum, v.Terms.Timeout.Milliseconds(), v.Findings}, "%s", summary)
	if err != nil || a.json {
		return err
	}
	var rows [][]string
	for _, f := range v.Findings {
		rows = append(rows, []string{strings.TrimPrefix(strconv.Itoa(f.Line), "0"), string(f.Ruling), f.Part, f.Note})
	}
	fmt.Fprintln(a.out)
	return printTable(a.out, "LINE ACTION COMMAND NOTE", rows)
}
