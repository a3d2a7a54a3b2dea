package index

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/search"
	"github.com/countersign/countersign/services/internal/record"
)

// Unread is the content of a pending request that is stored apart from its record, and that a search does not cover yet.
type Unread struct {
	Body    record.Body
	of      Queued
	isDraft bool
}

// UnreadAdded returns a channel that is notified when the result of [Index.Unread] has grown.
func (x *Index) UnreadAdded() <-chan struct{} { return x.unreadAdded }

// Unread returns the contents that the caller should load and pass to [Index.AddContent].
func (x *Index) Unread() (contents []Unread) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for id, hash := range x.unread {
		w := &x.waiting[x.waitingAt[id]]
		contents = append(contents, Unread{record.Body{SHA256: hash}, w.Queued, w.audience.Value().about.Value() == contracts.AboutDrafts})
	}
	// In this order, the contents are near each other on disk, and their texts end up near each other in memory.
	slices.SortFunc(contents, func(a, b Unread) int { return cmp.Compare(a.of.revision, b.of.revision) })
	return contents
}

// AddContent lets searches cover a content. It does nothing if the request has been edited or resolved in the meantime.
func (x *Index) AddContent(u Unread, content []byte) {
	text := search.Text(search.Excerpt(content, u.isDraft))
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.unread[u.of.id] != u.Body.SHA256 {
		return
	}
	delete(x.unread, u.of.id)
	w := &x.waiting[x.waitingAt[u.of.id]]
	w.text, w.unread = slices.Concat(w.text, text), false
}
