//go:build ignore

// This file is compiled into a temporary copy of cmd/countersign, where it runs in place of
// main. It reports what the real commands, loaders and contracts of that revision do.
//
//	describe CODE...   prints lines of a surface for the commands, the operations and the error codes
//	config.yaml FILE   prints the mistakes in a configuration file
//	rules.yaml FILE    prints the mistakes in a rules file
package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/countersign/countersign/contracts"
)

func init() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "COUNTERSIGN_") {
			cobra.CheckErr(os.Unsetenv(name))
		}
	}
	var mistakes error
	switch os.Args[1] {
	case "describe":
		probeContracts(os.Args[2:])
		probePrint("inputs", "command countersign", map[string]any{"object": "countersign"})
		probeCommand(nil, nil)
	case "config.yaml":
		a, serve := probeFind([]string{"serve"})
		cobra.CheckErr(serve.ParseFlags([]string{"--config", os.Args[2]}))
		_, mistakes = a.readConfig(serve)
	case "rules.yaml":
		_, mistakes = new(rulesFile(os.Args[2])).read()
	default:
		cobra.CheckErr("the probe has no command " + os.Args[1])
	}
	if mistakes != nil {
		fmt.Println(mistakes)
	}
	os.Exit(0)
}

func probePrint(object, field string, shape map[string]any) {
	encoded, err := json.Marshal(shape)
	cobra.CheckErr(err)
	fmt.Printf("%s\t%s\t%s\n", object, field, encoded)
}

func probeContracts(codes []string) {
	for _, op := range contracts.Operations() {
		probePrint("inputs", "callers of "+op.Service+"."+op.Verb, map[string]any{"enum": op.Kinds})
	}
	for _, code := range codes {
		problem := contracts.Code(code).Errorf("")
		traits := map[string]string{"status": strconv.Itoa(problem.Status), "type": problem.Type}
		probePrint("outputs", "error "+code, map[string]any{"traits": traits})
	}
}

// probeFind returns the command at a path, in a new command tree on which no flag is set.
func probeFind(path []string) (*app, *cobra.Command) {
	a := &app{in: strings.NewReader(""), out: os.Stderr, errOut: os.Stderr}
	cmd, _, err := a.root().Find(path)
	cobra.CheckErr(err)
	cobra.CheckErr(cmd.ParseFlags(nil)) // this adds the inherited flags
	return a, cmd
}

// probeCommand describes the command at a path, and its subcommands. The map holds the traits of the parent's flags.
func probeCommand(path []string, parent map[string]map[string]string) {
	_, cmd := probeFind(path)
	own := map[string]map[string]string{}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		traits := map[string]string{"shorthand": f.Shorthand, "default": f.DefValue, "variable": probeVariable(path, f.Name)}
		inherited := cmd.InheritedFlags().Lookup(f.Name) != nil
		if inherited || cmd.PersistentFlags().Lookup(f.Name) != nil {
			traits["scope"] = "subcommands too"
		}
		maps.DeleteFunc(traits, func(_, value string) bool { return value == "" })
		own[f.Name] = traits
		probePrint(cmd.CommandPath(), "--"+f.Name, map[string]any{
			"type":      f.Value.Type(),
			"required":  len(f.Annotations[cobra.BashCompOneRequiredFlag]) > 0,
			"traits":    traits,
			"inherited": inherited && maps.Equal(traits, parent[f.Name]),
		})
	})
	for _, sub := range cmd.Commands() {
		for _, name := range append([]string{sub.Name()}, sub.Aliases...) {
			probePrint(cmd.CommandPath(), name, map[string]any{"object": sub.CommandPath()})
		}
		probeCommand(append(path, sub.Name()), own)
	}
}

// probeVariable returns the environment variable that sets a command's flag, or "" if the command ignores it.
func probeVariable(path []string, flag string) string {
	name := "COUNTERSIGN_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
	cobra.CheckErr(os.Setenv(name, "1"))
	defer os.Unsetenv(name)
	_, cmd := probeFind(path)
	err := cmd.Root().PersistentPreRunE(cmd, nil)
	if cmd.Flags().Changed(flag) || err != nil && strings.Contains(err.Error(), name) {
		return name
	}
	return ""
}
