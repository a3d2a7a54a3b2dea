package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestChangesAreCountedFromTheMergeBase(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} { // a git hook sets these
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	shell := func(script string) {
		t.Helper()
		const commit = `commit() { touch "$1" && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm "$1"; }; `
		if _, err := output("sh", "-ec", commit+script); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(revision, want string) {
		t.Helper()
		files, since, err := changedFiles(revision)
		if got := fmt.Sprint(files, " since ", since, " ", err); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect("", "name a revision with BASE=")
	shell("git init -qb main; echo text > moved; commit first")
	expect("", "[] since the merge base with main <nil>")
	shell("commit second")
	expect("", "[second] since the commit before the last")
	expect("HEAD", "[] since the merge base with HEAD <nil>")
	shell("git branch work; commit later-on-main; git switch -q work; git mv moved renamed; commit third; echo edit > first; touch new")
	expect("", "[first moved renamed third new] since the merge base with main")
	expect("HEAD", "[first new] since")
	expect("no-such-branch", "find the merge base with no-such-branch")
}
