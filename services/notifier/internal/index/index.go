// Package index is what one replica of the notifier keeps in memory: a row for each
// callback, for lists, and the schedulers.
//
// It follows the bucket, so it may be behind. It proposes, and the rules decide.
package index

import (
	"sync"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

// Index is safe for concurrent use.
type Index struct {
	notices   *scheduler.Scheduler
	endpoints map[string]*scheduler.Scheduler

	mu        sync.Mutex
	callbacks rows.Table[row]
}

type row struct{ stuck bool }

// New returns an empty index. Each endpoint has an scheduler of its own, so that one
// which hangs holds up no other. That of "" takes the names that are not configured.
func New(notices *scheduler.Scheduler, endpoints map[string]*scheduler.Scheduler) *Index {
	return &Index{notices: notices, endpoints: endpoints}
}

// Apply takes in the records of one write.
func (x *Index) Apply(entries []ledger.Entry[rules.Record]) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, e := range entries {
		if c := e.State.Callback; c != nil {
			x.applyCallback(c, e.Revision)
		}
		if later := e.State.Later; later != nil {
			id := ulid.MustParse(later.Notice.ID)
			x.notices.Set(id, id, later.Due)
		}
	}
}

func (x *Index) applyCallback(c *rules.Callback, revision uint64) {
	id := ulid.MustParse(c.Resolution.ID) // the ledger has validated it
	if c.Pending() {
		x.callbacks.Add(id, revision)
	}
	x.callbacks.Set(id, row{stuck: c.Stuck()}, !c.Pending())
	x.Schedule(c, c.Tries)
}

// Schedule puts a callback's next attempt on its endpoint's scheduler, or takes it off.
func (x *Index) Schedule(c *rules.Callback, t rules.Tries) {
	endpoint, configured := x.endpoints[c.Resolution.Callback]
	if !configured {
		endpoint = x.endpoints[""]
	}
	var due time.Time
	if c.Pending() {
		due = c.Due(t)
	}
	id := ulid.MustParse(c.Resolution.ID)
	endpoint.Set(id, id, due)
}

// Callbacks returns the requests of the newest callbacks in w, or of those that are stuck.
func (x *Index) Callbacks(stuck bool, w rows.Window) []rows.Match {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.callbacks.Find(w, func(r *row) bool { return r.stuck || !stuck })
}
