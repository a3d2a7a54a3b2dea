package index

import (
	"cmp"
	"slices"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
)

// texts remembers what has happened to each text on each channel, so that a repeat can be recognized. Its
// keys are the likenesses of texts.
type texts struct {
	sent       map[ulid.ULID]sending // the latest, for at least rules.RepeatWindow
	sentOrder  []ulid.ULID           // the keys of sent, about in the order in which they expire
	objections map[string]*rules.Objection
	objected   sets // the likenesses to which people have objected, by obligation
	anyKeyed   bool // an erased obligation is remembered under a keyed likeness

	live     sets // the obligations that have not ended
	approved sets // those of them that are approved
	failed   sets // the obligations that were not sent, and need attention
	tracked  map[string]tracked
}

type sending struct {
	id ulid.ULID
	ms int64
}

// tracked is an obligation in live or failed.
type tracked struct {
	likenesses, settings []string
	row                  row
}

func newTexts() texts {
	return texts{
		sent: map[ulid.ULID]sending{}, objections: map[string]*rules.Objection{}, objected: sets{},
		live: sets{}, approved: sets{}, failed: sets{}, tracked: map[string]tracked{},
	}
}

func (t *texts) applyFiling(f *rules.Filing) {
	for i, likeness := range f.Likenesses {
		if f.Objection != nil && i == 0 {
			t.object(likeness, f.Objection)
		} else if f.Endorsed {
			delete(t.objections, likeness)
		}
	}
}

// object records an objection, unless that would hide the warning of an earlier one.
func (t *texts) object(likeness string, objection *rules.Objection) {
	if t.objections[likeness] == nil || !objection.Quiet {
		t.objections[likeness] = objection
		t.objected.set(objection.ObligationID, likeness, true)
	}
}

// objectionsIn returns the objections to an obligation's texts that are in force, by likeness.
func (t *texts) objectionsIn(id string) map[string]rules.Objection {
	found := map[string]rules.Objection{}
	for likeness := range t.objected[id] {
		if x := t.objections[likeness]; x != nil && x.ObligationID == id {
			found[likeness] = *x
		}
	}
	return found
}

// ObjectionsIn returns the objections to an obligation's texts that are in force, by likeness.
func (x *Index) ObjectionsIn(id string) map[string]rules.Objection {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.texts.objectionsIn(id)
}

// erase replaces what is known about an erased obligation's texts with what it remembers.
func (t *texts) erase(o *rules.Obligation) {
	for likeness := range t.objectionsIn(o.ID) {
		delete(t.objections, likeness)
	}
	delete(t.objected, o.ID)
	for likeness, objection := range o.Remembered.Objections {
		t.anyKeyed = true
		t.object(likeness, &objection)
	}
	if o.Remembered.Sent != "" {
		t.anyKeyed = true
		t.remember(o.Remembered.Sent, o)
	}
}

// keyedLikenesses returns the keyed forms of likenesses, or nil if nothing is known under any keyed likeness.
func (x *Index) keyedLikenesses(likenesses []string) []string {
	if !x.texts.anyKeyed {
		return nil
	}
	return x.keyed.Likenesses(likenesses)
}

// apply returns the rows of the failed obligations that need no more attention, because o has delivered
// their message.
func (t *texts) apply(o *rules.Obligation, r row) (settled map[string]row) {
	t.untrack(o.ID)
	if o.IsSignal() {
		return nil
	}
	if o.IsErased() {
		t.erase(o)
		return nil
	}
	likenesses := o.Likenesses()
	if objection := o.Objection(); objection != nil {
		t.object(likenesses[0], objection)
	}
	switch {
	case !o.Ended():
		t.track(t.live, o.ID, tracked{likenesses: likenesses})
		if o.State == contracts.ObligationApproved {
			t.track(t.approved, o.ID, tracked{likenesses: likenesses})
		}
	case o.NeedsAttention():
		failed := tracked{likenesses, []string{o.Setting(o.Draft.Subject)}, r}
		if filed := o.Draft.Filed; filed != nil { // The filer does not know of the edit, and files its own text again.
			failed.likenesses, failed.settings = append(failed.likenesses, filed.Likeness), append(failed.settings, o.Setting(filed.Subject))
		}
		t.track(t.failed, o.ID, failed)
	case o.Receipt != nil:
		t.remember(likenesses[0], o)
		return t.settle(likenesses, o)
	}
	return nil
}

