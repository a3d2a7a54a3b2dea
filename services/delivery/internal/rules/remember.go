package rules

import (
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Forgetting a draft must not make a later one easier to release. This file has the three forms in which the
// reasons for caution outlast a name, an address and a text:
//
//   - An erased obligation remembers its objections, and that it was sent, under keyed likenesses.
//   - A stand-in keeps the Abandoned flag of an erased slot under a keyed id and a keyed channel.
//   - A record that a compaction removes leaves traces, which are tombstones that stand for a fact.

// Keyer returns a keyed hash of a value, in the form of an id.
type Keyer func(purpose, value string) string

// Channel returns the keyed form of a ChannelKey.
func (k Keyer) Channel(key string) string { return k("channel", key) }

// Counterparty returns the id by which an erasure names the counterparty that has the given CounterpartyID.
func (k Keyer) Counterparty(id string) string { return k("counterparty", id) }

// Likenesses returns the keyed forms of likenesses.
func (k Keyer) Likenesses(plain []string) []string {
	keyed := make([]string, len(plain))
	for i, likeness := range plain {
		keyed[i] = k("likeness", likeness)
	}
	return keyed
}

const standInPrefix = "standin."

// StandInID returns the id of a slot's stand-in.
func (k Keyer) StandInID(slot string) string { return standInPrefix + k("slot", slot) }

// StandIn returns the record that keeps the Abandoned flag of a slot that is being erased.
func (k Keyer) StandIn(s *Slot) *Slot {
	return &Slot{ID: k.StandInID(s.ID), Channel: k.Channel(s.Channel), Teams: s.Teams, Abandoned: true}
}

// IsStandIn reports whether s stands in for an erased slot.
func (s *Slot) IsStandIn() bool { return strings.HasPrefix(s.ID, standInPrefix) }

// reviveSlot makes the slot of a filing an ordinary one again, if it was erased.
func (st *step) reviveSlot(d contracts.Destination) {
	st.Slot.Channel, st.Slot.ErasedAt = ChannelKey(d), time.Time{}
	if st.StandIn != nil && st.StandIn.Abandoned {
		st.Slot.Abandoned, st.StandIn.Abandoned = true, false
		st.changed[st.StandIn] = true
	}
}

// Remembered is what an erased obligation still tells later drafts with the same text on its channel.
type Remembered struct {
	Sent       string               `json:"sent,omitzero"`       // the keyed likeness, if it was sent within the RepeatWindow
	Objections map[string]Objection `json:"objections,omitzero"` // by keyed likeness, and without their reasons
}

// Remember returns what o remembers if it is erased at the time now. objections has the objections to its texts
// that are in force, by likeness.
func (k Keyer) Remember(o *Obligation, objections map[string]Objection, now time.Time) (r Remembered) {
	if o.Receipt != nil && now.Sub(o.Receipt.At) < RepeatWindow {
		r.Sent = k.Likenesses(o.Likenesses())[0]
	}
	for likeness, x := range objections {
		if r.Objections == nil {
			r.Objections = map[string]Objection{}
		}
		r.Objections[k.Likenesses([]string{likeness})[0]] = Objection{ObligationID: x.ObligationID, Verb: x.Verb, By: x.By, At: x.At, Quiet: x.Quiet}
	}
	return r
}

// ObjectionTrace returns the trace of an objection to the text that has the given plain or keyed likeness.
func ObjectionTrace(likeness string) string { return "objection " + likeness }

// SlotTrace returns the nth trace of a slot, counted from 1. A trace cannot be taken back, so a slot that is
// removed leaves a further one if its Opposed flag has changed. An odd number of traces thus means Opposed.
func SlotTrace(slot string, n int) string { return "opposed " + strconv.Itoa(n) + " " + slot }

// NewSlot returns the first state of a slot, whose earlier records have left the given number of traces.
func NewSlot(id string, d contracts.Destination, teams []string, traces int) *Slot {
	return &Slot{ID: id, Channel: ChannelKey(d), Teams: record.SetOf(teams), Traces: traces, Opposed: traces%2 == 1}
}
