package server

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

// draft returns a filing that is safe to repeat. Its text tells it from others.
func draft(platform, name, text string) contracts.FileInput {
	return contracts.FileInput{
		Counterparty: "Acme", Destination: contracts.Destination{Platform: platform, Channel: name + "@example.com"}, Text: text, Key: text,
	}
}

// fileAndDecide carries on through restarts, and returns the obligation's id. With
// no verdict, it leaves the draft waiting.
func fileAndDecide(ctx context.Context, agent, operator *client.Client, in contracts.FileInput, verdict contracts.Verdict) (string, error) {
	filing, err := answered(ctx, agent.File, in)
	if err != nil {
		return "", err
	}
	r, err := answered(ctx, func(ctx context.Context, id string) (*contracts.Request, error) {
		r, err := operator.Get(ctx, id)
		if errors.Is(err, client.ErrNotFound) { // a filing does not wait long for its request
			err = errors.Join(client.ErrUnavailable, err)
		}
		return r, err
	}, filing.ApprovalID)
	if err == nil && verdict != "" {
		_, err = answered(ctx, operator.Decide, contracts.DecideInput{ID: r.ID, Verdict: verdict, Digest: r.Digest})
	}
	return filing.ID, err
}

func mustHaveReceived(t *testing.T, sink standin.Server, want ...string) {
	t.Helper()
	var got []string
	for _, m := range sink.Received() {
		got = append(got, m.Text)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the provider received %q, want %q", got, want)
	}
}

// letter is one draft, and what its filer was last told of it.
type letter struct {
	contracts.FileInput
	verdict contracts.Verdict
	told    *contracts.Obligation
}

func (l *letter) post(ctx context.Context, agent, operator *client.Client) error {
	id, err := fileAndDecide(ctx, agent, operator, l.FileInput, l.verdict)
	if err != nil {
		return err
	}
	if l.verdict == "" {
		l.told, err = answered(ctx, agent.GetObligation, id)
	} else {
		l.told, err = agent.AwaitObligation(ctx, id)
	}
	return err
}

// check compares what the server says of the letter with what the provider has.
func (l *letter) check(t *testing.T, o *contracts.Obligation, received []standin.Message) (outcome string) {
	copies := slices.DeleteFunc(received, func(m standin.Message) bool { return m.Channel != l.Destination.Channel })
	var truthful bool
	switch outcome = string(o.State); {
	case l.verdict != contracts.Approve:
		want := map[contracts.Verdict]contracts.ObligationState{"": contracts.ObligationDrafted, contracts.Reject: contracts.ObligationRejected}
		truthful = o.State == want[l.verdict] && len(copies) == 0
	case o.State == contracts.ObligationSent:
		truthful = len(copies) == 1 && copies[0].Coordinate == o.Receipt.Coordinate
	case o.ClosedReason == contracts.ClosedFailed: // send_timeout passed before a byte left
		truthful = len(copies) == 0
	case o.Claim != nil && o.Claim.State == contracts.ClaimUnknown:
		truthful, outcome = len(copies) <= 1, fmt.Sprintf("unknown with %d received", len(copies))
	}
	if !truthful || (len(copies) > 0 && copies[0].Text != l.Text) {
		t.Errorf("after the verdict %q the provider has %+v, and the server says\n%s", l.verdict, copies, printable(o))
	}
	if o.State != l.told.State || !reflect.DeepEqual(o.Receipt, l.told.Receipt) {
		t.Errorf("an obligation is\n%s, and was acknowledged as\n%s", printable(o), printable(l.told))
	}
	return outcome
}

