package systemtest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/countersign/countersign/services/internal/blocks"
	"github.com/countersign/countersign/services/internal/packed"
)

// unpacked returns the JSON of a record's stored value.
func (w *world) unpacked(value []byte) []byte {
	w.Helper()
	return got(packed.Unpack(value))(w)
}

// folderTexts returns the text of each file in the data folder, by its path. Reading the files alone could miss some
// text, so the folder of each stream's blocks stands for the stream's messages, unpacked.
func (w *world) folderTexts() map[string]string {
	texts := map[string]string{}
	// A running server replaces and removes files, so errors are ignored.
	_ = filepath.WalkDir(string(w.cfg.Dir), func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		if filepath.Base(path) == "msgs" {
			_ = blocks.Stream(filepath.Dir(path)).Scan(func(m *blocks.Message) error {
				data, _ := packed.Unpack(m.Data)
				text = fmt.Appendf(text, "%s %s\n", m.Subject, data)
				return nil
			})
		}
		texts[path] = path + "\n" + string(text)
		return nil
	})
	return texts
}

func (w *world) folderText() string {
	return strings.Join(slices.Collect(maps.Values(w.folderTexts())), "\n")
}

// filesWith returns the paths in the data folder that contain a text.
func (w *world) filesWith(text string) (found []string) {
	for path, content := range w.folderTexts() {
		if strings.Contains(content, text) {
			found = append(found, path)
		}
	}
	return found
}

func isNoTokenFile(path string) bool { return filepath.Ext(path) != ".token" }
