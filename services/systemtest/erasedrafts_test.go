package systemtest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/work"
)

// private is in every text that an erasure must remove.
const private = "zq7private"

const (
	erasablePlatforms = `  files: {type: local}
internal: {platform: files, channel: ops, verified: true}`
	erasableName = "Name " + private
)

// privateDraft returns a filing with private in each of its texts.
func privateDraft(platform, key string) contracts.FileInput {
	return contracts.FileInput{
		Counterparty: erasableName, DataSubject: "Person " + private, Key: key + private,
		Destination: contracts.Destination{Platform: platform, Channel: private + "@example.com", Thread: "<" + private + "@example.com>"},
		Subject:     "Subject " + private, Text: key + strings.Repeat(" text "+private, 100),
		Summary: "Summary " + private, Context: "Context " + private, OriginUser: "Origin " + private,
	}
}

func (w *desk) eraseAll(in contracts.EraseInput) (kinds []string) {
	w.Helper()
	for more := true; more; {
		e := got(w.admin.Erase(w.ctx, in))(w)
		for _, r := range e.Records {
			kinds = append(kinds, r.Kind)
		}
		more = e.Remaining > 0
	}
	slices.Sort(kinds)
	return slices.DeleteFunc(kinds, func(kind string) bool { return kind == "request" || kind == "run" })
}

func (w *desk) decideWith(f *contracts.Filing, verdict contracts.Verdict, comment string) {
	w.Helper()
	in := approval(w.review(f))
	in.Verdict, in.Comment, in.Nonce = verdict, comment, comment
	got(w.reviewer.Decide(w.ctx, in))(w)
	w.eventually("the decision is stored", func() bool { return w.obligation(f.ID).Decision != nil })
}

func (w *desk) revoke(id, evidence string) {
	w.Helper()
	got(w.admin.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: id, Evidence: evidence}))(w)
}

// begun releases a draft on the platform bot, and begins to send it.
func (w *desk) begun(in contracts.FileInput) contracts.TokenInput {
	w.Helper()
	claim := w.claim(w.release(in))
	got(w.host.Begin(w.ctx, claim))(w)
	return claim
}

func (w *desk) abandoned(in contracts.FileInput) string {
	w.Helper()
	claim := w.begun(in)
	got(w.host.MarkUnknown(w.ctx, contracts.MarkUnknownInput{ID: claim.ID, Token: claim.Token, Evidence: "Unknown " + private}))(w)
	return got(w.reviewer.AbandonObligation(w.ctx, contracts.EvidenceInput{ID: claim.ID, Evidence: "Abandoned " + private}))(w).ID
}

// privateHistory takes drafts with private texts down every path. It returns the first, which has attachments.
func (w *desk) privateHistory() (sent *contracts.Filing, upload *contracts.Upload) {
	w.Helper()
	in := privateDraft("files", "first")
	got(w.host.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{
		Name: erasableName, Contract: contracts.Contract{Status: contracts.ContractSigned, Evidence: "Contract " + private},
		Facts: []contracts.Fact{{At: w.clock.Now(), Text: "Fact " + private}}, Destinations: []contracts.Destination{in.Destination},
	}))(w)
	signal := got(w.agent.Signal(w.ctx, privateSignal()))(w)
	upload = got(w.agent.Upload(w.ctx, []byte(strings.Repeat(private, contracts.PartBytes/len(private)+50))))(w)

	in.ForceDespiteSignedContract, in.SignalObligationID = true, signal.ID
	in.CC, in.BCC, in.ReplyTo = &[]string{"cc" + private + "@example.com"}, &[]string{"bcc" + private + "@example.com"}, "re"+private+"@example.com"
	in.Attachments = &attachments{{Name: private + ".txt", Data: []byte("File " + private)}, {Name: "large.txt", Upload: upload.ID}}
	w.decideWith(w.file(in), contracts.RequestChanges, "Change "+private)
	in.Key, in.Attachments = "second"+private, &attachments{{Name: "later.txt", Data: []byte("Later " + private)}}
	sent = w.file(in)
	got(w.reviewer.Decide(w.ctx, w.edited(sent, func(c *contracts.DraftContent) { c.Text = "Edit " + private })))(w)
	w.eventually("it is sent", func() bool { return w.obligation(sent.ID).Receipt != nil })

	forced := func(platform, key string) contracts.FileInput {
		in := privateDraft(platform, key)
		in.ForceDespiteSignedContract = true
		return in
	}
	w.decideWith(w.file(forced("files", "rejected")), contracts.Reject, "Reject "+private)
	other := forced("files", "other") // It has the name just in its warnings.
	other.Counterparty, other.DataSubject = "Somebody else", ""
	w.revoke(w.file(other).ID, "Revoke "+private)

	claim := w.begun(forced("bot", "failed"))
	w.is(failure(w.agent.File(w.ctx, forced("bot", "refused"))), client.ErrClaimActive)
	w.is(failure(w.admin.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: claim.ID, Evidence: "Late " + private})), client.ErrClaimActive)
	got(w.host.MarkFailed(w.ctx, contracts.MarkFailedInput{ID: claim.ID, Token: claim.Token, Evidence: "Failed " + private}))(w)
	w.revoke(got(w.reviewer.FileAgain(w.ctx, claim.ID))(w).ID, "Copy "+private)
	reconciled := w.abandoned(forced("bot", "reconciled"))
	got(w.reviewer.ReconcileObligation(w.ctx, contracts.ReconcileInput{ID: reconciled, Coordinate: private, Evidence: "Found " + private}))(w)
	w.abandoned(forced("bot", "abandoned"))

	w.slack.Override("chat.postMessage", standin.Reply(http.StatusOK, `{"ok":false,"error":"`+private+`"}`))
	troubled := forced("slack", "troubled")
	troubled.Destination, troubled.Subject = bySlack, ""
	id := w.settles(w.release(troubled), "approved unknown").ID
	got(w.reviewer.AbandonObligation(w.ctx, contracts.EvidenceInput{ID: id, Evidence: private}))(w)
	w.contains(fmt.Sprint(got(w.admin.ListPlatforms(w.ctx, contracts.ListPlatformsInput{}))(w)), private)
	return sent, upload
}

