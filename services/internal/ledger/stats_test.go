package ledger_test

import (
	"testing"

	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

// awaitVitals reads the replica's vitals until they are as wanted.
func (r *replica) awaitVitals(wanted func(service.StoreStats) bool) {
	r.site.Helper()
	for {
		store, err := r.env.Stats.Store(r.site.Context())
		if r.site.must(err); wanted(store) {
			return
		}
	}
}

func caughtUp(store service.StoreStats) bool { return store == service.StoreStats{} }

func TestVitalsShowAnIndexThatIsStuck(t *testing.T) {
	r := newSite(t).start()
	r.awaitVitals(caughtUp)
	r.mu.Lock() // the index cannot apply
	r.site.must(r.add("a"))
	r.awaitVitals(func(store service.StoreStats) bool { return store.IndexLag > 0 && store.RelayLag == 0 })
	r.mu.Unlock()
	r.awaitVitals(caughtUp)
}

func TestVitalsShowARelayThatIsStuck(t *testing.T) {
	s := newSite(t)
	r := s.start()
	r.published()
	r.awaitVitals(caughtUp)
	s.must(s.js.DeleteStream(t.Context(), topology.Outbox))
	s.must(r.add("a"))
	s.must(r.Sync(t.Context()))
	r.awaitVitals(func(store service.StoreStats) bool { return store.RelayLag > 0 && store.IndexLag == 0 })
}
