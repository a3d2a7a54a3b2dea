package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/work"
)

const (
	// MaxErasedAtOnce limits the records that one erasure changes. They are stored in one atomic batch.
	MaxErasedAtOnce = 400

	// MaxListed limits each list of records in an answer.
	MaxListed = 1000
)

// Scope is everything that decides what an erasure does.
type Scope struct {
	Subject forget.Subject
	Matches []ServiceMatch
	Runs    []WholeRun // each run that has the subject or a request with it, apart from those that Matches opened

	LegalHolds map[forget.Subject]string // the id of a legal hold on each subject that has one
	Grants     map[string]bool           // the grants in force that the requests of Runs gave
	Verifies   func(key string) bool     // reports whether the proofs that a key has signed can be redeemed
	Now        time.Time

	// ErasedAt is set if a restore applies an erasure again that was made at that time. Later records are then left
	// alone, and unfinished ones get their steps, because the restore ends them.
	ErasedAt time.Time
}

// ServiceMatch is a record of another service that an erasure would cover.
type ServiceMatch struct {
	work.Match
	Service string

	Opened  []Record // those of its requests that are stored
	Missing []string // those of its requests that are neither stored nor retired
}

// WholeRun is a run with all of its requests.
type WholeRun struct {
	Run      *Run
	Requests []*Request
}

// ErasureStep is the change to one record.
type ErasureStep struct {
	contracts.ErasureRecord
	Service string // the service that has the record, unless that is the approval service
	Trim    bool   // the request stays, and loses just what it copied from its run
	Granted string // the principal to whom the request gave a grant, if it gave one
}

// ErasurePlan says what an erasure does. Its steps are in an order that can be interrupted after any of them: a record
// by which the subject finds other records comes after those.
type ErasurePlan struct {
	Steps              []ErasureStep
	Unfinished, Exempt []contracts.ErasureRecord

	// Unread is the number of further matching records that the plan has not looked at.
	Unread int
}

// Add adds the plan for further records.
func (p *ErasurePlan) Add(more ErasurePlan) {
	p.Steps, p.Unfinished, p.Exempt = append(p.Steps, more.Steps...), append(p.Unfinished, more.Unfinished...), append(p.Exempt, more.Exempt...)
}

// Plan works out what an erasure does.
func (s Scope) Plan() (p ErasurePlan) {
	for _, m := range s.Matches {
		s.planMatch(&p, m)
	}
	for _, run := range s.Runs {
		s.planRun(&p, run)
	}
	return p
}

func entryOf(rec Record) contracts.ErasureRecord {
	if r := rec.Request; r != nil {
		return contracts.ErasureRecord{ID: r.ID, Kind: contracts.RecordRequest, State: string(r.State)}
	}
	return contracts.ErasureRecord{ID: rec.Run.ID, Kind: contracts.RecordRun, State: string(rec.Run.State())}
}

func (p *ErasurePlan) exempt(entry contracts.ErasureRecord, legalHold string) {
	entry.LegalHoldID = legalHold
	p.Exempt = append(p.Exempt, entry)
}

func (p *ErasurePlan) unfinished(entry contracts.ErasureRecord, howToEnd string) {
	entry.HowToEnd = howToEnd
	p.Unfinished = append(p.Unfinished, entry)
}

// legalHoldOn returns the id of a legal hold on a record's id or on one of its subjects, or "".
func (s Scope) legalHoldOn(id string, subjects []forget.Subject) string {
	found := s.LegalHolds[forget.Record(id)]
	for _, subject := range subjects {
		found = cmp.Or(found, s.LegalHolds[subject])
	}
	return found
}

// HasSameLegalHolds reports whether the legal holds in force are those of s, as far as they can cover its records.
func (s Scope) HasSameLegalHolds(inForce []*LegalHold) bool {
	covered := []forget.Subject{s.Subject}
	add := func(id string, subjects []forget.Subject) {
		covered = append(append(covered, forget.Record(id)), subjects...)
	}
	for _, m := range s.Matches {
		add(m.ID, m.Subjects)
		for _, id := range m.Requests {
			add(id, nil)
		}
	}
	for _, w := range s.Runs {
		add(w.Run.ID, Record{Run: w.Run}.Subjects())
		for _, r := range w.Requests {
			add(r.ID, Record{Request: r}.Subjects())
		}
	}
	now := BySubject(inForce)
	return !slices.ContainsFunc(covered, func(subject forget.Subject) bool { return now[subject] != s.LegalHolds[subject] })
}

// Overtaken returns a function that reports whether the record of a step has changed since s was read, so that the
// plan is out of date. Every change to a request also changes its run, unless it is another erasure.
func (s Scope) Overtaken() func(Record) bool {
	read := map[string]int{}
	for _, w := range s.Runs {
		read[w.Run.ID] = w.Run.Version
	}
	return func(rec Record) bool {
		if version, known := read[rec.ID()]; known && rec.Run.Version != version {
			return true
		} else if rec.Request != nil {
			return !rec.Request.ErasedAt.IsZero()
		}
		return !rec.Run.ErasedAt.IsZero()
	}
}

