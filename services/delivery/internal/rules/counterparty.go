package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

var contractStatuses = []contracts.ContractStatus{contracts.ContractNone, contracts.ContractSigned, contracts.ContractDelivered}

// CleanCounterparty validates and cleans what a host or a CRM says about a counterparty. It refuses
// a destination that no draft could have, because that would never match.
func (p Policy) CleanCounterparty(in contracts.PutCounterpartyInput) (contracts.Counterparty, error) {
	out := contracts.Counterparty{Name: in.Name, Contract: in.Contract, Facts: slices.Clone(in.Facts), Destinations: slices.Clone(in.Destinations)}
	if out.Contract == (contracts.Contract{}) {
		out.Contract.Status = contracts.ContractNone
	}
	var c cleaner
	if !slices.Contains(contractStatuses, out.Contract.Status) {
		c.err = invalid("contract.status", "write none, signed or delivered")
	}
	c.name("name", &out.Name)
	c.clean("contract.evidence", &out.Contract.Evidence, optionalLine)
	for i := range out.Facts {
		out.Facts[i].At = stamp(out.Facts[i].At)
		c.clean(fmt.Sprintf("facts[%d].text", i), &out.Facts[i].Text, lineLimit)
	}
	for i := range out.Destinations {
		field := fmt.Sprintf("destinations[%d]", i)
		platform, err := p.platform(field, out.Destinations[i])
		c.err = cmp.Or(c.err, err)
		c.destination(field, &out.Destinations[i], platform.Limits)
	}
	out.Facts = newestFirst(out.Facts)
	return out, c.err
}

// SameCounterparty reports whether recording b in place of a would change nothing.
func SameCounterparty(a, b contracts.Counterparty) bool {
	return a.Name == b.Name && a.Contract == b.Contract && slices.Equal(a.Destinations, b.Destinations) &&
		slices.EqualFunc(a.Facts, b.Facts, func(a, b contracts.Fact) bool { return a.At.Equal(b.At) && a.Text == b.Text })
}

// Recorded returns the event for a change to a counterparty. The event's subject is a hash of the
// name.
func Recorded(c contracts.Counterparty) record.Effect {
	return record.Effect{Event: &record.Event{
		Type: contracts.EventCounterpartyRecorded, Subject: CounterpartyID(c.Name),
		Data: contracts.EventData{Owner: c.UpdatedBy, By: c.UpdatedBy, State: string(c.Contract.Status)},
	}}
}
