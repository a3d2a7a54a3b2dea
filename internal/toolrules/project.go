package toolrules

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// roots returns the folders in which relative path patterns start.
//
// For an allow rule, those are the folder in which the agent was started, and the project around it if the
// rules belong to that project. For a deny or ask rule, they include every folder that could be taken for the
// project, so that it does not matter where the agent was started or has moved to. Each root also has a copy
// in each git worktree.
func (c *Call) roots(home string, strict bool) []string {
	start := filepath.Clean(cmp.Or(c.Root, c.Folder))
	roots := projects(start, home)
	switch {
	case !strict:
		roots = append(roots, projects(c.Folder, home)...)
		if folder := filepath.Dir(c.RulesFile); within(start, folder) && folder != filepath.Clean(home) {
			roots = append(roots, folder)
		}
	case len(roots) > 0 && c.Server == "" && (c.ofRuleSet || c.belongsTo(roots[0])):
		roots = roots[:1]
	default:
		roots = nil
	}
	roots = slices.Compact(slices.Sorted(slices.Values(append(roots, start))))
	for _, root := range roots {
		roots = append(roots, inWorktrees(root)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(roots)))
}

// project returns the root of allow rules that the call is made in.
func (c *Call) project(home string) string {
	roots := slices.DeleteFunc(c.roots(home, true), func(root string) bool { return !within(c.Folder, root) })
	if len(roots) == 0 {
		return cmp.Or(c.Root, c.Folder)
	} else if tops := projects(c.Folder, home); len(tops) > 0 && slices.Contains(roots, tops[0]) {
		return tops[0]
	}
	return roots[len(roots)-1]
}

// belongsTo reports whether the rules file is in a project, or the project's own settings install the hook.
func (c *Call) belongsTo(project string) bool {
	return within(c.RulesFile, project) || slices.ContainsFunc([]string{"settings.json", "settings.local.json"}, func(name string) bool {
		return strings.Contains(smallFile(filepath.Join(project, ".claude", name)), " hook claude-code")
	})
}

func within(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

// projects returns the folders that contain dir and have .git or .claude in them, starting with the
// nearest. The home folder has Claude Code's settings for all projects, so it does not count.
func projects(dir, home string) (found []string) {
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir) && dir != filepath.Clean(home); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) || exists(filepath.Join(dir, ".claude")) {
			found = append(found, dir)
		}
	}
	return found
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// inWorktrees returns the folders that correspond to dir in all worktrees of its repository.
func inWorktrees(dir string) (copies []string) {
	top := dir
	for !exists(filepath.Join(top, ".git")) {
		if top == filepath.Dir(top) {
			return nil
		}
		top = filepath.Dir(top)
	}
	// In a linked worktree, .git is a file that names a folder under the repository's .git/worktrees. That
	// folder has a file gitdir, which names the worktree's .git in turn.
	records := filepath.Join(top, ".git", "worktrees")
	if own := pathIn(filepath.Join(top, ".git")); own != "" {
		records = filepath.Dir(own)
	}
	if filepath.Base(records) != "worktrees" {
		return nil
	}
	markers := []string{filepath.Dir(records)}
	entries, _ := os.ReadDir(records) // A repository without linked worktrees lacks the folder.
	for _, entry := range entries {
		markers = append(markers, pathIn(filepath.Join(records, entry.Name(), "gitdir")))
	}
	for _, marker := range markers {
		if filepath.Base(marker) == ".git" && exists(marker) {
			copies = append(copies, filepath.Join(filepath.Dir(marker), strings.TrimPrefix(dir, top)))
		}
	}
	return copies
}

// pathIn returns the absolute form of the path in one of git's small files, or "" if there is no such file.
func pathIn(file string) string {
	name := strings.TrimSpace(strings.TrimPrefix(smallFile(file), "gitdir:"))
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(file), name)
}

// smallFile returns the text of a regular file of up to 1 MiB, and otherwise "".
func smallFile(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	text, _ := os.ReadFile(name) // A file that cannot be read counts as absent.
	return string(text)
}