func (s Scope) isRepeated() bool { return !s.ErasedAt.IsZero() }

func (s Scope) isLater(created time.Time) bool { return s.isRepeated() && !created.Before(s.ErasedAt) }

func (s Scope) selects(rec Record) bool {
	return (s.Subject == forget.Record(rec.ID()) || slices.Contains(rec.Subjects(), s.Subject)) && !s.isLater(rec.createdAt())
}

func (r Record) createdAt() time.Time {
	if r.Request != nil {
		return r.Request.CreatedAt
	}
	return r.Run.CreatedAt
}

func (s Scope) planMatch(p *ErasurePlan, m ServiceMatch) {
	entry := contracts.ErasureRecord{ID: m.ID, Kind: m.Kind, State: m.State}
	legalHold := s.legalHoldOn(m.ID, m.Subjects)
	for _, id := range m.Requests {
		legalHold = cmp.Or(legalHold, s.legalHoldOn(id, nil))
	}
	requests := slices.DeleteFunc(slices.Clone(m.Opened), func(rec Record) bool { return !rec.Request.ErasedAt.IsZero() })
	pending := slices.IndexFunc(requests, func(rec Record) bool { return !rec.Request.State.Resolved() })
	switch {
	case m.Erased && len(requests) == 0, s.isLater(m.CreatedAt):
	case legalHold != "":
		p.exempt(entry, legalHold)
	case s.isRepeated() && m.Kind == contracts.RecordCounterparty: // None is ever retired, so the erasure has listed it.
	case s.isRepeated():
		p.addMatch(m, entry, requests)
	case m.Unfinished != "":
		p.unfinished(entry, m.Unfinished)
	case len(m.Missing) > 0:
		p.unfinished(entry, fmt.Sprintf("its request %s is still on its way to the approval service; try again in a moment", m.Missing[0]))
	case pending >= 0:
		r := requests[pending]
		p.unfinished(entryOf(r), "it is still pending; cancel it with countersign cancel "+r.Request.ID)
	default:
		p.addMatch(m, entry, requests)
	}
}

func (p *ErasurePlan) addMatch(m ServiceMatch, entry contracts.ErasureRecord, requests []Record) {
	for _, rec := range requests {
		p.Steps = append(p.Steps, ErasureStep{ErasureRecord: entryOf(rec)})
	}
	if !m.Erased {
		p.Steps = append(p.Steps, ErasureStep{ErasureRecord: entry, Service: m.Service})
	}
}

// planRun covers the selected requests of a run, or all of them if the run itself is selected. The run is erased in both
// cases, because its checkpoint and its reason may quote any of its requests. For the same reason, a legal hold on any of
// them exempts the run. A request and its escalations have the same ordinal, and are treated alike.
func (s Scope) planRun(p *ErasurePlan, w WholeRun) {
	run := Record{Run: w.Run}
	all, holdOnRun := s.selects(run), s.legalHoldOn(w.Run.ID, run.Subjects())
	selected, holds, holdOnAny := map[int]bool{}, map[int]string{}, holdOnRun
	for _, r := range w.Requests {
		rec := Record{Request: r}
		selected[r.Ordinal] = selected[r.Ordinal] || all || s.selects(rec)
		holds[r.Ordinal] = cmp.Or(holds[r.Ordinal], s.legalHoldOn(r.ID, rec.Subjects()), holdOnRun)
		holdOnAny = cmp.Or(holdOnAny, holds[r.Ordinal])
	}

	if !all && !slices.ContainsFunc(w.Requests, func(r *Request) bool { return selected[r.Ordinal] }) {
		return
	}

	var early, late []ErasureStep
	var unfinished ErasurePlan
	add := func(rec Record, step ErasureStep) {
		if s.selects(rec) {
			late = append(late, step)
		} else {
			early = append(early, step)
		}
	}
	for _, r := range w.Requests {
		rec := Record{Request: r}
		step := ErasureStep{ErasureRecord: entryOf(rec), Trim: !selected[r.Ordinal]}
		switch {
		case !r.ErasedAt.IsZero():
		case step.Trim && holdOnAny == "" && r.copiesRun():
			add(rec, step)
		case step.Trim:
		case holds[r.Ordinal] != "":
			p.exempt(step.ErasureRecord, holds[r.Ordinal])
		default:
			if r.GaveGrant() {
				step.Granted = r.Requester
			}
			add(rec, step)
			if howToEnd := s.howToEnd(r, w.Run); howToEnd != "" {
				unfinished.unfinished(step.ErasureRecord, howToEnd)
			}
		}
	}
	switch {
	case w.Run.Standalone || !w.Run.ErasedAt.IsZero(): // A standalone run is in the record of its first request.
	case holdOnAny != "":
		p.exempt(entryOf(run), holdOnAny)
	default:
		add(run, ErasureStep{ErasureRecord: entryOf(run)})
	}

	steps := slices.Concat(early, late)
	if s.isRepeated() {
		p.Steps = append(p.Steps, steps...)
		return
	}
	if len(steps) > 0 && !w.Run.Standalone && w.Run.Ended == "" {
		unfinished.unfinished(entryOf(run), "it has not ended; let its owner finish it, or cancel it with countersign run cancel "+w.Run.ID)
	}
	p.Unfinished = append(p.Unfinished, unfinished.Unfinished...)
	if len(unfinished.Unfinished) == 0 {
		p.Steps = append(p.Steps, steps...)
	}
}

