package approval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/index"
	"github.com/countersign/countersign/services/internal/command"
)

// readAhead is the number of revisions that are read together. Long comments can fill a page well before its limit of
// items, and whatever has been read beyond that is wasted.
const readAhead = 32

// decisionCursor is a position in the list of decisions. It lies after the first passed decisions of a revision.
type decisionCursor struct {
	epoch    string // that of the bucket, because a restored bucket gives its later revisions to other writes
	revision uint64
	passed   int
}

func (c decisionCursor) String() string {
	return fmt.Sprintf("%d-%d-%s", c.revision, c.passed, c.epoch)
}

func parseDecisionCursor(s, epoch string) (c decisionCursor, _ error) {
	if s == "" {
		return c, nil
	}
	if _, err := fmt.Sscanf(s, "%d-%d-%s", &c.revision, &c.passed, &c.epoch); err != nil || c.passed < 0 || c.String() != s {
		return c, contracts.Invalid.Errorf("cursor: pass the previous page's next field, unchanged").WithField("cursor")
	}
	if c.epoch != epoch {
		return c, contracts.Invalid.Errorf("cursor: it is from another server, or from before a restore; start again without it").WithField("cursor")
	}
	return c, nil
}

func checkPeriod(since, until time.Time) error {
	if !until.IsZero() && !until.After(since) {
		return contracts.Invalid.Errorf("until: give a time after since; the period includes since, and ends before until").WithField("until")
	}
	return nil
}

func (a *approvals) decisions(
	ctx context.Context, by contracts.Principal, in contracts.DecisionsInput,
) (page contracts.Page[contracts.DecisionEntry], _ error) {
	if err := checkPeriod(in.Since, in.Until); err != nil {
		return page, err
	}
	epoch, err := a.self.Epoch(ctx)
	if err != nil {
		return page, err
	}
	from, err := parseDecisionCursor(in.Cursor, epoch)
	if err != nil {
		return page, err
	}
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return page, err
	}
	pager := command.NewPager[contracts.DecisionEntry](in.Limit)
	owner, _ := ownerFilter(by, "")
	// The cursor's own revision may have no decision left, and one further revision shows that there is a next page.
	revisions := a.index.Decisions(index.DecisionFilter{By: by, Owner: owner, Since: in.Since, Until: in.Until}, from.revision, pager.Limit+2)
	for batch := range slices.Chunk(revisions, readAhead) {
		stored, err := a.readDecisions(ctx, batch)
		if err != nil {
			return page, err
		}
		for i, revision := range batch {
			for n, entry := range stored[i] {
				if revision == from.revision && n < from.passed {
					continue
				}
				if pager.Full() {
					return pager.Page, nil
				}
				pager.Pass(decisionCursor{epoch, revision, n + 1}.String())
				pager.Add(entry)
			}
		}
	}
	return pager.Page, nil
}

// readDecisions returns the decisions of each revision.
func (a *approvals) readDecisions(ctx context.Context, revisions []uint64) ([][]contracts.DecisionEntry, error) {
	const atOnce = 8
	stored := make([][]contracts.DecisionEntry, len(revisions))
	readers, ctx := errgroup.WithContext(ctx)
	for first := range min(len(revisions), atOnce) {
		readers.Go(func() (err error) {
			for i := first; i < len(revisions) && err == nil; i += atOnce {
				stored[i], err = a.decisionsAt(ctx, revisions[i])
			}
			return err
		})
	}
	return stored, readers.Wait()
}

// decisionsAt returns the decisions that one revision stored. They are read from that revision, because a later one
// may have lost a vote and its comment.
func (a *approvals) decisionsAt(ctx context.Context, revision uint64) ([]contracts.DecisionEntry, error) {
	then, events, err := a.ledger.Revision(ctx, revision)
	if err != nil {
		return nil, err
	}
	current, found, err := a.ledger.Peek(ctx, then.ID())
	if err != nil {
		return nil, err
	} else if !found || then.Request == nil || current.Request == nil {
		return nil, fmt.Errorf("revision %d has a decision, but no request", revision)
	}
	r, run := current.Request, current.Run
	if run == nil && r.AwaitsResume() {
		rec, _, err := a.ledger.Peek(ctx, r.RunID)
		if err != nil {
			return nil, err
		}
		run = rec.Run
	}
	return then.Request.AsShown(r).Decisions(events, r, r.Outcome(run, a.env.Clock.Now())), nil
}
