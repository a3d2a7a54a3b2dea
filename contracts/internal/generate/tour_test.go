package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/internal/standin/provider"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/pkg/embedded"
)

// tour calls every operation of a real server, through a validator.
type tour struct {
	*validator
	ctx          context.Context
	cs           *embedded.Test
	admin, agent *client.Client
	person       *client.Client // person decides the requests that the admin causes as a host.
	adminToken   string
}

func TestRealResponsesAndEventsMatchThePublishedSchemas(t *testing.T) {
	endpoint := standin.NewWebhook(t, standin.WebhookOptions{})
	endpoint.AnswerWith(standin.Reply(http.StatusInternalServerError, ""))
	models := httptest.NewServer(provider.Handler("", func(c provider.Call) provider.Reply {
		return provider.Reply{Output: 4, Pause: func() bool { return !bytes.Contains(c.Body, []byte("cut")) }}
	}))
	defer models.Close()
	absent := httptest.NewServer(http.NotFoundHandler())
	defer absent.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	defer cancel()
	w := &tour{validator: newValidator(t), ctx: ctx, cs: embedded.StartTest(t, embedded.Config{
		HTTP: "127.0.0.1:0", PublicURL: "https://approvals.example.com",
		YAML: fmt.Sprintf("platforms: {sms: {type: external}}\ncallbacks: {billing: {%s, callers: [bot]}}\n", endpoint.Endpoint()) +
			fmt.Sprintf("sso: {issuer: %q, client_id: tour, groups: {staff: {kind: operator}}}\n", absent.URL) +
			fmt.Sprintf("providers: {local: {api: openai, url: %q}}", models.URL),
	})}
	w.admin, w.adminToken = w.connect("boss", contracts.Admin)
	w.agent, _ = w.connect("bot", contracts.Agent)
	w.person, _ = w.connect("person", contracts.Operator)

	w.requests()
	w.runs()
	w.actions()
	w.drafts()
	w.mail()
	w.plans()
	w.calls()
	w.grants()
	w.erasures()
	w.endingAccess()
	w.principals()
	w.events()
	for _, op := range contracts.Operations() {
		if !w.succeeded[operationID(op)] {
			t.Errorf("no result of %s was validated; add a call to the tour", operationID(op))
		}
	}
}

// must unwraps the result of a call that has to succeed: must(call())(w).
func must[T any](v T, err error) func(*tour) T {
	return func(w *tour) T {
		w.t.Helper()
		check(w.t, err)
		return v
	}
}

// fails checks the error code of a call: fails(call())(w, code).
func fails[T any](_ T, err error) func(*tour, contracts.Code) {
	return func(w *tour, code contracts.Code) {
		w.t.Helper()
		if !errors.Is(err, code) {
			w.t.Fatalf("got %v, want %s", err, code)
		}
	}
}

func (w *tour) connect(name string, kind contracts.Kind) (*client.Client, string) {
	token := must(w.cs.Admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: name, Kind: kind}))(w).Token
	c := must(client.Connect(w.ctx, w.cs.HTTPURL(), token, client.WithHTTP(&http.Client{Transport: w.validator})))(w)
	w.t.Cleanup(c.Close)
	return c, token
}

// decide gives a verdict on a request. It waits for a request that a service is still opening.
func (w *tour) decide(id string, verdict contracts.Verdict) {
	r, err := w.person.Get(w.ctx, id)
	for errors.Is(err, contracts.NotFound) {
		time.Sleep(10 * time.Millisecond)
		r, err = w.person.Get(w.ctx, id)
	}
	check(w.t, err)
	must(w.person.Decide(w.ctx, contracts.DecideInput{ID: id, Verdict: verdict, Digest: r.Digest}))(w)
}

