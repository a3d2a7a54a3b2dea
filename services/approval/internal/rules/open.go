package rules

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/assessment"
	"github.com/countersign/countersign/services/internal/record"
)

const (
	defaultTimeoutMS = 24 * 60 * 60 * 1000
	maxOpenBranches  = 64
)

// Open opens a request. ID is the id of the new request, or of the existing one if the key was used
// before.
type Open struct {
	By contracts.Principal
	ID string
	contracts.OpenInput

	CallbackTerms CallbackTerms // the terms of the callback that the input names

	// Assessed is set if the input names an action. If it does not, and the caller is bound to a rule
	// set, its Terms are the rule set's defaults.
	Assessed Assessed
}

func (c Open) apply(st *step) error {
	if c.Title == "" && c.Action == "" {
		return invalidField("title", "this field is required, unless the call names an action")
	}
	terms := c.terms()
	fingerprint := fingerprintOf(c.Key, terms)
	if r := st.requests[c.ID]; r != nil {
		if err := r.checkNotErased(); err != nil {
			return err
		}
		if r.Fingerprint != fingerprint {
			return refuse(contracts.KeyConflict, r, "this key opened request %s with different input; repeat that input, or use a new key", r.ID).WithField("key")
		}
		return r.denied()
	}
	// Bind the terms after checking the fingerprint, so that repeating a call still works after the
	// configuration or the rule set has changed.
	terms.Teams = record.TeamsOf(c.By, c.Assessed.Terms.Team)
	limits, problem := c.bind(st, &terms)
	if problem != nil {
		return problem
	}
	if c.RunID == "" {
		st.startStandalone(c.ID, c.By.Name, "", terms.Teams)
	} else if problem := st.checkCanAdd(c.By, c.RunID); problem != nil {
		return problem.WithField("run_id")
	}
	st.keep(terms.Content)
	st.keep(terms.Continuation)
	st.keep(terms.OnExpired)
	r := st.add(&Request{ID: c.ID, Terms: terms, Key: c.Key, Fingerprint: fingerprint})
	st.run.Interrupted = false
	if r.settledByRule() {
		st.settle(r, c.Assessed.Assessment, limits)
	}
	st.presentNext()
	if r.State == contracts.StateQueued {
		st.emit(contracts.EventQueued, r, requestData(r, c.By.Name))
	}
	return r.denied()
}

// bind applies what an admin has fixed to the terms that the caller gave. It returns the limits to
// charge if rules with up_to allow the request.
func (c Open) bind(st *step, t *Terms) ([]assessment.Limit, *contracts.Problem) {
	if c.Action != "" {
		return c.judge(st, t)
	}
	if problem := c.bindCallback(t); problem != nil || c.By.RuleSet == "" {
		return nil, problem
	}
	return nil, c.bindDefaults(t)
}

// denied returns the error with which opening r fails, or nil if no rule denied it.
func (r *Request) denied() error {
	if r.State != contracts.StateDenied {
		return nil
	}
	return denial(r, *r.Rule)
}

func (c Open) terms() Terms {
	t := Terms{
		Kind: cmp.Or(c.Kind, contracts.KindApprove), Requester: c.By.Name, Title: c.Title,
		Content: record.NewBody(c.Content), Continuation: record.NewBody(c.Continuation), OnExpired: record.NewBody(c.OnExpired),
		Callback: c.Callback, Priority: c.Priority, TimeoutMS: cmp.Or(c.TimeoutMS, defaultTimeoutMS), RemindAfterMS: c.RemindAfterMS,
		Role: c.Role, Quorum: cmp.Or(c.Quorum, 1), OnBehalfOf: c.OnBehalfOf,
		Distinct: c.DistinctFromPrevious, Editable: c.Editable, RunID: c.RunID, Branch: c.Branch, Action: c.Action,
		DataSubject: c.DataSubject,
	}
	if c.Action != "" { // The rule set supplies the defaults.
		t.Quorum, t.TimeoutMS = c.Quorum, c.TimeoutMS
	}
	for _, next := range c.Escalate {
		t.Escalate = append(t.Escalate, contracts.Escalation{Role: next.Role, TimeoutMS: cmp.Or(next.TimeoutMS, defaultTimeoutMS)})
	}
	return t
}

// fingerprintOf returns a hash of the terms that were given with an idempotency key. Keys never
// expire, so the hash must stay the same in every release. A field that is added to Terms must
// therefore be omitted from its JSON when it is not set.
func fingerprintOf(key string, t Terms) string {
	if key == "" {
		return ""
	}
	for _, body := range []*record.Body{&t.Content, &t.Continuation, &t.OnExpired} {
		*body = record.Body{SHA256: body.Sum()} // the same whether or not the body is inline
	}
	data, _ := json.Marshal(t) // the terms were decoded from JSON, so they encode
	return record.Sum(data)
}

func (st *step) checkCanAdd(p contracts.Principal, runID string) *contracts.Problem {
	if problem := st.checkRunOwner(p, runID); problem != nil {
		return problem
	}
	if st.run.Ended != "" {
		return st.runEnded()
	}
	if len(st.open) >= maxOpenBranches {
		return st.refuseRun(contracts.LimitReached, "run %s has %d open branches, which is the limit; resume those that are decided", runID, maxOpenBranches)
	}
	return nil
}

// add puts a new request at the end of the run's queue.
func (st *step) add(r *Request) *Request {
	st.run.Opened++
	r.RunID, r.Ordinal = st.run.ID, st.run.Opened
	if r.Distinct {
		r.Barred = st.run.LastSigners
	}
	st.run.LastSigners = nil
	st.open = append(st.open, st.create(r))
	return r
}

func (st *step) create(r *Request) *Request {
	r.State, r.CreatedAt, r.Digest = contracts.StateQueued, st.now, r.digest()
	st.requests[r.ID] = r
	st.touch(r)
	return r
}

// presentNext presents each queued request that no longer has to wait. In a run that presents one
// request at a time, a decided request blocks the next one until it is resumed.
func (st *step) presentNext() {
	for i, r := range st.open {
		if r.State == contracts.StateQueued && (i == 0 || st.run.Present == contracts.PresentAll) {
			st.present(r)
		}
	}
}

// present makes r pending, and sets its deadline, which never changes afterwards.
func (st *step) present(r *Request) {
	r.State = contracts.StatePending
	if r.TimeoutMS > 0 {
		r.Deadline = st.after(r.TimeoutMS)
	}
	st.touch(r)
	data := requestData(r, "")
	if r.RemindAfterMS > 0 {
		data.RemindAt = st.after(r.RemindAfterMS)
	}
	st.emit(contracts.EventRequested, r, data)
	st.emitRun(contracts.EventRunPaused, r, "")
}

func (st *step) after(ms int64) time.Time { return st.now.Add(time.Duration(ms) * time.Millisecond) }

// PendingSince returns the time when r became pending, or when it was opened if it has never been pending.
func (r *Request) PendingSince() time.Time {
	if r.TimeoutMS == 0 || r.Deadline.IsZero() {
		return r.CreatedAt
	}
	return r.Deadline.Add(-time.Duration(r.TimeoutMS) * time.Millisecond)
}
