package claudecode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const maxSettings = 8 << 20

// IsManaged reports whether path names a file of managed settings, which an administrator writes for every
// user of a machine.
func IsManaged(path string) bool {
	return filepath.Base(path) == "managed-settings.json" || filepath.Base(filepath.Dir(path)) == "managed-settings.d"
}

// Install merges the hook into the settings file at path, and creates the file if it does not
// exist. It replaces the file atomically. If path is a symbolic link, it replaces the link's target
// and keeps the link.
func (h Hook) Install(path string) (changed bool, warnings []string, err error) {
	old, info, err := readSettings(path)
	if err != nil {
		return false, nil, err
	}
	merged, warnings, err := h.Merge(old)
	if err != nil {
		return false, nil, fmt.Errorf("%s:%w", path, err)
	} else if bytes.Equal(merged, old) {
		return false, warnings, nil
	}
	if info == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	} else {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return false, nil, err
	}
	return true, warnings, replaceFile(path, merged, info)
}

// readSettings returns the content and the FileInfo of a settings file. Both are nil if the file
// does not exist.
func readSettings(path string) ([]byte, fs.FileInfo, error) {
	// Open the file for writing too, so that a read-only file is an error. The later rename would
	// not respect that.
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if target, err := os.Readlink(path); err == nil {
			return nil, nil, fmt.Errorf("%s is a link to %s, which does not exist; create that, or remove the link", path, target)
		}
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxSettings {
		return nil, nil, fmt.Errorf("%s is not a file of up to %d MiB; check that it is the settings file", path, maxSettings>>20)
	}
	data, err := io.ReadAll(file)
	return data, info, err
}

// replaceFile writes a file atomically. If old is not nil, the new file gets its mode and owner.
// Otherwise only its owner can read it, unless it holds managed settings.
func replaceFile(path string, data []byte, old fs.FileInfo) error {
	tmp, err := os.CreateTemp(filepath.Dir(path), ".countersign-*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.Write(data)
	if old != nil {
		err = errors.Join(err, keepOwner(tmp, old), tmp.Chmod(old.Mode().Perm()))
	} else if IsManaged(path) {
		err = errors.Join(err, tmp.Chmod(0o644))
	}
	err = errors.Join(err, tmp.Sync(), tmp.Close())
	if err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}