func (w *tour) requests() {
	open := func(in contracts.OpenInput) *contracts.Request {
		in.Title = "Go ahead?"
		return must(w.agent.Open(w.ctx, in))(w)
	}
	resume := func(id string) { must(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: id, Key: "k"}))(w) }

	edited := open(contracts.OpenInput{Content: json.RawMessage(`1`), Editable: true, Priority: "P0", Callback: "billing"})
	must(w.person.Queue(w.ctx, contracts.QueueInput{}))(w)
	fails(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: edited.ID, Key: "k"}))(w, contracts.NotResolved)
	edit := contracts.DecideInput{ID: edited.ID, Verdict: contracts.Approve, Digest: edited.Digest, EditedContent: json.RawMessage(`2`)}
	must(w.person.Decide(w.ctx, edit))(w)
	resume(edited.ID)
	must(w.agent.History(w.ctx, edited.ID))(w)
	for _, verdict := range []contracts.Verdict{contracts.Reject, contracts.RequestChanges} {
		r := open(contracts.OpenInput{Kind: contracts.KindReview})
		w.decide(r.ID, verdict)
		resume(r.ID)
	}
	cancelled := open(contracts.OpenInput{Quorum: 2})
	w.decide(cancelled.ID, contracts.Approve)
	must(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: cancelled.ID}))(w)
	resume(cancelled.ID)
	expired := open(contracts.OpenInput{TimeoutMS: 1, Escalate: []contracts.Escalation{{Role: "finance"}}})
	w.cs.Clock.Advance(time.Second)
	resume(expired.ID)
	must(w.agent.List(w.ctx, contracts.ListInput{}))(w)
	must(w.admin.Confirm(w.ctx, contracts.HeldRequests, expired.ID))(w)
	fails(w.agent.Open(w.ctx, contracts.OpenInput{}))(w, contracts.Invalid)

	for len(must(w.person.ListCallbacks(w.ctx, contracts.ListCallbacksInput{Stuck: true}))(w).Items) == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	must(w.person.RetryCallback(w.ctx, edited.ID))(w)
	must(w.person.AbandonCallback(w.ctx, contracts.EvidenceInput{ID: edited.ID, Evidence: "It is down."}))(w)
	fails(w.person.RetryCallback(w.ctx, edited.ID))(w, contracts.WrongState)
}

func (w *tour) actions() {
	const source = `
actions: {pay: {editable: true, redeemers: [boss]}}
rules:
  - {deny: pay, args: {n: 0}, reason: Not that}
  - {allow: pay, args: {n: 1}, up_to: {count: 1, per: 1h}}
  - {ask: pay, args: {n: 2}, role: nobody}`
	must(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "shop", Source: source}))(w)
	bind := func(name string) {
		must(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "bot", RuleSet: &name}))(w)
	}
	bind("shop")
	defer bind("")
	pay := func(n int) contracts.OpenInput {
		return contracts.OpenInput{Action: "pay", Content: fmt.Appendf(nil, `{"n":%d}`, n)}
	}
	fails(w.agent.Open(w.ctx, pay(0)))(w, contracts.Denied)
	proof := must(w.agent.Ask(w.ctx, pay(1)))(w).Proof
	must(w.admin.Redeem(w.ctx, contracts.RedeemInput{Proof: proof}))(w)
	fails(w.admin.Redeem(w.ctx, contracts.RedeemInput{Proof: proof}))(w, contracts.AlreadyRedeemed)
	r := must(w.agent.Open(w.ctx, pay(3)))(w)
	must(w.person.Decide(w.ctx, contracts.DecideInput{ID: r.ID, Verdict: contracts.Approve, Digest: r.Digest, EditedContent: pay(2).Content}))(w)
	must(w.person.History(w.ctx, r.ID))(w)
	must(w.person.Queue(w.ctx, contracts.QueueInput{Attention: true}))(w)
	must(w.person.Decisions(w.ctx, contracts.DecisionsInput{}))(w)
	must(w.person.Resolved(w.ctx, contracts.ResolvedInput{}))(w)
	must(w.person.Overview(w.ctx, contracts.OverviewInput{}))(w)
	must(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "shop", Source: "rules: []", DryRun: true}))(w)
	must(w.agent.GetRuleSet(w.ctx, contracts.GetRuleSetInput{Name: "shop"}))(w)
	must(w.person.ListRuleSets(w.ctx, contracts.ListRuleSetsInput{}))(w)
	must(w.admin.RotateProofKey(w.ctx, contracts.RotateProofKeyInput{VoidEarlier: true}))(w)
	must(w.agent.ProofKeys(w.ctx))(w)
}

