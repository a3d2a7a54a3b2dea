package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/text"
)

// factsShown is how many of a counterparty's newest facts are attached to a draft.
const factsShown = 5

// Baseline is what is known about a filing's counterparty, and about any other counterparty that
// has the same destination. Both are checked, because the agent could give any name.
type Baseline struct {
	Known       []contracts.Counterparty
	Unavailable bool // the CRM was unreachable, slow or unreadable
	Copied      []Copied
}

// Copied is a counterparty that was found for an address in cc or bcc.
type Copied struct {
	Address string
	contracts.Counterparty
}

// AddCopy adds the counterparties that were found for an address in cc or bcc.
func (b *Baseline) AddCopy(address string, known ...contracts.Counterparty) {
	for _, c := range known {
		b.Copied = append(b.Copied, Copied{address, c})
	}
}

// check returns an error if the baseline refuses the filing. Otherwise it returns the warnings and
// facts for the approver.
func (b Baseline) check(in contracts.FileInput, platform Platform) (warnings []contracts.Warning, facts []contracts.Fact, err error) {
	warn := func(code contracts.WarningCode, format string, args ...any) {
		if !(Draft{Warnings: warnings}).warns(code) {
			warnings = append(warnings, contracts.Warning{Code: code, Detail: fmt.Sprintf(format, args...)})
		}
	}
	for _, c := range b.Known {
		if text.Fold(c.Name) == text.Fold(in.Counterparty) {
			facts = append(facts, c.Facts...)
		} else {
			warn(contracts.WarnOtherCounterparty, "This destination belongs to %s.", c.Name)
		}
	}
	known := slices.Clone(b.Known)
	for _, c := range b.Copied {
		known = append(known, c.Counterparty)
		detail := fmt.Sprintf("The copy to %s goes to %s.", c.Address, c.Name)
		w := contracts.Warning{Code: contracts.WarnOtherCounterparty, Detail: detail}
		if text.Fold(c.Name) != text.Fold(in.Counterparty) && !slices.Contains(warnings, w) && len(warnings) <= contracts.MaxCopies {
			warnings = append(warnings, w)
		}
	}
	for _, c := range known {
		if c.Contract.Status == contracts.ContractNone || !platform.BaselineGate {
			continue
		}
		found := fmt.Sprintf("%s has a %s contract (%s)", c.Name, c.Contract.Status, cmp.Or(c.Contract.Evidence, "no evidence is on record"))
		if !in.ForceDespiteSignedContract {
			return nil, nil, contracts.BaselineRefused.Errorf("%s. Do not write as if the deal were open: check with whoever owns the account. "+
				"If the message is still right, file it with force_despite_signed_contract, and the approver is warned", found)
		}
		warn(contracts.WarnBaselineOverride, "Filed by force: %s.", found)
	}
	if b.Unavailable {
		warn(contracts.WarnBaselineUnavailable, "The baseline could not be checked, so there may be a contract.")
	}
	facts = newestFirst(facts)
	return warnings, facts[:min(len(facts), factsShown)], nil
}

func newestFirst(facts []contracts.Fact) []contracts.Fact {
	return slices.SortedStableFunc(slices.Values(facts), func(a, b contracts.Fact) int { return b.At.Compare(a.At) })
}

// markedContext returns the filer's context with the baseline's markers.
func (d Draft) markedContext() string {
	lines := []string{d.Context}
	if d.warns(contracts.WarnBaselineOverride) {
		lines = append(lines, "[BASELINE_OVERRIDE_SIGNED_CONTRACT]")
	}
	if d.warns(contracts.WarnBaselineUnavailable) {
		lines = append(lines, "[BASELINE_CHECK_UNAVAILABLE]")
	}
	if len(d.Facts) > 0 {
		facts := make([]string, len(d.Facts))
		for i, f := range d.Facts {
			facts[i] = f.At.Format(time.DateOnly) + " " + f.Text
		}
		lines = append(lines, "[BASELINE FACTS: "+strings.Join(facts, "; ")+"]")
	}
	if d.Context == "" {
		lines = lines[1:]
	}
	return strings.Join(lines, "\n")
}
