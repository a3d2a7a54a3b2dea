package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/traces"
)

// change is what the relay needs to know about the records that were written together.
type change struct {
	op, trace string
	at        time.Time
	effects   []effect
	last      uint64 // the revision of the change's last record
	bytes     int    // the stored size of its records, including their effects
}

func (e envelope[S]) change(stored value) change {
	return change{op: e.Op, trace: e.Trace, at: e.At, effects: e.Effects, last: stored.revision, bytes: len(stored.data)}
}

// urgent reports whether the change should be published without delay. That is so if another
// service is waiting for one of its work messages, or if it is an expiry, which no caller learns of
// from an answer.
func (c change) urgent() bool {
	return slices.ContainsFunc(c.effects, func(e effect) bool {
		if e.Work != nil {
			return !e.Work.Unhurried
		}
		return e.Event == nil || e.Event.Type == contracts.EventExpired
	})
}

// changes is a list of the changes that have effects, in the order in which they were written.
type changes []change

// add appends one record's part of a change. Consecutive parts of the same change are merged.
func (cs *changes) add(c change) {
	if n := len(*cs) - 1; n >= 0 && (*cs)[n].op == c.op {
		whole := &(*cs)[n]
		whole.effects, whole.last, whole.bytes = append(whole.effects, c.effects...), c.last, whole.bytes+c.bytes
	} else if len(c.effects) > 0 {
		*cs = append(*cs, c)
	}
}

// batchLen returns how many of the changes fit in one append to the outbox.
func (cs changes) batchLen() (n int) {
	for messages, bytes := 0, 0; n < len(cs) && messages < groupMessages && bytes < groupBytes; n++ {
		messages, bytes = messages+len(cs[n].effects), bytes+cs[n].bytes
	}
	return n
}

func (c change) messages(service string) ([]*nats.Msg, error) {
	// Sort a copy, because the transaction that wrote the change may still be reading its effects.
	c.effects = slices.SortedFunc(slices.Values(c.effects), func(a, b effect) int { return cmp.Compare(a.N, b.N) })
	msgs, event := make([]*nats.Msg, len(c.effects)), new(contracts.Event)
	for i, e := range c.effects {
		switch {
		case e.Work != nil:
			msgs[i] = &nats.Msg{Subject: topology.WorkPrefix + e.Work.To + "." + e.Work.Type, Data: e.Work.Body}
			if c.trace != "" {
				msgs[i].Header = nats.Header{traces.Header: {c.trace}}
			}
		case e.Event != nil:
			*event = cloudEvent(service, c.op, c.at, e)
			data, err := json.Marshal(event)
			if err != nil {
				return nil, fmt.Errorf("encode an event of change %s: %w", c.op, err)
			}
			msgs[i] = &nats.Msg{
				Subject: addressOf(e.Event).Subject(),
				Header:  nats.Header{"Content-Type": {"application/cloudevents+json"}},
				Data:    data,
			}
		default:
			return nil, fmt.Errorf("change %s of bucket %s has an empty effect; %s", c.op, recordsBucket(service), restoreAdvice)
		}
	}
	return msgs, nil
}

func addressOf(e *record.Event) topology.Address {
	a := topology.Address{Event: e.Type.Filter(), Owner: e.Data.Owner, Teams: e.Data.Teams}
	if e.ForHosts {
		a.Platform = e.Data.Platform
	}
	return a
}
