package inbox

import "sync"

// Banner is a line of text that every page shows to people who are signed in. The zero Banner is empty. It is
// safe for concurrent use.
type Banner struct {
	mu      sync.Mutex
	text    string
	changed chan struct{}
}

// Set replaces the text, also on the pages that are open. An empty text removes the banner.
func (b *Banner) Set(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changed != nil {
		close(b.changed)
	}
	b.text, b.changed = text, nil
}

// get returns the text, and a channel that is closed when the text is replaced.
func (b *Banner) get() (text string, changed <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changed == nil {
		b.changed = make(chan struct{})
	}
	return b.text, b.changed
}
