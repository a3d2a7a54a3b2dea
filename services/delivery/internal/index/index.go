// Package index is what one replica of the delivery service keeps in memory: rows
// for lists, each channel's queue, whose each destination is, and the signals'
// times. It keeps the scheduler, and wakes whoever waits. It holds no draft's text.
//
// It follows the bucket, so it may be behind. It proposes, and the rules decide.
package index

import (
	"sync"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/internal/share"
)

// Index is safe for concurrent use.
type Index struct {
	policy    rules.Policy
	scheduler *scheduler.Scheduler
	wake      func(id string)

	mu          sync.Mutex
	obligations rows.Table[row]
	drafted     map[string]place
	owned       share.Counts // how many of those each principal has
	queues      queues
	parties     parties
	signals     signals
}

// place is a draft's among those that wait.
type place struct {
	owner  string
	stored bool // until then it is a reservation
}

// row is what a list filters on.
type row struct {
	owner, state, claim, platform rows.Interned
	attention                     bool
}

// New returns an empty index. It calls wake with each obligation that changes.
func New(policy rules.Policy, times *scheduler.Scheduler, wake func(id string)) *Index {
	return &Index{
		policy: policy, scheduler: times, wake: wake,
		drafted: map[string]place{}, owned: share.Counts{}, queues: newQueues(policy), parties: newParties(), signals: signals{byID: map[string]*signal{}},
	}
}

// Apply takes in the records of one write, all at once.
func (x *Index) Apply(entries []ledger.Entry[rules.Record]) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, e := range entries {
		switch rec := e.State; {
		case rec.Obligation != nil:
			x.applyObligation(rec.Obligation, e.Revision, e.Held, e.Trace)
		case rec.Slot != nil:
			x.queues.applySlot(rec.Slot)
		case rec.Counterparty != nil:
			x.parties.apply(rec.Counterparty, e.Revision)
		}
	}
}

func (x *Index) applyObligation(o *rules.Obligation, revision uint64, held bool, trace string) {
	id := ulid.MustParse(o.ID) // the ledger has validated it
	if o.Version == 1 {
		x.obligations.Add(id, revision)
	}
	x.obligations.Set(id, row{
		owner: rows.Intern(o.Owner), state: rows.Intern(o.State), claim: rows.Intern(o.Claim.State), platform: rows.Intern(o.Destination.Platform),
		attention: o.NeedsAttention(),
	}, o.Ended() && !o.NeedsAttention() && o.Claim.State != contracts.ClaimUnknown)
	if x.free(o.ID); o.State == contracts.ObligationDrafted {
		x.take(o.ID, place{o.Owner, true})
	}
	x.queues.apply(o, revision, held, trace)
	x.signals.apply(o, revision)
	x.scheduler.Set(id, id, x.policy.Next(o, held))
	x.wake(o.ID)
}

// Obligations returns the newest obligations that match in, of one owner or of any.
func (x *Index) Obligations(owner string, in contracts.ListObligationsInput, w rows.Window) []rows.Match {
	want := row{rows.Intern(owner), rows.Intern(in.State), rows.Intern(in.Claim), rows.Intern(in.Platform), in.Attention}
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.obligations.Find(w, func(r *row) bool {
		return rows.Matches(r.owner, want.owner) && rows.Matches(r.state, want.state) && rows.Matches(r.claim, want.claim) && rows.Matches(r.platform, want.platform) &&
			(r.attention || !want.attention)
	})
}

// Reserve counts an obligation that is about to be stored among the drafted, or
// refuses, so that racing filers cannot both take the last place. If it is not
// stored, the caller must Unreserve.
func (x *Index) Reserve(id, owner string, part share.Percent, bound int) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if _, ok := x.drafted[id]; ok {
		return nil
	}
	if err := x.owned.Check(owner, part, bound, "drafts that wait", "--max-open-drafts"); err != nil {
		return err
	}
	if len(x.drafted) >= bound {
		return contracts.CapacityExceeded.Errorf("%d drafts wait, and --max-open-drafts is %d; decide or revoke some, or raise it", len(x.drafted), bound)
	}
	x.take(id, place{owner: owner})
	return nil
}

// Unreserve gives back a reservation. It leaves the place of a stored draft alone.
func (x *Index) Unreserve(id string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.drafted[id].stored {
		x.free(id)
	}
}

func (x *Index) take(id string, p place) {
	x.drafted[id] = p
	x.owned.Add(p.owner, 1)
}

func (x *Index) free(id string) {
	if p, ok := x.drafted[id]; ok {
		delete(x.drafted, id)
		x.owned.Add(p.owner, -1)
	}
}