func privateSignal() contracts.SignalInput {
	in := privateDraft("files", "signal")
	return contracts.SignalInput{Counterparty: in.Counterparty, Destination: in.Destination, Summary: in.Summary, Key: in.Key, DataSubject: in.DataSubject}
}

// showsNoPrivateDraft checks every answer and page about the obligations.
func (w *desk) showsNoPrivateDraft() {
	w.Helper()
	all, reviewer := w.obligations(contracts.ListObligationsInput{}), w.signedIn("reviewer")
	answers := []any{
		all, got(w.admin.ListPlatforms(w.ctx, contracts.ListPlatformsInput{}))(w), reviewer.visit("GET /attention").expect(200).body,
		got(w.admin.ListCounterparties(w.ctx, contracts.ListCounterpartiesInput{}))(w),
	}
	for _, o := range all {
		w.same(o.ErasedAt.IsZero(), false)
		answers = append(answers, w.obligation(o.ID), got(w.admin.ObligationHistory(w.ctx, o.ID))(w))
		if o.Epoch > 0 {
			answers = append(answers, w.review(&contracts.Filing{Obligation: o}), reviewer.visit("GET /obligations/"+o.ID).expect(200, "erased").body,
				reviewer.visit("GET /obligations?id="+o.ID).expect(200, "erased").body,
				reviewer.visit("GET /requests/"+o.ApprovalID).expect(200, "/obligations/"+o.ID).body)
		}
	}
	w.same(len(all), 9)
	w.lacks(string(got(json.Marshal(answers))(w)), private)
	w.same(len(w.obligations(contracts.ListObligationsInput{Attention: true})), 0)
}

func TestAnErasedDraftShowsNothingAndReleasesNothing(t *testing.T) {
	w := newDesk(t, erasablePlatforms)
	sent, upload := w.privateHistory()
	w.same(w.obligation(sent.ID).DataSubject, "Person "+private)
	w.same(w.eraseAll(contracts.EraseInput{Counterparty: " NAME" + private}), "[counterparty"+strings.Repeat(" draft", 8)+" signal]")

	for range 2 {
		w.showsNoPrivateDraft()
		o := w.hasState(sent.ID, "sent delivered")
		w.same([]any{o.Decision.By, o.DraftSHA256, o.Epoch}, []any{"reviewer", sha("Edit " + private), 2})
		w.same(w.history(o.ID), "filed changes_requested refiled approved claimed dispatching sent erased")
		w.is(failure(w.agent.File(w.ctx, privateDraft("files", "first"))), contracts.Gone)
		w.is(failure(w.agent.Signal(w.ctx, privateSignal())), contracts.Gone)
		w.is(failure(w.agent.Download(w.ctx, contracts.DownloadPartInput{ID: o.ID, SHA256: upload.SHA256, ApprovalID: o.Replaces})), contracts.Gone)
		w.is(failure(w.host.GetCounterparty(w.ctx, erasableName)), client.ErrNotFound)
		for _, o := range w.obligations(contracts.ListObligationsInput{State: contracts.ObligationClosed}) {
			w.is(failure(w.reviewer.FileAgain(w.ctx, o.ID)), contracts.Gone)
			w.is(failure(w.sendAgain(o.ID)), contracts.Gone)
			w.is(failure(w.host.Claim(w.ctx, contracts.ClaimInput{ID: o.ID, Key: "mine"})), contracts.Gone)
			w.is(failure(w.reviewer.ReconcileObligation(w.ctx, contracts.ReconcileInput{ID: o.ID, Coordinate: "x", Evidence: "x"})), contracts.Gone)
		}
		in := draft(byMail, "Attached.")
		in.Attachments = &attachments{{Name: "large.txt", Upload: upload.ID}}
		w.is(failure(w.agent.File(w.ctx, in)), client.ErrInvalid)
		w.restart(0)
	}
}

