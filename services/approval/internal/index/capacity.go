package index

import (
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/share"
)

// Bounds are the server's limits on open work.
type Bounds struct {
	Runs     int // --max-pending-approvals
	Sessions int // --max-sessions

	Share share.Percent // of each, for the run's owner
}

// slots counts the runs that hold a slot. A new run holds one from just before
// its write, so that racing callers cannot both take the last.
type slots struct {
	byRun    map[ulid.ULID]unique.Handle[slot]
	sessions map[string]int // the runs that hold a slot in each

	// How many of each every owner has.
	ownRuns, ownSessions share.Counts
}

type slot struct {
	owner, session string
	stored         bool // the index has seen the run; until then this is a reservation
}

func newSlots() slots {
	return slots{byRun: map[ulid.ULID]unique.Handle[slot]{}, sessions: map[string]int{}, ownRuns: share.Counts{}, ownSessions: share.Counts{}}
}

func (s *slots) apply(run *runSummary) {
	s.free(run.ID)
	if run.HoldsSlot {
		s.take(run, true)
	}
}

func (s *slots) take(run *runSummary, stored bool) {
	session := run.Session
	s.byRun[run.ID] = unique.Make(slot{run.Owner, session, stored})
	s.ownRuns.Add(run.Owner, 1)
	if session != "" {
		if s.sessions[session]++; s.sessions[session] == 1 {
			s.ownSessions.Add(run.Owner, 1)
		}
	}
}

func (s *slots) free(id ulid.ULID) {
	taken, found := s.byRun[id]
	if !found {
		return
	}
	owner, session := taken.Value().owner, taken.Value().session
	s.ownRuns.Add(owner, -1)
	if session != "" {
		if s.sessions[session]--; s.sessions[session] == 0 {
			delete(s.sessions, session)
			s.ownSessions.Add(owner, -1)
		}
	}
	delete(s.byRun, id)
}

// Reserve takes a slot for a run that is about to be stored, or refuses. The
// reservation becomes the run's own when the index sees the run. If the run is
// not stored, the caller must Unreserve.
func (x *Index) Reserve(unstored *rules.Run, bounds Bounds) error {
	run := summarizeRun(unstored)
	session := run.Session
	x.mu.Lock()
	defer x.mu.Unlock()
	s := &x.slots
	if _, taken := s.byRun[run.ID]; taken {
		return nil
	}
	if err := s.ownRuns.Check(run.Owner, bounds.Share, bounds.Runs, "open runs and lone requests", "--max-pending-approvals"); err != nil {
		return err
	}
	if session != "" && s.sessions[session] == 0 {
		if err := s.ownSessions.Check(run.Owner, bounds.Share, bounds.Sessions, "sessions with an unfinished run", "--max-sessions"); err != nil {
			return err
		}
	}
	if len(s.byRun) >= bounds.Runs {
		return contracts.CapacityExceeded.Errorf(
			"%d runs and lone requests are open, and --max-pending-approvals is %d; decide or cancel some, or raise it", len(s.byRun), bounds.Runs)
	}
	if session != "" && s.sessions[session] == 0 && len(s.sessions) >= bounds.Sessions {
		return contracts.CapacityExceeded.Errorf(
			"%d sessions have an unfinished run, and --max-sessions is %d; finish or cancel some, or raise it", len(s.sessions), bounds.Sessions)
	}
	s.take(&run, false)
	return nil
}

// Unreserve gives back a reservation. It leaves the slot of a stored run alone.
func (x *Index) Unreserve(runID string) {
	id := ulid.MustParse(runID)
	x.mu.Lock()
	defer x.mu.Unlock()
	if taken, found := x.slots.byRun[id]; found && !taken.Value().stored {
		x.slots.free(id)
	}
}
