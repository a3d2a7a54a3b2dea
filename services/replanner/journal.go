package replanner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// maxOnPage limits the commands that share a page, so that its effects fit in one batch of the outbox.
const maxOnPage = 128

// journals queues the commands for each budget's journal. The commands that arrive while one page is
// being written share the next page, and so share its disk sync.
type journals struct {
	mu      sync.Mutex
	queues  map[string][]*posting // a budget has an entry while a goroutine writes its pages
	writing sync.WaitGroup
}

// posting is a command that waits for its page.
type posting struct {
	ctx      context.Context
	deposits bool                   // the command needs the budget's catalogue and policy
	run      func(*accounts.Change) // runs again if the page has a conflict
	done     chan error
}

// post runs a command on a budget's accounts, and returns its result once its entries are stored.
func post[T any](ctx context.Context, r *replanner, budget string, deposits bool, cmd func(*accounts.Change) (T, error)) (none T, _ error) {
	var result T
	var refusal error
	p := &posting{ctx: ctx, deposits: deposits, done: make(chan error, 1)}
	p.run = func(c *accounts.Change) { result, refusal = cmd(c) }
	r.enqueue(budget, p)
	select {
	case err := <-p.done:
		if err != nil {
			return none, err
		}
		return result, refusal
	case <-ctx.Done():
		return none, fmt.Errorf("write the accounts of the budget %s: %w", budget, ctx.Err())
	}
}

// record is like post, for a command that has no result and is never refused.
func (r *replanner) record(ctx context.Context, budget string, cmd func(*accounts.Change)) error {
	_, err := post(ctx, r, budget, false, func(c *accounts.Change) (none struct{}, _ error) {
		cmd(c)
		return none, nil
	})
	return err
}

func (r *replanner) enqueue(budget string, p *posting) {
	j := &r.journals
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.queues == nil {
		j.queues = map[string][]*posting{}
	}
	queue, writing := j.queues[budget]
	j.queues[budget] = append(queue, p)
	if !writing {
		j.writing.Go(func() {
			for group := j.take(budget); len(group) > 0; group = j.take(budget) {
				err := r.writePage(budget, group)
				if _, refused := errors.AsType[*contracts.Problem](err); err != nil && !refused { // Its callers may have given up by now.
					r.env.Log.WithError(err).WithField("budget", budget).Warn("cannot write the accounts of a budget")
				}
				for _, p := range group {
					p.done <- err
				}
			}
		})
	}
}

// take removes the commands for the next page from a queue. It returns none if the queue is empty, and
// the goroutine that called it must then exit.
func (j *journals) take(budget string) []*posting {
	j.mu.Lock()
	defer j.mu.Unlock()
	queue := slices.DeleteFunc(j.queues[budget], func(p *posting) bool { return p.ctx.Err() != nil })
	n := min(len(queue), maxOnPage)
	j.queues[budget] = queue[n:]
	if n == 0 {
		delete(j.queues, budget)
	}
	return queue[:n:n]
}

func (r *replanner) writePage(budget string, group []*posting) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(group[0].ctx), command.Timeout)
	defer cancel()
	deposits := slices.ContainsFunc(group, func(p *posting) bool { return p.deposits })
	return r.ledger.Update(ctx, accounts.JournalID(budget), func(tx *tx) error {
		return r.changeAccounts(ctx, tx, budget, deposits, func(c *accounts.Change) {
			for _, p := range group {
				if p.ctx.Err() == nil {
					p.run(c)
				}
			}
		})
	})
}

// changeAccounts runs commands on the book that ends with the journal's stored page, and stages the next
// page. It reads the budget from the leader, so a change to the budget applies to the next command.
func (r *replanner) changeAccounts(ctx context.Context, tx *tx, budget string, priced bool, commands func(*accounts.Change)) error {
	id := accounts.JournalID(budget)
	stored, _, err := tx.Get(ctx, id)
	if err != nil {
		return err
	}
	var number int64
	if stored.Page != nil {
		number = stored.Page.Number
	}
	terms, err := r.meteringTerms(ctx, budget, priced)
	if err == nil && r.index.Books.Number(budget) < number {
		err = r.ledger.Sync(ctx)
	}
	if err != nil {
		return err
	}
	terms.Held = tx.Held(id)
	var page *accounts.Page
	var effects []record.Effect
	r.index.Books.Read(budget, func(b *accounts.Book, _ accounts.Terms) {
		if b.Number != number {
			err = ledger.ErrTorn
			return
		}
		c := b.Begin(terms, tx.Now())
		commands(c)
		page, effects = c.End()
	})
	if page != nil {
		tx.Put(id, rules.Record{Page: page})
	}
	for _, e := range effects {
		tx.Emit(id, e)
	}
	return err
}

func (r *replanner) meteringTerms(ctx context.Context, budget string, priced bool) (t accounts.Terms, _ error) {
	rec, err := r.readTerms(ctx, "budget", budget, rules.BudgetID(budget))
	if err != nil {
		return t, err
	}
	t = rec.Budget.Terms()
	if !priced || t.Catalogue == "" {
		return t, nil
	}
	if t.Prices, err = r.catalogue(ctx, t.Catalogue); err == nil {
		t.Rules, err = r.policy(ctx, t.Policy)
	}
	return t, err
}

// beginJournal stages the first page of a budget's journal, unless it has one.
func beginJournal(ctx context.Context, tx *tx, budget string) error {
	first := &accounts.Page{Budget: budget, Number: 1}
	_, found, err := tx.Get(ctx, first.ID())
	if err == nil && !found {
		tx.Put(first.ID(), rules.Record{Page: first})
	}
	return err
}
