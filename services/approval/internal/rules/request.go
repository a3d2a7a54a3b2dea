package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/assessment"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/work"
)

// Request is a request as it is stored.
type Request struct {
	ID      string `json:"id"`
	Version int    `json:"version"` // the number of changes, starting at 1
	Terms

	Key         string `json:"key,omitzero"`
	Fingerprint string `json:"fingerprint,omitzero"` // a hash of the input that came with Key
	Revision    uint64 `json:"revision,omitzero"`    // the revision of the newest work.Question

	State     contracts.State `json:"state"`
	Digest    string          `json:"digest"`
	CreatedAt time.Time       `json:"created_at"`
	Deadline  time.Time       `json:"deadline,omitzero"`

	Votes  []Vote   `json:"votes,omitzero"`  // the votes on the current digest; a deciding vote is last
	Barred []string `json:"barred,omitzero"` // people who may not decide, because of distinct_from_previous
	Edits  []Edit   `json:"edits,omitzero"`

	VoidedVoters []string `json:"voided_voters,omitempty"` // people who have not voted since an edit voided their approval

	ResolvedAt    time.Time               `json:"resolved_at,omitzero"`
	Cancellation  *contracts.Cancellation `json:"cancellation,omitzero"`
	Voided        *contracts.Cancellation `json:"voided,omitzero"` // the run ended between the approval and the resume
	EscalatedFrom string                  `json:"escalated_from,omitzero"`
	EscalatedTo   string                  `json:"escalated_to,omitzero"`
	Resumed       *Resumed                `json:"taken,omitzero"`
	ResumeBy      time.Time               `json:"resume_by,omitzero"`
	StaleAt       time.Time               `json:"stale_at,omitzero"` // when a resume was first refused because the rules had changed
	Redeemed      *Redeemed               `json:"redeemed,omitzero"`

	ErasedAt time.Time `json:"erased_at,omitzero"`
	Trimmed  bool      `json:"trimmed,omitzero"` // its run has been erased, and with it the copies that the request had
}

// Terms describes what was asked, of whom, and in which run. An escalated request inherits them.
type Terms struct {
	Kind         contracts.RequestKind `json:"kind"`
	Requester    string                `json:"requester"`
	Origin       string                `json:"origin,omitzero"` // set when Requester is a service
	Title        string                `json:"title"`
	Content      record.Body           `json:"content,omitzero"`
	Continuation record.Body           `json:"continuation,omitzero"`
	OnExpired    record.Body           `json:"on_expired,omitzero"`
	Callback     string                `json:"callback,omitzero"`

	Priority      string                 `json:"priority,omitzero"`
	DueAt         time.Time              `json:"due_at,omitzero"`
	TimeoutMS     int64                  `json:"timeout_ms,omitzero"`
	Escalate      []contracts.Escalation `json:"escalate,omitzero"`
	RemindAfterMS int64                  `json:"remind_after_ms,omitzero"`

	Role       string                `json:"role,omitzero"`
	Quorum     int                   `json:"quorum"`
	OnBehalfOf string                `json:"on_behalf_of,omitzero"`
	Distinct   bool                  `json:"distinct,omitzero"`
	Editable   bool                  `json:"editable,omitzero"`
	EditLimits map[string]text.Limit `json:"edit_limits,omitzero"`
	EditedBy   string                `json:"edited_by,omitzero"`

	TitleEndsWith work.Quote `json:"title_ends_with,omitzero"` // as in work.Question

	Teams []string `json:"teams,omitempty"` // set when the request is opened, and never changed

	RunID   string `json:"run_id"`
	Branch  string `json:"branch,omitzero"`
	Ordinal int    `json:"ordinal"` // the position among the run's requests, starting at 1

	// RuleSet is set if the requester was bound to one. Rule and Judged are set together with Action.
	Action          string          `json:"action,omitzero"`
	RuleSet         string          `json:"ruleset,omitzero"`
	RuleSetRevision int64           `json:"ruleset_revision,omitzero"`
	Rule            *contracts.Rule `json:"rule,omitzero"`
	FirstRule       *contracts.Rule `json:"first_rule,omitzero"` // the Rule that first asked, once an edit has replaced it
	Judged          *Judged         `json:"judged,omitzero"`

	// These are set only for a tool call. Frame is a hash of all that an edit must leave as it is.
	Frame     string                `json:"frame,omitzero"`
	Place     string                `json:"place,omitzero"`
	Grantable *assessment.Grantable `json:"grantable,omitzero"`
	GrantID   string                `json:"grant_id,omitzero"`
	Granters  []string              `json:"granters,omitzero"` // the people whose grant allowed the call

	// OtherDataSubjects has the further people whom an action is about, or was about before an edit.
	DataSubject       string   `json:"data_subject,omitzero"`
	OtherDataSubjects []string `json:"other_data_subjects,omitzero"`
}

