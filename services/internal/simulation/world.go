// Package simulation runs the services' pure rules together, on a network that delays,
// repeats and reorders their work messages. It is for tests. A service's rules are
// private to it, so each has an actor beside them, in its package simulated.
package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Actor is a service's rules, with its callers and its timer.
type Actor interface {
	// Act makes one move of a caller or a timer, at random. It may be refused.
	Act()
	// Receive takes a work message.
	Receive(body []byte)
	// Waiting returns the requests that the service takes to be pending.
	Waiting() []string
	// Finish moves all that is unfinished towards its end, and reports whether there was any.
	Finish() bool
}

// World is what the actors share.
type World struct {
	*rand.Rand
	Now    time.Time
	Actors map[string]Actor // by service

	// Signed is the truth that releases are checked against: the approvals, by request.
	Signed map[string]Signature
	// Events is all that has happened, in order.
	Events []record.Event
	Fatalf func(format string, args ...any)

	inFlight, delivered []record.Work
	ids                 int
}

// Signature is what an approver meant to approve.
type Signature struct {
	Content []byte
	Timed   bool // no person did
}

// New returns a world without actors. All that happens in it follows from seed.
func New(seed uint64, fatalf func(string, ...any)) *World {
	return &World{
		Rand: rand.New(rand.NewPCG(seed, 0)), Now: time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC),
		Actors: map[string]Actor{}, Signed: map[string]Signature{}, Fatalf: fatalf,
	}
}

// NewID returns an id that has not been used.
func (w *World) NewID() string {
	w.ids++
	return record.DeriveID("simulation", fmt.Sprint(w.ids))
}

// Emit records an event, or puts a work message on its way.
func (w *World) Emit(e record.Effect) {
	if e.Event != nil {
		w.Events = append(w.Events, *e.Event)
	} else if w.Actors[e.Work.To] != nil {
		w.inFlight = append(w.inFlight, *e.Work)
	}
}

// Deliver hands over any one of the messages under way, and reports whether there was one.
func (w *World) Deliver() bool {
	if len(w.inFlight) == 0 {
		return false
	}
	i := w.IntN(len(w.inFlight))
	m := w.inFlight[i]
	w.inFlight, w.delivered = slices.Delete(w.inFlight, i, i+1), append(w.delivered, m)
	w.Actors[m.To].Receive(m.Body)
	return true
}

// Repeat hands over any earlier message again.
func (w *World) Repeat() {
	if len(w.delivered) > 0 {
		m := Pick(w, w.delivered...)
		w.Actors[m.To].Receive(m.Body)
	}
}

// RepeatAll hands over every earlier message again, newest first.
func (w *World) RepeatAll() {
	for _, m := range slices.Backward(w.delivered) {
		w.Actors[m.To].Receive(m.Body)
	}
}

// Must ends the simulation on an error.
func (w *World) Must(err error) {
	if err != nil {
		w.Fatalf("unexpected error: %v", err)
	}
}

// Pick returns one of among, or the zero T if there is none.
func Pick[T any](w *World, among ...T) (one T) {
	if len(among) == 0 {
		return one
	}
	return among[w.IntN(len(among))]
}

// Recent returns one of the last few ids, which are those that callers still race on.
func (w *World) Recent(ids []string) string { return Pick(w, ids[max(0, len(ids)-4):]...) }

// Decode reads JSON that the rules wrote. Of nil it makes the zero T.
func Decode[T any](w *World, data []byte) (v T) {
	if data != nil {
		w.Must(json.Unmarshal(data, &v))
	}
	return v
}

// The principals.
var (
	Agent    = contracts.Principal{Name: "agent", Kind: contracts.Agent}
	Host     = contracts.Principal{Name: "host", Kind: contracts.Host}
	Operator = contracts.Principal{Name: "operator", Kind: contracts.Operator}
)
