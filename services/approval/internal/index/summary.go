package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/approval/internal/search"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// Summarizer turns a record into the Summary that Apply takes. Raise its Version whenever a
// record's summary would change, whether because of a change here or in a rule that is called here.
// Renaming a field of a summary also makes the next start rebuild all summaries.
var Summarizer = ledger.Summarizer[rules.Record, Summary]{Version: 7, Of: summarize, Milestones: slices.Sorted(maps.Keys(rules.DecisionEvents))}

// Summary has everything that the index needs from a record. If the record has no request or no
// run, that part has an empty State.
type Summary struct {
	Request requestSummary
	Run     runSummary
	RuleSet string // the name, if the record is a rule set

	Subjects  string // the tags of the people whom the request or the run is about
	Erasure   string // the id, if the record is an erasure
	LegalHold string // the id, if the record is a legal hold
	Released  bool   // the legal hold is no longer in force
}

type requestSummary struct {
	ID, RunID        ulid.ULID
	State            contracts.State
	Key, Owner, Role string
	Teams            record.TeamSet
	About            string
	ActionOf         string // the rule set, if the request is for an action
	Voidable         string // the people whose votes can still be voided, separated by spaces

	Resolution resolutionSummary // set once the request is resolved

	// The remaining fields are set only while the request is pending.
	Deadline        time.Time
	Priority        byte
	OpenedMS, DueMS int64
	PendingMS       int64  // when the request became pending
	Text            []byte // what a search looks through, apart from a content that is Unread
	Unread          string // the hash of the content, if that is stored apart from the record
	Barred          string // the other people who cannot add a vote, separated by spaces
	Missing         int    // the number of approvals that are still needed
}

// resolutionSummary says how a request was resolved. Only Voided can change afterwards.
type resolutionSummary struct {
	WaitedMS int64  // the time for which the request was pending
	Voters   string // the people whose votes stood, separated by spaces, with the one who resolved the request last
	Others   string // the people for whom they voted, or the principal who cancelled the request, separated by spaces
	ByRule   bool   // a rule or a grant settled the request
	ByTimer  bool   // it is a draft that got its timed approval
	Edited   bool
	Voided   bool

	Escalated bool
	Rule      string // the text of the rule that first asked for approval, if a single rule did
}

type runSummary struct {
	ID                     ulid.ULID
	State                  contracts.RunState
	Owner                  string
	Teams                  record.TeamSet
	OpenTeams              string // the other sets of teams that its open requests belong to, separated by commas
	Session                string // includes the owner, because each principal has its own sessions
	Lone, Ended, HoldsSlot bool
	Gate                   bool // it belongs to a pending request that a plan opened
	Idle                   rules.Idleness
}

// summarize summarizes a record. The ledger has validated the record, so its ids can be parsed.
func summarize(rec rules.Record) (s Summary) {
	if rec.Request != nil {
		s.Request = summarizeRequest(rec.Request)
	}
	if rec.Run != nil {
		s.Run = summarizeRun(rec.Run)
	}
	if rec.RuleSet != nil {
		s.RuleSet = rec.RuleSet.Name
	}
	if rec.Erasure != nil {
		s.Erasure = rec.Erasure.ID
	}
	if rec.LegalHold != nil {
		s.LegalHold, s.Released = rec.LegalHold.ID, !rec.LegalHold.InForce()
	}
	s.Subjects = subjectTags(rec.Subjects()...)
	return s
}

func summarizeRequest(r *rules.Request) requestSummary {
	s := requestSummary{ID: ulid.MustParse(r.ID), RunID: ulid.MustParse(r.RunID), State: r.State, Key: r.Key, Owner: r.Owner(), Role: r.Role}
	s.Teams, s.Voidable = record.SetOf(r.Teams), strings.Join(r.VoidableVoters(), " ")
	if r.Action != "" {
		s.ActionOf = r.RuleSet
	}
	s.About = about(r.Origin)
	if r.State.Resolved() {
		s.Resolution = summarizeResolution(r)
	}
	if r.State != contracts.StatePending {
		return s
	}
	at := placeOf(r)
	s.Deadline, s.Priority, s.DueMS = r.Deadline, at.priority, at.dueMS
	s.OpenedMS, s.PendingMS = r.CreatedAt.UnixMilli(), r.PendingSince().UnixMilli()
	s.Unread = r.Content.SHA256
	s.Text = search.Text(r.Title, r.Owner(), r.OnBehalfOf, r.Role, search.Excerpt(r.Content.Inline, r.Origin == contracts.DraftOrigin))
	barred := slices.Clone(r.Barred)
	if r.OnBehalfOf != "" && r.Origin == "" {
		barred = append(barred, r.OnBehalfOf)
	}
	for _, v := range r.Votes {
		barred = append(barred, v.People()...)
	}
	s.Barred, s.Missing = strings.Join(barred, " "), r.Quorum-len(r.Votes)
	return s
}

func summarizeResolution(r *rules.Request) resolutionSummary {
	s := resolutionSummary{
		WaitedMS: max(r.ResolvedAt.Sub(r.PendingSince()).Milliseconds(), 0), ByRule: requestview.SettledByRule(r.Action, r.Quorum),
		Edited: r.EditedBy != "", Voided: r.Voided != nil, Escalated: r.EscalatedTo != "",
	}
	var voters, others []string
	for _, v := range r.Votes {
		if r.Origin == contracts.DraftOrigin && v.By == work.AutoTTL {
			s.ByTimer = true
			continue
		}
		voters = append(voters, v.By)
		if v.For != "" {
			others = append(others, v.For)
		}
	}
	if r.Cancellation != nil && r.Cancellation.By != "" {
		others = append(others, r.Cancellation.By)
	}
	s.Voters, s.Others = strings.Join(voters, " "), strings.Join(others, " ")
	// A text without a line is an explanation, which may quote the call.
	if rule := cmp.Or(r.FirstRule, r.Rule); rule != nil && rule.Line > 0 && !s.ByRule {
		s.Rule = rule.Text
	}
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
	s := runSummary{
		ID: ulid.MustParse(run.ID), State: run.State(), Owner: run.Owner,
		Lone: run.Standalone, Ended: run.Ended != "", HoldsSlot: run.UsesCapacity(), Idle: run.Idleness(),
	}
	s.Gate = !s.Ended && about(run.Origin) == contracts.AboutPlans && run.Origin != contracts.TopUpOrigin
	s.Teams = record.SetOf(run.Teams)
	var others []string
	for _, o := range run.Open {
		if set := record.SetOf(o.Teams); !set.QuotableIn(s.Teams) && !slices.Contains(others, string(set)) {
			others = append(others, string(set))
		}
	}
	s.OpenTeams = strings.Join(others, ",")
	if run.Session != "" {
		s.Session = run.Owner + "\n" + run.Session
	}
	return s
}