// Vote is a verdict, with the details that are needed to recognize a repeat of it.
type Vote struct {
	contracts.Vote
	Saw  string `json:"saw,omitzero"`  // for an edit, the digest that the voter named
	Edit string `json:"edit,omitzero"` // for an edit, the hash of the content that the voter sent

	// Linked has the people who counted as one with the voter when the vote was given, which includes For.
	Linked []string `json:"linked,omitempty"`
}

// People returns the voter and everybody who counted as one with them when they voted.
func (v Vote) People() []string { return append([]string{v.By}, v.Linked...) }

// Edit records one edit, with the content that it replaced.
type Edit struct {
	By             string      `json:"by"`
	At             time.Time   `json:"at"`
	Replaced       record.Body `json:"replaced,omitzero"`
	ReplacedDigest string      `json:"replaced_digest"`
	ReplacedEditor string      `json:"replaced_editor,omitzero"` // who wrote the replaced content, if not the requester

	// These are set only for an action. Comment is that of an editor whose vote did not count.
	ReplacedTitle string `json:"replaced_title,omitzero"`
	Comment       string `json:"comment,omitzero"`
}

// Resumed records that the requester has collected the outcome.
type Resumed struct {
	KeySHA256  string      `json:"key_sha256"`
	At         time.Time   `json:"at"`
	Withheld   bool        `json:"withheld,omitzero"` // the run had already ended
	Lapsed     bool        `json:"lapsed,omitzero"`   // ResumeBy had passed
	Proof      *Proof      `json:"proof,omitzero"`
	Checkpoint record.Body `json:"checkpoint,omitzero"`
	Revision   int64       `json:"revision,omitzero"`
}

// Owner returns the principal whose call created the request.
func (r *Request) Owner() string {
	if r.Origin != "" {
		return r.OnBehalfOf
	}
	return r.Requester
}

// sentTo reports whether r belongs to the team that a rule names, and to no other. Every request satisfies a rule
// that names none.
func (r *Request) sentTo(team string) bool {
	return team == "" || slices.Equal(r.Teams, []string{team})
}

// quotableIn reports whether a record of the given teams may name r, or quote what was said about it.
func (r *Request) quotableIn(teams []string) bool {
	return record.SetOf(r.Teams).QuotableIn(record.SetOf(teams))
}

// Due reports whether the request is pending and its deadline has been reached.
func (r *Request) Due(now time.Time) bool {
	return r.State == contracts.StatePending && !r.Deadline.IsZero() && !now.Before(r.Deadline)
}

// digest computes the same value as contracts.Request.ComputeDigest, but from the hashes of the
// bodies.
func (r *Request) digest() string {
	sum := func(s string) string { return record.Sum([]byte(s)) }
	return sum(strings.Join([]string{
		"countersign.v1.approval", sum(r.ID), sum(string(r.Kind)), sum(r.Requester), sum(r.Title),
		r.Content.Sum(), r.Continuation.Sum(), r.OnExpired.Sum(), sum(r.Callback), "",
	}, "\n"))
}

// decided reports whether a vote resolved r.
func (r *Request) decided() bool {
	approvedByVote := r.State == contracts.StateApproved && !r.settledByRule()
	return approvedByVote || r.State == contracts.StateRejected || r.State == contracts.StateChangesRequested
}

func (r *Request) decision() *contracts.Decision {
	if !r.decided() {
		return nil
	}
	return &contracts.Decision{ID: record.DeriveID("decision", r.ID), Vote: r.Votes[len(r.Votes)-1].Vote}
}

