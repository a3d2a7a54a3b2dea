package main

import (
	"archive/zip"
	"bytes"
	_ "embed" // for the probe
	"encoding/json"
	"errors"
	"fmt"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A tree is the source of one revision.
type tree struct {
	dir     string   // the root of the module, as an absolute path
	scratch string   // a temporary folder
	apidiff string   // the path of the apidiff program
	env     []string // additional variables for the programs that run in the tree
}

// run runs a program in the tree, and returns its standard output.
func (t tree) run(program string, args ...string) ([]byte, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = t.dir
	cmd.Env = append(append(cmd.Environ(), "GOWORK=off"), t.env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), args[0], err, stderr.Bytes())
	}
	return out, nil
}

//go:embed probe/probe.go
var probeSource string

func (t tree) probe() string { return filepath.Join(t.scratch, "probe.exe") } // Windows needs the extension

// buildProbe builds the tree's command line with the probe added to it. The tree itself is not changed.
func (t tree) buildProbe() error {
	source, overlay := filepath.Join(t.scratch, "probe.go"), filepath.Join(t.scratch, "overlay.json")
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join(t.dir, "cmd/countersign/compat_probe.go"): source}})
	err = errors.Join(err,
		os.WriteFile(source, []byte(strings.TrimPrefix(probeSource, "//go:build ignore\n")), 0o600),
		os.WriteFile(overlay, replacements, 0o600))
	if err != nil {
		return err
	}
	_, err = t.run("go", "build", "-buildvcs=false", "-overlay", overlay, "-o", t.probe(), "./cmd/countersign")
	return err
}

// describe returns the tree's surface and its public packages. It leaves the probe built.
func (t tree) describe() (surface, []*types.Package, error) {
	packages, err := t.publicPackages()
	if err != nil {
		return nil, nil, err
	}
	s := surface{}
	var codes []string
	for _, pkg := range packages {
		if pkg.Path() != module+"/contracts" {
			s.addGoTypes(pkg)
			continue
		}
		// This package imports only the standard library, so apidiff sees all of it.
		if codes, err = errorCodes(pkg); err != nil {
			return nil, nil, err
		}
	}
	openAPI, err1 := os.ReadFile(filepath.Join(t.dir, "contracts/openapi.json"))
	asyncAPI, err2 := os.ReadFile(filepath.Join(t.dir, "contracts/asyncapi.json"))
	if err := errors.Join(err1, err2, t.buildProbe()); err != nil {
		return nil, nil, err
	}
	probed, err := t.run(t.probe(), append([]string{"describe"}, codes...)...)
	if err != nil {
		return nil, nil, err
	}
	return s, packages, errors.Join(s.parse(probed), s.addSpecs(openAPI, asyncAPI))
}

// extract copies a commit of the repository into the scratch folder.
func (t tree) extract(commit string) (tree, error) {
	zipped, err := t.run("git", "archive", "--format=zip", commit)
	if err != nil {
		return tree{}, err
	}
	files, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return tree{}, err
	}
	t.dir = filepath.Join(t.scratch, "source")
	// The export data names source files, and -trimpath keeps this machine's folders out of it.
	t.env = []string{"GOFLAGS=-trimpath", "CGO_ENABLED=0"}
	return t, os.CopyFS(t.dir, files)
}
