package plans

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
)

// Terms is everything that a selection depends on, apart from the proposals. The budget's amount
// does not affect the selection.
type Terms struct {
	Catalogue    *Catalogue
	Policy       contracts.PutPolicyInput
	Requirements contracts.Requirements
	Currency     string // the currency that the plan must be priced in, or "" for any
	Now          time.Time
}

// efforts ranks the effort levels. An unknown level ranks as none.
var efforts = map[string]int{
	contracts.EffortMinimal: 1, contracts.EffortLow: 2, contracts.EffortMedium: 3,
	contracts.EffortHigh: 4, contracts.EffortXHigh: 5, contracts.EffortMax: 6,
}

// objections maps each rejection code that applies to a proposal to one reason.
type objections map[string]string

func (o objections) add(code, format string, args ...any) {
	if o[code] == "" {
		o[code] = fmt.Sprintf(format, args...)
	}
}

func (o objections) rejection(id string) contracts.Rejection {
	r := contracts.Rejection{ID: id, Codes: slices.Sorted(maps.Keys(o))}
	for _, code := range r.Codes {
		r.Reasons = append(r.Reasons, o[code])
	}
	return r
}

// qualifier is Terms with its lists converted to sets.
type qualifier struct {
	Terms
	denied, forbidden map[string]bool
	lacking           map[*candidate]string // a required capability that the candidate lacks, or ""
}

func newQualifier(terms Terms) *qualifier {
	return &qualifier{terms, set(terms.Policy.DeniedCandidates), set(terms.Requirements.ForbiddenTools), map[*candidate]string{}}
}

func set(items []string) map[string]bool {
	s := make(map[string]bool, len(items))
	for _, item := range items {
		s[item] = true
	}
	return s
}

// qualify prices the nodes of t, and returns every reason to reject it.
func (q *qualifier) qualify(t *tree) objections {
	o := objections{}
	if flaw := t.link(); flaw != "" {
		o.add(contracts.RejectionInvalidProposal, "%s", flaw)
	}
	if q.Currency != "" && q.Currency != q.Catalogue.Currency {
		o.add(contracts.RejectionCurrencyMismatch, "the catalogue is in %s and the budget in %s", q.Catalogue.Currency, q.Currency)
	}
	for i := range t.nodes {
		q.checkNode(&t.nodes[i], o)
	}
	q.checkWhole(t, o)
	return o
}

func (q *qualifier) checkNode(n *node, o objections) {
	if !fresh(n.ObservedAt, n.ValidUntil, q.Now) {
		o.add(contracts.RejectionEvidenceStale, "the estimate for node %s does not hold now", n.ID)
	}
	if q.denied[n.Candidate] {
		o.add(contracts.RejectionCandidateDenied, "the policy denies %s", n.Candidate)
	}
	n.candidate = q.Catalogue.byID[n.Candidate]
	for _, tool := range n.Tools {
		if q.forbidden[tool] {
			o.add(contracts.RejectionToolMismatch, "node %s uses %s, which is forbidden", n.ID, tool)
		} else if n.candidate != nil && !slices.Contains(n.candidate.Tools, tool) {
			o.add(contracts.RejectionToolMismatch, "%s cannot use %s", n.Candidate, tool)
		}
	}
	if n.candidate == nil {
		o.add(contracts.RejectionCandidateMissing, "the catalogue has no %s", n.Candidate)
		return
	}
	var lacks string
	if n.cost, lacks = estimate(n.quantities, n.candidate.rates); lacks != "" {
		o.add(contracts.RejectionPriceIncomplete, "node %s on %s: %s", n.ID, n.Candidate, lacks)
	}
	q.checkCandidate(n.candidate, o)
}

func (q *qualifier) checkCandidate(c *candidate, o objections) {
	r := &q.Requirements
	if !available(c.Candidate) {
		o.add(contracts.RejectionCandidateUnavailable, "%s is not available", c.ID)
	}
	if !fresh(c.ObservedAt, c.ValidUntil, q.Now) {
		o.add(contracts.RejectionCandidateStale, "the prices of %s do not hold now", c.ID)
	}
	if capability := q.lacks(c); capability != "" {
		o.add(contracts.RejectionCapabilityMismatch, "%s lacks %s", c.ID, capability)
	}
	if len(r.Privacy) > 0 && !slices.Contains(r.Privacy, c.Privacy) {
		o.add(contracts.RejectionPrivacyMismatch, "%s is in no allowed privacy class", c.ID)
	}
	if efforts[c.Effort] < efforts[r.MinEffort] {
		o.add(contracts.RejectionEffortMismatch, "the effort of %s is below %s", c.ID, r.MinEffort)
	}
	if c.ContextTokens < r.MinContextTokens {
		o.add(contracts.RejectionContextMismatch, "%s is not known to hold %d tokens", c.ID, r.MinContextTokens)
	}
	if r.MaxRetentionDays != nil && (c.RetentionDays == nil || *c.RetentionDays > *r.MaxRetentionDays) {
		o.add(contracts.RejectionRetentionMismatch, "the retention of %s is unknown, or over %d days", c.ID, *r.MaxRetentionDays)
	}
}

func (q *qualifier) lacks(c *candidate) string {
	capability, known := q.lacking[c]
	if !known && len(q.Requirements.Capabilities) > 0 {
		capability = absent(q.Requirements.Capabilities, set(c.Capabilities))
		q.lacking[c] = capability
	}
	return capability
}

// absent returns the first item of wanted that is not in have, or "".
func absent(wanted []string, have map[string]bool) string {
	if i := slices.IndexFunc(wanted, func(item string) bool { return !have[item] }); i >= 0 {
		return wanted[i]
	}
	return ""
}

func (q *qualifier) checkWhole(t *tree, o objections) {
	r := &q.Requirements
	if tool := absent(r.RequiredTools, t.gather(func(n *node) []string { return n.Tools })); tool != "" {
		o.add(contracts.RejectionToolMismatch, "no node uses %s", tool)
	}
	if check := absent(r.RequiredChecks, t.gather(func(n *node) []string { return n.Checks })); check != "" {
		o.add(contracts.RejectionValidationMismatch, "no node checks %s", check)
	}
	if r.MaxLatencyMS != nil {
		if latency := t.latency(); latency == nil || *latency > *r.MaxLatencyMS {
			o.add(contracts.RejectionLatencyMismatch, "the slowest path is unknown, or over %d ms", *r.MaxLatencyMS)
		}
	}
	if r.IndependentValidation && !t.validatesIndependently() {
		o.add(contracts.RejectionIndependenceMismatch, "no validation node is known to differ from the root in both candidate and domain")
	}
}

// gather returns the union of the items of all nodes.
func (t *tree) gather(items func(*node) []string) map[string]bool {
	all := map[string]bool{}
	for i := range t.nodes {
		for _, item := range items(&t.nodes[i]) {
			all[item] = true
		}
	}
	return all
}

// validatesIndependently reports whether a validation node's candidate is in a different domain
// from the root's. A candidate has one domain, so the candidates then differ too.
func (t *tree) validatesIndependently() bool {
	hasDomain := func(n node) bool { return n.candidate != nil && n.candidate.Domain != "" }
	root := slices.IndexFunc(t.nodes, func(n node) bool { return n.ID == t.Root && hasDomain(n) })
	return root >= 0 && slices.ContainsFunc(t.nodes, func(n node) bool {
		return n.Role == contracts.RoleValidation && hasDomain(n) && n.candidate.Domain != t.nodes[root].candidate.Domain
	})
}