func (w *tour) erasures() {
	r := must(w.agent.Open(w.ctx, contracts.OpenInput{Title: "Go ahead?", DataSubject: "ann"}))(w)
	must(w.admin.Erase(w.ctx, contracts.EraseInput{DataSubject: "ann", DryRun: true}))(w)
	w.decide(r.ID, contracts.Reject)
	hold := must(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{ID: r.ID, Reason: "Case 1"}))(w)
	must(w.admin.ListLegalHolds(w.ctx, contracts.ListLegalHoldsInput{}))(w)
	fails(w.admin.Erase(w.ctx, contracts.EraseInput{DataSubject: "ann"}))(w, contracts.WrongState)
	must(w.admin.ReleaseLegalHold(w.ctx, hold.ID))(w)
	must(w.admin.Erase(w.ctx, contracts.EraseInput{DataSubject: "ann"}))(w)
	must(w.admin.ListErasures(w.ctx, contracts.ListErasuresInput{}))(w)
	must(w.agent.Get(w.ctx, r.ID))(w)
	fails(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "k"}))(w, contracts.Gone)
}

func (w *tour) runs() {
	run := must(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	for range 2 {
		must(w.agent.Open(w.ctx, contracts.OpenInput{Title: "Go ahead?", RunID: run.ID}))(w)
	}
	must(w.agent.GetRun(w.ctx, run.ID))(w)
	must(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: run.ID, Checkpoint: json.RawMessage(`{}`), Interrupted: true}))(w)
	must(w.agent.FinishRun(w.ctx, contracts.FinishRunInput{ID: run.ID, Outcome: contracts.RunFailed}))(w)
	fails(w.agent.CancelRun(w.ctx, contracts.CancelInput{ID: run.ID}))(w, contracts.WrongState)
	other := must(w.agent.StartRun(w.ctx, contracts.StartRunInput{Present: contracts.PresentAll}))(w)
	must(w.agent.CancelRun(w.ctx, contracts.CancelInput{ID: other.ID}))(w)
	must(w.agent.ListRuns(w.ctx, contracts.ListRunsInput{}))(w)
}

