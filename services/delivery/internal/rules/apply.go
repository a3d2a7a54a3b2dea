// Package rules contains the logic of the delivery service as pure functions. It reads no clock,
// generates no random numbers and does no I/O. An obligation moves through the states on the left,
// and its claim through those on the right:
//
//	drafted -> approved -> sent      claimed -> dispatching -> delivered
//	   |          '-----> closed        |           |-------> failed
//	   '-> rejected, closed             |           '-------> unknown -> delivered
//	                                    '-> cancelled
//
// A command sees one obligation and its slot. Every change that depends on the slot also writes it,
// so the slot's compare-and-swap serializes those changes.
package rules

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// State is everything that a command can read or change. A field is nil if there is no such record.
type State struct {
	Obligation *Obligation
	Text       string // the text of the obligation's draft
	Held       bool   // the obligation is on hold after a restore, and cannot be claimed
	Slot       *Slot
	Filing     *Filing
	Health     *Health // of the platform, for the commands that say that they need it

	// These are loaded only for a filing. Claimed is the obligation whose claim is blocking the
	// slot, and Signal is the signal that the filing names.
	Claimed, Signal *Obligation

	// StandIn is the record that has the slot's Abandoned flag since an erasure. It is loaded only for a filing.
	StandIn *Slot

	// Uploads has those of a filing's uploads that exist, by id.
	Uploads map[string]*Upload
}

// Command is an action by a caller, a timer or another service.
type Command interface{ apply(*step) error }

// Change is the result of a command.
type Change struct {
	State   State
	Records []Record // to store
	Bodies  []record.Body
	Effects []Effect
}

// Effect is a record.Effect, with the id of the record that it is stored with.
type Effect struct {
	Of string
	record.Effect
}

// Apply runs cmd on s at the time now. It does not modify s.
//
// Any timeout that has passed is applied before the command runs, whether or not a timer has fired.
// A refusal may therefore come with a change, which the caller must store before it returns the
// refusal.
func (p Policy) Apply(s State, cmd Command, now time.Time) (Change, error) {
	st := &step{Policy: p, now: now, changed: map[any]bool{}, State: State{
		Obligation: clone(s.Obligation), Text: s.Text, Held: s.Held, Slot: clone(s.Slot), Filing: clone(s.Filing),
		Claimed: clone(s.Claimed), Signal: clone(s.Signal), Uploads: s.Uploads, Health: clone(s.Health),
		StandIn: clone(s.StandIn),
	}}
	st.applyTimeouts()
	refusal := cmd.apply(st)
	st.warnIfEndedOnHold()
	return st.finish(), refusal
}

// step is a change in progress, which works on copies of the records. The copies share slices and
// pointers with the originals, so a rule must replace those and never write through them.
type step struct {
	Policy
	State
	now     time.Time
	changed map[any]bool // by the record's pointer
	change  Change
	lapsed  *Obligation // the slot's draft, if it reached its send_by just before a filing
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func (st *step) finish() Change {
	for _, o := range []*Obligation{st.Signal, st.Claimed, st.lapsed, st.Obligation} {
		if st.changed[o] {
			o.Version++
			st.change.Records = append(st.change.Records, Record{Obligation: o})
		}
	}
	if st.changed[st.Slot] {
		st.Slot.Latest = ""
		if st.Slot.Abandoned {
			st.Slot.Latest = st.Obligation.ID
		}
		st.change.Records = append(st.change.Records, Record{Slot: st.Slot})
	}
	if st.changed[st.StandIn] {
		st.change.Records = append(st.change.Records, Record{Slot: st.StandIn})
	}
	if st.changed[st.Filing] {
		st.change.Records = append(st.change.Records, Record{Filing: st.Filing})
	}
	if st.changed[st.Health] {
		st.Health.Version++
		st.Health.ErasedAt = time.Time{}
		st.change.Records = append(st.change.Records, Record{Health: st.Health})
	}
	st.change.State = st.State
	return st.change
}

// keep arranges for text to be stored with the change, and returns its body.
func (st *step) keep(text string) record.Body {
	body := textBody(text)
	st.change.Bodies = append(st.change.Bodies, body)
	return body
}

// emit marks o as changed, and adds an event about it. An event includes no free text from a
// caller, such as the counterparty, channel, text or evidence.
func (st *step) emit(event contracts.EventType, o *Obligation, by string) *contracts.EventData {
	st.changed[o] = true
	if st.now.After(o.UpdatedAt) {
		o.UpdatedAt = st.now
	}
	e := &record.Event{Type: event, Subject: o.ID, Data: contracts.EventData{
		Owner: o.Owner, By: by, State: string(o.State), ClosedReason: string(o.ClosedReason), Platform: o.Destination.Platform,
		Epoch: o.Draft.Epoch, DraftSHA256: o.Draft.SHA256, AuthorityRef: o.Draft.ApprovalID, Claim: string(o.Claim.State), Teams: o.Teams,
	}}
	e.ForHosts = st.Readers(o).ForHosts
	if o.Decision != nil {
		e.Data.DecisionID = o.Decision.ID
	}
	st.change.Effects = append(st.change.Effects, Effect{Of: o.ID, Effect: record.Effect{Event: e}})
	return &e.Data
}

// send adds a work message for another service. It is stored with the record of, which must be
// changed too.
func (st *step) send(of, to, workType string, message any) *record.Work {
	w := &record.Work{To: to, Type: workType, Body: encode(message)}
	st.change.Effects = append(st.change.Effects, Effect{Of: of, Effect: record.Effect{Work: w}})
	return w
}

// encode returns v as JSON. The text in v must have been decoded from JSON, so that encoding cannot
// fail.
func encode(v any) []byte {
	data, _ := json.Marshal(v, json.Deterministic(true))
	return data
}

func refuse(code contracts.Code, o *Obligation, format string, args ...any) *contracts.Problem {
	return code.Errorf(format, args...).WithRecord(o.ID, string(o.State))
}

func invalid(field, format string, args ...any) *contracts.Problem {
	return contracts.Invalid.Errorf(field+": "+format, args...).WithField(field)
}

// stamp converts a caller's time to the form in which records store it.
func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }
