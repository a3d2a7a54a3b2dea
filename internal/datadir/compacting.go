package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A compaction builds the new store in the folder "compacting", which counts for nothing. Renaming that folder to
// "compacted" commits it. From then on the new store is the one that counts, and whoever locks the data folder next
// finishes the swap. Each step of that can be repeated, so a crash leaves the old store or the new one.

// Compacting returns the data folder in which a compaction builds the new store.
func (d Dir) Compacting() Dir { return Dir(d.path("compacting")) }

// Compacted returns the data folder that has the new store between the commit and the end of the swap, and whether
// it exists.
func (d Dir) Compacted() (_ Dir, exists bool) {
	_, err := os.Stat(d.path("compacted"))
	return Dir(d.path("compacted")), err == nil
}

// DiscardCompaction removes a new store that was not committed.
func (d Dir) DiscardCompaction() error {
	if err := os.RemoveAll(string(d.Compacting())); err != nil {
		return fmt.Errorf("remove an unfinished compaction: %w", err)
	}
	return nil
}

// SaveClusterCompaction records that the folder has the new store of a cluster, and the id of that compaction.
func (d Dir) SaveClusterCompaction(id string) error {
	return write(d.path("for-cluster"), []byte(id), os.Rename)
}

// ClusterCompaction returns the id that SaveClusterCompaction recorded, or "".
func (d Dir) ClusterCompaction() string {
	id, _ := os.ReadFile(d.path("for-cluster")) // The new store of an embedded server has none.
	return string(id)
}

func (d Dir) unwanted() string { return d.path("unwanted-files") }

// CommitCompaction makes the new store the one that counts. references names the messages whose files the swap
// removes from sent/. No server may have the new store open.
func (d Dir) CommitCompaction(references []string) error {
	staged := d.Compacting()
	if err := write(staged.unwanted(), []byte(strings.Join(references, "\n")), os.Rename); err != nil {
		return err
	}
	// NATS syncs neither its folders nor the callers' event stream.
	err := filepath.WalkDir(string(staged), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.IsDir() {
			return syncFolder(path)
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0) //nolint:gosec // nobody else writes in this folder
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
	if err == nil {
		committed, _ := d.Compacted()
		err = os.Rename(string(staged), string(committed))
	}
	if err != nil {
		return fmt.Errorf("commit the compaction: %w", err)
	}
	return syncFolder(string(d))
}

// SwapStore puts a committed store in the place of the embedded one, unless that has been done. carried names the
// folders within the old store that move to the new one as they are.
func (d Dir) SwapStore(carried ...string) error {
	committed, _ := d.Compacted()
	if _, err := os.Stat(committed.Store()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, folder := range carried {
		if err := move(filepath.Join(d.Store(), folder), filepath.Join(committed.Store(), folder)); err != nil {
			return err
		}
	}
	if err := move(d.Store(), committed.path("old")); err != nil {
		return err
	}
	return move(committed.Store(), d.Store())
}

// move renames a file or a folder, if it exists, and makes that durable.
func move(from, to string) error {
	if _, err := os.Lstat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.Rename(from, to); err != nil {
		return fmt.Errorf("swap the store: %w", err)
	}
	return errors.Join(syncFolder(filepath.Dir(to)), syncFolder(filepath.Dir(from)))
}

// EndCompaction takes over the marks of the committed store, and removes every file that may have bytes of the old one.
// The new store must be in use.
func (d Dir) EndCompaction() error {
	committed, _ := d.Compacted()
	var errs []error
	if err := os.MkdirAll(d.Marks(), 0o700); err != nil {
		return err
	}
	for _, service := range committed.MarkedServices() {
		errs = append(errs, move(committed.markFile(service), d.markFile(service)))
	}
	errs = append(errs, os.RemoveAll(d.path("summaries")), move(committed.path("summaries"), d.path("summaries")))
	errs = append(errs, os.RemoveAll(d.path("set-aside")), d.removeSent(committed.unwanted()))
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("finish the compaction: %w", err)
	}
	// What is left counts for nothing, and must not look like a committed store while it is being removed.
	if err := d.DiscardCompaction(); err != nil {
		return err
	}
	if err := move(string(committed), string(d.Compacting())); err != nil {
		return err
	}
	return d.DiscardCompaction()
}

// removeSent removes the local platform's files of the messages whose references a file lists.
func (d Dir) removeSent(list string) error {
	listed, err := os.ReadFile(list)
	if err != nil {
		return err
	}
	return d.removeSentFiles(strings.Fields(string(listed)))
}

func (d Dir) removeSentFiles(references []string) error {
	unwanted := map[string]bool{}
	for _, reference := range references {
		unwanted[reference+".json"] = true
	}
	files, err := os.ReadDir(d.Sent())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for i := 0; i < len(files) && err == nil; i++ {
		if _, name, _ := strings.Cut(files[i].Name(), "-"); unwanted[name] {
			err = os.Remove(filepath.Join(d.Sent(), files[i].Name()))
		}
	}
	return errors.Join(err, syncFolder(d.Sent()))
}

// StoreSize returns the number of bytes in the files of the embedded store.
func (d Dir) StoreSize() (size int64) {
	_ = filepath.WalkDir(d.Store(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil // A running server removes files at any time.
	})
	return size
}
