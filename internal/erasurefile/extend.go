package erasurefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
)

// Extend appends to a file the lines that missing returns, and syncs it. It creates the file if there is none. Other
// processes that extend the same file wait their turn.
//
// missing gets what the file has, and the error for its first invalid line, if any. Extend keeps every line, valid or
// not, except a last one that was cut short.
func Extend(ctx context.Context, path string, missing func(has Contents, invalid *LineError) ([]Line, error)) (err error) {
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer lock.Close()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	has, err := Read(file)
	invalid, isLineError := errors.AsType[*LineError](err)
	if err != nil && !isLineError {
		return err
	}
	lines, err := missing(has, invalid)
	if err != nil {
		return err
	}
	if err := appendLines(file, has, lines); err != nil {
		return err
	}
	// The process that wrote the last line may have died before its sync, so the file is synced even if it is complete.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // Not every system can sync a folder.
		_ = folder.Close()
	}
	return file.Sync()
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
