// Command compat records what a release promises to programs, and checks the working
// tree against every such record. Run it from the repository's root, through
// `make record-release` and `make check-compat`. See docs/upgrading.md.
//
// A record is a folder under deploy/compat/releases, with these files:
//
//   - surface.tsv lists the routes, subjects, events, fields, error codes, commands, flags
//     and environment variables, one on each line.
//   - go.zip is apidiff's export data for the packages that a program can import.
//   - config.yaml and rules.yaml use every key that the release reads.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	releasesDir = "deploy/compat/releases"
	samplesDir  = "deploy/compat/samples"

	surfaceFile = "surface.tsv"
	exportFile  = "go.zip"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "compat:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	scratch, err := os.MkdirTemp("", "countersign-compat-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	switch {
	case len(args) == 2 && args[1] == "check":
		return check(tree{dir: root, scratch: scratch, apidiff: args[0]}, os.Stdout)
	case len(args) == 3 && args[1] == "record":
		return record(tree{dir: root, scratch: scratch, apidiff: args[0]}, args[2])
	default:
		return errors.New("usage: compat APIDIFF check, or compat APIDIFF record REVISION")
	}
}

// check compares a tree with every record in it, and prints the breaks.
func check(current tree, out io.Writer) error {
	releases, err := os.ReadDir(filepath.Join(current.dir, releasesDir))
	if err != nil || len(releases) == 0 {
		return errors.Join(fmt.Errorf("%s holds no record of a release", releasesDir), err)
	}
	now, _, err := current.describe()
	if err != nil {
		return err
	}
	for _, name := range samples {
		err = errors.Join(err, current.validateSample(filepath.Join(current.dir, samplesDir, name)))
	}
	for _, release := range releases {
		breaks, failure := current.breaksSince(filepath.Join(current.dir, releasesDir, release.Name()), now)
		switch {
		case failure != nil:
			return failure
		case len(breaks) == 0:
			fmt.Fprintf(out, "Compatible with release %s.\n", release.Name())
		default:
			fmt.Fprintf(out, "Incompatible with release %s:\n  %s\n", release.Name(), strings.Join(breaks, "\n  "))
			err = errors.Join(fmt.Errorf("programs written for %s would break; restore each item below, and add anything new under another name", release.Name()), err)
		}
	}
	return err
}

// breaksSince compares the tree, whose surface is now, with the record in a folder.
func (t tree) breaksSince(record string, now surface) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(record, surfaceFile))
	if err != nil {
		return nil, err
	}
	released := surface{}
	if err := released.parse(text); err != nil {
		return nil, fmt.Errorf("%s: %w", record, err)
	}
	breaks, err := t.goBreaks(filepath.Join(record, exportFile))
	if err != nil {
		return nil, err
	}
	breaks = append(breaks, compare(released, now)...)
	for _, name := range samples {
		mistakes, err := t.mistakes(filepath.Join(record, name))
		if err != nil {
			return nil, err
		}
		breaks = append(breaks, mistakes...)
	}
	return breaks, nil
}

// record writes the record of a git revision of the repository. It never replaces a record.
func record(repository tree, revision string) error {
	commit, err := repository.run("git", "rev-parse", "--verify", revision+"^{commit}")
	if err != nil {
		return err
	}
	folder := filepath.Join(repository.dir, releasesDir, string(commit[:7]))
	if _, err := os.Stat(folder); err == nil {
		return fmt.Errorf("%s exists, and a record is never written again", folder)
	}
	released, err := repository.extract(strings.TrimSpace(string(commit)))
	if err != nil {
		return err
	}
	s, packages, err := released.describe()
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	if files[surfaceFile], err = s.format(); err != nil {
		return err
	}
	if files[exportFile], err = released.exportData(packages); err != nil {
		return err
	}
	for _, name := range samples {
		path := filepath.Join(repository.dir, samplesDir, name)
		if err := released.validateSample(path); err != nil {
			return err
		}
		if files[name], err = os.ReadFile(path); err != nil {
			return err
		}
	}
	err = os.MkdirAll(folder, 0o755)
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), data, 0o644))
	}
	if err == nil {
		fmt.Printf("Wrote %s. Add its checksum to deploy/compat/main_test.go.\n", folder)
	}
	return err
}
