package approval

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/approval/internal/search"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/rows"
)

const (
	// maxSearched is the number of resolved requests that one call of a search reads. The index has none of their text.
	maxSearched = 500

	// maxOverview is the number of resolutions that an overview covers.
	maxOverview = 250_000
)

func (a *approvals) resolved(ctx context.Context, by contracts.Principal, in contracts.ResolvedInput) (out contracts.Resolved, err error) {
	if err := checkPeriod(in.Since, in.Until); err != nil {
		return out, err
	}
	pager, query := command.NewPager[contracts.Request](in.Limit), search.Parse(in.Search)
	wanted := pager.Limit
	if len(query) > 0 {
		pager.Limit = maxSearched
	}
	w := rows.Window{Limit: pager.Limit + 1}
	if w.Before, err = rows.ParseCursor(in.Cursor); err != nil {
		return out, err
	}
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return out, err
	}
	candidates := a.index.Resolved(by, in, w)
	for i, match := range candidates {
		if len(pager.Page.Items) == wanted {
			pager.Limit = i
		}
		if pager.Full() {
			break
		}
		if i%readAhead == 0 {
			a.prefetch(ctx, candidates[i:min(i+readAhead, len(candidates))])
		}
		rec, _, err := a.ledger.Peek(ctx, match.ID)
		if err != nil {
			return out, err
		}
		pager.Pass(strconv.FormatUint(match.Cursor, 10))
		if rec.Request == nil {
			continue
		}
		out.Reached = rec.Request.ResolvedAt
		if found, err := a.matches(ctx, rec.Request, query, in.Search); err != nil {
			return out, err
		} else if found {
			view, err := a.listed(ctx, rec)
			if err != nil {
				return out, err
			}
			pager.Add(view)
		}
	}
	out.Page = pager.Page
	return out, nil
}

// matches reports whether a search finds the resolved request r. query is what was typed, parsed.
func (a *approvals) matches(ctx context.Context, r *rules.Request, query search.Query, typed string) (bool, error) {
	if len(query) == 0 || strings.EqualFold(strings.TrimSpace(typed), r.ID) {
		return true, nil
	}
	parts := []string{r.Title, r.Owner(), r.OnBehalfOf, r.Role}
	for _, v := range r.Votes {
		parts = append(parts, v.By, v.For, v.Comment)
	}
	for _, ending := range []*contracts.Cancellation{r.Cancellation, r.Voided} {
		if ending != nil {
			parts = append(parts, ending.By, ending.Reason)
		}
	}
	text := search.Text(parts...)
	if query.Matches(text) {
		return true, nil
	}
	content, err := a.ledger.Load(ctx, r.Content)
	return query.Matches(slices.Concat(text, search.Text(search.Excerpt(content, r.Origin == contracts.DraftOrigin)))), err
}

func (a *approvals) overview(ctx context.Context, by contracts.Principal, in contracts.OverviewInput) (o contracts.Overview, _ error) {
	if err := checkPeriod(in.Since, in.Until); err != nil {
		return o, err
	}
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return o, err
	}
	return a.index.Overview(by, in, a.env.Clock.Now(), maxOverview), nil
}
