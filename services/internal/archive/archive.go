// Package archive reads and writes the backup format, which is JSON Lines compressed with gzip. The
// first line is a header, and the batches of each bucket follow in order. The checksum and length
// at the end of the gzip stream reveal a truncated or damaged file.
package archive

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/services/internal/ledger"
)

const (
	format = 1

	// maxLine is large enough for the largest batch, encoded in base64.
	maxLine = 64 << 20
)

// Header describes the contents of a backup.
type Header struct {
	Format  int               `json:"countersign_backup"`
	TakenAt time.Time         `json:"taken_at"`
	Writes  map[string]uint64 `json:"writes"` // the number of writes in each bucket
}

// Total returns the number of writes in all buckets.
func (h Header) Total() (n uint64) {
	for _, writes := range h.Writes {
		n += writes
	}
	return n
}

// Batch is a list of writes that were stored atomically.
type Batch struct {
	Bucket string         `json:"bucket"`
	Writes []ledger.Write `json:"writes"`
}

// Writer writes a backup.
type Writer struct{ zipped *gzip.Writer }

// NewWriter starts a backup by writing its header.
func NewWriter(w io.Writer, h Header) (Writer, error) {
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
	h.Format = format
	return Writer{zipped}, Writer{zipped}.line(h)
}

// Add writes a batch.
func (w Writer) Add(b Batch) error { return w.line(b) }

func (w Writer) line(v any) error {
	data, err := json.Marshal(v, json.Deterministic(true))
	if err == nil {
		_, err = w.zipped.Write(append(data, '\n'))
	}
	return err
}

// Close ends the backup.
func (w Writer) Close() error { return w.zipped.Close() }

var errDamaged = errors.New("the backup is cut short or damaged; use another copy")

// Read calls each for every batch of a backup. Damage may be found after some batches have been
// passed on, so the backup is known to be intact only when Read returns nil.
func Read(r io.Reader, each func(Header, Batch) error) (h Header, _ error) {
	zipped, err := gzip.NewReader(r)
	if err != nil {
		return h, errors.New("this is not a backup; countersign backup makes one")
	}
	lines := bufio.NewScanner(zipped)
	lines.Buffer(nil, maxLine)
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &h) != nil || h.Format < 1 {
		return h, errors.New("this is not a backup, or its start is damaged")
	} else if h.Format > format {
		return h, fmt.Errorf("the backup is in a newer format than this release reads (%d, not %d); use the release that wrote it, or a later one", h.Format, format)
	}
	seen := map[string]uint64{}
	for lines.Scan() {
		var b Batch
		if json.Unmarshal(lines.Bytes(), &b) != nil || len(b.Writes) == 0 {
			return h, errDamaged
		}
		seen[b.Bucket] += uint64(len(b.Writes))
		if seen[b.Bucket] > h.Writes[b.Bucket] {
			return h, errDamaged
		}
		if err := each(h, b); err != nil {
			return h, err
		}
	}
	for bucket, writes := range h.Writes {
		if seen[bucket] != writes {
			return h, errDamaged
		}
	}
	if lines.Err() != nil {
		return h, errDamaged
	}
	return h, nil
}
