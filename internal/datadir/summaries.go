package datadir

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Summaries is the folder of one service's summaries, which the service can rebuild from its
// records. Each file is named after the last revision before the ones that it covers.
type Summaries string

// Summaries returns the service's folder, which may not exist.
func (d Dir) Summaries(service string) Summaries {
	return Summaries(filepath.Join(d.path("summaries"), service))
}

func (s Summaries) file(after uint64) string {
	return filepath.Join(string(s), strconv.FormatUint(after, 10))
}

// Save writes a file, with a checksum before its data.
func (s Summaries) Save(after uint64, data []byte) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	sum := sha256.Sum256(data)
	return write(s.file(after), slices.Concat(sum[:], data), os.Rename)
}

// Read returns a file's data, or nil if it is missing, unreadable or damaged.
func (s Summaries) Read(after uint64) []byte {
	file, err := os.ReadFile(s.file(after))
	if err != nil || len(file) < sha256.Size {
		return nil
	}
	if sum := sha256.Sum256(file[sha256.Size:]); !bytes.HasPrefix(file, sum[:]) {
		return nil
	}
	return file[sha256.Size:]
}

// Discard removes the folder.
func (s Summaries) Discard() error { return os.RemoveAll(string(s)) }
