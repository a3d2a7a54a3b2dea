//go:build chaos

package chaos

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// drafting is a channel, and all that was acknowledged on it.
type drafting struct {
	*trial
	name, padding, dataSubject string

	mu       sync.Mutex
	filed    map[string][]string // the texts, by obligation
	verdicts map[string]verdict  // by request
	revoked  map[string]bool     // by obligation
	copyID   string              // the copy of the first obligation, if it was sent again
}

// verdict is a decision that was acknowledged, and what its operator meant by it.
type verdict struct {
	contracts.Verdict
	obligation string
	message
}

// sendADraft files a draft, on which decisions, edits, new filings and a revocation
// race each other and the sender.
func sendADraft(tr *trial, name string, random *rand.Rand) (check func()) {
	d := &drafting{
		trial: tr, name: name, padding: strings.Repeat(".", pick(random, 0, 0, 0, 2000)),
		filed: map[string][]string{}, verdicts: map[string]verdict{}, revoked: map[string]bool{},
	}
	first := d.file("first")
	if first == nil {
		return d.check
	}
	judge := func(operator string) func(*contracts.Request) {
		v, edit := pick(random, contracts.Approve, contracts.Approve, contracts.Approve, contracts.Approve, contracts.Reject, contracts.RequestChanges), random.IntN(4) == 0
		return func(r *contracts.Request) { d.judge(operator, r, v, edit) }
	}
	r := tr.arrived(operators[0], first.ApprovalID)
	var rivals []func()
	for _, operator := range operators[:pick(random, 0, 1, 1, 1, 2, 2, 2, 2)] {
		decide := judge(operator)
		rivals = append(rivals, func() { decide(r) })
	}
	for _, version := range []string{"second", "third"}[:pick(random, 0, 0, 0, 1, 1, 2)] {
		decide, delay := judge(operators[2]), between(random, 0, 40*time.Millisecond)
		rivals = append(rivals, func() {
			tr.pass(delay)
			if again := d.file(version); again != nil {
				decide(tr.arrived(operators[2], again.ApprovalID))
			}
		})
	}
	if delay := between(random, 0, 100*time.Millisecond); random.IntN(6) == 0 {
		rivals = append(rivals, func() {
			tr.pass(delay)
			d.revoke(first.ID)
		})
	}
	race(rivals...)
	// Settle them now, or drafts would be approved faster than they can be sent.
	if o := d.settleAll()[first.ID]; o != nil && o.ClosedReason == contracts.ClosedFailed {
		race(func() { d.sendAgain(operators[0], o) }, func() { d.sendAgain(operators[1], o) })
		d.settleAll()
	}
	return d.check
}

// sendAgain sends a failed message again. However many operators do so, it gets one copy.
func (d *drafting) sendAgain(operator string, failed *contracts.Obligation) {
	in := contracts.SendAgainInput{ID: failed.ID}
	again := rival(d.trial, operator, "send_again", (*client.Client).SendAgain, in, contracts.WrongState).out
	if again == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.copyID != "" && d.copyID != again.ID {
		d.breach(oneSend, "obligation %s has the copies %s and %s", failed.ID, d.copyID, again.ID)
	}
	d.copyID, d.filed[again.ID] = again.ID, []string{failed.Text}
	if again.Decision != nil {
		d.verdicts[again.ApprovalID] = verdict{contracts.Approve, again.ID, d.verdicts[failed.ApprovalID].message}
	}
}

func (d *drafting) input(version string) contracts.FileInput {
	return contracts.FileInput{
		Counterparty: d.name, Destination: contracts.Destination{Platform: platform, Channel: d.name},
		Subject: version, Text: d.name + ", " + version + d.padding, Key: d.name + version, DataSubject: d.dataSubject,
	}
}

func (d *drafting) file(version string) *contracts.Filing {
	in := d.input(version)
	filing := rival(d.trial, agent, "file", (*client.Client).File, in, contracts.ClaimActive).out
	if filing != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.filed[filing.ID] = append(d.filed[filing.ID], in.Text)
	}
	return filing
}

func (d *drafting) judge(operator string, r *contracts.Request, v contracts.Verdict, edit bool) {
	var content contracts.DraftContent
	if r == nil || r.State.Resolved() {
		return
	} else if err := json.Unmarshal(r.Content, &content); err != nil {
		d.breach(noSurprise, "request %s holds no draft: %v", r.ID, err)
		return
	}
	in := contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: v}
	if edit && v == contracts.Approve {
		content.Text += ", edited by " + operator
		in.EditedContent, _ = json.Marshal(content) // it was decoded from JSON
	}
	if !d.decide(operator, in).ok() {
		return
	}
	now := verdict{v, content.ObligationID, message{Channel: d.name, Subject: content.Subject, Text: content.Text}}
	d.mu.Lock()
	defer d.mu.Unlock()
	// The operator of the later filings may decide one request twice, and in the same way.
	if before, decided := d.verdicts[r.ID]; decided && (before.Verdict != v || operator != operators[2]) {
		d.breach(oneResolution, "request %s took two verdicts: %+v and %+v", r.ID, before, now)
	} else if !decided {
		d.verdicts[r.ID] = now
	}
}

