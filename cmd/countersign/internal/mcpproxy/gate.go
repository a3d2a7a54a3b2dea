package mcpproxy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const callAgain = "Call this tool again with exactly the same arguments to go on waiting. " +
	"That joins the same request, and it runs once at most."

// probeTimeout is how long the server may take to show that it is running, after a wait has ended.
const probeTimeout = 5 * time.Second

// serveGatedCall answers a tool call that needs a person's approval, or that the server's rules have yet to
// judge. The context ends when the client cancels the call.
//
// A pendingCall advances only while a client's call is attached to it, so an approved call never
// starts when no client is waiting for its result.
func (p *proxy) serveGatedCall(ctx context.Context, c *call) {
	waitCtx, cancel := context.WithTimeout(ctx, p.Wait)
	defer cancel()
	defer context.AfterFunc(p.upstreamCtx, cancel)()

	pc := p.pending.attach(waitCtx, p.fingerprint(c))
	err := p.advance(waitCtx, c, pc)
	if pc.request != nil {
		p.open.leave(p.shutdownCtx, pc.request.ID)
	}
	if errors.Is(err, errAllowed) {
		p.pending.remove(pc)
		if p.commitToAnswer(ctx, c.id) {
			_ = p.send(c.request) // If the server has disconnected, its receive method returns.
		}
		return
	}
	var interim *message
	if err != nil {
		interim = p.interimResponse(ctx, pc, err)
	}
	switch {
	case !p.commitToAnswer(ctx, c.id):
		p.pending.detach(pc)
	case err != nil:
		p.pending.detach(pc) // Detach before answering, so that the client's retry finds it.
		_ = p.answer(c.id, interim)
	default:
		p.pending.markAnswered(pc)
		if p.answer(c.id, pc.answer) == nil && pc.needsAck {
			p.store.storeAck(p.shutdownCtx, pc.request.ID)
		}
		p.pending.remove(pc)
	}
}

// advance moves pc through its remaining steps until it has an answer or a step fails.
func (p *proxy) advance(ctx context.Context, c *call, pc *pendingCall) (err error) {
	for pc.answer == nil && err == nil {
		switch {
		case pc.request == nil:
			err = p.ask(ctx, c, pc)
		case pc.result == nil:
			err = p.release(ctx, c, pc)
		default:
			err = p.awaitResult(ctx, pc)
		}
	}
	return err
}

// ask opens the request for a call, or joins one that an identical call left unfinished.
func (p *proxy) ask(ctx context.Context, c *call, pc *pendingCall) error {
	if c.rules == nil {
		rules, err := p.serverRules(ctx)
		if err != nil {
			return err
		} else if err := c.judge(rules); err != nil {
			return err
		}
	}
	if err := p.tools.check(c.Tool, c.Arguments); err != nil {
		return fmt.Errorf("its arguments %w; correct them and call again", err)
	}
	question, err := c.rules.Request(c.Call, c.verdict)
	if err != nil {
		return err
	}
	return p.pending.chooseSeries(ctx, pc, func(inUse []int) (int, error) {
		found, err := p.store.join(ctx, pc.group.fingerprint, inUse, c.Call, question)
		if err != nil {
			return 0, err
		}
		pc.request = found.request
		if found.resultLost {
			pc.answer, pc.needsAck = outcomeUnknown(), true
		}
		p.open.attend(ctx, found)
		p.OnRequest(pc.request)
		return found.series, nil
	})
}

