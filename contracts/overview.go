package contracts

import "time"

// ApprovalOverview returns figures about the requests that are pending, and about those that were resolved in a
// period. It counts only the requests that the caller may read.
var ApprovalOverview = define[OverviewInput, Overview]("approval", "overview", "GET", "/v1/overview", operators,
	"Get an overview of requests")

// OverviewInput is the input of [ApprovalOverview].
type OverviewInput struct {
	Since time.Time `json:"since,omitzero" doc:"The start of the period, which it includes. By default the period has no start."`
	Until time.Time `json:"until,omitzero" doc:"The end of the period, which it leaves out. It must be later than since. By default the period has no end."`
}

// Overview has figures about requests. All but pending are about the requests that were resolved in the period.
type Overview struct {
	Pending WaitingTimes `json:"pending" doc:"How long the requests that are pending now have been pending."`
	Decided WaitingTimes `json:"decided" doc:"How long the requests that a person's vote resolved had been pending."`

	Resolved  int       `json:"resolved" doc:"The number of resolved requests that the figures cover. It is the sum of the count of decided, automatic, expired and withdrawn."`
	Automatic int       `json:"automatic" doc:"The number of requests that a rule, a grant or a draft's timed approval settled."`
	Expired   int       `json:"expired" doc:"The number of requests that expired, including those that were escalated."`
	Withdrawn int       `json:"withdrawn" doc:"The number of requests that were cancelled or superseded."`
	CutAt     time.Time `json:"cut_at,omitzero" doc:"The time of the oldest resolution that the figures cover. It is present only if the period has more than 250,000 resolutions, in which case the older ones are left out."`

	Deciders       []DeciderTally `json:"deciders" nullable:"false" doc:"The 50 people with the most votes on the decided requests, most first."`
	Rules          []RuleTally    `json:"rules" nullable:"false" doc:"The 20 rules that asked for approval most often, most first."`
	AlwaysApproved []RuleTally    `json:"always_approved" nullable:"false" doc:"The 20 rules that asked most often among those whose requests were all approved without an edit, most first."`
}

// WaitingTimes describes how long some requests have waited. Its percentiles use the nearest rank, and its times
// are 0 if there are no requests.
type WaitingTimes struct {
	Count     int   `json:"count" doc:"The number of requests."`
	MedianMS  int64 `json:"median_ms" doc:"The median of the times, in milliseconds."`
	P90MS     int64 `json:"p90_ms" doc:"The 90th percentile of the times, in milliseconds."`
	LongestMS int64 `json:"longest_ms" doc:"The longest of the times, in milliseconds."`
}

// DeciderTally counts the votes of one person that stood when their requests were decided.
type DeciderTally struct {
	Name             string `json:"name" doc:"The name of the person. A vote under a delegation counts for the person who gave it."`
	Approved         int    `json:"approved" doc:"The number of approvals, including those of requests that somebody else then rejected."`
	Rejected         int    `json:"rejected" doc:"The number of rejections."`
	ChangesRequested int    `json:"changes_requested" doc:"The number of requests for changes."`
}

// RuleTally counts the resolved requests for which one rule asked for approval. A request that was escalated counts
// once, when its last step is resolved. A request that was edited counts for the
// rule that asked before the edit.
type RuleTally struct {
	RuleSet   string `json:"ruleset" doc:"The name of the rule set."`
	Rule      string `json:"rule,omitempty" doc:"The rule with its conditions on one line. It is absent for the requests that no single rule asked about, such as those that the defaults cover."`
	Asked     int    `json:"asked" doc:"The number of requests. It is the sum of the other counts."`
	Approved  int    `json:"approved" doc:"The number that were approved without an edit."`
	Edited    int    `json:"edited" doc:"The number that were approved after an edit."`
	Refused   int    `json:"refused" doc:"The number that were rejected or sent back for changes."`
	Undecided int    `json:"undecided" doc:"The number that expired or were cancelled."`
}
