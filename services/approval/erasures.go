package approval

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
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
	enough := rules.MaxErasedAtOnce
	if in.DryRun {
		enough = rules.MaxListed
	}
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return out, err
	}
	var orders map[string]work.Erasure
	err = a.ledger.Update(ctx, rules.LegalHoldOrderID, func(tx *ledger.Tx[rules.Record]) error {
		orders = nil
		holds, err := a.legalHoldsBefore(ctx, tx)
		if err != nil {
			return err
		}
		scope := rules.Scope{Subject: selection.Subject(), LegalHolds: map[forget.Subject]string{}}
		for _, h := range holds {
			scope.LegalHolds[h.Subject()] = h.ID
		}
		plan, err := a.plan(ctx, &scope, a.searches(by), enough)
		if err != nil {
			return err
		}
		out = plan.Preview()
		out.At, out.By, out.Selector = tx.Now(), by.Name, selection.Selector
		if in.DryRun {
			return nil
		}
		steps, err := plan.Batch()
		// A backup may have records of that name that have been retired since, so a restore needs the erasure anyway.
		mayBeRetired := selection.Selector != contracts.SelectID && a.ledger.HasRetention()
		if err != nil || len(steps) == 0 && !mayBeRetired {
			return err
		}
		out.ID, out.Records = a.ledger.ID(by.Name, "erase", ""), rules.ErasedBy(steps)
		out.Remaining = len(plan.Steps) - len(steps) + plan.Unread
		orders, err = stageErasure(ctx, tx, scope, steps, &rules.Erasure{
			ID: out.ID, At: out.At, By: out.By, Selector: out.Selector, Records: out.Records, Remaining: out.Remaining,
			Subject: a.keyed(scope.Subject), Exempt: a.exempted(scope, plan.Exempt),
		})
		return err
	})
	if err != nil || in.DryRun {
		return out, err
	}
	return out, a.completeErasure(ctx, out.ID, orders)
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
func stageErasure(
	ctx context.Context, tx *ledger.Tx[rules.Record], scope rules.Scope, steps []rules.ErasureStep, e *rules.Erasure,
) (map[string]work.Erasure, error) {
	orders := map[string]work.Erasure{}
	changed, err := erasedRecords(ctx, tx, scope.Runs, steps, e.At)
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

// erasedRecords returns the new states of the service's own records. Every change to a request also changes its run,
// so it fails with ledger.ErrTorn if a run differs from the one that the steps were planned for.
func erasedRecords(
	ctx context.Context, tx *ledger.Tx[rules.Record], runs []rules.WholeRun, steps []rules.ErasureStep, at time.Time,
) (changed []rules.Record, _ error) {
	planned, grants := map[string]int{}, map[string][]string{}
	for _, w := range runs {
		planned[w.Run.ID] = w.Run.Version
	}
	for _, step := range steps {
		if step.Service != "" {
			continue
		}
		rec, _, err := tx.Get(ctx, step.ID)
		switch version, known := planned[step.ID]; {
		case err != nil:
			return nil, err
		case known && rec.Run.Version != version:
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
