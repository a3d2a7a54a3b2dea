package main

// vocabularies lists the sets of values for which package contracts has no constants. A values
// tag refers to a set by its name here.
//
// A set that an input uses is checked against that input's enum tag. The sets that only the
// services write are checked against the services' source by TestVocabulariesMatchTheServices.
var vocabularies = map[string][]value{
	"priority": {
		{"P0", "The highest priority."},
		{"P1", "A high priority."},
		{"P2", "The normal priority."},
		{"P3", "The lowest priority."},
	},
	"queueCategory": {
		{"requests", "The requests that callers opened directly."},
		{"drafts", "The requests to review draft messages."},
		{"plans", "The challenges and other gates of plans."},
	},
	"effort": {
		{"none", "No reasoning effort, which is the lowest level."},
		{"minimal", "The level above none."},
		{"low", "The level above minimal."},
		{"medium", "The level above low."},
		{"high", "The level above medium."},
		{"xhigh", "The level above high."},
		{"max", "The highest level."},
	},
	"tieBreaker": {
		{"lower_maximum", "Prefers the proposal whose most expensive path costs less."},
		{"lower_latency", "Prefers the proposal whose slowest path is faster. An unknown latency ranks last."},
		{"fewer_nodes", "Prefers the proposal with fewer nodes."},
		{"prefer_local", "Prefers the proposal with fewer nodes on candidates that are not local."},
		{"higher_effort", "Prefers the proposal whose root has a candidate with higher reasoning effort."},
	},
	"rankingRule": {
		{"expected", "Prefers the proposal with the lower expected cost. This rule is applied first."},
		{"id", "Prefers the proposal whose ID sorts first. This rule is applied last."},
	},
	"rejectionCode": {
		{"candidate_denied", "The policy denies one of the candidates."},
		{"candidate_missing", "One of the candidates is not in the catalogue."},
		{"candidate_stale", "A candidate's catalogue entry is not valid at the current time."},
		{"candidate_unavailable", "The catalogue marks one of the candidates as unavailable."},
		{"capability_mismatch", "A candidate lacks a required capability."},
		{"context_mismatch", "A candidate's context window is unknown or too small."},
		{"currency_mismatch", "The catalogue and the budget use different currencies."},
		{"effort_mismatch", "A candidate's reasoning effort is below the required level."},
		{"evidence_stale", "A node's estimate is not valid at the current time."},
		{"independence_mismatch", "No validation node is known to differ from the root in both candidate and failure domain."},
		{"invalid_proposal", "The nodes do not form a valid tree, their probabilities are wrong, or another proposal has the same ID."},
		{"latency_mismatch", "The latency of the slowest path is unknown or too high."},
		{"price_incomplete", "A node cannot be priced, because a price or a quantity is missing."},
		{"privacy_mismatch", "A candidate is not in an allowed privacy class."},
		{"retention_mismatch", "A candidate's data retention is unknown or too long."},
		{"tool_mismatch", "A node uses a tool that is forbidden or that its candidate lacks, or no node uses a required tool."},
		{"validation_mismatch", "No node performs one of the required checks."},
	},
	"actVerb": {
		{"file", "The caller tried to file another draft in the same slot."},
		{"revoke", "The caller revoked the obligation, or tried to."},
		{"abandon", "The caller abandoned an unknown delivery or a callback."},
		{"dismiss", "The caller dismissed an unsent message."},
	},
	"notifierNotice": {
		{"requested", "The notice announces a new request."},
		{"escalated", "The notice announces a request that took over from an expired one."},
		{"reminder", "The notice reminds people of a request that is still pending."},
		{"flood", "The notice summarizes other notices that were over their quota."},
	},
	"principalState": {
		{"revoked", "The principal has been revoked."},
	},
}
