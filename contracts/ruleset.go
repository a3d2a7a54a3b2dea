package contracts

import (
	"encoding/json"
	"time"
)

// These are the approval service's operations on rule sets.
var (
	// ApprovalPutRuleSet stores a rules file as the next revision of a rule set, and creates the rule
	// set if necessary. If the file has a mistake, the call fails with invalid, names the line and
	// changes nothing. Storing the same text again does not create a revision.
	ApprovalPutRuleSet = define[PutRuleSetInput, RuleSetUpdate]("approval", "put_ruleset", "PUT", "/v1/rulesets/{name}", admins,
		"Set a rule set")

	// ApprovalGetRuleSet returns a rule set with its text and its actions. Agents and hosts can read
	// only the current revision of the rule set that they are bound to.
	ApprovalGetRuleSet = define[GetRuleSetInput, RuleSet]("approval", "get_ruleset", "GET", "/v1/rulesets/{name}", everyone,
		"Get a rule set")

	// ApprovalListRuleSets lists the rule sets, sorted by name. The items omit source and actions.
	ApprovalListRuleSets = define[ListRuleSetsInput, Page[RuleSet]]("approval", "list_rulesets", "GET", "/v1/rulesets", operators,
		"List rule sets")
)

// PutRuleSetInput is the input of [ApprovalPutRuleSet].
type PutRuleSetInput struct {
	Name   string `json:"name" format:"name" doc:"The name of the rule set."`
	Source string `json:"source" doc:"The text of the rules file, in YAML or JSON."`
	DryRun bool   `json:"dry_run,omitzero" doc:"Whether to store nothing, and instead report which recent requests the file would have judged differently."`
}

// GetRuleSetInput is the input of [ApprovalGetRuleSet].
type GetRuleSetInput struct {
	Name     string `json:"name" format:"name" doc:"The name of the rule set."`
	Revision int64  `json:"revision,omitzero" minimum:"1" doc:"The revision to return. The default is the current one."`
}

// ListRuleSetsInput is the input of [ApprovalListRuleSets].
type ListRuleSetsInput struct {
	Limit  int    `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}

// RuleSet is one revision of a rules file that an admin has stored on the server. It defines the
// actions that its principals may ask for, and who must approve them.
type RuleSet struct {
	Name      string    `json:"name" doc:"The name of the rule set."`
	Revision  int64     `json:"revision" doc:"The number of the revision, counting from 1."`
	SHA256    string    `json:"sha256" doc:"The hexadecimal SHA-256 hash of source."`
	UpdatedBy string    `json:"updated_by" doc:"The name of the admin who stored this revision."`
	UpdatedAt time.Time `json:"updated_at" doc:"The time when this revision was stored."`
	Source    string    `json:"source,omitempty" doc:"The text of the rules file. It is absent in lists, and in the result of storing the file."`
	Actions   []Action  `json:"actions,omitempty" doc:"The actions that the file defines, sorted by name. It is absent in lists."`
}

// Action is something that a principal can ask to do, as a rule set defines it.
type Action struct {
	Name        string          `json:"name" doc:"The name of the action."`
	Title       string          `json:"title" doc:"The template of a request's title, in which an argument's name in braces stands for its value."`
	Description string          `json:"description,omitempty" doc:"What the action does, for a model or a person who chooses among actions."`
	Schema      json.RawMessage `json:"schema" doc:"The JSON Schema that the action's arguments must satisfy. It always describes an object."`
	Editable    bool            `json:"editable" doc:"Whether an approver may change the arguments."`
	Redeemers   []string        `json:"redeemers" nullable:"false" doc:"The names of the principals that may redeem the action's proofs."`
	ProofTTLMS  int64           `json:"proof_ttl_ms" doc:"How long a proof is valid after the request is resumed, in milliseconds."`

	DataSubject string `json:"data_subject,omitempty" doc:"The name of the argument whose value is the data_subject of a request, if the action has one."`
}

// RuleSetUpdate is the result of [ApprovalPutRuleSet]. After a dry run, it describes the revision
// that the call would have stored.
type RuleSetUpdate struct {
	RuleSet
	Changed  bool     `json:"changed" doc:"Whether the text differs from that of the previous revision."`
	Warnings []string `json:"warnings,omitempty" doc:"Parts of the file that are valid but probably unintended, such as a role that nobody has. They are for a person to read."`

	Checked     int          `json:"checked,omitzero" doc:"The number of recent requests that a dry run judged again."`
	Differences []Difference `json:"differences,omitempty" doc:"The requests that a dry run judged differently, oldest first."`
}

// Difference describes a request that a new rules file would have judged differently.
type Difference struct {
	ID        string    `json:"id" doc:"The ID of the request."`
	Requester string    `json:"requester" doc:"The name of the principal that opened the request."`
	Title     string    `json:"title" doc:"The title that the request had when it was opened."`
	CreatedAt time.Time `json:"created_at" doc:"The time when the request was opened."`
	Before    Judgement `json:"before" doc:"How the request was judged when it was opened."`
	After     Judgement `json:"after" doc:"How the new file judges the same arguments."`
}

// Judgement says what a rule set requires for one call of an action.
type Judgement struct {
	Ruling Ruling `json:"ruling" doc:"What happens to the call."`
	Role   string `json:"role,omitempty" doc:"The role that approvers must have. It is absent if any operator may approve, or if nobody is asked."`
	Quorum int    `json:"quorum,omitzero" doc:"The number of people who must approve. It is absent if nobody is asked."`
	Line   int    `json:"line,omitzero" doc:"The line of the rule that applies. It is absent if no single rule does."`

	Team string `json:"team,omitempty" doc:"The team to which the rules send the request. It is absent if the request belongs to the teams of its requester."`
}

// Ruling is what a rule set does with a call of an action.
type Ruling string

// These are the rulings that a rule set can make on a call.
const (
	// RulingAllow means that the call is approved without a person.
	RulingAllow Ruling = "allow"
	// RulingAsk means that people must approve the call.
	RulingAsk Ruling = "ask"
	// RulingDeny means that the call is denied.
	RulingDeny Ruling = "deny"
	// RulingInvalid means that the action is not defined, or that the arguments do not satisfy its
	// schema.
	RulingInvalid Ruling = "invalid"
)

// Rule identifies the rule that allowed a request, denied it or asked for approval.
type Rule struct {
	Line   int    `json:"line,omitzero" doc:"The line of the rule in the rules file. It is absent if no single rule applies, as when no rule matches and the defaults are used."`
	Text   string `json:"text" doc:"The rule with its conditions on one line, or an explanation if no single rule applies."`
	Reason string `json:"reason,omitempty" doc:"The rule's reason, if it gives one."`

	RuleSet  string `json:"ruleset,omitempty" doc:"The name of the rule set that contains the rule."`
	Revision int64  `json:"revision,omitzero" doc:"The revision that contains the rule. A later revision may have judged the request again, when it was edited or resumed."`
}
