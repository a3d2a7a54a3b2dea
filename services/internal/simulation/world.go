// Package simulation runs the services' pure rules together, over a simulated network that delays,
// repeats and reorders their work messages. Only tests use it. A service's rules are internal to
// that service, so each service provides its own Actor, in its package simulated.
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

// Actor simulates one service: its rules, its callers and its timer.
type Actor interface {
	// Act performs one random action of a caller or a timer. The rules may refuse it.
	Act()
	// Receive handles a work message.
	Receive(body []byte)
	// Waiting returns the ids of the requests that the service believes to be pending.
	Waiting() []string
	// Finish advances all unfinished work towards its end, and reports whether there was any.
	Finish() bool
}

// World is the state that the actors share.
type World struct {
	*rand.Rand
	Now    time.Time
	Actors map[string]Actor // by service

	// Signed records what was really approved, by request id. Each release is checked against it.
	Signed map[string]Signature
	// Events lists every event so far, in order.
	Events []record.Event
	Fatalf func(format string, args ...any)

	inFlight, delivered []record.Work
	ids                 int
}

// Signature is what an approver meant to approve.
type Signature struct {
	Content []byte
	Timed   bool // it was a timed approval, and not a person's
}

// New returns a world without actors. The seed determines everything that happens in it.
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

// Emit records an event, or sends a work message.
func (w *World) Emit(e record.Effect) {
	if e.Event != nil {
		w.Events = append(w.Events, *e.Event)
	} else if w.Actors[e.Work.To] != nil {
		w.inFlight = append(w.inFlight, *e.Work)
	}
}

// Deliver delivers one random message that is in flight, and reports whether there was one.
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

// Repeat delivers one random earlier message again.
func (w *World) Repeat() {
	if len(w.delivered) > 0 {
		m := Pick(w, w.delivered...)
		w.Actors[m.To].Receive(m.Body)
	}
}

// RepeatAll delivers every earlier message again, newest first.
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

// Recent returns one of the last few ids, so that callers keep racing on the same records.
func (w *World) Recent(ids []string) string { return Pick(w, ids[max(0, len(ids)-4):]...) }

// Decode decodes JSON that the rules wrote. It returns the zero T if data is nil.
func Decode[T any](w *World, data []byte) (v T) {
	if data != nil {
		w.Must(json.Unmarshal(data, &v))
	}
	return v
}

// These principals make the simulated calls.
var (
	Agent    = contracts.Principal{Name: "agent", Kind: contracts.Agent}
	Host     = contracts.Principal{Name: "host", Kind: contracts.Host}
	Operator = contracts.Principal{Name: "operator", Kind: contracts.Operator}
)