func (w *tour) drafts() {
	to := func(name string) contracts.Destination { return contracts.Destination{Platform: "sms", Channel: name} }
	draft := func(name string) contracts.FileInput {
		return contracts.FileInput{Counterparty: name, Destination: to(name), Text: "Hello"}
	}
	claimed := func(name string) contracts.TokenInput {
		f := must(w.agent.File(w.ctx, draft(name)))(w)
		w.decide(f.ApprovalID, contracts.Approve)
		for must(w.agent.GetObligation(w.ctx, f.ID))(w).State != contracts.ObligationApproved {
			time.Sleep(10 * time.Millisecond)
		}
		return contracts.TokenInput{ID: f.ID, Token: must(w.admin.Claim(w.ctx, contracts.ClaimInput{ID: f.ID, Key: "k"}))(w).Token}
	}
	begun := func(name string) contracts.TokenInput {
		claim := claimed(name)
		must(w.admin.Begin(w.ctx, claim))(w)
		return claim
	}

	must(w.admin.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{Name: "new"}))(w)
	must(w.admin.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{
		Name: "signed", Contract: contracts.Contract{Status: contracts.ContractSigned},
		Facts: []contracts.Fact{{At: time.Now(), Text: "They signed."}}, Destinations: []contracts.Destination{to("signed")},
	}))(w)
	must(w.admin.GetCounterparty(w.ctx, "signed"))(w)
	must(w.admin.ListCounterparties(w.ctx, contracts.ListCounterpartiesInput{}))(w)
	forced := draft("signed")
	fails(w.agent.File(w.ctx, forced))(w, contracts.BaselineRefused)
	signal := must(w.agent.Signal(w.ctx, contracts.SignalInput{Counterparty: "signed", Destination: to("signed"), Summary: "A question"}))(w)
	forced.ForceDespiteSignedContract, forced.SignalObligationID = true, signal.ID
	must(w.agent.File(w.ctx, forced))(w)
	refiled := must(w.agent.File(w.ctx, forced))(w)
	must(w.person.StopTimer(w.ctx, refiled.ID))(w)
	w.decide(refiled.ApprovalID, contracts.Reject)
	must(w.agent.WaitObligation(w.ctx, refiled.ID, time.Minute))(w)

	sent := begun("sent")
	fails(w.agent.File(w.ctx, draft("sent")))(w, contracts.ClaimActive)
	must(w.admin.Complete(w.ctx, contracts.CompleteInput{ID: sent.ID, Token: sent.Token, Coordinate: "1"}))(w)
	must(w.admin.CancelClaim(w.ctx, claimed("cancelled")))(w)
	failed := begun("failed")
	must(w.admin.MarkFailed(w.ctx, contracts.MarkFailedInput{ID: failed.ID, Token: failed.Token, Evidence: "Refused"}))(w)
	must(w.person.DismissObligation(w.ctx, failed.ID))(w)
	again := must(w.person.FileAgain(w.ctx, failed.ID))(w)
	must(w.person.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: again.ID, Evidence: "Too late"}))(w)
	must(w.person.SendAgain(w.ctx, contracts.SendAgainInput{ID: failed.ID}))(w)
	must(w.person.ResumePlatform(w.ctx, "local"))(w)
	must(w.person.ListPlatforms(w.ctx, contracts.ListPlatformsInput{}))(w)
	unknown := begun("unknown")
	must(w.admin.MarkUnknown(w.ctx, contracts.MarkUnknownInput{ID: unknown.ID, Token: unknown.Token}))(w)
	must(w.admin.Confirm(w.ctx, contracts.HeldDrafts, unknown.ID))(w)
	must(w.person.AbandonObligation(w.ctx, contracts.EvidenceInput{ID: unknown.ID, Evidence: "Not found"}))(w)
	must(w.person.ReconcileObligation(w.ctx, contracts.ReconcileInput{ID: unknown.ID, Coordinate: "2", Evidence: "Found"}))(w)
	must(w.person.ObligationHistory(w.ctx, unknown.ID))(w)
	must(w.person.ListObligations(w.ctx, contracts.ListObligationsInput{}))(w)
	must(w.person.Latency(w.ctx, contracts.LatencyInput{}))(w)
}

func (w *tour) mail() {
	upload := must(w.agent.Upload(w.ctx, []byte("Total: 12")))(w)
	f := must(w.agent.File(w.ctx, contracts.FileInput{
		Counterparty: "mail", Destination: contracts.Destination{Platform: "local", Channel: "mail"}, Text: "**Hello**",
		CC: &[]string{"cc"}, BCC: &[]string{"bcc"}, ReplyTo: "desk", Format: contracts.FormatMarkdown,
		Attachments: &[]contracts.AttachmentInput{{Name: "invoice.txt", Upload: upload.ID}},
	}))(w)
	must(w.person.Download(w.ctx, contracts.DownloadPartInput{ID: f.ID, SHA256: upload.SHA256}))(w)
}

func (w *tour) grants() {
	must(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "coding", Source: "rules: [{ask: deploy, grantable: 1h}]"}))(w)
	gate, _ := w.connect("gate", contracts.Agent)
	must(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "gate", RuleSet: new("coding")}))(w)
	const call = `{"tool":"deploy","arguments":{},"folder":"/app","session":"one","seen":{"plain":true}}`
	in := contracts.OpenInput{Action: contracts.ToolCallAction, Content: json.RawMessage(call)}
	r := must(gate.Open(w.ctx, in))(w)
	terms := contracts.GrantTerms{DurationMS: 600_000, Uses: 2}
	must(w.person.Decide(w.ctx, contracts.DecideInput{ID: r.ID, Verdict: contracts.Approve, Digest: r.Digest, Grant: terms}))(w)
	must(gate.CancelRun(w.ctx, contracts.CancelInput{ID: r.ID}))(w)
	must(gate.Get(w.ctx, r.ID))(w)
	must(gate.Ask(w.ctx, in))(w)
	must(w.person.ListGrants(w.ctx, contracts.ListGrantsInput{}))(w)
	must(w.person.RevokeGrant(w.ctx, r.ID))(w)
}

