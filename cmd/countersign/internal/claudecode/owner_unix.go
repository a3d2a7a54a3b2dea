//go:build unix

package claudecode

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives file the owner and group of old. Without this, installing under sudo could leave
// the user unable to read the file.
func keepOwner(file *os.File, old fs.FileInfo) error {
	owner := old.Sys().(*syscall.Stat_t)
	return file.Chown(int(owner.Uid), int(owner.Gid))
}
