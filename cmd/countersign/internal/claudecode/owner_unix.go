//go:build unix

package claudecode

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters under sudo, where the user could be left unable to read the file.
func keepOwner(file *os.File, old fs.FileInfo) error {
	owner := old.Sys().(*syscall.Stat_t)
	return file.Chown(int(owner.Uid), int(owner.Gid))
}