func (w *tour) calls() {
	prices := contracts.Prices{InputToken: contracts.Price{Amount: "0"}, OutputToken: contracts.Price{Amount: "1"}}
	model := contracts.Candidate{
		ID: "m", Prices: prices, Tiers: []contracts.Tier{{Mode: "flex", Prices: prices}}, Multipliers: map[string]contracts.Decimal{"us": "1.1"},
	}
	must(w.admin.PutCatalogue(w.ctx, contracts.PutCatalogueInput{Name: "metered", Currency: "USD", Candidates: []contracts.Candidate{model}}))(w)
	must(w.admin.GetCatalogue(w.ctx, "metered"))(w)
	must(w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{
		Name: "metered", Currency: "USD", Amount: "9", Catalogue: "metered", Total: contracts.Total{Amount: "10", Per: contracts.PerDay},
		WaitMS: new(int64(0)), Features: contracts.Features{Files: "1"},
	}))(w)
	token := must(w.admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: "coder", Kind: contracts.Agent, Budget: "metered"}))(w).Token
	call := func(tokens int, prompt string) http.Header {
		body := strings.NewReader(fmt.Sprintf(`{"model":"m","max_output_tokens":%d,"input":%q}`, tokens, prompt))
		request := must(http.NewRequestWithContext(w.ctx, http.MethodPost, w.cs.HTTPURL()+"/models/local/v1/responses", body))(w)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		check(w.t, err)
		check(w.t, response.Body.Close())
		return response.Header
	}
	call(4, "whole")
	cut := call(4, "cut").Get(contracts.CallHeader)
	w.decide(call(3, "over the total").Get(contracts.RequestHeader), contracts.Approve)
	for len(must(w.admin.Spend(w.ctx, contracts.SpendInput{Name: "metered"}))(w).Requests) > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	w.decide(call(3, "over the task's cap").Get(contracts.RequestHeader), contracts.Reject)
	must(w.person.ListCalls(w.ctx, contracts.ListCallsInput{Name: "metered"}))(w)
	must(w.person.ReconcileCall(w.ctx, contracts.ReconcileCallInput{Name: "metered", ID: cut, Cost: "1", Evidence: "the invoice"}))(w)
}