func (d *drafting) revoke(id string) {
	in := contracts.EvidenceInput{ID: id, Evidence: "second thoughts"}
	if rival(d.trial, operators[1], "revoke", (*client.Client).RevokeObligation, in, contracts.ClaimActive, contracts.WrongState).ok() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.revoked[id] = true
	}
}

func (d *drafting) check() {
	for _, o := range d.settleAll() {
		d.checkOutcome(o)
		d.checkFilings(o)
	}
}

// settleAll settles the obligations together, since one may wait behind another.
func (d *drafting) settleAll() map[string]*contracts.Obligation {
	settled := map[string]*contracts.Obligation{}
	d.waitFor("the obligations of "+d.name+" settle", func() bool {
		for id := range d.filed {
			if settled[id] != nil {
				continue
			} else if o := d.settle(id); o != nil {
				settled[id] = o
			}
		}
		return len(settled) == len(d.filed)
	})
	return settled
}

// settle returns the obligation if it waits for nothing but a person. It deals with an
// unknown delivery as an operator would, by looking at the sink.
func (d *drafting) settle(id string) *contracts.Obligation {
	underWay := func(o *contracts.Obligation) bool {
		_, decided := d.verdicts[o.ApprovalID]
		return !o.Settled() && (o.State != contracts.ObligationDrafted || decided)
	}
	o := call(d.trial, admin, poll, (*client.Client).GetObligation, id).out
	if o != nil && o.Delay != nil && o.Delay.Cause == contracts.DelayPlatformStopped {
		call(d.trial, admin, "resume_platform", (*client.Client).ResumePlatform, platform)
	}
	if o != nil && underWay(o) {
		o = call(d.trial, admin, poll, waiting((*client.Client).WaitObligation), id).out
	}
	switch {
	case o == nil || underWay(o):
		return nil
	case o.State != contracts.ObligationApproved:
		return o
	case d.sink.has(webhookID(o)):
		return call(d.trial, admin, "reconcile", (*client.Client).ReconcileObligation, contracts.ReconcileInput{ID: id, Coordinate: webhookID(o), Evidence: "at the sink"}).out
	default: // it may yet be reported as sent
		return call(d.trial, admin, "abandon", (*client.Client).AbandonObligation, contracts.EvidenceInput{ID: id, Evidence: "not at the sink"}, contracts.WrongState).out
	}
}

func webhookID(o *contracts.Obligation) string {
	if o.Claim == nil {
		return ""
	}
	return "msg_" + o.Claim.Reference
}

// checkOutcome compares the obligation with its verdict, and with the sink.
func (d *drafting) checkOutcome(o *contracts.Obligation) {
	v, outcome := d.verdicts[o.ApprovalID], cmp.Or(string(o.ClosedReason), string(o.State))
	allowed := map[contracts.Verdict][]string{
		"": {"drafted"}, contracts.RequestChanges: {"drafted"}, contracts.Reject: {"rejected"}, contracts.Approve: {"sent", "failed", "abandoned"},
	}[v.Verdict]
	if d.revoked[o.ID] {
		allowed = []string{"revoked"}
	} else if v.Verdict == contracts.Approve && o.Claim != nil {
		d.sink.allow(webhookID(o), v.message)
	}
	if !slices.Contains(allowed, outcome) {
		d.breach(nothingLost, "an obligation should be one of %v after the verdict %q, and is %s", allowed, v.Verdict, printable(o))
	}
	arrived := d.sink.has(webhookID(o))
	if outcome != "abandoned" && (arrived != (outcome == "sent") || (arrived && o.Receipt.Coordinate != webhookID(o))) {
		d.breach(trueState, "the sink has it: %t; the obligation is %s", arrived, printable(o))
	}
	if o.Receipt != nil && o.Receipt.Reconciled {
		outcome = "reconciled"
	}
	d.figures.add(draftsSeen, outcome, 1)
}

// checkFilings checks that each filing counted once, and what became of its request.
func (d *drafting) checkFilings(o *contracts.Obligation) {
	filings := map[string]int{}
	for _, e := range d.checkEvents(o.ID, (*client.Client).ObligationHistory) {
		if e.Type != contracts.EventDraftFiled && e.Type != contracts.EventDraftRefiled {
			continue
		}
		filings[e.Data.DraftSHA256]++
		id := e.Data.AuthorityRef
		if e.Data.Epoch < o.Epoch || (e.Data.Epoch == o.Epoch && o.State != contracts.ObligationDrafted) {
			d.awaitResolution(id)
		}
		r := d.arrived(admin, id)
		if r == nil {
			return
		}
		var stands contracts.Verdict
		if r.Decision != nil {
			stands = r.Decision.Verdict
		}
		if stands != d.verdicts[id].Verdict {
			d.breach(nothingLost, "the verdict %q was acknowledged, and the request is %s", d.verdicts[id].Verdict, printable(r))
		}
		d.checkRequestEvents(r)
	}
	for _, text := range d.filed[o.ID] {
		if n := filings[fmt.Sprintf("%x", sha256.Sum256([]byte(text)))]; n != 1 {
			d.breach(nothingLost, "obligation %s has %d filings of %.40q, which was acknowledged once", o.ID, n, text)
		}
	}
}
