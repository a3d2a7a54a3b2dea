package rules

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

// Catalogue is the stored form of a catalogue.
type Catalogue struct {
	contracts.Catalogue
	Body record.Body `json:"body"` // its candidates
}

// Budget is the stored form of a budget.
type Budget struct {
	contracts.Budget
	Limit exact.Number `json:"limit"` // the exact amount, of which Amount is the rounded form
}

// Sources names the budget, the catalogue and the policy of a lineage. Policy may be empty.
type Sources struct {
	Budget    string `json:"budget"`
	Catalogue string `json:"catalogue"`
	Policy    string `json:"policy,omitzero"`
}

// Under returns s with the catalogue and the policy that the budget names, where it names them. The
// host then cannot choose its own prices or gates.
func (s Sources) Under(b Budget) Sources {
	return Sources{s.Budget, cmp.Or(b.Catalogue, s.Catalogue), cmp.Or(b.Policy, s.Policy)}
}

// Check returns an error if s names a different catalogue or policy from the one that the budget
// requires, or if neither names a catalogue.
func (s Sources) Check(b Budget) error {
	switch used := s.Under(b); {
	case used.Catalogue == "":
		return invalid("catalogue", "this field is required, since the budget %s names none", b.Name)
	case s.Catalogue != "" && s.Catalogue != used.Catalogue:
		return contracts.Forbidden.Errorf("lineages under the budget %s use the catalogue %s", b.Name, b.Catalogue).WithField("catalogue")
	case s.Policy != "" && s.Policy != used.Policy:
		return contracts.Forbidden.Errorf("lineages under the budget %s use the policy %s", b.Name, b.Policy).WithField("policy")
	}
	return nil
}

// NewCatalogue returns the record for a validated catalogue.
func NewCatalogue(name string, c *plans.Catalogue) Record {
	return Record{Catalogue: &Catalogue{
		Catalogue: contracts.Catalogue{Name: name, Currency: c.Currency, Size: len(c.Candidates)},
		Body:      record.NewBody(encode(c.Candidates)),
	}}
}

// NewPolicy returns the record of a policy.
func NewPolicy(in contracts.PutPolicyInput) (Record, error) {
	if window := cmp.Or(in.CalibrationWindow, plans.MaxWindow); in.CalibrationMinSamples > window {
		return Record{}, invalid("calibration_min_samples", "this cannot exceed the window of %d reports", window)
	}
	return Record{Policy: &contracts.Policy{PutPolicyInput: in}}, nil
}

// NewBudget returns the record for a budget that replaces was, which may be nil. catalogue is the
// catalogue that in names, or nil.
func NewBudget(in contracts.PutBudgetInput, catalogue *plans.Catalogue, was *Budget, now time.Time) (_ Record, err error) {
	var limit exact.Number
	switch workload := in.Candidate != "" || in.Usage != (contracts.Usage{}); {
	case workload == (in.Amount != ""):
		return Record{}, invalid("amount", "give either currency and amount, or catalogue, candidate and usage")
	case workload && catalogue == nil:
		return Record{}, invalid("catalogue", "this field is required, to price the workload")
	case workload && in.Candidate == "":
		return Record{}, invalid("candidate", "this field is required, to price the workload")
	case workload:
		var until time.Time
		if limit, until, err = catalogue.Workload(in.Candidate, in.Usage, now); err != nil {
			return Record{}, err
		}
		in.Currency, in.ValidUntil = cmp.Or(in.Currency, catalogue.Currency), plans.Earliest(in.ValidUntil, until)
	default:
		if limit, err = exact.Parse(in.Amount); err != nil {
			return Record{}, invalid("amount", "%v", err)
		}
	}
	if err := normalizeMetering(&in); err != nil {
		return Record{}, err
	}
	in.Amount, in.ValidUntil, in.Quorum = limit.Decimal(), in.ValidUntil.UTC(), max(in.Quorum, 1)
	return Record{Budget: &Budget{contracts.Budget{PutBudgetInput: in}, limit}}, checkCurrency(in, catalogue, was)
}

// normalizeMetering checks the optional amounts of a budget, and rewrites them in their usual form.
func normalizeMetering(in *contracts.PutBudgetInput) error {
	amounts := map[string]*contracts.Decimal{"total.amount": &in.Total.Amount, "top_up": &in.TopUp}
	for feature, amount := range plans.Deposits(&in.Features) {
		amounts["features."+string(feature)] = amount
	}
	for _, field := range slices.Sorted(maps.Keys(amounts)) {
		if *amounts[field] == "" {
			continue
		}
		n, err := exact.Parse(*amounts[field])
		switch {
		case err != nil:
			return invalid(field, "%v", err)
		case n.Sign() == 0 && field != "total.amount":
			return invalid(field, "this must be more than 0, or left out")
		case n.Cmp(maxAmount) >= 0:
			return invalid(field, "this must be less than %s", maxAmount.Decimal())
		}
		*amounts[field] = n.Decimal()
	}
	return nil
}

// maxAmount bounds the optional amounts of a budget, so that a question about them fits in a title.
var maxAmount = exact.Int(1e15)

func checkCurrency(in contracts.PutBudgetInput, catalogue *plans.Catalogue, was *Budget) error {
	switch {
	case in.Currency == "":
		return invalid("currency", "this field is required, with amount")
	case catalogue != nil && catalogue.Currency != in.Currency:
		return invalid("currency", "the catalogue %s is in %s, and currencies are never converted", in.Catalogue, catalogue.Currency)
	case was != nil && was.Currency != in.Currency:
		const detail = "this budget's accounts are in %s, and currencies are never converted; give the new budget another name"
		return invalid("currency", detail, was.Currency)
	}
	return nil
}

func (b Budget) validAt(now time.Time) bool { return b.ValidUntil.IsZero() || now.Before(b.ValidUntil) }

// Revise makes r, which is a new catalogue, policy or budget, the next revision of was, which may
// be empty. It returns the event for the change. It returns nil if nothing has changed, because a
// new revision would make running plans stale.
func (r Record) Revise(was Record, by string, now time.Time) *record.Event {
	change, event := r.change()
	if old, _ := was.change(); old != nil {
		*change = *old
		if string(encode(r)) == string(encode(was)) {
			return nil
		}
	}
	*change = contracts.Change{Revision: change.Revision + 1, UpdatedBy: by, UpdatedAt: now}
	event.Data.Owner, event.Data.By, event.Data.Revision = by, by, change.Revision
	return &event
}

func (r Record) change() (*contracts.Change, record.Event) {
	switch {
	case r.Catalogue != nil:
		return &r.Catalogue.Change, record.Event{Type: contracts.EventCataloguePut, Subject: r.Catalogue.Name}
	case r.Policy != nil:
		return &r.Policy.Change, record.Event{Type: contracts.EventPolicyPut, Subject: r.Policy.Name}
	case r.Budget != nil:
		data := contracts.EventData{Currency: r.Budget.Currency, Amount: r.Budget.Amount}
		return &r.Budget.Change, record.Event{Type: contracts.EventBudgetPut, Subject: r.Budget.Name, Data: data}
	default:
		return nil, record.Event{}
	}
}

// Terms returns the budget in the form that its accounts need, without its catalogue and its policy.
func (b *Budget) Terms() accounts.Terms { return accounts.Terms{Budget: b.Budget, Limit: b.Limit} }
