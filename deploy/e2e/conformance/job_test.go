package conformance

// job is what a driver is told to do. JSON that must stay exact is passed as text. A driver decodes it with
// its library, as a user's program would hold it, and prints JSON by encoding what the library returned.
//
// If the library reports an error, the driver prints "failed KIND" and, if a person or a rule gave a reason, a space
// and that reason. KIND comes from the error's type, and not from its fields: it is an error code, "rejected",
// "changes_requested" or "cancelled", or else "not_approved" for another outcome, and "other" for anything else.
//
// On SIGINT, a driver interrupts its call as a program in its language would, and prints "interrupted".
type job struct {
	// Do names the job:
	//
	//	ask       asks with Title and Content, and prints "acted CONTENT"
	//	gate      calls a function that is gated as Action with Content as its arguments; the function prints
	//	          "acted ARGUMENTS", and then "proof PROOF" if it has one
	//	send      files Text for the counterparty and channel customer on the platform hook, waits, and prints "sent TEXT"
	//	step      runs a step of the task report under the budget team, with Key. Its first plan is one request of
	//	          the candidate small, which fails, and its next is one of large, which succeeds. It prints
	//	          "ran CANDIDATE" for each, and "completed"
	//	follow    follows the events that match Filter, after Cursor if that is set. It prints "ready" once it is connected,
	//	          and "event SUBJECT" for each of Times events. A library with cursors then prints "cursor CURSOR"
	//	callback  checks the signature of Body and Headers with Secret, and prints "verified REQUEST_ID", or "refused"
	//	verify    fetches the keys, checks Proof for Action and RuleSet, and prints "verified CONTENT", or "refused"
	//	redeem    redeems Proof for Action, and prints "acted CONTENT"
	//	get       reads the request of each of IDs with the plain API, in one attempt, and prints "digest DIGEST" as
	//	          the library computes it
	Do string `json:"do"`

	Title      string `json:"title,omitempty"`
	Action     string `json:"action,omitempty"`
	Content    string `json:"content,omitempty"`
	Key        string `json:"key,omitempty"`
	About      string `json:"about,omitempty"`       // the data subject of ask and send, or the argument that holds it in a package's gate
	Review     bool   `json:"review,omitempty"`      // the request is an editable review
	TimeoutMS  int64  `json:"timeout_ms,omitempty"`  // of the request
	EscalateTo string `json:"escalate_to,omitempty"` // the role of one escalation step, which lasts an hour
	Times      int    `json:"times,omitempty"`       // for ask and gate, the number of calls in a row if it is not 1

	Text    string            `json:"text,omitempty"`
	Filter  string            `json:"filter,omitempty"`
	Cursor  string            `json:"cursor,omitempty"`
	Body    string            `json:"body,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Secret  string            `json:"secret,omitempty"`
	Proof   string            `json:"proof,omitempty"`
	RuleSet string            `json:"ruleset,omitempty"`
	IDs     []string          `json:"ids,omitempty"`
}
