package accounts

import (
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// capped is an account with the limit that applies to it, including its top-ups.
type capped struct {
	key
	account
	limit exact.Number
}

// total returns the account of the period that contains now, unless the budget has no total.
func (b *Book) total(t Terms, now time.Time) (_ capped, ok bool) {
	if t.Total.Per == "" {
		return capped{}, false
	}
	amount, _ := exact.Parse(t.Total.Amount) // it was validated with the budget
	return b.capped(key{period: period(t.Total.Per, now)}, amount), true
}

func (b *Book) capped(k key, amount exact.Number) capped {
	a := b.accounts.get(k)
	return capped{k, a, amount.Add(a.granted)}
}

// caps returns the accounts that bound a metered call. The task comes first, so that a call that is too
// large for its own task cannot get the total refused for everybody.
func (b *Book) caps(t Terms, c Charge) []capped {
	task := b.capped(c.taskKey(), t.Limit)
	if total, ok := b.total(t, c.At); ok {
		return []capped{task, total}
	}
	return []capped{task}
}

// isRefused reports whether a person has refused a top-up since the budget last changed.
func (a account) isRefused(t Terms) bool {
	return a.refused != nil && a.refused.Content.BudgetRevision == t.Revision
}

// verdict says whether an amount fits. If blocked is nil, it does.
type verdict struct {
	blocked    *capped
	short      bool // blocked would lack the room even if its deposits all came back
	overshoots bool // the amount may be taken although it passes a cap
}

// judge decides whether an amount fits under every cap. If several caps are short, it prefers one that
// was refused and then one that has an open question, so that nobody is asked in vain.
func (b *Book) judge(t Terms, caps []capped, amount exact.Number, mayOvershoot bool) (v verdict) {
	var crowded *capped
	for i := range caps {
		c := &caps[i]
		taken := c.used().Add(c.inFlight)
		switch {
		case amount.Sign() == 0 || taken.Add(amount).Cmp(c.limit) <= 0:
		case mayOvershoot && b.overshooting == "" && taken.Cmp(c.limit) < 0:
			v.overshoots = true
		case c.used().Add(amount).Cmp(c.limit) <= 0 || (mayOvershoot && c.used().Cmp(c.limit) < 0):
			crowded = c
		case v.blocked == nil || c.isRefused(t) || (c.question != nil && v.blocked.question == nil && !v.blocked.isRefused(t)):
			v.blocked, v.short = c, true
		}
	}
	if v.blocked == nil {
		v.blocked = crowded
	}
	return v
}

// judgeCall judges a metered call. A call that asks for several answers is as good as several calls, so it
// never overshoots.
func (b *Book) judgeCall(t Terms, c Charge, deposit exact.Number, choices int64) verdict {
	return b.judge(t, b.caps(t, c), deposit, t.Overshoot == contracts.OvershootOneCall && choices <= 1)
}

// Commit counts what a lineage has committed. If mayRefuse is set and the amount would pass the budget's
// total, it refuses instead, and may open the total's question. The change must be stored in either case.
func (c *Change) Commit(charge Charge, amount exact.Number, mayRefuse bool) error {
	if total, ok := c.book.total(c.terms, c.now); ok && mayRefuse {
		if err := c.checkDispatch(total, charge, amount); err != nil {
			return err
		}
	}
	c.add(Entry{Committed: &Commitment{charge, amount}})
	return nil
}

func (c *Change) checkDispatch(total capped, charge Charge, amount exact.Number) error {
	switch v := c.book.judge(c.terms, []capped{total}, amount, false); {
	case c.terms.Held:
		return c.onHold()
	case v.blocked == nil:
		return nil
	case !v.short:
		const detail = "the node does not fit under the total of the budget %s beside the calls in flight; dispatch again when they have ended"
		return contracts.OverBudget.Errorf(detail, c.terms.Name)
	}
	q, err := c.ask(total, charge, amount)
	if err != nil {
		return err
	}
	const detail = "nothing is reserved, and request %s is waiting for a person; dispatch again after the decision. %s"
	return contracts.OverBudget.Errorf(detail, q.ID, q.Title).WithRecord(q.ID, string(contracts.StatePending))
}
