package index

import (
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/search"
	"github.com/countersign/countersign/services/internal/record"
)

// Unread is the content of a pending request that is stored apart from its record, and that a search does not cover yet.
type Unread struct {
	Body    record.Body
	id      ulid.ULID
	isDraft bool
}

// UnreadAdded returns a channel that is notified when the result of [Index.Unread] has grown.
func (x *Index) UnreadAdded() <-chan struct{} { return x.unreadAdded }

// Unread returns the contents that the caller should load and pass to [Index.AddContent].
func (x *Index) Unread() (contents []Unread) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for id, hash := range x.unread {
		about := x.waiting[x.waitingAt[id]].audience.Value().about.Value()
		contents = append(contents, Unread{record.Body{SHA256: hash}, id, about == contracts.AboutDrafts})
	}
	return contents
}

// AddContent lets searches cover a content. It does nothing if the request has been edited or resolved in the meantime.
func (x *Index) AddContent(u Unread, content []byte) {
	text := search.Text(search.Excerpt(content, u.isDraft))
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.unread[u.id] != u.Body.SHA256 {
		return
	}
	delete(x.unread, u.id)
	at := x.waitingAt[u.id]
	read := *x.waiting[at]
	read.text, read.unread = slices.Concat(read.text, text), false
	x.waiting[at] = &read
}
