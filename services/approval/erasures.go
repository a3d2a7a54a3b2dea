package approval

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/work"
)

// eraser is another service that has records to erase.
type eraser struct {
	search contracts.Op[work.Search, work.Matches]
	erase  contracts.Op[work.Erasure, struct{}]
}

var erasers = []eraser{{work.DeliverySearch, work.DeliveryErase}, {work.ReplannerSearch, work.ReplannerErase}}

// erase stores an erasure, the service's own erased records and the work messages for the other services in one write.
// It then hands those messages over directly, so that it can answer when nobody can read the content any more.
func (a *approvals) erase(ctx context.Context, by contracts.Principal, in contracts.EraseInput) (out contracts.Erasure, _ error) {
	selection, err := rules.Select(in.DataSubject, in.Counterparty, in.ID)
	if err == nil && selection.Selector == contracts.SelectID {
		err = a.checkExists(ctx, by, selection.Value)
	}
	if err != nil {
		return out, err
	}
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return out, err
	}
	inForce, err := a.legalHolds(ctx)
	if err != nil {
		return out, err
	}
	// Erasures are stored one at a time, so each makes its plan before it waits for its turn.
	p, err := a.planErasure(ctx, by, selection, inForce, in.DryRun)
	if err != nil || in.DryRun {
		return p.answer, err
	}
	if !p.changes {
		return p.answer, a.completeErasure(ctx, "", nil)
	}
	var orders map[string]work.Erasure
	var outdated bool
	err = a.inOrder(ctx, func(tx *ledger.Tx[rules.Record], inForce []*rules.LegalHold) (err error) {
		orders = nil
		if outdated = outdated || !p.scope.HasSameLegalHolds(inForce); outdated {
			if p, err = a.planErasure(ctx, by, selection, inForce, false); err != nil || !p.changes {
				return err
			}
		}
		out := &p.answer
		out.ID, out.At = a.ledger.ID(by.Name, "erase", ""), tx.Now()
		orders, err = stageErasure(ctx, tx, p.scope, p.steps, &rules.Erasure{
			ID: out.ID, At: out.At, By: out.By, Selector: out.Selector, Records: out.Records, Remaining: out.Remaining,
			Subject: a.keyed(p.scope.Subject), Exempt: a.exempted(p.scope, p.exempt),
		})
		outdated = errors.Is(err, ledger.ErrTorn)
		return err
	})
	if err != nil {
		return out, err
	}
	return p.answer, a.completeErasure(ctx, p.answer.ID, orders)
}

// plannedErasure is what one call of erase will do, unless a record or a legal hold changes before it is stored.
type plannedErasure struct {
	scope   rules.Scope
	steps   []rules.ErasureStep
	exempt  []contracts.ErasureRecord
	answer  contracts.Erasure
	changes bool // there is an erasure to store
}

// planErasure reads the selected records. Except in a dry run, it fails if they cannot be erased.
func (a *approvals) planErasure(
	ctx context.Context, by contracts.Principal, selection rules.Selection, inForce []*rules.LegalHold, dryRun bool,
) (p plannedErasure, _ error) {
	enough := rules.MaxErasedAtOnce
	if dryRun {
		enough = rules.MaxListed
	}
	p.scope = rules.Scope{Subject: selection.Subject(), LegalHolds: rules.BySubject(inForce)}
	plan, err := a.plan(ctx, &p.scope, a.searches(by), enough)
	if err != nil {
		return p, err
	}
	p.answer, p.exempt = plan.Preview(), plan.Exempt
	p.answer.At, p.answer.By, p.answer.Selector = clock.Stamp(a.env.Clock), by.Name, selection.Selector
	if dryRun {
		return p, nil
	}
	if p.steps, err = plan.Batch(); err != nil {
		return p, err
	}
	// A backup may have records of that name that have been retired since, so a restore needs the erasure anyway.
	mayBeRetired := selection.Selector != contracts.SelectID && a.ledger.HasRetention()
	if p.changes = len(p.steps) > 0 || mayBeRetired; p.changes {
		p.answer.Records, p.answer.Remaining = rules.ErasedBy(p.steps), len(plan.Steps)-len(p.steps)+plan.Unread
	}
	return p, nil
}

// keyed returns the hash by which an erasure names a subject.
func (a *approvals) keyed(subject forget.Subject) string {
	return a.ledger.Keyed("erasure", string(subject))
}

