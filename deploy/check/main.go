// Command check lints and tests the packages that a change can affect, and prints what it leaves out.
// Run it from the repository's root, through `make check`.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

var (
	base   = flag.String("base", "", "compare with this `revision`, and not with the main branch")
	linter = flag.String("linter", "golangci-lint", "the `path` of golangci-lint")
	tags   = flag.String("tags", "", "the build `tags` of the tests that are linted but not run")
	cutoff = flag.Duration("cutoff", 2*time.Minute, "after this `duration`, start no more tests that only run the binary")
)

const alwaysLeftOut = `  the race detector and the browser tests (make test)
  make lint-scripts, check-compat, check-generated, test-mailpit, test-examples, test-alerts, test-bench, chaos, chaos-mutants and dist`

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "check:", err)
		os.Exit(1)
	}
}

func run(patterns []string) error {
	began := time.Now()
	files, since, err := changedFiles(*base)
	if err != nil {
		return err
	}
	fmt.Printf("Files changed since %s: %d.\n", since, len(files))
	packages, err := listPackages(*tags, patterns)
	if err != nil {
		return err
	}
	p := newPlan(packages, files)

	// A failed step does not stop the others, so that one run shows every problem.
	if len(p.lint) > 0 {
		err = step(*linter, append([]string{"run", "--allow-parallel-runners", "--build-tags", *tags}, p.lint...)...)
	}
	if len(p.test) > 0 {
		err = errors.Join(err, step("go", append([]string{"test", "-count=1"}, p.test...)...))
	}
	var late []string
	for _, dir := range p.ifTime {
		if time.Since(began) > *cutoff {
			late = append(late, dir)
			continue
		}
		err = errors.Join(err, step("go", "test", "-count=1", dir))
	}

	fmt.Printf("\nThis took %s. It left out the following, which .ci/run covers:\n", time.Since(began).Round(time.Second))
	if len(late) > 0 {
		fmt.Printf("  for lack of time, these tests of the changed binary: go test %s\n", strings.Join(late, " "))
	}
	if len(p.unread) > 0 {
		fmt.Printf("  these changed files, which belong to no package: %s\n", strings.Join(p.unread, " "))
	}
	fmt.Printf("  the %d packages that the change does not affect\n%s\n", len(packages)-len(p.lint), alwaysLeftOut)
	return err
}

// step prints a command and runs it.
func step(program string, args ...string) error {
	fmt.Printf("\n== %s %s\n", program, strings.Join(args, " "))
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s %s failed: %w", program, args[0], err)
	}
	return nil
}

// output runs a command, and returns its standard output without the last line feed.
func output(program string, args ...string) (string, error) {
	out, err := exec.Command(program, args...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%s %s: %s", program, args[0], strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
