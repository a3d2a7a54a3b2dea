package index

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/ledger"
)

// Summarizer makes what Apply takes. Raise its version when a record would get
// another summary than before, by a change here or in a rule that is called here.
var Summarizer = ledger.Summarizer[rules.Record, Summary]{Version: 1, Of: summarize}

// Summary is all that the index needs of a record. A part that the record lacks has no State.
type Summary struct {
	Request requestSummary
	Run     runSummary
}

type requestSummary struct {
	ID, RunID        ulid.ULID
	State            contracts.State
	Key, Owner, Role string

	// The rest is set while it is pending.
	Deadline        time.Time
	Priority        byte
	OpenedMS, DueMS int64
	About           string
	Title           string // in lower case
	Barred          string // the names of others who cannot add a vote, with spaces between
}

type runSummary struct {
	ID                     ulid.ULID
	State                  contracts.RunState
	Owner                  string
	Session                string // with its owner: principals do not share session names
	Lone, Ended, HoldsSlot bool
}

// summarize takes a record that the ledger has validated, so its ids parse.
func summarize(rec rules.Record) (s Summary) {
	if rec.Request != nil {
		s.Request = summarizeRequest(rec.Request)
	}
	if rec.Run != nil {
		s.Run = summarizeRun(rec.Run)
	}
	return s
}

func summarizeRequest(r *rules.Request) requestSummary {
	s := requestSummary{ID: ulid.MustParse(r.ID), RunID: ulid.MustParse(r.RunID), State: r.State, Key: r.Key, Owner: r.Owner(), Role: r.Role}
	if r.State != contracts.StatePending {
		return s
	}
	s.Deadline, s.Priority, s.About, s.Title = r.Deadline, cmp.Or(r.Priority, "P2")[1], about(r.Origin), strings.ToLower(r.Title)
	s.OpenedMS, s.DueMS = r.CreatedAt.UnixMilli(), math.MaxInt64
	if due := cmp.Or(r.Deadline, r.DueAt); !due.IsZero() {
		s.DueMS = due.UnixMilli()
	}
	barred := slices.Clone(r.Barred)
	if r.OnBehalfOf != "" && r.Origin == "" {
		barred = append(barred, r.OnBehalfOf)
	}
	for _, v := range r.Votes {
		barred = append(barred, v.By)
	}
	s.Barred = strings.Join(barred, " ")
	return s
}

func about(origin string) string {
	switch origin {
	case "":
		return contracts.AboutRequests
	case contracts.DraftOrigin:
		return contracts.AboutDrafts
	default:
		return contracts.AboutPlans
	}
}

func summarizeRun(run *rules.Run) runSummary {
	s := runSummary{ID: ulid.MustParse(run.ID), State: run.State(), Owner: run.Owner, Lone: run.Lone, Ended: run.Ended != "", HoldsSlot: run.HoldsSlot()}
	if run.Session != "" {
		s.Session = run.Owner + "\n" + run.Session
	}
	return s
}
