package approval

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/erasurefile"
	"github.com/countersign/countersign/services/approval/internal/index"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/restoring"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/sweep"
	"github.com/countersign/countersign/services/internal/work"
)

// ErasedAgain is the result of [EraseAgain].
type ErasedAgain struct {
	// Ended has the ids of the runs, standalone requests, obligations and lineages that were unfinished.
	Ended []string

	// Unlisted is the number of erased records that no line lists.
	Unlisted int

	// Tombstones has, for each service, the ids that must get gone if the service has no such record.
	Tombstones map[string][]string
}

// restored is the service on a restored store, without its timers, consumers and commands.
type restored struct {
	*approvals
	others map[string]restoring.Eraser
	out    ErasedAgain
}

// EraseAgain applies the erasures of a file to a restored store, on which no service may run. subjects must have every
// subject that the store's records have had, and the subject of each record's id. others has the other services' sides,
// by their names. The caller must stop env, and then compact the store with the result's tombstones.
func EraseAgain(
	ctx context.Context, env *service.Env, lines []erasurefile.Line, subjects iter.Seq[forget.Subject],
	others map[string]restoring.Eraser,
) (_ ErasedAgain, err error) {
	r := &restored{approvals: &approvals{env: env}, others: others, out: ErasedAgain{Tombstones: map[string][]string{}}}
	r.index = index.New(scheduler.New(env, nil, nil), func(string) {}, 0)
	if r.ledger, err = ledger.OpenSummarized(ctx, env, index.Summarizer, r.index.Apply, ledger.Immutable); err != nil {
		return r.out, err
	}
	// The listed records come first, so that each is erased in the name of the erasure that erased it before.
	var lacking []*rules.Erasure
	for _, line := range lines {
		e := &rules.Erasure{
			ID: line.ID, At: line.At, By: line.By, Selector: contracts.Selector(line.Selector), Subject: line.Subject,
			Records: line.Records, Remaining: line.Remaining, Exempt: line.Exempt,
		}
		added, err := r.record(ctx, e)
		if err == nil {
			err = r.eraseListed(ctx, e)
		}
		if err != nil {
			return r.out, fmt.Errorf("erasure %s: %w", e.ID, err)
		} else if added {
			lacking = append(lacking, e)
		}
	}
	named := r.subjectsByHash(subjects, lacking)
	for _, e := range lacking {
		if err := r.eraseUnlisted(ctx, e, named); err != nil {
			return r.out, fmt.Errorf("erasure %s: %w", e.ID, err)
		}
	}
	return r.out, r.releaseLegalHolds(ctx, lacking)
}

// record stores an erasure under its original time, unless the store has it.
func (r *restored) record(ctx context.Context, e *rules.Erasure) (added bool, err error) {
	id := rules.ErasureID(e.ID)
	err = r.ledger.Update(ctx, id, func(tx *ledger.Tx[rules.Record]) error {
		_, found, err := tx.Get(ctx, id)
		added = !found && err == nil
		if added {
			tx.Backdate(e.At)
			tx.Put(id, rules.Record{Erasure: e})
			tx.Emit(id, e.Event())
		}
		return err
	})
	return added, err
}

// serviceOf returns the service that has a kind of record, or "" for the approval service.
func serviceOf(kind string) string {
	switch kind {
	case contracts.RecordRequest, contracts.RecordRun:
		return ""
	case contracts.RecordLineage:
		return work.ReplannerErase.Service
	default:
		return work.DeliveryErase.Service
	}
}

// eraseListed erases the records that an erasure lists. Even a store that has the erasure may lack some of its writes.
func (r *restored) eraseListed(ctx context.Context, e *rules.Erasure) error {
	var steps []rules.ErasureStep
	var own []rules.Record
	listed := map[string]bool{}
	for _, entry := range e.Records {
		if service := serviceOf(entry.Kind); service != "" {
			steps = append(steps, rules.ErasureStep{ErasureRecord: entry, Service: service})
			continue
		}
		rec, found, err := r.ledger.Peek(ctx, entry.ID)
		if err != nil && !errors.Is(err, contracts.Gone) {
			return err
		}
		if found {
			own, listed[entry.ID] = append(own, rec), true
		}
		if err := r.closeKeys(ctx, entry.ID, rec); err != nil {
			return err
		}
	}
	runs, err := r.readWholeRuns(ctx, own)
	if err != nil {
		return err
	}
	for _, w := range runs {
		steps = append(steps, w.StepsFor(listed)...)
	}
	return r.take(ctx, e, steps)
}

