package erasurefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"
)

// File is a file of erasures that a process extends. It remembers what it has read, so that the work for each
// erasure does not grow with the file.
type File struct {
	path string
	turn *semaphore.Weighted

	// The fields below describe the file when it was last synced. It was then complete, and had no invalid line.
	synced fs.FileInfo // nil if there is no such state
	end    []byte      // its last bytes
	has    map[string]bool
}

// endSize is how many bytes show whether a file still begins with what was read. It is enough for the id of a usual line.
const endSize = 4096

// At returns the file at path, which need not exist.
func At(path string) *File { return &File{path: path, turn: semaphore.NewWeighted(1)} }

// Extend appends the lines that missing returns, and syncs the file. It creates the file if there is none. Other
// processes that extend the same file wait their turn.
//
// missing gets the ids that the file has, and the error for its first invalid line, if any. Extend keeps every line,
// valid or not, except a last one that was cut short.
func (f *File) Extend(ctx context.Context, missing func(has map[string]bool, invalid *LineError) ([]Line, error)) (err error) {
	if err := f.turn.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("lock %s: %w", f.path, err)
	}
	defer f.turn.Release(1)
	lock := flock.New(f.path+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", f.path, err)
	}
	defer lock.Close()
	file, err := os.OpenFile(f.path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	earlier := f.synced
	f.synced = nil
	tail, resumed, err := f.readOn(file, earlier)
	invalid, isLineError := errors.AsType[*LineError](err)
	if err != nil && !isLineError {
		return err
	}
	f.note(tail.Lines)
	lines, err := missing(f.has, invalid)
	if err != nil {
		return err
	}
	if err := appendLines(file, tail, lines); err != nil {
		return err
	}
	f.note(lines)
	now, err := file.Stat()
	if err != nil {
		return err
	}
	if !resumed {
		if folder, err := os.Open(filepath.Dir(f.path)); err == nil {
			_ = folder.Sync() // Not every system can sync a folder.
			_ = folder.Close()
		}
	}
	// The process that wrote the last line may have died before its sync, so the lines of others are synced too.
	if !resumed || now.Size() > earlier.Size() {
		if err := file.Sync(); err != nil {
			return err
		}
	}
	if f.end = endOf(file, now.Size()); invalid == nil && bytes.HasSuffix(f.end, []byte("\n")) {
		f.synced = now
	}
	return nil
}

// readOn reads what has been appended since the earlier state. If the file has changed in another way, it reads all of it.
func (f *File) readOn(file *os.File, earlier fs.FileInfo) (tail Contents, resumed bool, _ error) {
	now, err := file.Stat()
	if err != nil {
		return tail, false, err
	}
	from := int64(0)
	if resumed = earlier != nil && os.SameFile(earlier, now) && bytes.Equal(endOf(file, earlier.Size()), f.end); resumed {
		from = earlier.Size()
	} else {
		f.has = map[string]bool{}
	}
	tail, err = Read(io.NewSectionReader(file, from, now.Size()-from))
	return tail, resumed, err
}

func (f *File) note(lines []Line) {
	for _, line := range lines {
		f.has[line.ID] = true
	}
}

// endOf returns the last bytes that a file had at the given size, or fewer if it cannot read them.
func endOf(file *os.File, size int64) []byte {
	end := make([]byte, min(size, endSize))
	n, _ := file.ReadAt(end, size-int64(len(end)))
	return end[:n]
}

func appendLines(file *os.File, has Contents, lines []Line) error {
	if len(lines) == 0 {
		return nil
	}
	var data []byte
	if has.unterminated {
		data = append(data, '\n')
	}
	for _, line := range lines {
		encoded, err := json.Marshal(line)
		if err != nil {
			return err
		}
		data = append(append(data, encoded...), '\n')
	}
	end, err := file.Seek(-int64(has.tornBytes), io.SeekEnd)
	if err == nil {
		err = file.Truncate(end)
	}
	if err == nil {
		_, err = file.Write(data)
	}
	return err
}
