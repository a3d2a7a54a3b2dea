package index

import (
	"maps"
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/rows"
)

// parties indexes the recorded counterparties by their destinations.
type parties struct {
	table  rows.Table[bool]    // whether the counterparty is recorded, and not erased
	places map[string][]string // the thread keys of each counterparty's destinations
	owners sets                // the counterparties of each thread key
}

func newParties() parties { return parties{places: map[string][]string{}, owners: sets{}} }

func (p *parties) apply(c *contracts.Counterparty, revision uint64) {
	id := rules.CounterpartyID(c.Name)
	p.erase(id)
	p.table.Add(ulid.MustParse(id), revision)
	p.table.Set(ulid.MustParse(id), true, false)
	p.places[id] = nil
	for _, d := range c.Destinations {
		p.places[id] = append(p.places[id], rules.ThreadKey(d))
		p.owners.set(rules.ThreadKey(d), id, true)
	}
}

func (p *parties) erase(id string) {
	p.table.Set(ulid.MustParse(id), false, false)
	for _, place := range p.places[id] {
		p.owners.set(place, id, false)
	}
	delete(p.places, id)
}

// CounterpartyIDs returns the ids of all recorded counterparties, in no particular order.
func (x *Index) CounterpartyIDs() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Collect(maps.Keys(x.parties.places))
}

// Counterparties returns the newest counterparties.
func (x *Index) Counterparties(w rows.Window) []rows.Match {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.parties.table.Find(w, func(recorded *bool) bool { return *recorded })
}

// Matching returns the ids of the recorded counterparties that have the given name, or that have
// the destination's thread or its whole channel among their destinations.
func (x *Index) Matching(name string, d contracts.Destination) []string {
	named, ids := rules.CounterpartyID(name), map[string]struct{}{}
	x.mu.Lock()
	defer x.mu.Unlock()
	if _, recorded := x.parties.places[named]; recorded {
		ids[named] = struct{}{}
	}
	maps.Copy(ids, x.parties.owners[rules.ThreadKey(d)])
	d.Thread = ""
	maps.Copy(ids, x.parties.owners[rules.ThreadKey(d)])
	return slices.Sorted(maps.Keys(ids))
}
