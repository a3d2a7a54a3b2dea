package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/pkg/proof"
)

// drive is the driver for the Go client. The test binary runs it in place of the tests.
func drive(encoded string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	d := goDriver{}
	if err := json.Unmarshal([]byte(encoded), &d.job); err != nil {
		return err
	}
	var err error
	if d.Client, err = client.Connect(ctx, os.Getenv("COUNTERSIGN_URL"), os.Getenv("COUNTERSIGN_TOKEN")); err != nil {
		return err
	}
	defer d.Close()
	do := map[string]func(context.Context) error{
		"ask": d.ask, "gate": d.ask, "send": d.send, "step": d.step, "follow": d.follow,
		"callback": d.callback, "verify": d.verify, "redeem": d.redeem, "get": d.get,
	}[d.job.Do]
	report(do(ctx))
	return nil
}

type goDriver struct {
	*client.Client
	job job
}

// explained is an error with the reason that a person gave.
type explained struct {
	error
	reason string
}

func (e explained) Unwrap() error { return e.error }

func report(err error) {
	if errors.Is(err, context.Canceled) {
		fmt.Println("interrupted")
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
		why, _ := errors.AsType[explained](err)
		fmt.Println(strings.TrimSpace("failed " + kindOf(err) + " " + why.reason))
	}
}

func kindOf(err error) string {
	for _, code := range errorCodes() {
		if errors.Is(err, code) {
			return string(code)
		}
	}
	for _, kind := range []error{client.ErrRejected, client.ErrChangesRequested, client.ErrCancelled, client.ErrNotApproved} {
		if errors.Is(err, kind) {
			return strings.ReplaceAll(kind.Error(), " ", "_")
		}
	}
	return "other"
}

func (d goDriver) ask(ctx context.Context) error {
	j := d.job
	in := contracts.OpenInput{Title: j.Title, Action: j.Action, Content: json.RawMessage(j.Content), Key: j.Key, TimeoutMS: j.TimeoutMS}
	in.DataSubject = j.About
	if j.Review {
		in.Kind, in.Editable = contracts.KindReview, true
	}
	if j.EscalateTo != "" {
		in.Escalate = []contracts.Escalation{{Role: j.EscalateTo, TimeoutMS: time.Hour.Milliseconds()}}
	}
	out, err := d.Ask(ctx, in, client.WithdrawOnCancel())
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Code == contracts.Denied {
		return explained{err, problem.Detail}
	} else if err != nil && out != nil && out.Decision != nil {
		return explained{err, out.Decision.Comment}
	} else if err != nil {
		return err
	}
	fmt.Println("acted", string(out.Content))
	if out.Proof != "" {
		fmt.Println("proof", out.Proof)
	}
	return nil
}

func (d goDriver) send(ctx context.Context) error {
	to := contracts.Destination{Platform: "hook", Channel: "customer"}
	in := contracts.FileInput{Counterparty: "customer", Destination: to, Text: d.job.Text, Key: d.job.Key, DataSubject: d.job.About}
	f, err := d.File(ctx, in)
	for errors.Is(err, client.ErrUnavailable) { // File makes one attempt.
		f, err = d.File(ctx, in)
	}
	if err != nil {
		return err
	}
	switch o, err := d.AwaitObligation(ctx, f.ID); {
	case err != nil:
		return err
	case o.State == contracts.ObligationSent:
		fmt.Println("sent", o.Text)
		return nil
	case o.State == contracts.ObligationRejected:
		return explained{client.ErrRejected, o.Decision.Comment}
	default:
		return fmt.Errorf("the message is %s", o.State)
	}
}

func (d goDriver) step(ctx context.Context) error {
	_, err := d.RunStep(ctx, client.Task{Budget: "team", Fingerprint: "report"}, client.Step{
		Key: d.job.Key,
		Propose: func(_ context.Context, setback *client.Setback) ([]contracts.Proposal, error) {
			candidate := map[bool]string{true: "small", false: "large"}[setback == nil]
			return []contracts.Proposal{client.InOrder(candidate, client.Try{Candidate: candidate, Usage: contracts.Usage{Request: "1"}})}, nil
		},
		Run: func(_ context.Context, node contracts.PlanNode) (contracts.Usage, error) {
			fmt.Println("ran", node.Candidate)
			return contracts.Usage{Request: "1"}, map[string]error{"small": client.ErrExecutionFailed}[node.Candidate]
		},
	})
	if err == nil {
		fmt.Println("completed")
	}
	return err
}

func (d goDriver) follow(ctx context.Context) error {
	events, err := d.Watch(ctx, d.job.Filter)
	if err != nil {
		return err
	}
	fmt.Println("ready")
	left := d.job.Times
	for event, err := range events {
		if err != nil {
			return err
		}
		fmt.Println("event", event.Subject)
		left--
		if left == 0 {
			break
		}
	}
	return nil
}

func (d goDriver) callback(context.Context) error {
	webhook, err := standardwebhooks.NewWebhook(d.job.Secret)
	if err != nil {
		return err
	}
	headers := http.Header{}
	for name, value := range d.job.Headers {
		headers.Set(name, value)
	}
	if webhook.Verify([]byte(d.job.Body), headers) != nil {
		fmt.Println("refused")
		return nil //nolint:nilerr // the line reports it
	}
	var body struct{ Data struct{ ID string } }
	err = json.Unmarshal([]byte(d.job.Body), &body)
	fmt.Println("verified", body.Data.ID)
	return err
}

func (d goDriver) verify(ctx context.Context) error {
	keys, err := d.ProofKeys(ctx)
	if err != nil {
		return err
	}
	if approval, err := proof.Verify(d.job.Proof, *keys, proof.Expected{Action: d.job.Action, RuleSet: d.job.RuleSet}); err != nil {
		fmt.Println("refused")
	} else {
		fmt.Println("verified", string(approval.Content))
	}
	return nil
}

func (d goDriver) redeem(ctx context.Context) error {
	redemption, err := d.Redeem(ctx, contracts.RedeemInput{Proof: d.job.Proof, Action: d.job.Action})
	if err == nil {
		fmt.Println("acted", string(redemption.Content))
	}
	return err
}

func (d goDriver) get(ctx context.Context) error {
	for _, id := range d.job.IDs {
		if r, err := d.Get(ctx, id); err != nil {
			report(err)
		} else {
			fmt.Println("digest", r.ComputeDigest())
		}
	}
	return nil
}
