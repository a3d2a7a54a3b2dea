package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// The file "restoring" exists from the first step of a restore until just before its last. It keeps
// a server from starting empty on a folder whose restore was killed before it had opened the store.

func (d Dir) restoring() string { return d.path("restoring") }

// BeginRestore creates the folder if necessary, and records that a restore into it has begun. undo
// removes whatever BeginRestore has created.
func (d Dir) BeginRestore() (undo func() error, _ error) {
	_, err := os.Stat(string(d))
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := d.Create(); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(d.restoring(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return func() error { return nil }, nil
	} else if err != nil {
		return nil, fmt.Errorf("begin the restore: %w", err)
	}
	undo = func() error {
		err := d.EndRestore()
		if isNew {
			_ = os.Remove(string(d)) // This fails, as it should, if the folder is not empty.
		}
		return err
	}
	return undo, errors.Join(file.Sync(), file.Close())
}

// EndRestore removes the record that a restore has begun, if there is one.
func (d Dir) EndRestore() error {
	if err := os.Remove(d.restoring()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// CheckNotRestoring returns an error if a restore into the folder has begun and not finished.
func (d Dir) CheckNotRestoring() error {
	if _, err := os.Lstat(d.restoring()); err == nil {
		return fmt.Errorf("a restore into %s has not finished; wait for it, or run countersign restore again, or countersign salvage if that was the command", d)
	}
	return nil
}

// RemoveErased removes the files that may have erased content if a server has used the folder before a restore. Those
// are the summaries, and the local platform's files of the messages that have the given references.
func (d Dir) RemoveErased(references []string) error {
	return errors.Join(os.RemoveAll(d.path("summaries")), d.removeSentFiles(references))
}
