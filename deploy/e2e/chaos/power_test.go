//go:build chaos

package chaos

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

const pageSize = 4096

// disk works out what a power cut may do to the data folder, from the server's journal of its syncs.
//
// It takes a file to be safe up to the size that it had at its last sync, since NATS appends to its
// blocks and replaces other files by renaming. A name is safe once its folder has been synced. Unless
// strictNames is set, syncing a file also makes its name and the names of its folders safe, as it does
// on ext4. Removals and truncations always last.
//
// A compaction moves files and folders to other folders. Such a move happens whole or not at all, and is safe once
// the folder that it leads to has been synced.
type disk struct {
	data, journal string
	strictNames   bool

	sizes map[uint64]int64             // how much of each file is safe, by inode
	names map[string]map[string]uint64 // the safe names of each folder, with their inodes
	moves []synced                     // those that are not safe, in their order
}

func (d *disk) addName(path string, inode uint64) {
	folder := filepath.Dir(path)
	if d.names[folder] == nil {
		d.names[folder] = map[string]uint64{}
	}
	d.names[folder][filepath.Base(path)] = inode
}

// synced is one line of the journal.
type synced struct {
	Path  string
	Inode uint64
	Size  int64
	Names map[string]uint64 // nil for a file
	From  string            // set if the line is about a move to Path, and not about a sync
}

func inodeOf(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// pinned returns the path of the journal's link to a file.
func (d *disk) pinned(inode uint64) string {
	return filepath.Join(d.journal, strconv.FormatUint(inode, 10))
}

// settle starts a new journal, in which everything that the data folder has is safe. The server must
// not be running.
func (d *disk) settle() error {
	if err := errors.Join(os.RemoveAll(d.journal), os.MkdirAll(d.journal, 0o700), os.MkdirAll(d.data, 0o700)); err != nil {
		return err
	}
	d.sizes, d.names, d.moves = map[uint64]int64{}, map[string]map[string]uint64{}, nil
	return d.walk(func(path string, info fs.FileInfo) error {
		d.addName(path, inodeOf(info))
		if info.IsDir() {
			return nil
		}
		d.sizes[inodeOf(info)] = info.Size()
		if err := os.Link(path, d.pinned(inodeOf(info))); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	})
}

func (d *disk) walk(each func(path string, info fs.FileInfo) error) error {
	return filepath.Walk(d.data, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == d.data {
			return err
		}
		return each(path, info)
	})
}

func (d *disk) readJournal() error {
	log, err := os.ReadFile(filepath.Join(d.journal, "log"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range bytes.Lines(log) {
		var s synced
		if json.Unmarshal(line, &s) != nil { // A kill interrupted the line, so the sync had not returned.
			continue
		}
		if s.From != "" {
			d.move(s)
			continue
		}
		if s.Names != nil {
			d.names[s.Path] = s.Names
			d.moves = slices.DeleteFunc(d.moves, func(m synced) bool { return filepath.Dir(m.Path) == s.Path })
			continue
		}
		d.sizes[s.Inode] = s.Size
		if !d.strictNames {
			d.addName(s.Path, s.Inode)
			for folder := filepath.Dir(s.Path); len(folder) > len(d.data); folder = filepath.Dir(folder) {
				d.addName(folder, 0) // Nothing looks at a folder's inode.
			}
		}
	}
	return nil
}

// move notes a move, after which the names within a folder are as safe as they were before. The earlier paths keep their
// names, because the move may yet be undone.
func (d *disk) move(m synced) {
	d.moves = append(d.moves, m)
	maps.DeleteFunc(d.names, func(folder string, _ map[string]uint64) bool { return strings.HasPrefix(folder+"/", m.Path+"/") })
	for folder, names := range maps.Clone(d.names) {
		if strings.HasPrefix(folder+"/", m.From+"/") {
			d.names[m.Path+strings.TrimPrefix(folder, m.From)] = maps.Clone(names)
		}
	}
}

// undoMoves takes back some of the moves that are not safe, and brings back any file that they replaced.
func (d *disk) undoMoves(random *rand.Rand, lost func(what, path string)) error {
	for _, m := range slices.Backward(d.moves) {
		if info, err := os.Lstat(m.Path); err != nil || inodeOf(info) != m.Inode { // It did not happen, or has been overtaken.
			continue
		}
		if random.IntN(2) == 0 || os.Rename(m.Path, m.From) != nil { // The folder that it came from may be removed.
			d.addName(m.Path, m.Inode)
			continue
		}
		lost("a move", m.Path)
		if replaced, named := d.names[filepath.Dir(m.Path)][filepath.Base(m.Path)]; named && replaced != m.Inode {
			if err := os.Link(d.pinned(replaced), m.Path); err != nil && !errors.Is(err, fs.ErrNotExist) { // A folder is not pinned.
				return err
			}
		}
	}
	return nil
}

// cut leaves what was safe in the data folder, and an arbitrary part of the rest. It tells lost about
// each loss. The server must not be running.
func (d *disk) cut(random *rand.Rand, lost func(what, path string)) error {
	if err := d.readJournal(); err != nil {
		return err
	}
	if err := d.undoMoves(random, lost); err != nil {
		return err
	}
	err := d.walk(func(path string, info fs.FileInfo) error {
		inode, named := d.names[filepath.Dir(path)][info.Name()]
		switch {
		case !named && random.IntN(3) == 0:
			lost("a new name", path)
			if err := os.RemoveAll(path); err != nil || !info.IsDir() {
				return err
			}
			return filepath.SkipDir
		case info.IsDir():
			return nil
		// A block with another inode belongs to a new stream, and did not replace the earlier one.
		case named && inode != inodeOf(info) && filepath.Ext(path) != ".blk" && random.IntN(2) == 0:
			if earlier, err := os.ReadFile(d.pinned(inode)); err == nil {
				lost("a rename", path)
				kept := keep(random, earlier, d.sizes[inode])
				return errors.Join(os.Remove(path), os.WriteFile(path, kept, 0o600))
			}
		}
		if info.Size() <= d.sizes[inodeOf(info)] {
			return nil
		}
		written, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		kept := keep(random, written, d.sizes[inodeOf(info)])
		if !bytes.Equal(kept, written) {
			lost("unsynced data", path)
		}
		return os.WriteFile(path, kept, 0o600)
	})
	return errors.Join(err, d.settle())
}

// checkSyncedAtStart checks that the server has synced a bucket to which it has not written. The disk must have counted
// none of it as safe when the server started, as if the previous server had been killed before a sync.
func (tr *trial) checkSyncedAtStart() {
	rig.Must(tr.t, tr.disk.readJournal())
	block := rig.Got(os.Stat(filepath.Join(tr.data, "jetstream/COUNTERSIGN/streams/KV_countersign_identity/msgs/1.blk")))(tr.t)
	if tr.disk.sizes[inodeOf(block)] < block.Size() {
		tr.breach(nothingLost, "the server answers from writes that a power cut could still lose")
	}
}

// keep returns what remains of a file whose first safe bytes were synced. The file has any length
// from that to its full one, and any of the later pages may read as zeros.
func keep(random *rand.Rand, written []byte, safe int64) []byte {
	from := min(int(safe), len(written))
	length := pick(random, from, len(written), from+random.IntN(len(written)-from+1))
	kept, lossRate := bytes.Clone(written[:length]), pick(random, 0, 0.1, 0.5)
	for from < length {
		end := min(from-from%pageSize+pageSize, length)
		if random.Float64() < lossRate {
			clear(kept[from:end])
		}
		from = end
	}
	return kept
}
