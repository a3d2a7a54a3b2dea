package datadir

import (
	"os"
	"path/filepath"
	"slices"
)

// Contains reports whether path, which need not exist, is the folder or is inside it.
func (d Dir) Contains(path string) bool { return isWithin(path, string(d)) }

// Needs reports whether path is a key or a token in the folder, or is inside its store or its marks.
func (d Dir) Needs(path string) bool {
	tokens, _ := filepath.Glob(d.TokenFile("*")) // A folder whose name is no valid pattern has its tokens left out.
	needed := append([]string{
		d.Store(), d.Marks(), string(d.Compacting()), d.path("compacted"),
		d.KeysFile(), d.auditKeyFile(), d.AuditPublicKeyFile(),
	}, tokens...)
	return slices.ContainsFunc(needed, func(file string) bool { return isWithin(path, file) })
}

// isWithin reports whether path, which need not exist, is the given file or folder, or is inside it.
func isWithin(path, folder string) bool {
	outer, err := os.Stat(folder)
	if err != nil {
		return false
	}
	path, _ = filepath.Abs(path)
	for previous := ""; path != previous; previous, path = path, filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		}
	}
	return false
}