// howToEnd returns how to end a request that can still release something, or "" if it cannot. It leaves out
// what the end of a run with several requests takes care of.
func (s Scope) howToEnd(r *Request, run *Run) string {
	open := run.Standalone && !run.finished() && r.EscalatedTo == ""
	switch proof := r.openProof(); {
	case open && !r.State.Resolved():
		return "it waits for a decision; cancel it with countersign cancel " + r.ID
	case open && !r.lapsed(s.Now):
		return "its requester has not resumed it; let it do so, or take the outcome back with countersign run cancel " + run.ID
	case s.Grants[r.ID]:
		return "it gave a grant that is in force; revoke that with countersign grant revoke " + r.ID
	case proof != nil && s.Now.Before(proof.ExpiresAt) && run.Ended != contracts.RunCancelled && s.Verifies(proof.Key):
		const text = "its proof can be redeemed until %s; wait until then, or void every proof with countersign proof rotate --void-earlier"
		return fmt.Sprintf(text, proof.ExpiresAt.UTC().Format(time.RFC3339))
	default:
		return ""
	}
}

// Preview returns the lists of a dry run's answer.
func (p ErasurePlan) Preview() (out contracts.Erasure) {
	records := ErasedBy(p.Steps)
	out.Records, out.Unfinished, out.Exempt = listed(records), listed(p.Unfinished), listed(p.Exempt)
	out.Remaining = p.Unread + len(records) + len(p.Unfinished) + len(p.Exempt)
	out.Remaining -= len(out.Records) + len(out.Unfinished) + len(out.Exempt)
	return out
}

func listed(records []contracts.ErasureRecord) []contracts.ErasureRecord {
	return records[:min(len(records), MaxListed)]
}

// ErasedBy returns the records that the steps erase.
func ErasedBy(steps []ErasureStep) []contracts.ErasureRecord {
	records := []contracts.ErasureRecord{}
	for _, step := range steps {
		if !step.Trim {
			records = append(records, step.ErasureRecord)
		}
	}
	return records
}

// Batch returns the steps that one call takes, or the reason why it may take none.
func (p ErasurePlan) Batch() ([]ErasureStep, error) {
	if len(p.Unfinished) > 0 {
		return nil, p.refuseUnfinished()
	}
	if len(p.Steps) == 0 && len(p.Exempt) > 0 {
		const detail = "nothing was erased, because the legal hold %s exempts %s %s, and no matching record is free of one; " +
			"countersign legal-hold list shows them"
		first := p.Exempt[0]
		return nil, contracts.WrongState.Errorf(detail, first.LegalHoldID, first.Kind, first.ID).WithRecord(first.ID, "")
	}
	return FirstBatch(p.Steps), nil
}

// FirstBatch returns as many of the steps as fit in one write.
func FirstBatch(steps []ErasureStep) []ErasureStep {
	count, allowances := 0, map[string]bool{}
	for ; count < len(steps) && count+len(allowances) < MaxErasedAtOnce; count++ {
		if principal := steps[count].Granted; principal != "" {
			allowances[principal] = true
		}
	}
	return steps[:count]
}

func (p ErasurePlan) refuseUnfinished() error {
	const named = 5
	var detail strings.Builder
	detail.WriteString("nothing was erased, because unfinished records must be ended first")
	for _, r := range p.Unfinished[:min(len(p.Unfinished), named)] {
		fmt.Fprintf(&detail, ". The %s %s: %s", r.Kind, r.ID, r.HowToEnd)
	}
	if len(p.Unfinished) > named && p.Unread > 0 {
		detail.WriteString(". A dry run lists more")
	} else if len(p.Unfinished) > named {
		fmt.Fprintf(&detail, ". A dry run lists the other %d", len(p.Unfinished)-named)
	}
	return contracts.WrongState.Errorf("%s", &detail).WithRecord(p.Unfinished[0].ID, "")
}
