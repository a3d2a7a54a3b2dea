package approval

import (
	"context"
	"errors"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/work"
)

// serviceSearch is one search of another service, which is read a page at a time.
type serviceSearch struct {
	service string
	page    func(context.Context, work.Search) (work.Matches, error)

	after uint64
	left  int
	done  bool
}

// searches returns a new search of each of the other services.
func (a *approvals) searches(by contracts.Principal) (all []*serviceSearch) {
	for _, other := range erasers {
		page := func(ctx context.Context, in work.Search) (work.Matches, error) {
			page, err := command.Call(ctx, a.env.Conn, other.search, by.Name, in)
			if err == nil || errors.Is(err, contracts.Gone) {
				return page, err
			}
			a.env.Log.WithError(err).Warn("cannot search a service for the records of an erasure or a legal hold")
			const detail = "the %s service did not answer, and may have matching records, so nothing was changed; check that it runs, and try again"
			return page, contracts.Unavailable.Errorf(detail, other.search.Service)
		}
		all = append(all, &serviceSearch{service: other.search.Service, page: page})
	}
	return all
}

// nextMatches returns the next page of each search that has one.
func nextMatches(ctx context.Context, searches []*serviceSearch, subject forget.Subject) (matches []rules.ServiceMatch, _ error) {
	for _, s := range searches {
		if s.done {
			continue
		}
		page, err := s.page(ctx, work.Search{Subject: subject, After: s.after})
		if err != nil {
			return nil, err
		}
		s.after, s.left, s.done = page.Next, page.Left, page.Next == 0
		for _, m := range page.Items {
			matches = append(matches, rules.ServiceMatch{Match: m, Service: s.service})
		}
	}
	return matches, nil
}

// checkExists returns an error if no service has a record with the given id.
func (a *approvals) checkExists(ctx context.Context, by contracts.Principal, id string) error {
	matches, err := nextMatches(ctx, a.searches(by), forget.Record(id))
	if err != nil || len(matches) > 0 {
		return err
	}
	_, found, err := a.ledger.Current(ctx, id)
	if err == nil && !found {
		err = contracts.NotFound.Errorf("id: there is no request, run, draft, signal or lineage %s; check the id", id).WithField("id")
	}
	return err
}

// plan works out an erasure, from the subject and the legal holds of scope. It reads the matching records a page at a
// time, and stops when it has more than enough steps or unfinished records, so that its work does not grow with the
// subject. It adds what it has read to scope. The index must have caught up with the bucket.
func (a *approvals) plan(ctx context.Context, scope *rules.Scope, searches []*serviceSearch, enough int) (plan rules.ErasurePlan, _ error) {
	id, byID := scope.Subject.ID()
	var own []string
	if !byID {
		own = a.index.MayBeAbout(scope.Subject)
	}
	seen := map[string]bool{} // the ids of the matches and the runs
	for more := true; more; {
		matches, err := nextMatches(ctx, searches, scope.Subject)
		if err != nil {
			return plan, err
		}
		if byID && len(seen)+len(matches) == 0 {
			own = []string{id}
		}
		page, count := *scope, min(len(own), work.MatchesAtOnce)
		page.Matches = slices.DeleteFunc(matches, func(m rules.ServiceMatch) bool { return seen[m.ID] })
		if err := a.readPage(ctx, &page, own[:count], seen); err != nil {
			return plan, err
		}
		own = own[count:]
		scope.Matches, scope.Runs = append(scope.Matches, page.Matches...), append(scope.Runs, page.Runs...)
		plan.Add(page.Plan())
		plan.Unread = len(own)
		for _, s := range searches {
			plan.Unread += s.left
		}
		more = plan.Unread > 0 && len(plan.Steps)+len(plan.Unfinished) <= enough
	}
	return plan, nil
}