// closeKeys makes sure that the id of a request or a run is never used again, and that no service waits for its answer.
// rec is empty if the store lacks it.
func (r *restored) closeKeys(ctx context.Context, id string, rec rules.Record) error {
	lacked := rec.Request == nil && rec.Run == nil
	var origin string
	if lacked {
		r.out.Tombstones[r.env.Name] = append(r.out.Tombstones[r.env.Name], id)
	} else if rec.Request != nil {
		origin = rec.Request.Origin
	}
	if lacked || origin == work.OriginDraft {
		for name, other := range r.others {
			r.out.Tombstones[name] = append(r.out.Tombstones[name], other.KeysOf(id)...)
		}
	}
	if lacked || origin == contracts.TopUpOrigin {
		_, err := r.others[work.ReplannerErase.Service].End(ctx, []string{id})
		return err
	}
	return nil
}

// subjectsByHash returns those of the subjects that the erasures name.
func (r *restored) subjectsByHash(subjects iter.Seq[forget.Subject], erasures []*rules.Erasure) map[string]forget.Subject {
	named := map[string]forget.Subject{}
	for _, e := range erasures {
		for _, hash := range append([]string{e.Subject}, e.Exempt...) {
			named[hash] = ""
		}
	}
	for subject := range subjects {
		hash := r.keyed(subject)
		if _, wanted := named[hash]; wanted {
			named[hash] = subject
		}
	}
	return named
}

// eraseUnlisted erases the records that an erasure would have listed if they had not been retired by then.
//
// A call that left records to the next one did not erase all of its subject. It may have stopped between a draft or a
// lineage and its requests, which cannot go on without each other, so just that draft or lineage is erased.
func (r *restored) eraseUnlisted(ctx context.Context, e *rules.Erasure, named map[string]forget.Subject) error {
	scope := rules.Scope{Subject: named[e.Subject], LegalHolds: map[forget.Subject]string{}, ErasedAt: e.At}
	for _, hash := range e.Exempt {
		scope.LegalHolds[named[hash]] = hash
	}
	if e.Remaining > 0 {
		var err error
		if scope.Subject, err = r.interrupted(ctx, e); err != nil {
			return err
		}
	}
	if scope.Subject == "" {
		return nil
	}
	var searches []*serviceSearch
	for _, name := range slices.Sorted(maps.Keys(r.others)) {
		searches = append(searches, &serviceSearch{service: name, page: r.others[name].Search})
	}
	if err := r.ledger.Sync(ctx); err != nil {
		return err
	}
	plan, err := r.plan(ctx, &scope, searches, math.MaxInt)
	if err != nil {
		return err
	}
	erased := map[string]bool{}
	for _, entry := range rules.ErasedBy(plan.Steps) {
		erased[entry.ID] = true
	}
	for _, m := range scope.Matches {
		if erased[m.ID] {
			r.out.Tombstones[r.env.Name] = append(r.out.Tombstones[r.env.Name], m.Missing...)
		}
	}
	r.out.Unlisted += len(erased)
	return r.take(ctx, e, plan.Steps)
}

// interrupted returns the subject of the last request that an erasure lists before its end, if the store has that
// request and a service opened it. Otherwise it returns "".
func (r *restored) interrupted(ctx context.Context, e *rules.Erasure) (forget.Subject, error) {
	for _, entry := range slices.Backward(e.Records) {
		if entry.Kind != contracts.RecordRequest {
			break
		}
		rec, found, err := r.ledger.Peek(ctx, entry.ID)
		switch {
		case err != nil && !errors.Is(err, contracts.Gone):
			return "", err
		case found && rec.Request != nil && rec.Request.Origin != "":
			return forget.Record(entry.ID), nil
		}
	}
	return "", nil
}

