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

// search returns the records of the other services that a selection finds. For an id, it fails if no service has
// that record.
func (a *approvals) search(ctx context.Context, by contracts.Principal, s rules.Selection) (matches []rules.ServiceMatch, _ error) {
	for _, other := range erasers {
		for in, more := (work.Search{Subject: s.Subject()}), true; more; {
			page, err := command.Call(ctx, a.env.Conn, other.search, by.Name, in)
			if errors.Is(err, contracts.Gone) {
				return nil, err
			} else if err != nil {
				a.env.Log.WithError(err).Warn("cannot search a service for the records of an erasure or a legal hold")
				const detail = "the %s service did not answer, and may have matching records, so nothing was changed; check that it runs, and try again"
				return nil, contracts.Unavailable.Errorf(detail, other.search.Service)
			}
			for _, m := range page.Items {
				matches = append(matches, rules.ServiceMatch{Match: m, Service: other.search.Service})
			}
			in.After, more = page.Next, page.Next != 0
		}
	}
	if s.Selector != contracts.SelectID || len(matches) > 0 {
		return matches, nil
	}
	_, found, err := a.ledger.Current(ctx, s.Value)
	if err == nil && !found {
		err = contracts.NotFound.Errorf("id: there is no request, run, draft, signal or lineage %s; check the id", s.Value).WithField("id")
	}
	return nil, err
}

// scope reads everything on which an erasure depends. The index must have caught up with the bucket.
func (a *approvals) scope(ctx context.Context, s rules.Selection, matches []rules.ServiceMatch, holds []*rules.LegalHold) (rules.Scope, error) {
	scope := rules.Scope{Subject: s.Subject(), Matches: slices.Clone(matches), LegalHolds: map[forget.Subject]string{}}
	for _, h := range holds {
		scope.LegalHolds[h.Subject()] = h.ID
	}
	if err := a.readOpened(ctx, scope.Matches); err != nil {
		return scope, err
	}
	var ids []string
	if s.Selector != contracts.SelectID {
		ids = a.index.MayBeAbout(scope.Subject)
	} else if len(matches) == 0 {
		ids = []string{s.Value}
	}
	selected, err := a.readAll(ctx, ids)
	if err != nil {
		return scope, err
	}
	if s.Selector != contracts.SelectID {
		selected = slices.DeleteFunc(selected, func(rec rules.Record) bool { return !slices.Contains(rec.Subjects(), scope.Subject) })
	}
	scope.Runs, err = a.readWholeRuns(ctx, selected)
	if err != nil {
		return scope, err
	}
	scope.Grants, err = a.grantsInForce(ctx, scope.Runs)
	if err != nil {
		return scope, err
	}
	scope.Now = a.env.Clock.Now()
	keys, err := a.keys.Public(ctx, scope.Now)
	scope.Verifies = func(label string) bool { return slices.Contains(keys.Keys, a.keys.Key(label).Public) }
	return scope, err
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
		ids[i] = rec.ID()
		if rec.Request != nil {
			ids[i] = rec.Request.RunID
		}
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
