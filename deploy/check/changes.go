package main

import (
	"errors"
	"fmt"
	"strings"
)

// changedFiles returns the files that differ from the merge base with a revision, whether they are
// committed or not, and describes that base. With no revision it compares with the main branch,
// and if nothing differs from that, it returns the files of the last commit.
func changedFiles(revision string) (files []string, since string, err error) {
	if revision != "" {
		files, err = changedSince(revision)
		return files, "the merge base with " + revision, err
	}
	branch := mainBranch()
	if branch == "" {
		return nil, "", errors.New("git finds no main branch here; name a revision with BASE=, or run make lint test")
	}
	files, err = changedSince(branch)
	if err != nil || len(files) > 0 || !exists("HEAD~1") {
		return files, "the merge base with " + branch, err
	}
	files, err = changedSince("HEAD~1")
	return files, "the commit before the last, because nothing differs from " + branch, err
}

func mainBranch() string {
	for _, branch := range []string{"upstream/main", "origin/main", "main"} {
		if exists(branch) {
			return branch
		}
	}
	return ""
}

func exists(revision string) bool {
	_, err := output("git", "rev-parse", "--verify", "--quiet", revision)
	return err == nil
}

func changedSince(revision string) ([]string, error) {
	mergeBase, err := output("git", "merge-base", revision, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("find the merge base with %s: %w", revision, err)
	}
	// With --no-renames, a file that was moved counts in both of its folders.
	tracked, err1 := output("git", "diff", "-z", "--name-only", "--no-renames", mergeBase)
	untracked, err2 := output("git", "ls-files", "-z", "--others", "--exclude-standard")
	return strings.FieldsFunc(tracked+untracked, func(r rune) bool { return r == 0 }), errors.Join(err1, err2)
}
