package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Mark records how far a service's buckets are known to have been written. It is kept outside the
// store, because NATS would silently serve a store that has lost its last writes.
type Mark struct {
	RestoredAt  time.Time `json:"restored_at,omitzero"` // when the store was last restored
	Compactions int       `json:"compactions,omitzero"` // how often the store had been compacted
	Records     uint64    `json:"records"`
	Bodies      uint64    `json:"bodies"`
}

// Marks returns the folder that contains the marks.
func (d Dir) Marks() string { return d.path("marks") }

func (d Dir) markFile(service string) string { return filepath.Join(d.Marks(), service+".json") }

// Mark reads a service's mark. It returns the zero Mark if there is none.
func (d Dir) Mark(service string) (m Mark, _ error) {
	if err := readJSON(d.markFile(service), &m); err != nil && !errors.Is(err, fs.ErrNotExist) {
		const advice = "use countersign salvage, or remove the file if you know that the store has lost nothing"
		return m, fmt.Errorf("%w, so the loss of recent writes cannot be noticed; %s", err, advice)
	}
	return m, nil
}

// MarkedServices returns the names of the services that have a mark.
func (d Dir) MarkedServices() (services []string) {
	files, _ := os.ReadDir(d.Marks()) // Mark reports a folder that cannot be read
	for _, file := range files {
		if service, isMark := strings.CutSuffix(file.Name(), ".json"); isMark {
			services = append(services, service)
		}
	}
	return services
}

// SaveMark writes a service's mark.
func (d Dir) SaveMark(service string, m Mark) error {
	data, err := json.Marshal(m)
	if err == nil {
		err = os.MkdirAll(d.Marks(), 0o700)
	}
	if err != nil {
		return err
	}
	return write(d.markFile(service), append(data, '\n'), os.Rename)
}
