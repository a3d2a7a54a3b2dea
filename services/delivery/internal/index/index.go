// Package index is the in-memory index of one replica of the delivery service. It has the rows for
// lists, the queue of each channel, the counterparty of each destination, the times of signals, and what has
// happened to each text.
// It also sets the scheduler's timers, and wakes waiting callers. It contains no draft's text.
//
// The index follows the bucket, so it may be out of date. The rules make every decision from the
// stored record.
package index

import (
	"cmp"
	"sync"
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/share"
)

// Index is the delivery service's index. It is safe for concurrent use.
type Index struct {
	policy    rules.Policy
	scheduler *scheduler.Scheduler
	wake      func(id string)
	keyed     rules.Keyer

	mu          sync.Mutex
	obligations rows.Table[row]
	drafted     map[string]usage
	asked       map[string]string   // the channel of each drafted obligation, by the id of its request
	owned       share.Counts        // the number of drafted obligations of each principal
	signers     map[string][]string // who approved each message that can still be revoked
	queues      queues
	parties     parties
	signals     signals
	texts       texts
	attention   attention
	subjects    subjects
}

// usage is one draft's use of the limit on open drafts.
type usage struct {
	owner  string
	teams  record.TeamSet
	stored bool // the index has seen the draft; until then it is merely reserved
}

// row has the fields that a list filters on.
type row struct {
	readers      unique.Handle[rules.Readers]
	state, claim rows.Interned
	attention    bool
}

// New returns an empty index. It calls wake with each obligation that changes. Only queries call keyed, so
// it need not work during the replay at the start.
func New(policy rules.Policy, times *scheduler.Scheduler, wake func(id string), keyed rules.Keyer) *Index {
	return &Index{
		policy: policy, scheduler: times, wake: wake, keyed: keyed,
		drafted: map[string]usage{}, asked: map[string]string{}, owned: share.Counts{}, signers: map[string][]string{},
		queues: newQueues(policy), parties: newParties(), texts: newTexts(), signals: signals{byID: map[string]*signal{}},
		attention: newAttention(), subjects: newSubjects(),
	}
}

// Apply applies the records of one write to the index atomically.
func (x *Index) Apply(entries []ledger.Entry[rules.Record]) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, e := range entries {
		switch rec := e.State; {
		case rec.Obligation != nil:
			x.applyObligation(rec.Obligation, e.Revision, e.Born > 0, e.Held, e.Trace)
		case rec.Slot != nil:
			x.queues.applySlot(rec.Slot)
		case rec.Filing != nil:
			x.texts.applyFiling(rec.Filing)
			if e.Born > 0 {
				x.subjects.applyFiling(rec.Filing)
			}
		case rec.Upload != nil:
			x.subjects.applyUpload(rec.Upload)
		case rec.ErasedCounterparty != nil:
			x.parties.erase(rec.ErasedCounterparty.ID)
		case rec.Health != nil:
			x.queues.platform(rec.Health.Platform).health = *rec.Health
			service.Notify(x.queues.changed[rec.Health.Platform])
		case rec.Counterparty != nil:
			x.parties.apply(rec.Counterparty, e.Revision)
		}
	}
}

func (x *Index) applyObligation(o *rules.Obligation, revision uint64, isNew, held bool, trace string) {
	id := ulid.MustParse(o.ID) // the ledger has validated it
	if isNew {
		x.obligations.Add(id, revision)
	}
	r := row{readers: unique.Make(x.policy.Readers(o)), state: rows.Intern(o.State), claim: rows.Intern(o.Claim.State), attention: o.NeedsAttention()}
	mayChange := o.Claim.State == contracts.ClaimUnknown || (o.ClosedReason == contracts.ClosedSendByPassed && o.Decision == nil)
	x.obligations.Set(id, r, o.Ended() && !r.attention && !mayChange)
	x.attention.apply(o, r)
	for settled, r := range x.texts.apply(o, r) {
		r.attention = false
		x.obligations.Set(ulid.MustParse(settled), r, true)
		x.attention.remove(settled)
	}
	x.subjects.apply(o, isNew || (o.State == contracts.ObligationDrafted && x.asked[o.Draft.ApprovalID] == ""))
	x.free(o.ID)
	delete(x.asked, o.Draft.ApprovalID)
	delete(x.asked, o.Draft.Replaces)
	if o.State == contracts.ObligationDrafted {
		x.take(o.ID, usage{o.Owner, record.SetOf(o.Teams), true})
		x.asked[o.Draft.ApprovalID] = rules.ChannelKey(o.Destination)
	}
	delete(x.signers, o.ID)
	if signers := o.RevocableSigners(); len(signers) > 0 {
		x.signers[o.ID] = signers
	}
	x.queues.apply(o, r.readers, revision, held, trace)
	x.signals.apply(o, r.readers, revision)
	x.scheduler.Set(id, id, x.policy.Next(o, held))
	x.wake(o.ID)
}

// Obligations returns the newest obligations that match in, and that by may read.
func (x *Index) Obligations(by contracts.Principal, in contracts.ListObligationsInput, w rows.Window) []rows.Match {
	state, claim := rows.Intern(in.State), rows.Intern(in.Claim)
	var last unique.Handle[rules.Readers]
	var wanted bool
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.obligations.Find(w, func(r *row) bool {
		if r.readers != last {
			readers := r.readers.Value()
			asked := cmp.Or(in.Owner, readers.Owner) == readers.Owner && cmp.Or(in.Platform, readers.Platform) == readers.Platform
			last, wanted = r.readers, asked && readers.Include(&by)
		}
		return wanted && rows.Matches(r.state, state) && rows.Matches(r.claim, claim) && (r.attention || !in.Attention)
	})
}

// ChannelOf returns the key of the channel of the waiting draft that opened a request, or "".
func (x *Index) ChannelOf(request string) string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.asked[request]
}

// Reserve counts a draft that is about to be stored, or returns an error if a limit has been
// reached. Two racing filers therefore cannot both take the last free place. If the draft is not
// stored after all, the caller must call Unreserve.
func (x *Index) Reserve(o *rules.Obligation, part share.Percent, bound int) error {
	id, owner := o.ID, o.Owner
	x.mu.Lock()
	defer x.mu.Unlock()
	if _, ok := x.drafted[id]; ok {
		return nil
	}
	if err := x.owned.Check(owner, part, bound, "open drafts", "--max-open-drafts"); err != nil {
		return err
	}
	if len(x.drafted) >= bound {
		const detail = "%d drafts are open, and --max-open-drafts is %d; decide or revoke some, or raise it; %s"
		return contracts.CapacityExceeded.Errorf(detail, len(x.drafted), bound, share.Advice)
	}
	x.take(id, usage{owner: owner, teams: record.SetOf(o.Teams)})
	return nil
}

// Unreserve undoes Reserve. It does nothing if the index has seen the draft stored.
func (x *Index) Unreserve(id string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.drafted[id].stored {
		x.free(id)
	}
}

func (x *Index) take(id string, p usage) {
	x.drafted[id] = p
	x.owned.Add(p.owner, 1)
}

func (x *Index) free(id string) {
	if p, ok := x.drafted[id]; ok {
		delete(x.drafted, id)
		x.owned.Add(p.owner, -1)
	}
}