func (w *tour) plans() {
	proposal := func(id, candidate string, cost contracts.Decimal, sideEffects ...string) contracts.Proposal {
		p := client.InOrder(id, client.Try{Candidate: candidate, Usage: contracts.Usage{Request: cost}, Success: "0.5"})
		p.Nodes[0].SideEffects = sideEffects
		return p
	}
	starting := func(task string, proposals ...contracts.Proposal) contracts.StartInput {
		return contracts.StartInput{Budget: "team", TaskFingerprint: task, Proposals: proposals}
	}
	run := func(id string, outcome contracts.Outcome) *contracts.Lineage {
		permit := must(w.admin.Permit(w.ctx, id))(w)
		must(w.admin.Dispatch(w.ctx, contracts.DispatchInput{ID: id, Permit: permit.ID, Key: "k"}))(w)
		report := contracts.ReportInput{ID: id, Node: permit.Node, Outcome: outcome, Usage: contracts.Usage{Request: "1"}}
		return must(w.admin.Report(w.ctx, report))(w)
	}

	small := contracts.Candidate{ID: "small", Effort: "low", Prices: contracts.Prices{Request: contracts.Price{Amount: "1"}}}
	must(w.admin.PutCatalogue(w.ctx, contracts.PutCatalogueInput{Name: "models", Currency: "USD", Candidates: []contracts.Candidate{small}}))(w)
	must(w.admin.PutPolicy(w.ctx, contracts.PutPolicyInput{Name: "usual", TieBreakers: []string{"fewer_nodes"}}))(w)
	must(w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{Name: "team", Currency: "USD", Amount: "10", Catalogue: "models", Policy: "usual"}))(w)
	must(w.admin.GetCatalogue(w.ctx, "models"))(w)
	must(w.admin.GetPolicy(w.ctx, "usual"))(w)
	must(w.admin.GetBudget(w.ctx, "team"))(w)
	must(w.admin.ListBudgets(w.ctx, contracts.ListBudgetsInput{}))(w)
	cheap, missing := proposal("a", "small", "1"), proposal("d", "missing", "1")
	offers := []contracts.Proposal{cheap, proposal("b", "small", "1"), proposal("c", "small", "2"), missing}
	must(w.agent.Select(w.ctx, contracts.SelectInput{Catalogue: "models", Proposals: offers}))(w)
	fails(w.admin.StartLineage(w.ctx, starting("none", missing)))(w, contracts.NoQualifiedPlan)

	l := run(must(w.admin.StartLineage(w.ctx, starting("retried", offers...)))(w).ID, contracts.OutcomeExecutionFailed)
	l = must(w.admin.Replan(w.ctx, contracts.ReplanInput{
		ID: l.ID, Head: l.Head, Trigger: contracts.TriggerExecutionFailed, Node: cheap.Root,
		Proposals: []contracts.Proposal{proposal("dear", "small", "20")},
	}))(w)
	w.decide(l.Authority.ApprovalID, contracts.Approve)
	must(w.admin.WaitLineage(w.ctx, l.ID, time.Minute))(w)
	run(l.ID, contracts.OutcomeSuccess)
	must(w.admin.Explain(w.ctx, l.ID))(w)

	l = must(w.admin.StartLineage(w.ctx, starting("refused", proposal("risky", "small", "1", "refund"))))(w)
	w.decide(l.Authority.Gates[0].ApprovalID, contracts.Reject)
	must(w.admin.WaitLineage(w.ctx, l.ID, time.Minute))(w)
	must(w.admin.CancelLineage(w.ctx, contracts.CancelLineageInput{ID: l.ID}))(w)

	l = run(must(w.admin.StartLineage(w.ctx, starting("blocked", cheap)))(w).ID, contracts.OutcomeUnknown)
	fails(w.admin.Permit(w.ctx, l.ID))(w, contracts.WrongState)
	must(w.admin.ReconcileLineage(w.ctx, contracts.ReconcileLineageInput{ID: l.ID, Outcome: contracts.OutcomeSuccess, Evidence: "Found"}))(w)
	must(w.admin.Confirm(w.ctx, contracts.HeldLineages, l.ID))(w)
	must(w.admin.LineageHistory(w.ctx, l.ID))(w)
	must(w.admin.ListLineages(w.ctx, contracts.ListLineagesInput{}))(w)
	must(w.admin.Calibration(w.ctx, contracts.CalibrationInput{}))(w)
}

// send makes a call as the admin that the Go client has no method for.
func (w *tour) send(method, path, body string) *http.Response {
	r := must(http.NewRequestWithContext(w.ctx, method, w.cs.HTTPURL()+path, strings.NewReader(body)))(w)
	r.Header.Set("Authorization", "Bearer "+w.adminToken)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Last-Event-ID", "0")
	response, err := w.RoundTrip(r)
	check(w.t, err)
	return response
}

// endingAccess gives out a token, a role and a delegation that end, and waits until they have.
func (w *tour) endingAccess() {
	end := w.cs.Clock.Now().Add(4 * time.Second)
	in := contracts.AddPrincipalInput{
		Name: "locum", Kind: contracts.Operator, ExpiresAt: end, RolesUntil: map[string]time.Time{"legal": end}, MayDelegate: true,
	}
	must(w.admin.AddPrincipal(w.ctx, in))(w)
	must(w.admin.RotateTokenWith(w.ctx, contracts.RotateTokenInput{Name: "locum", OverlapMS: 1000}))(w)
	must(w.admin.Delegate(w.ctx, contracts.DelegateInput{Name: "locum", To: "person", Until: end}))(w)
	must(w.person.Whoami(w.ctx))(w)
	w.cs.Clock.Advance(2 * time.Second)
	must(w.admin.EndDelegation(w.ctx, "locum"))(w)
	w.cs.Clock.Advance(2 * time.Second)
	must(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "locum", MayDelegate: new(false)}))(w)
}

