package index

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/rows"
)

// decision is the row of a write that stored one or more decisions about a request. Once Apply has returned, a row is
// never moved or changed, so a copy of Index.decisions can be read without the lock.
type decision struct {
	ledger.Milestone
	class unique.Handle[decisionClass]

	// These fields are set only if the write resolved the request.
	id       ulid.ULID
	waitedMS int64
}

// decisionClass has the fields that many decisions share, so it is interned.
type decisionClass struct {
	owner string
	teams record.TeamSet

	// These fields are set only if the write resolved the request. The resolution lacks WaitedMS and Voided.
	state           contracts.State
	about, actionOf string
	resolutionSummary
}

// addDecisions adds a row for each of a request's new milestones. wasOpen says whether the index had yet to
// see the request resolved.
func (x *Index) addDecisions(r *requestSummary, milestones []ledger.Milestone, wasOpen bool) {
	if len(milestones) == 0 {
		return
	}
	class := decisionClass{owner: r.Owner, teams: r.Teams}
	resolving := -1
	if wasOpen && r.State.Resolved() {
		resolving = len(milestones) - 1
		if r.Resolution.Voided { // The voiding of an approval is the one decision that can follow a resolution.
			resolving = max(resolving-1, 0)
		}
	}
	for i, m := range milestones {
		d, c := decision{Milestone: m}, class
		if i == resolving {
			d.id, d.waitedMS = r.ID, r.Resolution.WaitedMS
			c.state, c.about, c.actionOf, c.resolutionSummary = r.State, r.About, r.ActionOf, r.Resolution
			c.WaitedMS, c.Voided = 0, false
		}
		d.class = unique.Make(c)
		x.decisions = append(x.decisions, d)
	}
}

func (x *Index) allDecisions() []decision {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.decisions
}

// within reports whether d was made at or after since, and before until unless that is zero. Times cannot be found by
// a binary search, because replicas' clocks differ, and a clock may be set back.
func (d *decision) within(since, until time.Time) bool {
	at := time.UnixMilli(d.AtMS)
	return !at.Before(since) && (until.IsZero() || at.Before(until))
}

// positionOf returns the position of the first decision at or after a revision.
func positionOf(all []decision, revision uint64) int {
	i, _ := slices.BinarySearchFunc(all, revision, func(d decision, revision uint64) int { return cmp.Compare(d.Revision, revision) })
	return i
}

// DecisionFilter selects decisions. An empty field matches every decision. Since is inclusive, and Until is not.
// Whatever the fields say, it selects no decision that teams hide from By.
type DecisionFilter struct {
	By           contracts.Principal
	Owner        string
	Since, Until time.Time
}

// Decisions returns up to limit revisions that stored decisions that match f, in order, starting at the revision from.
func (x *Index) Decisions(f DecisionFilter, from uint64, limit int) (revisions []uint64) {
	all := x.allDecisions()
	for i := positionOf(all, from); i < len(all) && len(revisions) < limit; i++ {
		if !all[i].within(f.Since, f.Until) {
			continue
		}
		if c := all[i].class.Value(); cmp.Or(f.Owner, c.owner) == c.owner && c.teams.SeenBy(&f.By, c.owner) {
			revisions = append(revisions, all[i].Revision)
		}
	}
	return revisions
}

// Resolved returns the most recently resolved requests in w that match in and that by may see. It ignores in.Search.
// The cursor of a match is the revision that resolved it.
func (x *Index) Resolved(by contracts.Principal, in contracts.ResolvedInput, w rows.Window) (matches []rows.Match) {
	wanted := memoize(func(c decisionClass) bool {
		decided := in.Decider == "" || slices.Contains(strings.Fields(c.Voters+" "+c.Others), in.Decider)
		return c.state != "" && cmp.Or(in.State, c.state) == c.state && cmp.Or(in.About, c.about) == c.about &&
			decided && c.teams.SeenBy(&by, c.owner)
	})
	all := x.allDecisions()
	if w.Before > 0 {
		all = all[:positionOf(all, w.Before)]
	}
	for i := len(all) - 1; i >= 0 && len(matches) < w.Limit; i-- {
		if d := &all[i]; d.within(in.Since, in.Until) && wanted(d.class) {
			matches = append(matches, rows.Match{ID: d.id.String(), Cursor: d.Revision})
		}
	}
	return matches
}
