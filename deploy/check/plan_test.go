package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAChangeSelectsThePackagesThatItCanAffect(t *testing.T) {
	packages := []pkg{
		{dir: binary, deps: []string{"inbox", "deleted"}, hasTests: true},
		{dir: "docs", hasTests: true},
		{dir: "e2e", testImports: []string{rig}, hasTests: true},
		{dir: "inbox", hasTests: true},
		{dir: "services/systemtest", testImports: []string{"standin"}, hasTests: true},
		{dir: "standin", deps: []string{"text"}},
		{dir: "tagged", testImports: []string{rig}},
		{dir: "text", hasTests: true},
	}
	for _, c := range []struct{ file, want string }{
		{"text/text.go", "test [docs services/systemtest text], if time [], unread [], 4 linted"},
		{"text/text_test.go", "test [docs text], if time [], unread [], 2 linted"},
		{"text/testdata/a.txt", "test [docs text], if time [], unread [], 2 linted"},
		{"inbox/templates/page.html", "test [cmd/countersign docs inbox], if time [e2e], unread [], 5 linted"},
		{"deleted/last.go", "test [cmd/countersign docs], if time [e2e], unread [deleted/last.go], 4 linted"},
		{"e2e/ask_test.go", "test [docs e2e], if time [], unread [], 2 linted"},
		{"README.md", "test [docs], if time [], unread [], 1 linted"},
		{"docs/monitoring.md", "test [docs services/systemtest], if time [], unread [], 2 linted"},
		{"examples/agent.ts", "test [docs], if time [], unread [examples/agent.ts], 1 linted"},
		{"go.mod", "test [cmd/countersign docs inbox services/systemtest text], if time [e2e], unread [], 8 linted"},
		{"", "test [], if time [], unread [], 0 linted"},
	} {
		p := newPlan(packages, strings.Fields(c.file))
		got := strings.ReplaceAll(fmt.Sprintf("test %v, if time %v, unread %v, %d linted", p.test, p.ifTime, p.unread, len(p.lint)), "./", "")
		if got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.file, got, c.want)
		}
	}
}

func TestTheNamedFilesAndPackagesExist(t *testing.T) {
	t.Chdir("../..")
	named := append([]string{binary, rig}, everywhere...)
	for pattern, reader := range readers {
		named = append(named, pattern, reader)
	}
	for _, pattern := range named {
		if found, _ := filepath.Glob(pattern); len(found) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
	}
	packages, err := listPackages("", []string{"./" + binary})
	if err != nil || len(packages) != 1 || packages[0].dir != binary || !packages[0].hasTests || !slices.Contains(packages[0].deps, "contracts") {
		t.Errorf("the binary's package is listed as %+v (%v)", packages, err)
	}
}