// take ends the records of the steps, and erases them.
func (r *restored) take(ctx context.Context, e *rules.Erasure, steps []rules.ErasureStep) error {
	ids := map[string][]string{}
	for _, step := range steps {
		ids[step.Service] = append(ids[step.Service], step.ID)
	}
	for name, other := range r.others {
		ended, err := other.End(ctx, ids[name])
		if err == nil {
			err = other.Erase(ctx, work.Erasure{ID: e.ID, At: e.At, By: e.By, IDs: ids[name]})
		}
		if err != nil {
			return fmt.Errorf("the %s service's records: %w", name, err)
		}
		r.out.Ended = append(r.out.Ended, ended...)
	}
	for _, step := range steps {
		if step.Service != "" && step.Kind != contracts.RecordCounterparty {
			r.out.Tombstones[step.Service] = append(r.out.Tombstones[step.Service], step.ID)
		}
	}
	if err := r.endRuns(ctx, ids[""]); err != nil {
		return err
	}
	for len(steps) > 0 {
		batch := rules.FirstBatch(steps)
		err := r.ledger.Update(ctx, rules.LegalHoldOrderID, func(tx *ledger.Tx[rules.Record]) error {
			changed, err := erasedRecords(ctx, tx, nil, batch, e.At)
			stageErased(tx, changed, e)
			return err
		})
		if err != nil {
			return err
		}
		steps = steps[len(batch):]
	}
	return nil
}

// endRuns ends the runs of the given records. An erasure is refused while a run is unfinished, so each of these runs
// had finished, with all of its requests.
func (r *restored) endRuns(ctx context.Context, ids []string) error {
	records, err := r.readAll(ctx, ids)
	if err != nil {
		return err
	}
	runs := map[string]*bool{} // whether each has been ended here
	for _, rec := range records {
		if rec.Run == nil || rec.Run.Ended == "" {
			runs[runOf(rec)] = new(bool)
		}
	}
	err = sweep.All(ctx, slices.Collect(maps.Keys(runs)), func(ctx context.Context, id string) (bool, error) {
		return true, r.ledger.Update(ctx, id, func(tx *ledger.Tx[rules.Record]) error {
			before, err := load(ctx, tx, target{run: id, lock: id})
			if err != nil || before.Run == nil {
				return err
			}
			change := rules.EndForErasure(before, tx.Now())
			for _, rec := range change.Records() {
				tx.Put(rec.ID(), rec)
			}
			for _, e := range change.Effects {
				tx.Emit(e.Of, e.Effect)
			}
			*runs[id] = change.Changed && before.Run.Origin == ""
			return nil
		})
	})
	for id, ended := range runs {
		if *ended {
			r.out.Ended = append(r.out.Ended, id)
		}
	}
	return err
}

// releaseLegalHolds ends each legal hold that must have been released before one of the erasures, because it has the
// name or the id of what was erased. That erases the name and the reason, as the release did.
func (r *restored) releaseLegalHolds(ctx context.Context, erasures []*rules.Erasure) error {
	inForce, err := r.legalHolds(ctx)
	for i := 0; i < len(inForce) && err == nil; i++ {
		h, hash := inForce[i], r.keyed(inForce[i].Subject())
		wasErased := func(e *rules.Erasure) bool {
			isListed := slices.ContainsFunc(e.Records, func(entry contracts.ErasureRecord) bool { return h.Subject() == forget.Record(entry.ID) })
			return !h.AddedAt.After(e.At) && (isListed || e.Subject == hash && !slices.Contains(e.Exempt, hash))
		}
		if slices.ContainsFunc(erasures, wasErased) {
			_, err = r.releaseLegalHold(ctx, contracts.Principal{}, contracts.IDInput{ID: h.ID})
		}
	}
	return err
}
