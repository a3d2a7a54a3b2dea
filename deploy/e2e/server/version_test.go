package server

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestABuildFromACheckoutNamesItsCommit(t *testing.T) {
	t.Parallel()
	clone := filepath.Join(t.TempDir(), "countersign")
	git(t, t.TempDir(), "clone", "--quiet", "--no-tags", repository(t), clone)

	// This keeps the real home folder, and with it Go's caches.
	run := func(goflags string, command ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir, cmd.Env = clone, slices.DeleteFunc(os.Environ(), func(v string) bool {
			name, _, _ := strings.Cut(v, "=")
			return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GOWORK", "MAKEFLAGS", "VERSION"}, name)
		})
		cmd.Env = append(cmd.Env, "GOFLAGS="+goflags)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
		return string(out)
	}
	expect := func(want, goflags string, build ...string) {
		t.Helper()
		run(goflags, build...)
		if got := run("", filepath.Join(clone, "bin", "countersign"), "version"); !strings.Contains(got, want+" (") {
			t.Errorf("after %s, the binary prints %q, want a version that ends with %s", build, got, want)
		}
	}
	commit := run("", "git", "rev-parse", "HEAD")[:12]
	expect(commit, "-buildvcs=auto", "go", "build", "-o", "bin/", "./cmd/countersign")
	expect(commit, "-buildvcs=false", "make", "build")

	rig.Must(t, os.WriteFile(filepath.Join(clone, "README.md"), []byte("Changed.\n"), 0o644))
	expect(commit+"+dirty", "-buildvcs=false", "make", "build")

	rig.Must(t, os.RemoveAll(filepath.Join(clone, ".git")))
	expect("devel", "-buildvcs=auto", "make", "build")
}
