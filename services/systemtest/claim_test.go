package systemtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func TestOfFiftyRacingClaimantsOneSends(t *testing.T) {
	w := newDesk(t, "")
	w.startApart("delivery")
	hosts := []*client.Client{w.host, w.overHTTP("host"), w.add("second", contracts.Host)}
	// With one key between them, claimants share a token and race to begin.
	for round, keys := range []int{50, 1} {
		id := w.release(draft(byBot, "Hello."))
		var racing sync.WaitGroup
		start := make(chan struct{})
		for i := range 50 {
			racing.Go(func() {
				<-start
				err := w.claimAndSend(hosts[i%len(hosts)], id, fmt.Sprint(i%keys))
				if err != nil && !errors.Is(err, client.ErrClaimActive) && !errors.Is(err, client.ErrWrongState) {
					t.Error(err)
				}
			})
		}
		close(start)
		racing.Wait()
		w.same(len(w.hook.Received()), round+1)
		w.same(w.history(id), "filed approved claimed dispatching sent")
	}
}

func (w *desk) claimAndSend(host *client.Client, id, key string) error {
	claim, err := host.Claim(w.ctx, contracts.ClaimInput{ID: id, Key: key})
	if err != nil {
		return err
	}
	m, err := host.Begin(w.ctx, contracts.TokenInput{ID: id, Token: claim.Token})
	if err != nil {
		return err
	}
	coordinate, err := w.post(w.ctx, *m)
	if err != nil {
		return err
	}
	return failure(host.Complete(w.ctx, contracts.CompleteInput{ID: id, Token: claim.Token, Coordinate: coordinate}))
}

func TestRacingWorkersSendEachMessageOnce(t *testing.T) {
	for name, platform := range map[string]string{"three replicas": "hook", "five hosts": "bot"} {
		t.Run(name, func(t *testing.T) {
			w := newDesk(t, "")
			w.startApart("delivery")
			w.startApart("delivery")
			for range 5 {
				w.runHost(w.overNATS("host"), client.Sender{})
			}
			var filed []*contracts.Filing
			for i := range 12 {
				f := w.file(draft(contracts.Destination{Platform: platform, Channel: fmt.Sprint("c", i)}, "Hello."))
				w.decide(f, contracts.Approve)
				filed = append(filed, f)
			}
			for _, f := range filed {
				w.settles(f.ID, "sent delivered")
				w.same(w.history(f.ID), "filed approved claimed dispatching sent")
			}
			for _, f := range filed {
				w.expectTexts(onChannel(f.Destination.Channel, w.hook), "Hello.")
			}
		})
	}
}

// alter rewrites a stored obligation, as a fault or a careless repair might.
// Each change is the path of a member, and its new value.
func (w *desk) alter(id string, changes map[string]any) {
	w.Helper()
	bucket := got(w.private().KeyValue(w.ctx, "countersign_delivery"))(w)
	var stored map[string]any
	w.must(json.Unmarshal(w.unpacked(got(bucket.Get(w.ctx, "rec."+id))(w).Value()), &stored))
	delete(stored, "effects")
	for path, value := range changes {
		object, members := stored, strings.Split("state.obligation."+path, ".")
		for _, name := range members[:len(members)-1] {
			object = object[name].(map[string]any)
		}
		object[members[len(members)-1]] = value
	}
	got(bucket.Put(w.ctx, "rec."+id, got(json.Marshal(stored))(w)))(w)
}

func TestWhatDiffersFromItsSnapshotCannotBeClaimedOrBegun(t *testing.T) {
	w := newDesk(t, "  other: {type: external}")
	alterations := []map[string]any{
		{"draft.epoch": 2},
		{"draft.text.json": "Altered."},
		{"draft.sha256": sha("Altered.")},
		{"draft.text.json": "Altered.", "draft.sha256": sha("Altered.")},
		{"draft.text.json": "Altered.", "snapshot.text.json": "Altered."},
		{"draft.subject": "Altered"},
		{"destination.channel": "elsewhere"},
		{"destination.thread": "elsewhere"},
		{"destination.platform": "other"},
	}
	var ids []string
	approve := func(platform string) string {
		ids = append(ids, w.release(draft(contracts.Destination{Platform: platform, Channel: fmt.Sprint("c", len(ids))}, "Approved.")))
		return ids[len(ids)-1]
	}
	w.hook.Down()
	for _, changes := range alterations {
		unclaimed, claimed := approve("bot"), w.claim(approve("bot"))
		for _, id := range []string{unclaimed, claimed.ID, approve("hook")} {
			w.alter(id, changes)
		}
		w.is(failure(w.host.Claim(w.ctx, contracts.ClaimInput{ID: unclaimed, Key: "k"})), client.ErrStale)
		w.is(failure(w.host.Begin(w.ctx, claimed)), client.ErrStale)
	}
	w.hook.Up()
	w.restart(0)
	w.expectTexts(w.arrived(byHook))
	w.awaitLog(len(alterations), "an approved message cannot be sent")
	w.same(len(w.hook.Received()), 1)

	// An operator can clear them away, as the refusal advises.
	for _, id := range ids {
		got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: id, Evidence: "It was altered."}))(w)
	}
	w.restart(0)
	w.same(len(w.obligations(contracts.ListObligationsInput{State: contracts.ObligationClosed})), len(ids))
	w.same(len(w.obligations(contracts.ListObligationsInput{Platform: "bot", Claimable: true})), 0)
}

