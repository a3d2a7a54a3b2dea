package approval

import (
	"cmp"
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/index"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/rows"
)

func (a *approvals) list(ctx context.Context, by contracts.Principal, in contracts.ListInput) (contracts.Page[contracts.Request], error) {
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return contracts.Page[contracts.Request]{}, err
	}
	if in.OwnKey != "" {
		return a.listOwnKey(ctx, by, in)
	}
	owner, visible := ownerFilter(by, in.Owner)
	if !visible {
		return contracts.Page[contracts.Request]{Items: []contracts.Request{}}, nil
	}
	f := index.Filter{By: by, Owner: owner, State: string(in.State), Role: in.Role, RunID: in.RunID, Key: in.Key}
	return rows.Page(in.Limit, in.Cursor,
		func(w rows.Window) []rows.Match { return a.prefetch(ctx, a.index.Requests(f, w)) },
		func(id string) (contracts.Request, bool, error) {
			rec, found, err := a.ledger.Peek(ctx, id)
			if !found {
				return contracts.Request{}, false, err
			}
			view, err := a.listed(ctx, rec)
			return view, cmp.Or(in.State, view.State) == view.State && cmp.Or(in.Key, view.Key) == view.Key, err
		})
}

// listOwnKey tells a caller what one of its keys names. Unlike a repeat of the call, it opens nothing if the key is unused.
func (a *approvals) listOwnKey(ctx context.Context, by contracts.Principal, in contracts.ListInput) (page contracts.Page[contracts.Request], _ error) {
	if in != (contracts.ListInput{OwnKey: in.OwnKey, Limit: in.Limit}) {
		return page, contracts.Invalid.Errorf("own_key: leave out the cursor and every other filter").WithField("own_key")
	}
	page.Items = []contracts.Request{}
	rec, found, err := a.ledger.Peek(ctx, a.ledger.ID(by.Name, "open", in.OwnKey))
	if !found {
		return page, err
	}
	view, err := a.listed(ctx, rec)
	page.Items = append(page.Items, view)
	return page, err
}

// listed returns the request of rec as a list shows it. It reads the request's run if that may have voided it.
func (a *approvals) listed(ctx context.Context, rec rules.Record) (view contracts.Request, err error) {
	r := rec.Request
	if rec.Run == nil && r.NeedsRun() {
		rec, _, err = a.ledger.Peek(ctx, r.RunID)
	}
	view = r.View()
	view.Voided = r.VoidedIn(rec.Run)
	return view, err
}

func (a *approvals) queue(ctx context.Context, by contracts.Principal, in contracts.QueueInput) (q contracts.Queue, _ error) {
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return q, err
	}
	pager := command.NewPager[contracts.Request](in.Limit)
	currentRoster := a.currentRoster(ctx)
	in.Limit = pager.Limit
	f := index.QueueFilter{QueueInput: in, By: by}
	if in.Around != "" {
		rec, _, err := a.ledger.Peek(ctx, in.Around)
		if err != nil && !errors.Is(err, contracts.Gone) {
			return q, err
		}
		if r := rec.Request; r != nil && rules.MaySee(by, r.Owner(), r.Teams) {
			f.Anchor = r
		}
	}
	if in.Search != "" {
		a.awaitContents(ctx)
	}
	if in.Attention {
		roster, err := currentRoster()
		if err != nil {
			return q, err
		}
		f.Stuck = func(need index.Approvers) bool {
			_, short := rules.CheckApprovers(roster, need.Teams, need.Role, need.Missing, nil, need.Excluded)
			return short
		}
	}
	top, q, err := a.index.Queue(f)
	a.ledger.Prefetch(ctx, len(top), func(i int) string { return top[i].ID() })
	for i := 0; i < len(top) && err == nil && !pager.Full(); i++ {
		var rec rules.Record
		rec, _, err = a.ledger.Peek(ctx, top[i].ID())
		pager.Pass(top[i].Cursor())
		if rec.Request != nil && rec.Request.State == contracts.StatePending {
			view := rec.Request.View()
			view.Warnings = a.warnings(ctx, by, rec.Request, currentRoster)
			pager.Add(view)
		}
	}
	q.Page = pager.Page
	if err == nil && q.Newest != nil {
		var rec rules.Record
		rec, _, err = a.ledger.Peek(ctx, q.Newest.ID)
		if rec.Request != nil {
			q.Newest.Title = rec.Request.Title
		}
	}
	return q, err
}

func (a *approvals) listRuns(ctx context.Context, by contracts.Principal, in contracts.ListRunsInput) (contracts.Page[contracts.Run], error) {
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return contracts.Page[contracts.Run]{}, err
	}
	owner, visible := ownerFilter(by, in.Owner)
	if !visible {
		return contracts.Page[contracts.Run]{Items: []contracts.Run{}}, nil
	}
	f := index.Filter{By: by, Owner: owner, State: string(in.State), Unfinished: in.Unfinished}
	return rows.Page(in.Limit, in.Cursor,
		func(w rows.Window) []rows.Match { return a.prefetch(ctx, a.index.Runs(f, w)) },
		func(id string) (contracts.Run, bool, error) {
			rec, found, err := a.ledger.Peek(ctx, id)
			if !found {
				return contracts.Run{}, false, err
			}
			run := rec.Run.View(by, a.defaultIdleMS)
			return run, cmp.Or(in.State, run.State) == run.State && (!in.Unfinished || rec.Run.Ended == ""), nil
		})
}

func (a *approvals) prefetch(ctx context.Context, page []rows.Match) []rows.Match {
	a.ledger.Prefetch(ctx, len(page), func(i int) string { return page[i].ID })
	return page
}

// ownerFilter returns the owner whose records by asks for, or "" for every owner. It also reports whether by may
// see those records.
func ownerFilter(by contracts.Principal, asked string) (owner string, visible bool) {
	if rules.MayManageAnyRequest(by) {
		return asked, true
	}
	return by.Name, cmp.Or(asked, by.Name) == by.Name
}