func TestAnErasureFindsEveryDraftThatHasTheWords(t *testing.T) {
	w := newDesk(t, "")
	about := func(counterparty, person string) contracts.FileInput {
		in := draftFor(counterparty, byHook, "For "+counterparty)
		in.DataSubject = person
		return in
	}
	found := func(in contracts.EraseInput) (ids []string) {
		in.DryRun = true
		e := got(w.admin.Erase(w.ctx, in))(w)
		for _, r := range slices.Concat(e.Records, e.Unfinished) {
			if r.Kind == "draft" {
				ids = append(ids, r.ID)
			}
		}
		return slices.Sorted(slices.Values(ids))
	}
	sorted := func(ids ...string) []string { return slices.Sorted(slices.Values(ids)) }

	first := w.file(about("Refiled", "Ada"))
	w.file(about("Refiled", "Bo"))
	w.same(w.file(about("Refiled", "")).DataSubject, "Bo")
	for _, in := range []contracts.EraseInput{{DataSubject: "ada"}, {DataSubject: "BO"}, {ID: first.ApprovalID}, {ID: first.ID}} {
		w.same(found(in), sorted(first.ID))
	}

	failed := w.refused(about("Copied", "Cy"))
	copied := got(w.reviewer.FileAgain(w.ctx, failed))(w)
	w.same(copied.DataSubject, "Cy")
	w.same(found(contracts.EraseInput{ID: failed}), sorted(failed, copied.ID))
	w.same(found(contracts.EraseInput{ID: copied.ID}), sorted(failed, copied.ID))

	rejected := w.file(about("Quoted", "Di"))
	w.decide(rejected, contracts.Reject)
	w.settles(rejected.ID, "rejected")
	quoting := w.file(about("Quoted", ""))
	w.contains(quoting.Warnings[0].Detail, "As discussed.")
	w.same(found(contracts.EraseInput{DataSubject: "Di"}), sorted(rejected.ID, quoting.ID))

	sending, late := w.begun(draft(byBot, "First")), draft(byBot, private)
	late.DataSubject = "Ed"
	w.is(failure(w.agent.File(w.ctx, late)), client.ErrClaimActive)
	w.same(w.obligation(sending.ID).Refused[0].Text, "")

	late.DataSubject = "\u200b"
	w.same(w.is(failure(w.agent.File(w.ctx, late)), client.ErrInvalid).Field, "data_subject")
}

func TestAnAdminCanEndWhateverStandsInTheWayOfAnErasure(t *testing.T) {
	w := newDesk(t, "")
	on := func(channel string) contracts.FileInput {
		return draft(contracts.Destination{Platform: "bot", Channel: channel}, "Hello")
	}
	signal := got(w.agent.Signal(w.ctx, contracts.SignalInput{Counterparty: "Acme", Destination: byBot, Summary: "A question"}))(w)
	revocable := []string{signal.ID, w.file(on("drafted")).ID, w.release(on("approved")), w.claim(w.release(on("claimed"))).ID}
	sending := w.begun(on("sending")).ID
	w.restore(w.backUp())

	acme := contracts.EraseInput{Counterparty: "Acme"}
	w.is(failure(w.admin.Erase(w.ctx, acme)), client.ErrWrongState)
	advice := map[string]string{}
	for _, r := range got(w.admin.Erase(w.ctx, contracts.EraseInput{Counterparty: "Acme", DryRun: true}))(w).Unfinished {
		advice[r.ID] = r.HowToEnd
	}
	for _, id := range revocable {
		w.contains(advice[id], "draft revoke")
		w.revoke(id, "Asked to be forgotten.")
	}
	w.contains(advice[sending], "send_timeout")
	w.clock.Advance(sendTimeout)
	got(w.admin.AbandonObligation(w.ctx, contracts.EvidenceInput{ID: sending, Evidence: "Not found."}))(w)
	w.eventually("the withdrawal has arrived", func() bool { return w.state(w.obligation(revocable[1]).ApprovalID).Resolved() })
	w.same(w.eraseAll(acme), "[draft draft draft draft signal]")
}

