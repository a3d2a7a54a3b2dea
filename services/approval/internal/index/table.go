package index

import (
	"hash/maphash"
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/rows"
)

// row has the fields that a list filters on.
type row struct {
	run   ulid.ULID
	class unique.Handle[class]
}

// class has the fields that many rows share, so it is interned.
type class struct {
	state, owner, role, actionOf rows.Interned
	teams                        record.TeamSet
	ended                        bool // it is a run that has ended
}

func classOf(state, owner, role, actionOf string, teams record.TeamSet) class {
	return class{rows.Intern(state), rows.Intern(owner), rows.Intern(role), rows.Intern(actionOf), teams, false}
}

var keySeed = maphash.MakeSeed()

// tagOf returns the tag of the rows that have a key, or 0 for no key. Two keys may have the same tag, so a
// caller must still compare the real key.
func tagOf(key string) uint32 {
	if key == "" {
		return 0
	}
	return max(uint32(maphash.String(keySeed, key)>>32), 1)
}

// Filter selects rows. An empty field matches every row. ActionsOf is the name of a rule set.
// Whatever the fields say, it selects no row that teams hide from By.
type Filter struct {
	By                                        contracts.Principal
	Owner, State, Role, RunID, Key, ActionsOf string
	Unfinished                                bool // selects the runs that have not ended
}

// Requests returns the newest requests that match f.
func (x *Index) Requests(f Filter, w rows.Window) []rows.Match { return x.find(&x.requests, f, w) }

// Runs returns the newest runs that match f. It leaves out the runs of standalone requests.
func (x *Index) Runs(f Filter, w rows.Window) []rows.Match { return x.find(&x.runs, f, w) }

func (x *Index) find(t *rows.Table[row], f Filter, w rows.Window) []rows.Match {
	want := classOf(f.State, f.Owner, f.Role, f.ActionsOf, "")
	run, _ := ulid.Parse(f.RunID) // unused when it is empty
	match := func(r *row) bool {
		if f.RunID != "" && r.run != run {
			return false
		}
		c := r.class.Value()
		return rows.Matches(c.owner, want.owner) && rows.Matches(c.state, want.state) && rows.Matches(c.role, want.role) &&
			rows.Matches(c.actionOf, want.actionOf) && (!f.Unfinished || !c.ended) && c.teams.SeenBy(&f.By, c.owner.Value())
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if f.Key != "" {
		return t.FindTagged(tagOf(f.Key), w, match)
	}
	return t.Find(w, match)
}
