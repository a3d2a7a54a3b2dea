package server

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// worker is an agent and an operator who make seeded calls, repeat each until it
// is answered, and remember the answers. Any refusal is an error.
type worker struct {
	name            string
	agent, operator *client.Client
	random          *rand.Rand
	keys            int
	tickets         chan struct{} // one for each scenario that it may begin
	scenarios       atomic.Int64  // finished so far

	requests []*story
	runs     []*contracts.Run // each as it was last acknowledged
}

// story is what the server has acknowledged about one request.
type story struct {
	asked    contracts.OpenInput
	opened   *contracts.Request
	latest   *contracts.Request
	expires  bool // nobody answers it, and its deadline is near
	resume   contracts.ResumeInput
	released *contracts.Resumption // if it was resumed
}

func (w *worker) work(ctx context.Context) error {
	scenarios := []func(context.Context) error{w.askStandalone, w.askStandalone, w.letExpire, w.driveRun}
	for range w.tickets {
		if err := scenarios[w.random.IntN(len(scenarios))](ctx); err != nil {
			return fmt.Errorf("%s, at key %d: %w", w.name, w.keys, err)
		}
		w.scenarios.Add(1)
	}
	return nil
}

func (w *worker) key() string {
	w.keys++
	return fmt.Sprintf("%s-%d", w.name, w.keys)
}

// padding makes a body too large to be kept in its record.
var padding = strings.Repeat("x", 20_000)

// body returns JSON that is unique, and at times large.
func (w *worker) body() json.RawMessage {
	if w.random.IntN(4) == 0 {
		return fmt.Appendf(nil, "[%q,%q]", w.key(), padding)
	}
	return fmt.Appendf(nil, "[%q]", w.key())
}

func (w *worker) open(ctx context.Context, in contracts.OpenInput) (*story, error) {
	in.Title, in.Key, in.Content = "Go ahead?", w.key(), w.body()
	r, err := answered(ctx, w.agent.Open, in)
	if err != nil {
		return nil, fmt.Errorf("open: %w", err)
	}
	s := &story{asked: in, opened: r, latest: r}
	w.requests = append(w.requests, s)
	return s, nil
}

func (w *worker) decide(ctx context.Context, s *story, verdict contracts.Verdict) (err error) {
	s.latest, err = answered(ctx, w.operator.Decide, contracts.DecideInput{ID: s.opened.ID, Verdict: verdict, Digest: s.opened.Digest})
	return err
}

func (w *worker) resume(ctx context.Context, s *story) (err error) {
	s.resume = contracts.ResumeInput{ID: s.opened.ID, Key: w.key()}
	s.released, err = answered(ctx, w.agent.Resume, s.resume)
	return err
}

// askStandalone leaves a request pending, resolved, or resolved and resumed.
func (w *worker) askStandalone(ctx context.Context) error {
	s, err := w.open(ctx, contracts.OpenInput{})
	if err != nil {
		return err
	}
	switch w.random.IntN(4) {
	case 0:
		return nil
	case 1:
		err = w.decide(ctx, s, contracts.Approve)
	case 2:
		err = w.decide(ctx, s, contracts.Reject)
	case 3:
		s.latest, err = answered(ctx, w.agent.Cancel, contracts.CancelInput{ID: s.opened.ID, Reason: w.key()})
	}
	if err != nil || w.random.IntN(3) == 0 {
		return err
	}
	return w.resume(ctx, s)
}

// letExpire opens a request that falls due about the time of the next crash.
func (w *worker) letExpire(ctx context.Context) error {
	s, err := w.open(ctx, contracts.OpenInput{TimeoutMS: 1 + w.random.Int64N(500)})
	if err == nil {
		s.expires = true
	}
	return err
}

// driveRun takes a run through an approval between two checkpoints, and may finish it.
func (w *worker) driveRun(ctx context.Context) error {
	run, err := answered(ctx, w.agent.StartRun, contracts.StartRunInput{Key: w.key()})
	if err != nil {
		return fmt.Errorf("start a run: %w", err)
	}
	if run, err = w.checkpoint(ctx, run); err != nil {
		return err
	}
	s, err := w.open(ctx, contracts.OpenInput{RunID: run.ID})
	if err != nil {
		return err
	}
	if err := w.decide(ctx, s, contracts.Approve); err != nil {
		return err
	}
	if err := w.resume(ctx, s); err != nil {
		return err
	}
	if run, err = w.checkpoint(ctx, run); err == nil && w.random.IntN(2) == 0 {
		run, err = answered(ctx, w.agent.FinishRun, contracts.FinishRunInput{ID: run.ID, Outcome: contracts.RunCompleted})
	}
	w.runs = append(w.runs, run)
	return err
}

func (w *worker) checkpoint(ctx context.Context, run *contracts.Run) (*contracts.Run, error) {
	return answered(ctx, w.agent.CheckpointRun, contracts.CheckpointInput{ID: run.ID, Revision: run.Revision, Checkpoint: w.body()})
}

// printable returns v as JSON, less the padding of its bodies.
func printable(v any) string {
	text, _ := json.Marshal(v) // it was decoded from JSON
	return strings.ReplaceAll(string(text), padding, "…")
}
