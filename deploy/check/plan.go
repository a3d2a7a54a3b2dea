package main

import (
	"errors"
	"path"
	"slices"
	"strings"
)

const (
	module = "github.com/countersign/countersign/"
	binary = "cmd/countersign"
	rig    = "deploy/e2e/rig" // a test that imports this package builds and runs the binary
)

// readers lists the packages whose tests read or run files outside their own folder, by a pattern of those files.
var readers = map[string]string{
	"README.md":          "docs",
	"Makefile":           "deploy/e2e/server",
	"deploy/cluster.sh":  "deploy/e2e/server",
	"deploy/alerts.yaml": "services/systemtest",
	"deploy/sample/*":    "services/systemtest",
	"docs/monitoring.md": "services/systemtest",
	"docs/tool-rules.md": "deploy/e2e/gates",
}

// everywhere lists the files that affect every package.
var everywhere = []string{"go.mod", "go.sum", "go.work", "deploy/e2e/go.mod", "deploy/e2e/go.sum", ".golangci.yml"}

// A pkg is one of the repository's packages. Packages are named by their folders.
type pkg struct {
	dir         string
	deps        []string // what the package imports, directly or not
	testImports []string // what its tests import directly
	hasTests    bool     // whether it has tests that need no build tag
}

func listPackages(tags string, patterns []string) (packages []pkg, _ error) {
	const format = `{{.ImportPath}}|{{join .Deps " "}}|{{join .TestImports " "}} {{join .XTestImports " "}}`
	listed, err1 := output("go", append([]string{"list", "-e", "-tags", tags, "-f", format}, patterns...)...)
	tested, err2 := output("go", append([]string{"list", "-e", "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}"}, patterns...)...)
	for line := range strings.Lines(strings.ReplaceAll(listed, module, "")) {
		columns := strings.Split(line, "|")
		packages = append(packages, pkg{
			dir: columns[0], deps: strings.Fields(columns[1]), testImports: strings.Fields(columns[2]),
			hasTests: slices.Contains(strings.Fields(tested), module+columns[0]),
		})
	}
	return packages, errors.Join(err1, err2)
}

// A plan says what to run. Its packages are written as arguments for the go command.
type plan struct {
	lint   []string // every affected package
	test   []string // the affected packages whose tests always run
	ifTime []string // the packages that run the binary, and have not changed themselves
	unread []string // the changed files that belong to no package
}

func newPlan(packages []pkg, files []string) (p plan) {
	touched := map[string]bool{} // the packages with a changed file of any kind
	rebuilt := map[string]bool{} // the packages whose importers are affected too
	for _, file := range files {
		// The tests of docs check links to any file, and the names of other packages' tests.
		touched["docs"] = true
		known := slices.Contains(everywhere, file)
		for pattern, reader := range readers {
			if matches, _ := path.Match(pattern, file); matches {
				touched[reader], known = true, true
			}
		}
		if dir := owner(packages, file); dir != "" {
			touched[dir], known = true, true
			rebuilt[dir] = rebuilt[dir] || !strings.HasSuffix(file, "_test.go") && !strings.Contains(file, "/testdata/")
		}
		if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") {
			rebuilt[path.Dir(file)] = true // the whole package may have been deleted
		}
		if !known {
			p.unread = append(p.unread, file)
		}
	}

	all := slices.ContainsFunc(files, func(file string) bool { return slices.Contains(everywhere, file) })
	isRebuilt := func(dir string) bool { return rebuilt[dir] }
	for _, each := range packages {
		rebuilt[each.dir] = all || rebuilt[each.dir] || slices.ContainsFunc(each.deps, isRebuilt)
	}
	for _, each := range packages {
		runsBinary := slices.Contains(each.testImports, rig)
		affected := touched[each.dir] || rebuilt[each.dir] || slices.ContainsFunc(each.testImports, isRebuilt) || runsBinary && rebuilt[binary]
		if !affected {
			continue
		}
		p.lint = append(p.lint, "./"+each.dir)
		if each.hasTests && runsBinary && !touched[each.dir] {
			p.ifTime = append(p.ifTime, "./"+each.dir)
		} else if each.hasTests {
			p.test = append(p.test, "./"+each.dir)
		}
	}
	return p
}

// owner returns the nearest package at or above a file's folder, or "" if there is none.
// So a template, an embedded file or test data belongs to the package that holds it.
func owner(packages []pkg, file string) string {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if slices.ContainsFunc(packages, func(p pkg) bool { return p.dir == dir }) {
			return dir
		}
	}
	return ""
}
