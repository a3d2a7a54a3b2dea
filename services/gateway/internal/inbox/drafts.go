package inbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// This file chooses the earlier draft with which a draft is compared. The draft just before it will not do, because
// an agent can file twice, and so hide a change behind a harmless one.

// maxSentBack limits the requests for changes that a later draft shows, because each of them takes two calls.
const maxSentBack = 3

// earlierDrafts is what a draft's page says about the drafts before it.
type earlierDrafts struct {
	Changes  []change
	Skipped  bool // the baseline is not the first draft
	SentBack []sentBack
}

// sentBack is a person's request for changes to an earlier draft.
type sentBack struct {
	contracts.Vote
	RequestID string
	Draft     int64
	Unchanged bool // the later draft has the same text
}

// pastDraft is one version of an earlier draft.
type pastDraft struct {
	contracts.Request
	*contracts.DraftContent
	filed []byte // the content before any edit
}

// Seen identifies the content that the page shows. The browser remembers it, and sends it as the parameter seen.
func (r requestView) Seen() string { return r.ID + "." + r.Digest }

// Recipient identifies the draft's platform and channel, without giving the address to the browser's storage.
func (r requestView) Recipient() string {
	return record.Sum([]byte(r.Draft.Destination.Platform + "\n" + strings.ToLower(r.Draft.Destination.Channel)))[:16]
}

// earlierDrafts compares the content filed of r with the latest draft that the reader is known to have seen, or else
// with the first draft. events are those of the draft's obligation.
func (v *visit) earlierDrafts(r requestView, filed []byte, events []contracts.Event, err *error) (earlier earlierDrafts) {
	var ids []string
	for _, e := range events {
		if isFiling(e) && e.Data.Epoch < r.Draft.Epoch {
			ids = append(ids, e.Data.AuthorityRef)
		}
	}
	compare := func(heading string, d *pastDraft) {
		earlier.Changes = append(earlier.Changes, r.diff(heading, d.Content, filed))
	}
	seen := v.seenDraft()
	if seen != nil && seen.isGivenUpFor(r) {
		compare("Changes since an earlier message to this recipient, which you saw and which was not approved", seen)
	}
	if len(ids) == 0 {
		return earlier
	}
	reviews := fetch(v, err, work.Reviewed, ids)
	earlier.SentBack = v.sentBack(r, filed, reviews, err)

	base, why := v.baseline(ids, reviews, seen, err)
	if base == nil {
		return earlier
	}
	earlier.Skipped = base.ID != ids[0]
	compare(fmt.Sprintf("Changes since draft %d, %s", base.Epoch, why), base)
	return earlier
}

// baseline returns the draft to compare with, and a clause that says why. ids are the requests of the earlier drafts.
func (v *visit) baseline(ids []string, reviews []work.Review, seen *pastDraft, err *error) (_ *pastDraft, why string) {
	actedAt, seenAt := -1, -1
	for _, review := range reviews {
		if slices.Contains(review.People, v.me.Name) {
			actedAt = slices.Index(ids, review.ID)
		}
	}
	if seen != nil {
		seenAt = slices.Index(ids, seen.ID)
	}
	switch {
	case v.r.URL.Query().Get("since") == "first" || actedAt < 0 && seenAt < 0:
		first := v.pastDraft(ids[0], func(contracts.History) string { return "" }, err)
		if first != nil {
			first.Content = first.filed
		}
		return first, "the first"
	case seenAt > actedAt:
		return seen, "the last that you saw"
	default:
		return v.pastDraft(ids[actedAt], v.lastActedOn, err), "the last on which you acted"
	}
}

// lastActedOn returns the digest of the content on which the reader last voted, or which they last wrote.
func (v *visit) lastActedOn(history contracts.History) (digest string) {
	for _, e := range history.Items {
		if e.Data.By == v.me.Name && e.Data.Digest != "" {
			digest = e.Data.Digest
		}
	}
	return digest
}

// seenDraft returns the draft that the browser says it last showed. It returns nil if the browser names none, or
// one that the reader cannot read, as may happen after a restore.
func (v *visit) seenDraft() *pastDraft {
	id, digest, _ := strings.Cut(v.r.URL.Query().Get("seen"), ".")
	if !record.IsID(id) {
		return nil
	}
	var unread error
	if d := v.pastDraft(id, func(contracts.History) string { return digest }, &unread); d != nil && d.Digest == digest {
		return d
	}
	return nil
}

// pastDraft reads a draft's request, with the version of its content whose digest choose returns, or else with
// its last version. It returns nil if the request cannot be read, or is not a draft's.
func (v *visit) pastDraft(id string, choose func(contracts.History) (digest string), err *error) *pastDraft {
	d := pastDraft{Request: fetch(v, err, contracts.ApprovalGet, contracts.GetInput{ID: id})}
	d.filed = d.Content
	if d.EditedBy != "" {
		history := fetch(v, err, contracts.ApprovalHistory, contracts.IDInput{ID: id})
		digest := choose(history)
		for i, version := range history.Versions {
			if i == 0 {
				d.filed = version.Content
			}
			if version.Digest == digest {
				d.Digest, d.Content = digest, version.Content
			}
		}
	}
	d.DraftContent = decode[contracts.DraftContent](d.Content)
	if *err != nil || d.Origin != contracts.DraftOrigin || d.DraftContent == nil {
		return nil
	}
	return &d
}

// isGivenUpFor reports whether d belongs to an earlier message to the recipient of r, and ended without an approval. An
// agent can cancel a draft and file a new message, in place of filing the same message again.
func (d pastDraft) isGivenUpFor(r requestView) bool {
	sameRecipient := requestView{Draft: d.DraftContent}.Recipient() == r.Recipient()
	givenUp := d.State.Resolved() && d.State != contracts.StateApproved
	return d.ObligationID != r.Draft.ObligationID && sameRecipient && givenUp && !d.CreatedAt.After(r.CreatedAt)
}

// sentBack returns the latest requests for changes among the reviews of earlier drafts, newest first.
func (v *visit) sentBack(r requestView, filed []byte, reviews []work.Review, err *error) (sent []sentBack) {
	for _, review := range slices.Backward(reviews) {
		if review.State != contracts.StateChangesRequested || len(sent) == maxSentBack {
			continue
		}
		if d := v.pastDraft(review.ID, func(contracts.History) string { return "" }, err); d != nil {
			same := r.comparable(d.Content) == r.comparable(filed) || r.comparable(d.filed) == r.comparable(filed)
			sent = append(sent, sentBack{d.Decision.Vote, d.ID, d.Epoch, same})
		}
	}
	return sent
}

func isFiling(e contracts.Event) bool {
	return e.Type == contracts.EventDraftFiled || e.Type == contracts.EventDraftRefiled
}