// signers lists who has approved the current digest.
func (r *Request) signers() []string {
	signers := []string{}
	for _, v := range r.Votes {
		if v.Verdict == contracts.Approve {
			signers = append(signers, v.By)
		}
	}
	return signers
}

// signedFor lists the colleagues for whom the signers have approved under a delegation.
func (r *Request) signedFor() (names []string) {
	for _, v := range r.Votes {
		if v.Verdict == contracts.Approve && v.For != "" {
			names = append(names, v.For)
		}
	}
	return names
}

// linkedToVoters lists the people who counted as one with a voter when the vote was given.
func (r *Request) linkedToVoters() (names []string) {
	for _, v := range r.Votes {
		names = append(names, v.Linked...)
	}
	return names
}

// Reviewers returns the people who have voted on r or edited it. A name may occur more than once.
func (r *Request) Reviewers() []string {
	names := slices.Clone(r.VoidedVoters)
	for _, v := range r.Votes {
		names = append(names, v.By)
	}
	for _, e := range r.Edits {
		names = append(names, e.By)
	}
	return names
}

// View returns the request as callers see it, without its bodies.
func (r *Request) View() contracts.Request {
	view := contracts.Request{
		ID: r.ID, State: r.State, Digest: r.Digest, Kind: r.Kind, Requester: r.Requester, Origin: r.Origin,
		Title: r.Title, Callback: r.Callback, Key: r.Key, Priority: r.Priority, DueAt: r.DueAt,
		TimeoutMS: r.TimeoutMS, Escalate: r.Escalate, RemindAfterMS: r.RemindAfterMS,
		Role: r.Role, Quorum: r.Quorum, OnBehalfOf: r.OnBehalfOf, DistinctFromPrevious: r.Distinct,
		Editable: r.Editable, EditedBy: r.EditedBy, RunID: r.RunID, Branch: r.Branch,
		CreatedAt: r.CreatedAt, Deadline: r.Deadline, Votes: make([]contracts.Vote, len(r.Votes)),
		Decision: r.decision(), Cancellation: r.Cancellation, ResolvedAt: r.ResolvedAt,
		EscalatedFrom: r.EscalatedFrom, EscalatedTo: r.EscalatedTo,
		Action: r.Action, RuleSet: r.RuleSet, RuleSetRevision: r.RuleSetRevision, Rule: r.Rule, ResumeBy: r.ResumeBy,
		Place: r.Place, GrantID: r.GrantID, Voided: r.Voided, VoidedVoters: r.VoidedVoters, Teams: r.Teams,
		DataSubject: r.DataSubject, ErasedAt: r.ErasedAt,
	}
	if r.Grantable != nil {
		view.Grantable = r.Grantable.Grantable
	}
	for i, v := range r.Votes {
		view.Votes[i] = v.Vote
	}
	if r.Resumed != nil {
		view.ResumedAt = r.Resumed.At
	} else {
		view.StaleAt = r.StaleAt
	}
	if r.Redeemed != nil {
		view.RedeemedBy, view.RedeemedAt = r.Redeemed.By, r.Redeemed.At
	}
	return view
}

// Version is one version of a request's content. Body refers to the content, which the caller must
// load.
type Version struct {
	contracts.Version
	Body record.Body
}

// Original returns the title and the content with which the action r was opened.
func (r *Request) Original() (title string, content record.Body) {
	if len(r.Edits) == 0 {
		return r.Title, r.Content
	}
	return r.Edits[0].ReplacedTitle, r.Edits[0].Replaced
}

// Versions returns the original content and the content after each edit. It returns nil if the
// request was never edited.
func (r *Request) Versions() (versions []Version) {
	if len(r.Edits) == 0 {
		return nil
	}
	v := contracts.Version{By: cmp.Or(r.Edits[0].ReplacedEditor, r.Requester), At: r.CreatedAt}
	for _, e := range r.Edits {
		v.Digest, v.Title = e.ReplacedDigest, e.ReplacedTitle
		versions = append(versions, Version{v, e.Replaced})
		v = contracts.Version{By: e.By, At: e.At, Comment: e.Comment}
	}
	v.Digest = r.Digest
	if r.Edits[0].ReplacedTitle != "" {
		v.Title = r.Title
	}
	return append(versions, Version{v, r.Content})
}
