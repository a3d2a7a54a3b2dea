package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
)

const (
	// lookEvery is how often Deliver polls for messages when no event has prompted it.
	lookEvery = 2 * time.Second

	// finishWithin is how long calls that record an outcome may continue after ctx has been
	// cancelled.
	finishWithin = 15 * time.Second
)

// ErrNotSent is the error that a Sender's Send function wraps when it is certain that nothing was
// sent.
var ErrNotSent = errors.New("not sent")

// Sender is your own implementation of sending for an external platform.
type Sender struct {
	// Platform is the platform's name. Required.
	Platform string

	// Send makes one attempt to send the message, and returns the provider's id for it. It must not
	// retry. An error makes the delivery unknown, unless it wraps ErrNotSent. The error's text is
	// stored as evidence. Either Send or SendWithFiles is required.
	Send func(ctx context.Context, m contracts.Outbound) (coordinate string, err error)

	// SendWithFiles is called instead of Send if it is set, and also gets the message's attachments.
	// They are downloaded and checked before the claim, so a failed download uses up no approval.
	// Without SendWithFiles, a message that has attachments waits, and OnError is told why.
	SendWithFiles func(ctx context.Context, m contracts.Outbound, files []File) (coordinate string, err error)

	// Ready, if set, is called before each claim. While it returns an error, messages wait and no
	// approval is used up. Use it to connect, to log in, and to wait for the provider's rate limit.
	Ready func(ctx context.Context) error

	// OnError, if set, is called with each error that keeps a message waiting, or that keeps its
	// outcome from being stored.
	OnError func(error)
}

// Deliver sends an external platform's approved messages, one at a time, until ctx is cancelled or
// the server refuses the client. It keeps working through restarts of the server.
//
// Any number of processes may run it. Send is called at most once for each message across all of
// them, and the messages of a channel are sent in the order of their approval.
func (c *Client) Deliver(ctx context.Context, s Sender) error {
	if s.Platform == "" || (s.Send == nil && s.SendWithFiles == nil) {
		return errors.New("a Sender needs Platform and Send, or Platform and SendWithFiles")
	}
	if err := c.mayCall(contracts.DeliveryClaim.Operation); err != nil {
		return err
	}
	if s.OnError == nil {
		s.OnError = func(error) {}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	wake := c.notifyOnApprovals(ctx)
	for ctx.Err() == nil {
		page, err := retry(ctx, s.OnError, func() (*contracts.Page[contracts.Obligation], error) {
			return c.ListObligations(ctx, contracts.ListObligationsInput{Platform: s.Platform, Claimable: true})
		})
		if err != nil {
			return err
		}
		moved := false
		for _, o := range page.Items {
			if err := c.deliver(ctx, s, o); err == nil {
				moved = true
			} else if ctx.Err() == nil {
				s.OnError(fmt.Errorf("obligation %s: %w", o.ID, err))
			}
		}
		if !moved {
			select {
			case <-wake:
			case <-time.After(lookEvery):
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

// notifyOnApprovals returns a channel that receives after a draft is approved. Deliver also polls,
// so it does no harm if the watch fails.
func (c *Client) notifyOnApprovals(ctx context.Context) <-chan struct{} {
	wake := make(chan struct{}, 1)
	if events, err := c.Watch(ctx, contracts.EventDraftApproved.Filter()); err == nil {
		go func() {
			for _, err := range events {
				if err != nil {
					return
				}
				select {
				case wake <- struct{}{}:
				default:
				}
			}
		}()
	}
	return wake
}

// deliver sends one message. It returns nil if the message has been handled, by this process or
// another.
func (c *Client) deliver(ctx context.Context, s Sender, o contracts.Obligation) error {
	if len(o.Attachments) > 0 && s.SendWithFiles == nil {
		return errors.New("the message has attachments; set the Sender's SendWithFiles")
	}
	files, err := c.files(ctx, o)
	if err != nil {
		return err
	}
	if s.Ready != nil {
		if err := s.Ready(ctx); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// A claim that is left unfinished needs an operator, so the remaining steps continue even if
	// ctx is cancelled.
	finishing, release := outlive(ctx)
	defer release()

	take := contracts.ClaimInput{ID: o.ID, Key: rand.Text()}
	claim, err := retry(finishing, s.OnError, func() (*contracts.ClaimToken, error) { return c.Claim(finishing, take) })
	if overtaken(err) {
		return nil
	} else if err != nil {
		return err
	}
	// It is safe to retry Begin, because it succeeds only once. If its answer was lost, the retry
	// is refused and nothing is sent.
	var began time.Time
	m, err := retry(finishing, s.OnError, func() (*contracts.Outbound, error) {
		began = time.Now()
		return c.Begin(finishing, contracts.TokenInput{ID: o.ID, Token: claim.Token})
	})
	if err != nil {
		return err
	}
	sending, cancelSend := context.WithDeadline(finishing, began.Add(time.Duration(m.TimeoutMS)*time.Millisecond))
	defer cancelSend()
	coordinate, failure := s.send(sending, *m, files)
	_, err = retry(finishing, s.OnError, func() (*contracts.Obligation, error) { return c.report(finishing, claim, coordinate, failure) })
	return err
}

func (s Sender) send(ctx context.Context, m contracts.Outbound, files []File) (coordinate string, _ error) {
	if s.SendWithFiles != nil {
		return s.SendWithFiles(ctx, m, files)
	}
	return s.Send(ctx, m)
}

// overtaken reports whether a claim was refused because somebody else claimed or ended the message
// first. A message that is still approved but cannot be claimed will be listed again.
func overtaken(err error) bool {
	problem, refused := errors.AsType[*contracts.Problem](err)
	return refused && (problem.Code == contracts.ClaimActive || problem.Code == contracts.Gone ||
		(problem.Code == contracts.WrongState && problem.State != string(contracts.ObligationApproved)))
}

func (c *Client) report(ctx context.Context, claim *contracts.ClaimToken, coordinate string, failure error) (*contracts.Obligation, error) {
	if failure == nil {
		o, err := c.Complete(ctx, contracts.CompleteInput{ID: claim.ID, Token: claim.Token, Coordinate: coordinate})
		if !errors.Is(err, ErrInvalid) && !errors.Is(err, ErrTooLarge) {
			return o, err
		}
		failure = fmt.Errorf("the sender says that it was delivered, but its coordinate was refused: %w", err)
	}
	evidence := fmt.Sprintf("the sender says: %.1000s", strings.ToValidUTF8(failure.Error(), "?"))
	if errors.Is(failure, ErrNotSent) {
		return c.MarkFailed(ctx, contracts.MarkFailedInput{ID: claim.ID, Token: claim.Token, Evidence: evidence})
	}
	return c.MarkUnknown(ctx, contracts.MarkUnknownInput{ID: claim.ID, Token: claim.Token, Evidence: evidence})
}