func TestAnErasureLeavesWhatOtherDraftsUse(t *testing.T) {
	w := newDesk(t, "")
	mail := func(person string) *contracts.Filing {
		in := fullMail(byMail)
		in.DataSubject = person
		return w.file(in)
	}
	download := func(f *contracts.Filing) ([]byte, error) {
		return w.agent.Download(w.ctx, contracts.DownloadPartInput{ID: f.ID, SHA256: sha(invoice)})
	}
	erased := mail("Ada")
	w.decideWith(erased, contracts.Approve, "")
	w.settles(erased.ID, "sent delivered")
	kept := mail("Bo")
	w.eraseAll(contracts.EraseInput{DataSubject: "Ada"})
	w.decide(kept, contracts.Approve)
	w.settles(kept.ID, "sent delivered")
	w.same(string(got(download(kept))(w)), invoice)

	w.eraseAll(contracts.EraseInput{DataSubject: "Bo"})
	w.same(string(got(download(mail("Cy")))(w)), invoice)

	acme := contracts.PutCounterpartyInput{Name: "Signed", Contract: contracts.Contract{Status: contracts.ContractSigned}}
	got(w.host.PutCounterparty(w.ctx, acme))(w)
	resume := w.pause("delivery-erasure")
	w.eraseAll(contracts.EraseInput{Counterparty: "Signed"})
	got(w.host.PutCounterparty(w.ctx, acme))(w)
	w.eventually("the work message is out", func() bool { return len(w.outbox(topology.WorkPrefix+"delivery.erasure")) == 3 })
	resume()
	w.drain("delivery-erasure")
	w.is(failure(w.agent.File(w.ctx, draftFor("Signed", byMail, "Hello"))), client.ErrBaselineRefused)
}

func TestAQueuedNoticeDoesNotQuoteAnErasedDraft(t *testing.T) {
	w := newDesk(t, opsOnHook)
	resume := w.pause("notifier-notice")
	f := w.file(draftFor(erasableName, byMail, "Hello"))
	w.decideWith(f, contracts.Reject, "No.")
	w.eraseAll(contracts.EraseInput{ID: f.ID})
	resume()
	w.awaitEvents(2, contracts.EventNoticeWithheld)
	w.same(w.told(), "[]")
}

func TestAQueuedUpdateOfACardSaysThatItsRequestIsErased(t *testing.T) {
	inChannel(t, map[string]func(channel){"rejected": func(w channel) {
		r := w.open(contracts.OpenInput{Title: private, Content: raw(`"` + private + `"`)})
		w.card(0, "Waiting for a decision")
		resume := w.pause("notifier-notice")
		got(w.reviewer.Decide(w.ctx, contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: contracts.Reject}))(w)
		got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "once"}))(w)
		got(w.admin.Erase(w.ctx, contracts.EraseInput{ID: r.ID}))(w)
		resume()
		w.lacks(fmt.Sprint(w.card(0, "Rejected by reviewer, and since erased")), private)
	}})
}

func TestAnAbandonedCallbackDoesNotShowTheReasonAfterAnErasure(t *testing.T) {
	w := newBilling(t)
	r := w.stick()
	got(w.reviewer.AbandonCallback(w.ctx, contracts.EvidenceInput{ID: r.ID, Evidence: private}))(w)
	got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "once"}))(w)
	w.same(w.callbacks(false)[0].Abandonment.Evidence, private)
	w.eraseAll(contracts.EraseInput{ID: r.ID})
	again := got(w.reviewer.AbandonCallback(w.ctx, contracts.EvidenceInput{ID: r.ID, Evidence: "Again."}))(w)
	w.same([]any{w.callbacks(false)[0].Abandonment.Evidence, again.Abandonment.Evidence, again.Abandonment.By}, []any{"", "", "reviewer"})
}

func TestAnErasureGoesThroughMoreDraftsThanOnePageHas(t *testing.T) {
	w := newDesk(t, "")
	const signals = work.MatchesAtOnce + 1
	var signalling errgroup.Group
	signalling.SetLimit(32)
	for range signals {
		signalling.Go(func() error {
			o, err := w.agent.Signal(w.ctx, contracts.SignalInput{Counterparty: "Acme", Destination: byBot, Summary: "A question"})
			if err != nil {
				return err
			}
			return failure(w.admin.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: o.ID, Evidence: "Answered elsewhere."}))
		})
	}
	w.must(signalling.Wait())
	w.same(len(got(w.admin.Erase(w.ctx, contracts.EraseInput{Counterparty: "Acme", DryRun: true}))(w).Records), signals)
	w.same(len(w.eraseAll(contracts.EraseInput{Counterparty: "Acme"})), signals)
}