// readPage reads the requests of a page's matches, and the runs of the given records. It leaves out the runs that are in
// seen, and adds the page's runs and matches to seen.
func (a *approvals) readPage(ctx context.Context, page *rules.Scope, ids []string, seen map[string]bool) error {
	if err := a.readOpened(ctx, page.Matches); err != nil {
		return err
	}
	selected, err := a.readAll(ctx, ids)
	if err != nil {
		return err
	}
	page.Runs, err = a.readWholeRuns(ctx, slices.DeleteFunc(selected, func(rec rules.Record) bool { return seen[runOf(rec)] }))
	if err != nil {
		return err
	}
	for _, m := range page.Matches {
		seen[m.ID] = true
	}
	for _, w := range page.Runs {
		seen[w.Run.ID] = true
	}
	if !page.ErasedAt.IsZero() { // A restore ends every grant and proof of the records, whether it is in force or not.
		page.Verifies = func(string) bool { return false }
		return nil
	}
	if page.Grants, err = a.grantsInForce(ctx, page.Runs); err != nil {
		return err
	}
	page.Now = a.env.Clock.Now()
	keys, err := a.keys.Public(ctx, page.Now)
	page.Verifies = func(label string) bool { return slices.Contains(keys.Keys, a.keys.Key(label).Public) }
	return err
}

// runOf returns the id of a run, or of a request's run.
func runOf(rec rules.Record) string {
	if rec.Request != nil {
		return rec.Request.RunID
	}
	return rec.Run.ID
}

// readAll returns those of the records that exist.
func (a *approvals) readAll(ctx context.Context, ids []string) (records []rules.Record, _ error) {
	a.ledger.Prefetch(ctx, len(ids), func(i int) string { return ids[i] })
	for _, id := range ids {
		rec, found, err := a.ledger.Peek(ctx, id)
		if err != nil {
			return nil, err
		} else if found {
			records = append(records, rec)
		}
	}
	return records, nil
}

// readOpened adds to each match the requests that it has opened.
func (a *approvals) readOpened(ctx context.Context, matches []rules.ServiceMatch) error {
	var ids []string
	for _, m := range matches {
		ids = append(ids, m.Requests...)
	}
	a.ledger.Prefetch(ctx, len(ids), func(i int) string { return ids[i] })
	read := map[string]bool{}
	for i := range matches {
		m := &matches[i]
		for _, id := range m.Requests {
			rec, _, err := a.ledger.Peek(ctx, id)
			switch {
			case read[id], errors.Is(err, contracts.Gone):
			case err != nil:
				return err
			case rec.Request == nil:
				m.Missing = append(m.Missing, id)
			default:
				m.Opened, read[id] = append(m.Opened, rec), true
			}
		}
	}
	return nil
}

// readWholeRuns returns the runs of the given records. No request is older than its run.
func (a *approvals) readWholeRuns(ctx context.Context, selected []rules.Record) ([]rules.WholeRun, error) {
	if len(selected) == 0 {
		return nil, nil
	}
	ids := make([]string, len(selected))
	for i, rec := range selected {
		ids[i] = runOf(rec)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	runs, err := a.readAll(ctx, ids)
	if err == nil {
		err = a.ledger.Sync(ctx)
	}
	if err != nil {
		return nil, err
	}
	requests, err := a.readAll(ctx, a.index.RequestsOfRuns(ids))
	byRun := map[string][]*rules.Request{}
	for _, rec := range requests {
		byRun[rec.Request.RunID] = append(byRun[rec.Request.RunID], rec.Request)
	}
	whole := make([]rules.WholeRun, len(runs))
	for i, rec := range runs {
		whole[i] = rules.WholeRun{Run: rec.Run, Requests: byRun[rec.Run.ID]}
	}
	return whole, err
}

// grantsInForce returns the grants that can allow another call, among those that the requests of the runs gave.
func (a *approvals) grantsInForce(ctx context.Context, runs []rules.WholeRun) (map[string]bool, error) {
	inForce := map[string]bool{}
	for _, w := range runs {
		for _, r := range w.Requests {
			if !r.GaveGrant() || !r.ErasedAt.IsZero() {
				continue
			}
			grants, err := a.grantsOf(ctx, contracts.Principal{Name: r.Requester, RuleSet: r.RuleSet})
			if err != nil {
				return nil, err
			}
			inForce[r.ID] = slices.ContainsFunc(grants, func(g contracts.Grant) bool { return g.ID == r.ID })
		}
	}
	return inForce, nil
}
