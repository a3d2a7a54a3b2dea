package rules

import (
	"cmp"
	"errors"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

const (
	// maxFailures is how many failures in a row stop a platform.
	maxFailures = 3

	// secondRest is how many times as long as the first rest the second one is.
	secondRest = 6

	// noteEvery is how often an outage's reason may be replaced. A provider may word it differently
	// each time, and retries must not fill the bucket.
	noteEvery = time.Minute

	// Greylisting defers a message for some minutes, and is routine. It needs a person's attention if it
	// affects manyDeferred messages, or lasts for longDeferred.
	manyDeferred, longDeferred = 5, 15 * time.Minute
)

// Health is the record of a platform's trouble. It is stored, so that all replicas rest together, and so
// that a restart does not end a wait for a person. A platform that has never had trouble has no record.
type Health struct {
	Platform string `json:"platform"`
	Version  uint64 `json:"version"` // the number of changes, starting at 1

	// Down is set while the provider cannot be reached.
	Down      Trouble   `json:"down,omitzero"`
	DownNoted time.Time `json:"down_noted,omitzero"` // when its reason was stored

	// Failures counts the sends in a row that failed temporarily or have an unknown outcome. Sends that
	// were under way together count as one. Failed has the latest reason, and the time of the first.
	Failures int     `json:"failures,omitzero"`
	Failed   Trouble `json:"failed,omitzero"`

	// No message begins before RestUntil. After it, one message begins and becomes the Trial. RestUntil is
	// then the deadline of its claim, so that a crash cannot make the platform wait for ever.
	RestUntil time.Time `json:"rest_until,omitzero"`
	Trial     string    `json:"trial,omitzero"`

	Stopped bool `json:"stopped,omitzero"` // no message begins until a person resumes the platform

	// ErasedAt is set by an erasure of one of the platform's messages, and stays until the next change.
	ErasedAt time.Time `json:"erased_at,omitzero"`
}

// Trouble is something that went wrong at a provider. Its Reason is never empty.
type Trouble struct {
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`

	// Teams are those of the message that met the trouble. The Reason may name its recipient.
	Teams record.TeamSet `json:"teams,omitzero"`
}

// Concealed returns h without the reasons that come from the messages of teams for which seen is false.
func (h Health) Concealed(seen func(record.TeamSet) bool) Health {
	for _, t := range []*Trouble{&h.Down, &h.Failed} {
		if !seen(t.Teams) {
			t.Reason = "an admin can read the provider's answer"
		}
	}
	return h
}

// HealthID returns the key of a platform's Health.
func HealthID(platform string) string { return record.DeriveID("platform", platform) }

// Backlog describes a platform's approved messages that have not been sent.
type Backlog struct {
	Waiting       int
	Deferred      int      // those of them whose recipient the provider refuses for the time being
	FirstDeferred *Trouble // the oldest such refusal, or nil
}

// Status returns the platform's status at the time now. A
// platform with nothing to send counts as ready once its rest is over, because nothing would show that it
// has recovered.
func (h Health) Status(b Backlog, now time.Time) contracts.PlatformStatus {
	status := contracts.PlatformStatus{Name: h.Platform, State: contracts.PlatformReady, Failures: h.Failures, Waiting: b.Waiting, Deferred: b.Deferred}
	trouble, resting := h.Failed, h.Trial == "" && now.Before(h.RestUntil)
	switch {
	case h.Stopped:
		status.State = contracts.PlatformStopped
	case resting:
		status.State, status.Until = contracts.PlatformResting, h.RestUntil
	case b.Waiting == 0:
		return status
	case h.Down.Reason != "":
		status.State, trouble = contracts.PlatformDown, h.Down
	case b.Deferred >= manyDeferred || (b.Deferred > 0 && (h.Failures > 0 || now.Sub(b.FirstDeferred.Since) >= longDeferred)):
		status.State, trouble = contracts.PlatformDeferring, *b.FirstDeferred
	case h.Failures > 0:
		status.State = contracts.PlatformResting
	}
	status.Reason, status.Since = trouble.Reason, trouble.Since
	return status
}

var delayCauses = map[contracts.PlatformState]contracts.DelayCause{
	contracts.PlatformDown:    contracts.DelayPlatformDown,
	contracts.PlatformResting: contracts.DelayPlatformResting,
	contracts.PlatformStopped: contracts.DelayPlatformStopped,
}

// Delay returns why o would not be sent while its platform has the given status, or nil. deferral is the
// provider's temporary refusal of the next message on o's channel, if there is one.
func (p Policy) Delay(o *Obligation, platform contracts.PlatformStatus, deferral *Trouble) *contracts.Delay {
	if o.IsSignal() || o.Ended() || o.begun() {
		return nil
	}
	_, err := p.writable(Worker, o.Destination)
	if err == nil {
		extras := o.Draft.Extras
		extras.Format = "" // checking the format takes the text
		err = p.checkExtras(o.Destination, "", &extras)
	}
	barred, isBarred := errors.AsType[*contracts.Problem](err)
	switch {
	case isBarred:
		return &contracts.Delay{Cause: contracts.DelayNotAllowed, Reason: barred.Detail, Since: stamp(p.Started)}
	case delayCauses[platform.State] != "":
		return &contracts.Delay{Cause: delayCauses[platform.State], Reason: platform.Reason, Since: platform.Since, Until: platform.Until}
	case o.Deferred != nil:
		return &contracts.Delay{Cause: contracts.DelayDeferred, Reason: o.Deferred.Reason, Since: o.Deferred.Since}
	case deferral != nil: // The reason may name another filer's recipient.
		return &contracts.Delay{Cause: contracts.DelayDeferred, Reason: "an earlier message on this channel is deferred", Since: deferral.Since}
	default:
		return nil
	}
}

// Reach records whether the built-in worker can reach a platform's provider.
type Reach struct {
	Problem string         // empty if it can
	Teams   record.TeamSet // those of the message that it tried to send
}

// Changes reports whether the command would change h at the time now.
func (c Reach) Changes(h Health, now time.Time) bool {
	return c.Problem != h.Down.Reason && (c.Problem == "" || h.Down.Reason == "" || now.Sub(h.DownNoted) >= noteEvery)
}

func (c Reach) apply(st *step) error { //nolint:unparam // other commands refuse
	h := st.Health
	switch {
	case !c.Changes(*h, st.now):
		return nil
	case c.Problem == "":
		h.Down, h.DownNoted = Trouble{}, time.Time{}
	default:
		h.Down, h.DownNoted = Trouble{c.Problem, cmp.Or(h.Down.Since, st.now), c.Teams}, st.now
	}
	st.emitHealth("")
	return nil
}

// Resume lets a stopped platform try one message. The failures still count, so one more stops it again.
type Resume struct {
	By contracts.Principal

	// Implied is set if the person did not ask for this, but sent a message again. That ends neither a
	// rest, nor a stop that followed an earlier Resume.
	Implied bool
}

func (c Resume) apply(st *step) error { //nolint:unparam // other commands refuse
	h := st.Health
	switch resting := h.Trial == "" && st.now.Before(h.RestUntil); {
	case !c.Implied && (h.Stopped || resting):
		h.RestUntil = time.Time{}
	case !h.Stopped || h.Failures > maxFailures:
		return nil
	}
	h.Stopped = false
	st.emitHealth(c.By.Name)
	return nil
}

// failed records that the obligation's send failed temporarily, or has an unknown outcome.
func (st *step) failed(reason string, retryAfter time.Duration) {
	h, o := st.Health, st.Obligation
	asked := stamp(st.now.Add(retryAfter))
	if h.Failures > 0 && h.Trial != o.ID {
		// This send was under way when another one failed, or this is a repeat of the command.
		if retryAfter > 0 && asked.After(h.RestUntil) {
			h.RestUntil, h.Trial = asked, ""
			st.emitHealth("")
		}
		return
	}
	if h.Failures == 0 {
		h.Failed.Since = st.now
	}
	h.Failures++
	h.Failed.Reason, h.Trial, h.Stopped = reason, "", h.Failures >= maxFailures
	h.Failed.Teams = record.SetOf(o.Teams)
	rest := st.Platforms[h.Platform].Rest
	switch {
	case h.Stopped:
		rest = 0
		st.noticeStopped()
	case h.Failures > 1:
		rest *= secondRest
	}
	h.RestUntil = stamp(st.now.Add(max(rest, retryAfter)))
	st.emitHealth("")
}

// endTrial ends the trial, if the obligation is the trial. If the provider answered it properly, even with
// a refusal of this message, the trouble is over. Any other send began before the failure, and proves nothing.
func (st *step) endTrial(answered bool) {
	h := st.Health
	if h == nil || h.Trial != st.Obligation.ID {
		return
	}
	h.Trial, h.RestUntil = "", time.Time{}
	if answered {
		h.Failures, h.Failed = 0, Trouble{}
	}
	st.emitHealth("")
}

func (st *step) emitHealth(by string) {
	h := st.Health
	st.changed[h] = true
	id := HealthID(h.Platform)
	st.change.Effects = append(st.change.Effects, Effect{Of: id, Effect: record.Effect{Event: &record.Event{
		Type: contracts.EventPlatformChanged, Subject: id,
		Data: contracts.EventData{Owner: Service, By: by, Platform: h.Platform, State: string(h.Status(Backlog{Waiting: 1}, st.now).State)},
	}}})
}
