package mcpproxy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/pkg/client"
)

const callAgain = "Call this tool again with exactly the same arguments to go on waiting. " +
	"That joins the same request, and it runs once at most."

// serveGatedCall answers a tool call that needs a person's approval. The context ends when the
// client cancels the call.
//
// A pendingCall advances only while a client's call is attached to it, so an approved call never
// starts when no client is waiting for its result.
func (p *proxy) serveGatedCall(ctx context.Context, c *call) {
	waitCtx, cancel := context.WithTimeout(ctx, p.Wait)
	defer cancel()
	defer context.AfterFunc(p.upstreamCtx, cancel)()

	pc := p.pending.attach(waitCtx, p.fingerprint(c))
	err := p.advance(waitCtx, c, pc)
	switch {
	case !p.commitToAnswer(ctx, c.id):
		p.pending.detach(pc)
	case err != nil:
		interim := p.interimResponse(pc, err)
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
	question, err := p.Rules.Request(c.Call, toolrules.Verdict{Terms: c.terms})
	if err != nil {
		return err
	}
	return p.pending.chooseSeries(ctx, pc, func(inUse []int) (int, error) {
		found, err := p.store.join(ctx, pc.group.fingerprint, inUse, question)
		if err != nil {
			return 0, err
		}
		pc.request = found.request
		if found.resultLost {
			pc.answer, pc.needsAck = outcomeUnknown(), true
		}
		p.OnRequest(pc.request)
		return found.series, nil
	})
}

// release waits for the decision, collects it, and sends the call to the upstream server if it was
// approved.
func (p *proxy) release(ctx context.Context, c *call, pc *pendingCall) error {
	decided, err := p.store.await(ctx, pc.request)
	if err != nil {
		return err
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	pc.request = decided
	if pc.resumeKey == "" {
		pc.resumeKey = rand.Text()
	}
	out, err := retry(ctx, p.store, (*client.Client).Resume, contracts.ResumeInput{ID: decided.ID, Key: pc.resumeKey})
	if errors.Is(err, client.ErrAlreadyResumed) {
		pc.answer = notRun(fmt.Errorf("an identical call through another proxy collected the decision on request %s, "+
			"and may have run; check before you call again", decided.ID))
		return nil
	} else if err != nil {
		return err
	}
	pc.needsAck = decided.State == contracts.StateApproved
	approved, err := p.Rules.Release(c.Call, out)
	if err != nil {
		pc.answer = notRun(err)
		return nil
	} else if ctx.Err() != nil {
		return ctx.Err() // A retry collects the outcome again with the same key.
	}
	if approved.Edited {
		pc.note = approved.Note
	}
	pc.result = p.sendUpstream(c.upstreamRequest(approved.Arguments))
	return nil
}

// awaitResult waits for the upstream server's response. If that server ends first, the answer is
// that the outcome is unknown.
func (p *proxy) awaitResult(ctx context.Context, pc *pendingCall) error {
	select {
	case result := <-pc.result:
		pc.answer = withNote(result, pc.note)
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
func (p *proxy) interimResponse(pc *pendingCall, cause error) *jsonrpc.Response {
	switch {
	case pc.result != nil:
		return toolError("This call was approved in Countersign, and is still running. %s", callAgain)
	case p.upstreamCtx.Err() != nil:
		return notRun(errors.New("the MCP server has ended"))
	case errors.Is(cause, context.DeadlineExceeded), errors.Is(cause, client.ErrUnavailable) && pc.request != nil:
		if pc.request == nil {
			return toolError("This call has not run: it is waiting for Countersign. %s", callAgain)
		}
		return toolError("This call has not run: it is waiting for a person to approve request %s in Countersign. %s",
			pc.request.ID, callAgain)
	}
	return notRun(cause)
}
