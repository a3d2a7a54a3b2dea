package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// ask opens a request as the agent and waits for its outcome. It calls ready once the request is
// open.
func (s *Script) ask(in contracts.OpenInput, ready func()) (*contracts.Resumption, error) {
	return s.agent.Ask(s.ctx, in, client.OnRequest(func(*contracts.Request) { ready() }))
}

func (s *Script) deploy(ready func()) error {
	approval, err := s.ask(contracts.OpenInput{
		Title: "Deploy checkout v2.14.0 to production?", Editable: true, TimeoutMS: (4 * time.Hour).Milliseconds(),
		Content: json.RawMessage(`{"service": "checkout", "version": "v2.14.0", "canary_percent": 10, "regions": ["eu-west", "us-east"],
			"migration": "ALTER TABLE orders ADD COLUMN gift_note text;"}`),
	}, ready)
	if err == nil {
		s.logf("The agent would now deploy %s", approval.Content)
	}
	return s.reportOutcome("The deploy", err)
}

// expiring asks again after each expiry, so that the inbox always has a request that is about to
// expire.
func (s *Script) expiring(ready func()) error {
	for {
		_, err := s.ask(contracts.OpenInput{
			Title: "Restart the primary database now, to clear a lock?", Priority: "P0", TimeoutMS: (3 * time.Minute).Milliseconds(),
			Content: json.RawMessage(`"A migration has held a lock on the orders table for 11 minutes.\n` +
				`A restart drops 42 connections, and takes about 20 seconds."`),
		}, ready)
		if err == nil {
			s.logf("The agent would now restart the database.")
		}
		if !errors.Is(err, client.ErrExpired) {
			return s.reportOutcome("The restart", err)
		}
		s.logf("The restart expired, so nothing was restarted. The agent asks again.")
	}
}

// replies contains the successive drafts of one reply. The agent files the last one after each
// request for changes.
var replies = []string{
	"Hello,\n\nWe are sorry that order 1042 arrived damaged. We will refund 120 EUR within ten days.\n\n" +
		"Please send the parcel back to us.\n\nKind regards,\nCustomer support",
	"Hello,\n\nWe are sorry that order 1042 arrived damaged. We will refund 84 EUR today, to the card that you paid with.\n\n" +
		"There is no need to send the parcel back.\n\nKind regards,\nCustomer support",
	"Hello,\n\nWe are sorry that order 1042 arrived damaged. We will refund 84 EUR today, or send a replacement if you prefer.\n\n" +
		"Kind regards,\nCustomer support",
}

func (s *Script) file(counterparty, address, subject, text, summary string) (*contracts.Filing, error) {
	return s.agent.File(s.ctx, contracts.FileInput{
		Counterparty: counterparty, Destination: contracts.Destination{Platform: "demo-mail", Channel: address},
		Subject: subject, Text: text, Summary: summary, Priority: "P1",
	})
}

func (s *Script) reply(ready func()) error {
	_, err := s.admin.PutCounterparty(s.ctx, contracts.PutCounterpartyInput{
		Name: "Example Stores", Facts: []contracts.Fact{{At: time.Now().AddDate(0, 0, -6), Text: "Paid 84 EUR for order 1042."}},
	})
	for draft := 0; err == nil; draft++ {
		var filed *contracts.Filing
		text := replies[min(draft, len(replies)-1)]
		filed, err = s.file("Example Stores", "orders@example.com", "Re: Order 1042 arrived damaged", text,
			"It answers their complaint with a refund.")
		if err != nil || draft == 0 { // The first draft has a mistake, so the agent replaces it at once.
			continue
		}
		ready()
		o, err := s.agent.AwaitObligation(s.ctx, filed.ID)
		if err != nil {
			return err
		} else if o.State != contracts.ObligationDrafted {
			s.logf("The reply is %s.", o.State)
			return nil
		}
		s.logf("The agent files the reply again, after your comment.")
	}
	return err
}

