package replanner

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/index"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

const (
	erasureTimeout = time.Minute

	// erasedAtOnce is how many lineages are erased concurrently, so that their writes share a disk sync.
	erasedAtOnce = 32
)

func (r *replanner) searchErasable(ctx context.Context, _ string, in work.Search) (page work.Matches, _ error) {
	if err := r.ledger.Sync(ctx); err != nil {
		return page, err
	}
	if id, byID := in.Subject.ID(); byID {
		return r.searchByID(ctx, id)
	}
	found := r.index.About(in.Subject, in.After)
	if len(found) > work.MatchesAtOnce {
		found, page.Left = found[:work.MatchesAtOnce], len(found)-work.MatchesAtOnce
		page.Next = found[len(found)-1].Cursor
	}
	for _, row := range found {
		if err := r.addMatch(ctx, &page, row.ID); err != nil {
			return page, err
		}
	}
	return page, nil
}

// searchByID finds a lineage by its id or by that of one of its requests. The request for a top-up belongs to no
// lineage, so it has a match only while its budget still waits for the answer, which an erasure could take away.
func (r *replanner) searchByID(ctx context.Context, id string) (page work.Matches, _ error) {
	if !record.IsID(id) {
		return page, nil
	}
	if budget := r.index.Books.Asking(id); budget != "" {
		unfinished := "the budget " + budget + " is waiting for the answer to this request; decide it, and try again"
		page.Items = []work.Match{{ID: id, Kind: "request", State: string(contracts.StatePending), Unfinished: unfinished}}
		return page, nil
	}
	rec, found, err := r.ledger.Peek(ctx, rules.AskedID(id))
	if found {
		id = rec.Asked.LineageID
	}
	if err == nil {
		err = r.addMatch(ctx, &page, id)
	}
	if errors.Is(err, contracts.Gone) { // A retired record has nothing left to erase.
		err = nil
	}
	return page, err
}

// addMatch adds the lineage that has the given id to a page, if there is one.
func (r *replanner) addMatch(ctx context.Context, page *work.Matches, id string) error {
	rec, _, err := r.ledger.Peek(ctx, id)
	l := rec.Lineage
	if l == nil {
		return err
	}
	requests, err := r.requestsOf(ctx, l)
	page.Items = append(page.Items, work.Match{
		ID: id, Kind: "lineage", State: string(l.State), Unfinished: l.HowToFinish(), Erased: l.Erased(),
		CreatedAt: l.CreatedAt, Requests: requests, Subjects: l.Subjects(),
	})
	return err
}

// requestsOf returns the ids of all requests that a lineage has opened. Its state has only those of its current plan,
// and its events have the others even after an erasure.
func (r *replanner) requestsOf(ctx context.Context, l *rules.Lineage) (ids []string, _ error) {
	if replanned := l.Current.Trigger != ""; !replanned {
		for _, g := range l.Current.Gates {
			ids = append(ids, g.ApprovalID)
		}
		return ids, nil
	}
	events, err := r.ledger.Events(ctx, l.ID)
	for _, e := range events {
		if e.Type == contracts.EventGateAsked {
			ids = append(ids, e.Data.AuthorityRef)
		}
	}
	return ids, err
}

// eraseAtOnce carries out an erasure for an admin who is waiting. Every replica then reads the erased state, because
// each read of a lineage goes to the leader or follows a Sync.
func (r *replanner) eraseAtOnce(ctx context.Context, _ string, e work.Erasure) (struct{}, error) {
	return struct{}{}, r.erase(ctx, e)
}

// erase erases the lineages of an erasure. It passes over those that are erased, retired or unknown.
func (r *replanner) erase(ctx context.Context, e work.Erasure) error {
	var erasing errgroup.Group
	erasing.SetLimit(erasedAtOnce)
	for _, id := range e.IDs {
		erasing.Go(func() error {
			_, err := r.onLineage(ctx, index.Everything, id, just(rules.Erase{ID: id, By: e.By, At: e.At}))
			switch {
			case errors.Is(err, contracts.WrongState): // A salvage has lost the write that ended the lineage.
				r.env.Log.WithError(err).WithField("erasure", e.ID).Warn("cannot erase a lineage; end it, and erase it again")
			case !errors.Is(err, contracts.Gone) && !errors.Is(err, contracts.NotFound):
				return err
			}
			return nil
		})
	}
	return erasing.Wait()
}
