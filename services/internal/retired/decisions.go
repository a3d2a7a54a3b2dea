package retired

import (
	"bytes"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"

	"github.com/countersign/countersign/contracts"
)

// pageBytes is the size of a page's events, before they are compressed, at which the page is ended.
const pageBytes = 1 << 20

// Page describes a body with events whose revisions were removed. The body is JSON Lines, compressed with
// Zstandard. Its events are in the order in which they were stored. The times of different pages can overlap.
type Page struct {
	SHA256 string    `json:"sha256"`
	Events int       `json:"events"`
	From   time.Time `json:"from"` // the time of its earliest event
}

// The constructors fail only for an invalid option.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder { e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)); return e })
	decoder = sync.OnceValue(func() *zstd.Decoder { d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)); return d })
)

// Read loads a page's events.
func (p Page) Read(load Load) (events []contracts.Event, _ error) {
	data, err := load(p.SHA256)
	if err != nil {
		return nil, err
	}
	data, err = decoder().DecodeAll(data, nil)
	for line := range bytes.Lines(data) {
		if err == nil {
			events = append(events, contracts.Event{})
			err = json.Unmarshal(line, &events[len(events)-1])
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read the retired decisions in body %s: %w", p.SHA256, err)
	}
	return events, nil
}

// PageWriter packs events into pages.
type PageWriter struct {
	Store Store
	Pages []Page // those that are stored

	page  Page
	lines []byte
}

// Add appends an event to the current page, and stores that page if it is full.
func (w *PageWriter) Add(e contracts.Event) error {
	line, err := json.Marshal(&e)
	if err != nil {
		return err
	}
	if w.page.Events == 0 || e.Time.Before(w.page.From) {
		w.page.From = e.Time
	}
	w.page.Events++
	w.lines = append(append(w.lines, line...), '\n')
	if len(w.lines) < pageBytes {
		return nil
	}
	return w.Flush()
}

// Flush stores the current page, if it has any event.
func (w *PageWriter) Flush() (err error) {
	if w.page.Events == 0 {
		return nil
	}
	w.page.SHA256, err = w.Store(encoder().EncodeAll(w.lines, nil))
	w.Pages, w.page, w.lines = append(w.Pages, w.page), Page{}, w.lines[:0]
	return err
}
