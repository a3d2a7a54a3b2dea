package approval

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/share"
	"github.com/countersign/countersign/services/internal/work"
)

func (a *approvals) open(ctx context.Context, by contracts.Principal, in contracts.OpenInput) (contracts.Request, error) {
	if in.Action != "" && len(in.Content) == 0 {
		in.Content = json.RawMessage("{}")
	}
	assessed, err := a.assessOpen(ctx, by, in)
	if err != nil {
		return contracts.Request{}, err
	}
	id := a.ledger.ID(by.Name, "open", in.Key)
	t := target{run: in.RunID, opener: by.Name, lock: cmp.Or(in.RunID, id), share: share.Of(by)}
	if in.Key != "" {
		t.request, t.creates = id, true
	}
	if len(assessed.Limits) > 0 || assessed.Grantable != nil { // Such calls may all write the caller's allowance, so they would conflict.
		t.lock = rules.AllowanceID(by.Name)
	}
	callback := a.callbacks[in.Callback]
	terms := rules.CallbackTerms{Callers: callback.Callers, Role: callback.Role, Quorum: callback.Quorum}
	prepaid := escalationsOfInput(in)
	if err := a.env.Storage.Prepay(by.Name, prepaid); err != nil {
		return contracts.Request{}, err
	}
	out, err := a.execute(ctx, t, rules.Open{By: by, ID: id, OpenInput: in, CallbackTerms: terms, Assessed: assessed})
	if _, repeat := out.before.Requests[id]; err != nil || repeat {
		a.env.Storage.Refund(by.Name, prepaid)
	}
	return a.request(ctx, by, id, out, err)
}

func (a *approvals) get(ctx context.Context, by contracts.Principal, in contracts.GetInput) (contracts.Request, error) {
	var out result
	err := a.commands.Await(ctx, in.ID, in.WaitMS, func() (_ bool, err error) {
		out, err = a.onRequest(ctx, in.ID, rules.Get{By: by, ID: in.ID})
		return err == nil && out.Requests[in.ID].State.Resolved(), err
	})
	return a.request(ctx, by, in.ID, out, err)
}

func (a *approvals) decide(ctx context.Context, by contracts.Principal, in contracts.DecideInput) (contracts.Request, error) {
	in.Nonce = cmp.Or(in.Nonce, rand.Text())
	out, err := a.onRequest(ctx, in.ID, rules.Decide{By: by, DecideInput: in})
	return a.request(ctx, by, in.ID, out, err)
}

func (a *approvals) tryDecision(ctx context.Context, name string, in contracts.DecideInput) (contracts.Request, error) {
	by, err := a.directory.Current(ctx, name)
	if err != nil {
		return contracts.Request{}, err
	}
	out, err := a.attempt(ctx, target{request: in.ID, lock: in.ID, trial: true}, rules.Decide{By: by, DecideInput: in})
	r := out.Requests[in.ID]
	return r.View(), err
}

func (a *approvals) cancel(ctx context.Context, by contracts.Principal, in contracts.CancelInput) (contracts.Request, error) {
	out, err := a.onRequest(ctx, in.ID, rules.Cancel{By: by, CancelInput: in})
	return a.request(ctx, by, in.ID, out, err)
}

func (a *approvals) resume(ctx context.Context, by contracts.Principal, in contracts.ResumeInput) (contracts.Resumption, error) {
	a.scheduler.GiveWay(ctx)
	out, err := a.onRequest(ctx, in.ID, rules.Resume{By: by, ResumeInput: in})
	if err != nil {
		return contracts.Resumption{}, err
	}
	r := out.Requests[in.ID]
	release := rules.Released(&r, out.Run)
	answer := release.Resumption
	answer.Replayed = out.before.Requests[in.ID].Resumed != nil
	err = a.fill(ctx, bodies{
		&answer.Content: release.Content, &answer.Continuation: release.Continuation,
		&answer.OnExpired: release.OnExpired, &answer.Checkpoint: release.Checkpoint,
	})
	if err == nil && r.Resumed.Proof != nil && answer.Outcome == contracts.StateApproved {
		answer.Proof, err = a.prove(&r, answer)
	}
	return answer, err
}

func (a *approvals) history(ctx context.Context, by contracts.Principal, in contracts.IDInput) (history contracts.History, err error) {
	out, err := a.onRequest(ctx, in.ID, rules.Get{By: by, ID: in.ID})
	if err != nil {
		return history, err
	}
	r := out.Requests[in.ID]
	for _, v := range r.Versions() {
		if v.Content, err = a.ledger.Load(ctx, v.Body); err != nil {
			return history, err
		}
		history.Versions = append(history.Versions, v.Version)
	}
	earlier := &rules.Request{}
	history.Items = []contracts.Event{}
	err = a.ledger.Changes(ctx, in.ID, func(rec rules.Record, events []contracts.Event) {
		history.Items = append(history.Items, events...)
		if rec.Request != nil {
			history.VoidedVotes = append(history.VoidedVotes, rec.Request.VoidedVotes(earlier, events)...)
			earlier = rec.Request.AsShown(&r)
		}
	})
	return history, err
}

// question handles a work message from a service that needs a person's decision.
func (a *approvals) question(ctx context.Context, q work.Question) error {
	if q.From == "" || q.Origin == "" || q.Owner == "" {
		return fmt.Errorf("question %s lacks its sender, origin or owner", q.ID)
	}
	if content := jsontext.Value(q.Content); len(content) > 0 {
		if err := content.Format(); err != nil {
			return err
		}
		q.Content = json.RawMessage(content)
	}
	_, err := a.execute(ctx, target{request: q.ID, creates: true, lock: q.ID}, rules.Ask{Question: q, Started: a.env.Started})
	return err
}

func (a *approvals) ask(ctx context.Context, _ string, q work.Question) (struct{}, error) {
	return struct{}{}, a.question(ctx, q)
}

// request turns a command's result into the request, with its bodies and its warnings.
func (a *approvals) request(ctx context.Context, by contracts.Principal, id string, out result, err error) (contracts.Request, error) {
	if err != nil {
		return contracts.Request{}, err
	}
	r := out.Requests[id]
	view := r.View()
	view.Voided = r.VoidedIn(out.Run)
	view.Held, view.Warnings = out.held, a.warnings(ctx, by, &r, a.currentRoster(ctx))
	err = a.fill(ctx, bodies{&view.Content: r.Content, &view.Continuation: r.Continuation, &view.OnExpired: r.OnExpired})
	return view, err
}

// bodies maps each field of an answer to the body that is loaded into it.
type bodies map[*json.RawMessage]record.Body

func (a *approvals) fill(ctx context.Context, fields bodies) (err error) {
	for field, body := range fields {
		if *field, err = a.ledger.Load(ctx, body); err != nil {
			return err
		}
	}
	return nil
}
