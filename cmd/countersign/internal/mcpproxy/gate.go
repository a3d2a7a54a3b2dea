package mcpproxy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const callAgain = "Call this tool again with exactly the same arguments to go on waiting. That joins the same request, and it runs once at most."

// gate answers a call that needs a person. ctx ends when the client gives the call up.
//
// A ticket moves only while a call holds it, so nothing is released to nobody.
func (p *proxy) gate(ctx context.Context, c *call) {
	holding, cancel := context.WithTimeout(ctx, p.Wait)
	defer cancel()
	defer context.AfterFunc(p.upstreamAlive, cancel)()

	t := p.tickets.take(holding, p.fingerprint(c))
	err := p.advance(holding, c, t)
	switch {
	case !p.stillWaiting(ctx, c.id):
		p.tickets.leave(t)
	case err != nil:
		interim := p.interim(t, err)
		p.tickets.leave(t) // first, so that the repeat finds it
		_ = p.answer(c.id, interim)
	default:
		p.tickets.markAnswered(t)
		if p.answer(c.id, t.answer) == nil && t.receipt {
			p.records.storeReceipt(p.lasting, t.request.ID)
		}
		p.tickets.drop(t)
	}
}

// advance takes a ticket on from where it stands, until it has its answer.
func (p *proxy) advance(ctx context.Context, c *call, t *ticket) (err error) {
	for t.answer == nil && err == nil {
		switch {
		case t.request == nil:
			err = p.ask(ctx, c, t)
		case t.result == nil:
			err = p.release(ctx, c, t)
		default:
			err = p.collect(ctx, t)
		}
	}
	return err
}

func (p *proxy) ask(ctx context.Context, c *call, t *ticket) error {
	question, err := c.Request(c.terms)
	if err != nil {
		return err
	}
	return p.tickets.chooseLane(ctx, t, func(inUse []int) (int, error) {
		found, err := p.records.join(ctx, t.line.fingerprint, inUse, question)
		if err != nil {
			return 0, err
		}
		if t.request = found.request; found.lost {
			t.answer, t.receipt = outcomeUnknown(), true
		}
		p.OnRequest(t.request)
		return found.lane, nil
	})
}

// release waits for the decision, and sends an approved call upstream.
func (p *proxy) release(ctx context.Context, c *call, t *ticket) error {
	decided, err := p.records.await(ctx, t.request)
	if err != nil {
		return err
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	if t.request = decided; t.resumeKey == "" {
		t.resumeKey = rand.Text()
	}
	out, err := persist(ctx, p.records, (*client.Client).Resume, contracts.ResumeInput{ID: decided.ID, Key: t.resumeKey})
	if errors.Is(err, client.ErrAlreadyResumed) {
		t.answer = notRun(fmt.Errorf("an identical call through another proxy took the decision on request %s, and may have run; check before you call again", decided.ID))
		return nil
	} else if err != nil {
		return err
	}
	t.receipt = decided.State == contracts.StateApproved
	approved, err := p.Rules.Release(c.Call, out)
	if err != nil {
		t.answer = notRun(err)
		return nil
	} else if ctx.Err() != nil {
		return ctx.Err() // a repeat takes the outcome again, with the same key
	}
	if approved.Edited {
		t.note = approved.Note
	}
	t.result = p.start(c.released(approved.Arguments))
	return nil
}

func (p *proxy) collect(ctx context.Context, t *ticket) error {
	select {
	case result := <-t.result:
		t.answer = withNote(result, t.note)
	case <-ctx.Done():
		if len(t.result) > 0 {
			return nil
		} else if p.upstreamAlive.Err() == nil {
			return ctx.Err()
		}
		t.answer = outcomeUnknown()
	}
	return nil
}

// interim answers a call whose ticket has no answer yet.
func (p *proxy) interim(t *ticket, cause error) *jsonrpc.Response {
	switch {
	case t.result != nil:
		return failure("This call was approved in Countersign, and is still running. %s", callAgain)
	case p.upstreamAlive.Err() != nil:
		return notRun(errors.New("the MCP server has ended"))
	case errors.Is(cause, context.DeadlineExceeded), errors.Is(cause, client.ErrUnavailable) && t.request != nil:
		if t.request == nil {
			return failure("This call has not run: it is waiting for Countersign. %s", callAgain)
		}
		return failure("This call has not run: it is waiting for a person to approve request %s in Countersign. %s", t.request.ID, callAgain)
	}
	return notRun(cause)
}