func (w *tour) principals() {
	must(w.admin.LinkPrincipal(w.ctx, contracts.LinkInput{Name: "locum", Subject: "00u1"}))(w)
	must(w.admin.UnlinkPrincipal(w.ctx, "locum"))(w)
	must(w.admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: "temp", Kind: contracts.Host}))(w)
	must(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "temp", Roles: []string{"finance"}}))(w)
	must(w.admin.Confirm(w.ctx, contracts.HeldPrincipals, "temp"))(w)
	must(w.admin.RotateToken(w.ctx, "temp"))(w)
	must(w.admin.RevokePrincipal(w.ctx, "temp"))(w)
	voter, _ := w.connect("voter", contracts.Operator)
	pending := must(w.agent.Open(w.ctx, contracts.OpenInput{Title: "Go ahead?", Quorum: 2}))(w)
	must(voter.Decide(w.ctx, contracts.DecideInput{ID: pending.ID, Verdict: contracts.Approve, Digest: pending.Digest}))(w)
	must(w.admin.RevokePrincipalWith(w.ctx, contracts.RevokePrincipalInput{Name: "voter", CancelOpen: true, VoidVotes: true}))(w)
	idle := must(w.agent.StartRun(w.ctx, contracts.StartRunInput{IdleTimeoutMS: 1}))(w)
	w.cs.Clock.Advance(time.Second)
	must(w.agent.GetRun(w.ctx, idle.ID))(w)
	must(w.person.CancelByOwner(w.ctx, contracts.CancelByOwnerInput{Owner: "bot"}))(w)
	must(w.person.RevokeDraftsByOwner(w.ctx, contracts.CancelByOwnerInput{Owner: "bot"}))(w)
	fails(w.admin.RotateToken(w.ctx, "temp"))(w, contracts.WrongState)
	must(w.admin.Subscribe(w.ctx, "all", ""))(w)
	must(w.admin.ListPrincipals(w.ctx, contracts.ListPrincipalsInput{}))(w)
	for _, kind := range []contracts.HoldKind{contracts.HeldPrincipals, contracts.HeldRequests, contracts.HeldDrafts, contracts.HeldLineages} {
		must(w.admin.ListHeld(w.ctx, kind, contracts.ListHeldInput{}))(w)
	}

	link := must(w.admin.LoginLink(w.ctx, contracts.LoginLinkInput{}))(w)
	w.send(http.MethodPost, contracts.IdentityLogIn.Path, fmt.Sprintf(`{"code":%q}`, link.Code)).Body.Close()
	w.send(http.MethodPost, contracts.IdentityLogOut.Path, `{"code":"unknown"}`).Body.Close()
	check(w.t, w.admin.Unsubscribe(w.ctx, "all"))
}

// events validates the event stream, until it has seen a late event of the tour from each service.
func (w *tour) events() {
	awaited := map[contracts.EventType]bool{
		contracts.EventSuperseded: true, contracts.EventDismissed: true, contracts.EventLineageReconciled: true,
		contracts.EventCallbackAbandoned: true, contracts.EventUnsubscribed: true, contracts.EventVoteVoided: true,
	}
	response := w.send(http.MethodGet, "/v1/events", "")
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); len(awaited) > 0; {
		if !lines.Scan() {
			w.t.Fatalf("the stream ended without %v: %v", awaited, lines.Err())
		}
		data, isEvent := strings.CutPrefix(lines.Text(), "data: ")
		if !isEvent {
			continue
		}
		var event contracts.Event
		check(w.t, json.Unmarshal([]byte(data), &event))
		service, _, _ := strings.Cut(event.Type.Filter(), ".")
		w.validate([]byte(data), w.openAPI, "paths", "/v1/events", "get", "responses", "200", "content", "text/event-stream", "schema")
		w.validate([]byte(data), w.asyncAPI, "channels", service+"_events", "messages", "event", "payload")
		delete(awaited, event.Type)
	}
}