func (t *texts) track(in sets, id string, entry tracked) {
	t.tracked[id] = entry
	for _, likeness := range entry.likenesses {
		in.set(likeness, id, true)
	}
}

func (t *texts) untrack(id string) {
	for _, likeness := range t.tracked[id].likenesses {
		t.live.set(likeness, id, false)
		t.approved.set(likeness, id, false)
		t.failed.set(likeness, id, false)
	}
	delete(t.tracked, id)
}

// remember records that o was sent, and forgets the texts that were sent long before. It keeps a text for
// which a failed message still needs attention.
func (t *texts) remember(likeness string, o *rules.Obligation) {
	key := ulid.MustParse(likeness)
	if _, known := t.sent[key]; !known {
		t.sentOrder = append(t.sentOrder, key)
	}
	t.sent[key] = sending{ulid.MustParse(o.ID), o.Receipt.At.UnixMilli()}
	expired := o.Receipt.At.Add(-rules.RepeatWindow).UnixMilli()
	for range 2 { // more than one, so that forgetting keeps up
		oldest := t.sentOrder[0]
		t.sentOrder = t.sentOrder[1:]
		if t.sent[oldest].ms < expired && len(t.failed[oldest.String()]) == 0 {
			delete(t.sent, oldest)
		} else {
			t.sentOrder = append(t.sentOrder, oldest)
		}
	}
}

func (t *texts) settle(likenesses []string, sent *rules.Obligation) (settled map[string]row) {
	for _, likeness := range likenesses {
		if len(t.failed[likeness]) == 0 {
			continue
		}
		setting := sent.Setting(sent.Draft.Subject)
		for id := range t.failed[likeness] {
			if failed := t.tracked[id]; slices.Contains(failed.settings, setting) {
				if settled == nil {
					settled = map[string]row{}
				}
				settled[id] = failed.row
				t.untrack(id)
			}
		}
	}
	return settled
}

// describe fills in the fields of traffic that are about a text.
func (t *texts) describe(traffic *rules.Traffic, likenesses []string) {
	for _, likeness := range slices.Backward(likenesses) {
		if sent, found := t.sent[ulid.MustParse(likeness)]; found {
			traffic.SentID, traffic.SentAt = sent.id.String(), time.UnixMilli(sent.ms)
		}
		if objection := t.objections[likeness]; objection != nil {
			traffic.Objection = objection
		}
		traffic.FailedID, traffic.WaitingID = cmp.Or(t.failed.any(likeness), traffic.FailedID), cmp.Or(t.approved.any(likeness), traffic.WaitingID)
	}
}

// RepeatedBy returns the id of another obligation that carries the text of o, which has not been sent. That
// is o's copy, or one that has been sent since o was filed, or one that is waiting while o is closed. It
// returns "" if there is none.
func (x *Index) RepeatedBy(o *rules.Obligation) string {
	if o.CopyID != "" || o.IsSignal() || o.IsErased() || o.State == contracts.ObligationSent || o.State == contracts.ObligationRejected {
		return o.CopyID
	}
	likenesses := o.Likenesses()
	if filed := o.Draft.Filed; filed != nil {
		likenesses = append(likenesses, filed.Likeness)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, likeness := range slices.Concat(likenesses, x.keyedLikenesses(likenesses)) {
		sent, found := x.texts.sent[ulid.MustParse(likeness)]
		if id := sent.id.String(); found && sent.ms >= o.CreatedAt.UnixMilli() && !o.WarnedOf(id) && id != o.ID {
			return id
		}
	}
	if !o.Ended() {
		return ""
	}
	for _, likeness := range likenesses {
		if id := x.texts.live.any(likeness); id != "" && id != o.ID {
			return id
		}
	}
	return ""
}