func TestAChannelThatIsBlockedAfterTheApprovalGetsNothing(t *testing.T) {
	const file = "  posts: {$hook, blocked_channels: %[1]s}\n  hosts: {type: external, blocked_channels: %[1]s}"
	w := newDesk(t, fmt.Sprintf(file, "[]"))
	w.hook.Down()
	posted := w.release(draft(contracts.Destination{Platform: "posts", Channel: "press"}, "Hello."))
	claimed := w.claim(w.release(draft(contracts.Destination{Platform: "hosts", Channel: "press"}, "Hello.")))
	unclaimed := w.release(draft(contracts.Destination{Platform: "hosts", Channel: "press-2"}, "Hello."))

	w.cfg.Settings = w.settings(t, fmt.Sprintf(file, `["press*"]`))
	w.restart(0)
	w.hook.Up()
	w.is(failure(w.host.Claim(w.ctx, contracts.ClaimInput{ID: unclaimed, Key: "k"})), client.ErrForbidden)
	w.is(failure(w.host.Begin(w.ctx, claimed)), client.ErrForbidden)
	w.awaitLog(1, "an approved message cannot be sent")
	w.expectTexts(w.arrived(contracts.Destination{Platform: "posts", Channel: "customer"}))
	w.same([]any{len(w.hook.Received()), w.history(posted)}, []any{1, "filed approved"})
}

func TestAClaimsStepsNeedItsToken(t *testing.T) {
	w := newDesk(t, "")
	for _, host := range []*client.Client{w.host, w.overHTTP("host")} {
		in := draft(byBot, "Hello.")
		in.Subject, in.Destination.Thread = "A greeting", "7"
		f := w.file(in)
		w.is(failure(host.Claim(w.ctx, contracts.ClaimInput{ID: f.ID, Key: "mine"})), client.ErrWrongState)
		claim := w.claim(w.release(in))
		w.same(w.claim(f.ID), claim)
		w.is(failure(w.agent.File(w.ctx, in)), client.ErrClaimActive)
		w.is(failure(host.Begin(w.ctx, contracts.TokenInput{ID: f.ID, Token: "guess"})), client.ErrForbidden)
		done := contracts.CompleteInput{ID: f.ID, Token: claim.Token, Coordinate: "message 1"}
		w.is(failure(host.Complete(w.ctx, done)), client.ErrWrongState)

		m := got(host.Begin(w.ctx, claim))(w)
		w.same([]any{m.Text, m.Subject, m.Destination, m.TimeoutMS}, []any{in.Text, in.Subject, in.Destination, sendTimeout.Milliseconds()})
		w.is(failure(host.Begin(w.ctx, claim)), client.ErrWrongState)
		w.is(failure(host.CancelClaim(w.ctx, claim)), client.ErrWrongState)
		w.is(failure(host.Complete(w.ctx, contracts.CompleteInput{ID: f.ID, Token: claim.Token, Coordinate: " "})), client.ErrInvalid)

		sent := got(host.Complete(w.ctx, done))(w)
		w.clock.Advance(time.Hour)
		w.sameJSON(got(host.Complete(w.ctx, done))(w), sent)
		done.Coordinate = "message 2"
		w.is(failure(host.Complete(w.ctx, done)), client.ErrWrongState)

		cancelled := w.claim(w.release(in))
		w.same(describeState(got(host.CancelClaim(w.ctx, cancelled))(w)), "closed claim_cancelled cancelled")
		w.is(failure(host.Begin(w.ctx, cancelled)), client.ErrWrongState)
	}
}

func TestARevocationAndABeginHaveOneWinner(t *testing.T) {
	w := newDesk(t, "")
	w.startApart("delivery")
	for round := range 10 {
		claim := w.claim(w.release(draft(contracts.Destination{Platform: "bot", Channel: fmt.Sprint("c", round)}, "Hello.")))
		revoked := make(chan error, 1)
		go func() {
			revoked <- failure(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: claim.ID, Evidence: "Stop."}))
		}()
		if _, err := w.host.Begin(w.ctx, claim); err == nil {
			w.is(<-revoked, client.ErrClaimActive)
			w.same(w.hasState(claim.ID, "approved dispatching").Refused[0].Evidence, "Stop.")
		} else {
			w.is(err, client.ErrWrongState)
			w.must(<-revoked)
			w.hasState(claim.ID, "closed revoked cancelled")
		}
	}
}
