package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Run is a run as it is stored.
type Run struct {
	ID      string `json:"id"`
	Version int    `json:"version"` // the number of changes, starting at 1
	Owner   string `json:"owner"`

	// Teams are those that the owner had when it started the run. A standalone run has those of its request.
	Teams []string `json:"teams,omitempty"`

	// Standalone marks the run of a request that was opened without a run. Such a run has the same
	// id and Origin as its request.
	Standalone bool   `json:"lone,omitzero"`
	Origin     string `json:"origin,omitzero"`

	Key     string            `json:"key,omitzero"`
	Session string            `json:"session,omitzero"`
	Present contracts.Present `json:"present"`

	Open        []OpenRequest `json:"open,omitzero"`
	Opened      int           `json:"opened"`                // the number of requests so far, not counting escalations
	LastSigners []string      `json:"last_signers,omitzero"` // the people who voted on the newest request

	Checkpoint record.Body `json:"checkpoint,omitzero"`
	Revision   int64       `json:"revision,omitzero"`

	// SavedInterrupted is the value that the last checkpoint gave. Interrupted starts out the same,
	// but is cleared when the owner opens or resumes a request.
	SavedInterrupted bool `json:"saved_interrupted,omitzero"`
	Interrupted      bool `json:"interrupted,omitzero"`

	// IdleTimeoutMS is the timeout that the owner gave, if any. ActiveAt is the time of the last change before
	// the run ended. It is zero for a standalone run, and for a run that an earlier release wrote.
	IdleTimeoutMS int64     `json:"idle_timeout_ms,omitzero"`
	ActiveAt      time.Time `json:"active_at,omitzero"`

	CreatedAt time.Time          `json:"created_at"`
	Ended     contracts.RunState `json:"ended,omitzero"`
	EndedAt   time.Time          `json:"ended_at,omitzero"`
	Reason    string             `json:"reason,omitzero"`

	DataSubject string    `json:"data_subject,omitzero"`
	ErasedAt    time.Time `json:"erased_at,omitzero"`
}

// OpenRequest is a run's entry for one of its open requests, which is queued, pending, or decided
// and not yet resumed. Requests are stored separately from their run, and Version shows whether a
// request that was read matches the run.
type OpenRequest struct {
	ID      string          `json:"id"`
	Version int             `json:"version"`
	Branch  string          `json:"branch,omitzero"`
	State   contracts.State `json:"state"`
	Teams   []string        `json:"teams,omitempty"`
}

// State returns the run's current state.
func (r *Run) State() contracts.RunState {
	switch {
	case r.Ended != "":
		return r.Ended
	case r.Interrupted:
		return contracts.RunInterrupted
	case r.waits():
		return contracts.RunAwaitingHuman
	default:
		return contracts.RunRunning
	}
}

func (r *Run) waits() bool {
	return slices.ContainsFunc(r.Open, func(o OpenRequest) bool { return o.State == contracts.StatePending })
}

// UsesCapacity reports whether the run counts against --max-pending-approvals. A standalone request
// counts until it is resolved. A service's request never counts, because that service has its own
// limits.
func (r *Run) UsesCapacity() bool {
	return r.Ended == "" && r.Origin == "" && (!r.Standalone || r.waits())
}

// View returns the run as p sees it, without its checkpoint and the branches of other teams. defaultIdleMS is as in State.
func (r *Run) View(p contracts.Principal, defaultIdleMS int64) contracts.Run {
	view := contracts.Run{
		ID: r.ID, State: r.State(), Owner: r.Owner, Key: r.Key, Session: r.Session, Present: r.Present,
		Branches: make([]contracts.Branch, 0, len(r.Open)), Revision: r.Revision, Teams: r.Teams,
		CreatedAt: r.CreatedAt, EndedAt: r.EndedAt, Reason: r.Reason, IdleTimeoutMS: r.IdleTimeoutMS, ActiveAt: r.ActiveAt,
		DataSubject: r.DataSubject, ErasedAt: r.ErasedAt,
	}
	if r.mayTimeOut() {
		view.IdleTimeoutMS = cmp.Or(r.IdleTimeoutMS, defaultIdleMS)
	}
	for _, o := range r.Open {
		if p.Sees(r.Owner, o.Teams) {
			view.Branches = append(view.Branches, contracts.Branch{Name: o.Branch, RequestID: o.ID, State: o.State})
		}
	}
	return view
}