// release waits for the decision, collects it, and sends the call to the upstream server if it was
// approved.
func (p *proxy) release(ctx context.Context, c *call, pc *pendingCall) error {
	stopReporting := p.reportWaiting(ctx, c, pc.request)
	decided, err := p.store.await(ctx, pc.request)
	stopReporting()
	if err != nil {
		return err
	}
	p.open.forget(decided.ID)
	if withdrawn(decided) {
		pc.request = nil // Another proxy withdrew it, without knowing that this call waits.
		return nil
	} else if err := p.clientWaits(ctx); err != nil {
		return err
	}
	pc.request = decided
	rules := p.Rules
	if decided.State == contracts.StateApproved {
		if rules == nil {
			if rules, err = p.serverRules(ctx); err != nil {
				return err
			}
		}
		pc.answer = p.refuseApproval(ctx, c, rules, decided)
		if pc.answer != nil {
			return nil
		}
	}
	if pc.resumeKey == "" {
		pc.resumeKey = rand.Text()
	}
	out, err := retry(ctx, p.store, (*client.Client).Resume, contracts.ResumeInput{ID: decided.ID, Key: pc.resumeKey})
	switch {
	case errors.Is(err, client.ErrAlreadyResumed):
		pc.answer = notRun(fmt.Errorf("an identical call through another proxy collected the decision on request %s, "+
			"and may have run; check before you call again", decided.ID))
		return nil
	case errors.Is(err, client.ErrGone):
		pc.answer = notRun(fmt.Errorf("request %s has been erased, and an identical call may have run; check before you call again", decided.ID))
		return nil
	case err != nil:
		return err
	}
	pc.needsAck = decided.State == contracts.StateApproved
	approved, err := p.checkOutcome(c, rules, decided, out)
	if err != nil {
		pc.answer = notRun(err)
		return nil
	} else if err := p.clientWaits(ctx); err != nil {
		return err // A retry collects the outcome again with the same key.
	}
	if approved.Edited {
		pc.note = approved.Note
	}
	pc.result = p.sendUpstream(c.upstreamRequest(approved.Arguments))
	return nil
}

// clientWaits returns an error if the call has ended or the client is gone. Collecting an approval for such a
// call would make it look as if it had run.
func (p *proxy) clientWaits(ctx context.Context) error {
	if p.downstream.gone() {
		p.endSession()
	}
	return ctx.Err()
}

// awaitResult waits for the upstream server's response. If that server ends first, the answer is
// that the outcome is unknown.
func (p *proxy) awaitResult(ctx context.Context, pc *pendingCall) error {
	select {
	case result := <-pc.result:
		pc.answer = p.withNote(result, pc.note)
	case <-ctx.Done():
		if len(pc.result) > 0 {
			return nil
		} else if p.upstreamCtx.Err() == nil {
			return ctx.Err()
		}
		pc.answer = outcomeUnknown()
	}
	return nil
}

// interimResponse returns the response for a call that stopped waiting, because of cause, before pc
// had an answer.
func (p *proxy) interimResponse(ctx context.Context, pc *pendingCall, cause error) *message {
	switch {
	case pc.result != nil:
		return toolError("This call was approved in Countersign, and is still running. %s", callAgain)
	case p.upstreamCtx.Err() != nil:
		return notRun(errors.New("the MCP server has ended"))
	case errors.Is(cause, context.DeadlineExceeded), errors.Is(cause, client.ErrUnavailable) && pc.request != nil:
		return toolError("This call has not run: %s. %s", p.whyWaiting(ctx, pc.request), callAgain)
	}
	return notRun(cause)
}

// whyWaiting says what a call is waiting for. It asks the server, because a wait that ended without a decision
// looks the same whether people were slow or the server stopped answering.
func (p *proxy) whyWaiting(ctx context.Context, r *contracts.Request) string {
	if r == nil {
		return "it is waiting for the Countersign server, which has not answered yet"
	}
	current, err := p.store.get(ctx, r.ID, probeTimeout)
	switch {
	case err != nil:
		return fmt.Sprintf("the Countersign server cannot be reached, so the state of request %s is unknown; tell the user", r.ID)
	case current.State.Resolved():
		return fmt.Sprintf("the outcome of request %s in Countersign has only just arrived", r.ID)
	}
	return fmt.Sprintf("it is waiting for a person to approve request %s in Countersign", r.ID)
}