// unknownDelivery creates a message whose delivery is unknown, and waits until a person has settled it. The
// script itself approves that message, as admin.
func (s *Script) unknownDelivery(ready func()) error {
	const text = "Hello,\n\nInvoice 2031, for 1,900 EUR, is due on Friday.\n\nKind regards,\nAccounts"
	filed, err := s.file("Example Foundation", unresponsiveAddress, "Invoice 2031", text, "A reminder of a due invoice.")
	if err != nil {
		return err
	}
	r, err := s.admin.Get(s.ctx, filed.ApprovalID)
	if err == nil {
		_, err = s.admin.Decide(s.ctx, contracts.DecideInput{
			ID: r.ID, Digest: r.Digest, Verdict: contracts.Approve, Comment: "Approved by the demo's script.",
		})
	}
	if err == nil {
		_, err = s.agent.AwaitObligation(s.ctx, filed.ID)
	}
	if err != nil {
		return err
	}
	ready()
	return s.awaitSettlement(filed.ID)
}

// awaitSettlement returns when a person has settled an unknown delivery. It polls, because a call that waits for
// a message returns as soon as its delivery is unknown.
func (s *Script) awaitSettlement(id string) error {
	for ; ; time.Sleep(250 * time.Millisecond) {
		o, err := s.agent.GetObligation(s.ctx, id)
		switch {
		case err != nil:
			return cmp.Or(s.ctx.Err(), err)
		case o.Receipt != nil:
			s.logf("The invoice is recorded as sent. Nothing was sent a second time.")
			return nil
		case o.Closure != nil:
			s.logf("The invoice is abandoned. It is sent again only if a person asks for that.")
			return nil
		}
	}
}

func (s *Script) setPrices() error {
	perMillion := func(id string, input, output contracts.Decimal) contracts.Candidate {
		return contracts.Candidate{ID: id, Prices: contracts.Prices{
			InputToken: contracts.Price{Amount: input, Per: 1_000_000}, OutputToken: contracts.Price{Amount: output, Per: 1_000_000},
		}}
	}
	_, err := s.admin.PutCatalogue(s.ctx, contracts.PutCatalogueInput{Name: "models", Currency: "USD", Candidates: []contracts.Candidate{
		perMillion("small-model", "1", "5"), perMillion("medium-model", "3", "15"), perMillion("large-model", "5", "25"),
	}})
	return err
}

// topUp runs a task whose first plan fails, and whose second plan needs approval because it could
// exceed the budget.
func (s *Script) topUp(ready func()) error {
	_, err := s.admin.PutBudget(s.ctx, contracts.PutBudgetInput{Name: "research", Currency: "USD", Amount: "10", Catalogue: "models"})
	if err != nil {
		return err
	}
	l, err := s.host.RunStep(s.ctx, client.Task{Budget: "research", Fingerprint: "market-report"}, client.Step{
		Justification: "The small model ran out of context on the source documents.",
		Propose: func(_ context.Context, setback *client.Setback) ([]contracts.Proposal, error) {
			if setback == nil {
				small := client.Try{Candidate: "small-model", Usage: contracts.Tokens(4_000_000, 400_000)}
				return []contracts.Proposal{client.InOrder("small", small)}, nil
			}
			usage := contracts.Tokens(800_000, 40_000)
			medium := client.Try{Candidate: "medium-model", Usage: usage, Success: "0.7"}
			large := client.Try{Candidate: "large-model", Usage: usage}
			return []contracts.Proposal{client.InOrder("medium-then-large", medium, large)}, nil
		},
		Run: func(_ context.Context, n contracts.PlanNode) (contracts.Usage, error) {
			if n.Candidate == "small-model" {
				return n.Usage, fmt.Errorf("out of context: %w", client.ErrExecutionFailed)
			}
			return n.Usage, nil
		},
		OnWait: func(*contracts.Lineage) { ready() },
	})
	if err == nil {
		s.logf("The report is done, with %s USD reserved.", l.Authority.Committed)
	}
	return s.reportOutcome("The top-up", err)
}
