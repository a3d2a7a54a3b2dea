package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The public package of a small module, and an internal package with a type that it exports through an alias.
const (
	publicSource = `package pub
import "` + module + `/internal/moved"
const Stale = "stale"
type Input struct{ Title string }
type Result = moved.Result
func Ask(Input) error { return nil }`

	internalSource = `package moved
type Result struct{ Writes int }
func (Result) Verify() {}
func Helper() {}`
)

func TestChangesToTheGoAPI(t *testing.T) {
	apidiff, err := exec.LookPath("apidiff")
	if err != nil {
		t.Fatal("apidiff is not on PATH; run this test through make test or make check, which build it")
	}
	small := tree{dir: t.TempDir(), scratch: t.TempDir(), apidiff: apidiff}
	write := func(t *testing.T, name, content string) {
		path := filepath.Join(small.dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	describe := func(t *testing.T, public, internal string) surface {
		write(t, "pub/pub.go", public)
		write(t, "internal/moved/moved.go", internal)
		packages, err := small.publicPackages()
		must(t, err)
		s := surface{}
		for _, pkg := range packages {
			s.addGoTypes(pkg)
		}
		return s
	}
	write(t, "go.mod", "module "+module+"\ngo 1.26.0\n")
	released := recorded(t, describe(t, publicSource, internalSource))
	packages, err := small.publicPackages()
	must(t, err)
	exported, err := small.exportData(packages)
	must(t, err)
	write(t, exportFile, string(exported))

	for name, c := range map[string]struct {
		internal               bool
		old, replacement, want string
	}{
		"a field is added":              {false, "Title string", "Title, Note string", ""},
		"a list is behind a pointer":    {false, "Title string }", "Title string; *More }\ntype More struct{ Tags []string }", ""},
		"an internal name is removed":   {true, "func Helper() {}", "", ""},
		"a function is removed":         {false, "Ask", "ask", "Go API ./pub.Ask: removed"},
		"a signature changes":           {false, "Ask(Input)", "Ask(Input, int)", "Go API ./pub.Ask: changed"},
		"a constant changes":            {false, `"stale"`, `"old"`, "Go API ./pub.Stale: value changed"},
		"a struct is not comparable":    {false, "Title string", "Title string; Tags []string", "Go API ./pub.Input: old is comparable, new is not"},
		"an alias loses a field":        {true, "Writes int", "Count int", "type pub.Result > Writes: removed"},
		"an alias's field changes":      {true, "Writes int", "Writes uint", "type pub.Result > Writes: the type changed"},
		"an alias loses a method":       {true, "Verify", "Check", "type pub.Result > Verify(): removed"},
		"an alias is not comparable":    {true, "Writes int", "Writes int; ids []string", "type pub.Result > (comparable): removed"},
		"a package is no longer public": {false, publicSource, "//go:build ignore\n\npackage pub", "pub: removed"},
	} {
		t.Run(name, func(t *testing.T) {
			public, internal := publicSource, internalSource
			if c.internal {
				internal = edited(t, internal, c.old, c.replacement)
			} else {
				public = edited(t, public, c.old, c.replacement)
			}
			current := describe(t, public, internal)
			breaks, err := small.goBreaks(exportFile)
			must(t, err)
			expectBreak(t, append(breaks, compare(released, current)...), c.want)
		})
	}
}