// exempted returns the hashes of the subjects whose legal holds have exempted records. It adds those of the first
// exempt records, because a backup may lack the part of a record through which a legal hold covers it.
func (a *approvals) exempted(scope rules.Scope, exempt []contracts.ErasureRecord) (hashes []string) {
	used := map[string]bool{}
	for i, r := range exempt {
		used[r.LegalHoldID] = true
		if i < rules.MaxListed {
			hashes = append(hashes, a.keyed(forget.Record(r.ID)))
		}
	}
	for subject, legalHold := range scope.LegalHolds {
		if used[legalHold] || subject == scope.Subject {
			hashes = append(hashes, a.keyed(subject))
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// stageErasure stages every write of an erasure, or none. It returns the work messages by the services that get them.
// It fails with ledger.ErrTorn if the steps are out of date.
func stageErasure(
	ctx context.Context, tx *ledger.Tx[rules.Record], scope rules.Scope, steps []rules.ErasureStep, e *rules.Erasure,
) (map[string]work.Erasure, error) {
	orders := map[string]work.Erasure{}
	changed, err := erasedRecords(ctx, tx, scope.Overtaken(), steps, e.At)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		if step.Service != "" {
			orders[step.Service] = work.Erasure{ID: e.ID, At: e.At, By: e.By, IDs: append(orders[step.Service].IDs, step.ID)}
		}
	}
	id := rules.ErasureID(e.ID)
	tx.Put(rules.LegalHoldOrderID, rules.Record{LegalHoldOrder: &rules.LegalHoldOrder{LastID: e.ID}})
	tx.Put(id, rules.Record{Erasure: e})
	tx.Emit(id, e.Event())
	for _, service := range slices.Sorted(maps.Keys(orders)) {
		body, _ := json.Marshal(orders[service]) // Encoding names, ids and a time cannot fail.
		tx.Emit(id, record.Effect{Work: &record.Work{To: service, Type: work.TypeErasure, Body: body}})
	}
	stageErased(tx, changed, e)
	return orders, nil
}

func stageErased(tx *ledger.Tx[rules.Record], changed []rules.Record, e *rules.Erasure) {
	for _, rec := range changed {
		tx.Put(rec.ID(), rec)
		if !rec.Facts().ErasedAt.IsZero() {
			tx.Emit(rec.ID(), rec.ErasedEvent(e.ID, e.By))
		}
	}
}

// erasedRecords returns the new states of the service's own records. It fails with ledger.ErrTorn if overtaken is set,
// and reports true for one of them.
func erasedRecords(
	ctx context.Context, tx *ledger.Tx[rules.Record], overtaken func(rules.Record) bool, steps []rules.ErasureStep, at time.Time,
) (changed []rules.Record, _ error) {
	grants := map[string][]string{}
	for _, step := range steps {
		if step.Service != "" {
			continue
		}
		rec, _, err := tx.Get(ctx, step.ID)
		switch {
		case err != nil:
			return nil, err
		case overtaken != nil && overtaken(rec):
			return nil, ledger.ErrTorn
		case step.Trim:
			changed = append(changed, rules.Record{Request: rec.Request.WithoutCopiesOfRun()})
		default:
			changed = append(changed, rec.Erased(at))
		}
		if step.Granted != "" {
			grants[step.Granted] = append(grants[step.Granted], step.ID)
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(grants)) {
		allowance, err := loadAllowance(ctx, tx, owner)
		if err != nil {
			return nil, err
		}
		changed = append(changed, rules.Record{Allowance: allowance.WithoutGrants(grants[owner])})
	}
	return changed, nil
}

// completeErasure returns when the other services have carried out a stored erasure, and the data folder has it.
func (a *approvals) completeErasure(ctx context.Context, id string, orders map[string]work.Erasure) error {
	if err := a.saveErasures(ctx, false); err != nil {
		a.env.Log.WithError(err).Warn("cannot add an erasure to the data folder")
		const detail = "the erasures are stored, but the server cannot add them to the file in its data folder; " +
			"see its log, and repeat the call until it succeeds"
		return contracts.Unavailable.Errorf(detail)
	}
	for _, other := range erasers {
		order, concerned := orders[other.erase.Service]
		if !concerned {
			continue
		}
		if _, err := command.Call(ctx, a.env.Conn, other.erase, order.By, order); err != nil {
			a.env.Log.WithError(err).WithField("erasure", id).Warn("a service has not confirmed an erasure")
			const detail = "erasure %s is stored, but the %s service has not confirmed it, and may still show the content; " +
				"repeat the call until it succeeds"
			return contracts.Unavailable.Errorf(detail, id, other.erase.Service)
		}
	}
	return nil
}

func (a *approvals) listErasures(
	ctx context.Context, _ contracts.Principal, in contracts.ListErasuresInput,
) (page contracts.Page[contracts.Erasure], _ error) {
	if err := a.ledger.Sync(ctx); err != nil {
		return page, err
	}
	return rows.Page(in.Limit, in.Cursor, a.index.Erasures, func(id string) (contracts.Erasure, bool, error) {
		rec, found, err := a.ledger.Peek(ctx, rules.ErasureID(id))
		if !found {
			return contracts.Erasure{}, false, err
		}
		return rec.Erasure.View(), true, nil
	})
}