func TestKillNineSendsNothingTwiceAndEveryStateIsTrue(t *testing.T) {
	t.Parallel()
	const rounds, perRound = 6, 32
	mail, hook := standin.NewSMTP(t, standin.SMTPOptions{}), standin.NewWebhook(t, standin.WebhookOptions{})
	sinks := map[string]standin.Server{"mail": mail, "hook": hook}
	config := rig.Config(t, "platforms: {mail: {%s, send_timeout: 2s}, hook: {%s, send_timeout: 2s}}", mail.Platform(), hook.Platform())
	s := rig.Serve(t, append([]string{config}, highLimits...)...)
	agent, operator := s.Connect(s.HTTP, "agent"), s.Connect(s.HTTP, "admin")
	t.Logf("-seed %d", *seed)
	random := rand.New(rand.NewPCG(*seed, 0))

	var letters []*letter
	var posting sync.WaitGroup
	t.Cleanup(posting.Wait)
	var unsettled atomic.Int64
	post := func(n int) {
		ctx := boundedContext(t)
		unsettled.Store(int64(n))
		for i := range n {
			name := fmt.Sprint("customer", len(letters)) // a channel each, so that an unknown one holds up no other
			l := &letter{FileInput: draft([]string{"mail", "hook"}[i%2], name, "Dear "+name), verdict: contracts.Approve}
			if i%8 == 7 {
				l.verdict = []contracts.Verdict{"", contracts.Reject}[random.IntN(2)]
			}
			letters = append(letters, l)
			posting.Go(func() {
				if err := l.post(ctx, agent, operator); err != nil && t.Context().Err() == nil {
					t.Errorf("%s: %v", name, err)
				}
				unsettled.Add(-1)
			})
		}
	}

	// Each kill follows a message's arrival, while others are at every earlier step.
	received := func() int { return len(mail.Received()) + len(hook.Received()) }
	for range rounds {
		goal := received() + 1 + random.IntN(perRound/3)
		post(perRound)
		rig.Eventually(t, "messages arrive", func() bool { return received() >= goal || unsettled.Load() == 0 })
		s.Kill()
		s.Start()
		posting.Wait()
	}
	s.Kill() // so that the last answers, too, are checked against the disk
	s.Start()
	post(2) // whatever the start would send again is ahead of these
	if posting.Wait(); t.Failed() {
		t.FailNow()
	}

	outcomes := map[string]int{}
	for _, l := range letters {
		o := rig.Got(agent.GetObligation(t.Context(), l.told.ID))(t)
		outcomes[l.check(t, o, sinks[l.Destination.Platform].Received())]++
	}
	if t.Log(outcomes); outcomes["sent"] == 0 {
		t.Error("nothing was sent, so nothing was shown")
	}
	if page := rig.Got(operator.ListObligations(t.Context(), contracts.ListObligationsInput{Limit: 500}))(t); len(page.Items) != len(letters) {
		t.Errorf("%d filings made %d obligations", len(letters), len(page.Items))
	}
}

func TestASendThatIsKilledHalfwayIsUnknownAndNeverRepeated(t *testing.T) {
	t.Parallel()
	const stalled, later = "Your order has shipped.", "Another matter."
	s, sink, id := killDuringASend(t, draft("mail", "orders", stalled))
	sink.Behave(standin.Accept)
	s.Start()
	ctx, agent, operator := boundedContext(t), s.Connect(s.HTTP, "agent"), s.Connect(s.HTTP, "admin")
	if o := rig.Got(agent.AwaitObligation(ctx, id))(t); o.Claim.State != contracts.ClaimUnknown || o.Receipt != nil {
		t.Fatalf("after the restart it is %s, want an unknown claim", printable(o))
	}
	s.Kill()
	s.Start()

	if _, err := answered(ctx, agent.File, draft("mail", "orders", "Did you get it?")); !errors.Is(err, client.ErrClaimActive) {
		t.Errorf("filing on its slot: got %v, want %v", err, client.ErrClaimActive)
	}
	// A channel's messages leave in order, so a repeat would come before this one.
	other := draft("mail", "orders", later)
	other.Counterparty = "Globex"
	rig.Got(agent.AwaitObligation(ctx, rig.Got(fileAndDecide(ctx, agent, operator, other, contracts.Approve))(t)))(t)
	mustHaveReceived(t, sink, stalled, later)

	o, found := rig.Got(agent.GetObligation(ctx, id))(t), sink.Received()[0].Coordinate
	if o.Claim.State != contracts.ClaimUnknown {
		t.Errorf("its claim has become %s", o.Claim.State)
	}
	mustContain(t, found, o.Claim.Reference)
	mustContain(t, succeed(t, s.As("admin", "draft", "reconcile", id, "--coordinate", found, "--evidence", "in the relay's log")), "is sent")
}

// killDuringASend kills a server while the provider holds its message and has not
// answered. On a machine that is too slow for send_timeout, it tries a longer one.
func killDuringASend(t *testing.T, in contracts.FileInput) (_ *rig.Server, _ standin.Server, id string) {
	for timeout := 2 * time.Second; ; timeout *= 2 {
		sink := standin.NewSMTP(t, standin.SMTPOptions{})
		sink.Behave(standin.Stall)
		s := rig.Serve(t, rig.Config(t, "platforms: {mail: {%s, send_timeout: %s}}", sink.Platform(), timeout))
		began := time.Now()
		id := rig.Got(fileAndDecide(boundedContext(t), s.Connect(s.HTTP, "agent"), s.Connect(s.HTTP, "admin"), in, contracts.Approve))(t)
		rig.Eventually(t, "the provider has the message", func() bool { return len(sink.Received()) > 0 || time.Since(began) > timeout })
		if s.Kill(); time.Since(began) < timeout {
			return s, sink, id
		}
	}
}
