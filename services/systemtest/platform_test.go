package systemtest

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

// backlog approves n messages while their provider is down, each on a channel of its own.
func (w *desk) backlog(platform string, provider standin.Server, n int) (ids []string) {
	w.Helper()
	provider.Down()
	for i := range n {
		ids = append(ids, w.release(draft(contracts.Destination{Platform: platform, Channel: fmt.Sprintf("c%d@example.com", i)}, "Hello.")))
	}
	return ids
}

// comesBack ends an outage. It restarts the server, so that the worker does not wait out its backoff.
// The provider returns while the server is stopped, so that the stop cannot interrupt a send.
func (w *desk) comesBack(provider standin.Server) {
	w.stop()
	provider.Up()
	w.restart(0)
}

func (w *desk) platform(name string) contracts.PlatformStatus {
	w.Helper()
	all := got(w.reviewer.ListPlatforms(w.ctx, contracts.ListPlatformsInput{}))(w).Items
	return all[slices.IndexFunc(all, func(s contracts.PlatformStatus) bool { return s.Name == name })]
}

func (w *desk) awaitStop(name string) contracts.PlatformStatus {
	w.Helper()
	w.eventually("the platform has stopped", func() bool { return w.platform(name).State == contracts.PlatformStopped })
	return w.platform(name)
}

func (w *desk) needingAttention() int {
	w.Helper()
	return len(w.obligations(contracts.ListObligationsInput{Attention: true}))
}

func TestABadHourUsesUpThreeApprovalsAndThenWaitsForAPerson(t *testing.T) {
	type hour struct {
		to          contracts.Destination
		begin       func(*desk)
		spent, says string
		replicas    int
	}
	status := func(code int) func(*desk) { return func(w *desk) { w.hook.AnswerWith(standin.Reply(code, "")) } }
	together(t, map[string]hour{
		"429":                 {to: byHook, begin: status(http.StatusTooManyRequests), spent: "closed failed failed", says: "429"},
		"503":                 {to: byHook, begin: status(http.StatusServiceUnavailable), spent: "approved unknown", says: "503"},
		"503 on two replicas": {to: byHook, begin: status(http.StatusServiceUnavailable), spent: "approved unknown", says: "503", replicas: 1},
		"451 after the content": {to: byMail, spent: "closed failed failed", says: "451", begin: func(w *desk) {
			w.mail.ReplyWith(func(command, _ string) int { return map[string]int{"DATA": 451}[command] })
		}},
	}, func(t *testing.T, c hour) {
		w := startDesk(t, "internal: {platform: slack, channel: C0OPS}")
		name, provider := c.to.Platform, w.provider(c.to)
		ids := w.backlog(name, provider, 12)
		c.begin(w)
		w.comesBack(provider)
		for range c.replicas {
			w.startApart("delivery")
		}
		stopped := w.awaitStop(name)
		w.contains(stopped.Reason, c.says)
		w.same([]int{stopped.Failures, stopped.Waiting, w.needingAttention()}, []int{3, 9, 3})
		w.contains(w.hasState(ids[2], c.spent).Notices[1].Text, "The platform "+name+" has stopped sending")
		w.same(w.hasState(ids[3], "approved").Delay.Cause, contracts.DelayPlatformStopped)

		if c.replicas == 0 {
			w.restart(24 * time.Hour)
			w.same(w.platform(name).State, contracts.PlatformStopped)
		}
		w.is(failure(w.agent.ResumePlatform(w.ctx, name)), client.ErrForbidden)
		got(w.reviewer.ResumePlatform(w.ctx, name))(w)
		w.settles(ids[3], c.spent)
		w.same(w.awaitStop(name).Waiting, 8)

		w.hook.AnswerWith(nil)
		w.mail.ReplyWith(func(string, string) int { return 0 })
		got(w.reviewer.ResumePlatform(w.ctx, name))(w)
		for _, id := range ids[4:] {
			w.settles(id, "sent delivered")
		}
		w.same(len(got(w.reviewer.ListPlatforms(w.ctx, contracts.ListPlatformsInput{Attention: true}))(w).Items), 0)
	})
}

func TestAPlatformRestsForAsLongAsItsProviderAsks(t *testing.T) {
	w := newDesk(t, "")
	ids := w.backlog("hook", w.hook, 5)
	w.hook.AnswerWith(standin.Reply(http.StatusTooManyRequests, "", "Retry-After", "3600"))
	w.comesBack(w.hook)
	w.settles(ids[0], "closed failed failed")
	w.hook.AnswerWith(nil)
	until := w.clock.Now().Add(time.Hour)
	w.same(w.platform("hook").Until.Equal(until), true)
	undecided := w.file(draft(byHook, "A draft says why it would wait, too."))
	w.same([]any{undecided.Delay.Cause, undecided.Delay.Until.Equal(until)}, []any{contracts.DelayPlatformResting, true})

	w.restart(time.Hour - time.Minute)
	w.settles(w.release(draft(byMail, "Another platform carries on.")), "sent delivered")
	w.clock.Advance(time.Minute)
	for _, id := range ids[1:] {
		w.same(w.settles(id, "sent delivered").Claim.BeganAt.Equal(until), true)
	}
	w.same(w.platform("hook").State, contracts.PlatformReady)
}

func TestMessagesThatWereUnderWayTogetherCountAsOneFailure(t *testing.T) {
	w := newDesk(t, "  eight: {$hook, concurrency: 8, rest: 10ms}")
	ids := w.backlog("eight", w.hook, 12)
	var arrived atomic.Int32
	all := make(chan struct{})
	w.hook.AnswerWith(func(rw http.ResponseWriter, _ *http.Request) {
		switch n := arrived.Add(1); {
		case n == 1 || n > 9:
			return
		case n == 9:
			close(all)
		}
		<-all
		rw.WriteHeader(http.StatusTooManyRequests)
	})
	w.comesBack(w.hook)
	w.settles(ids[11], "sent delivered")
	w.eventually("the eight have failed", func() bool { return w.needingAttention() == 8 })
}

func TestAProviderThatAllowsFewerConnectionsUsesUpFewApprovals(t *testing.T) {
	w := newDesk(t, "")
	ids := w.backlog("mail", w.mail, 20)
	var open, announced atomic.Int32
	crowded := make(chan struct{})
	crowd := sync.OnceFunc(func() { close(crowded) })
	w.mail.ReplyWith(func(command, _ string) int {
		switch command {
		case "MAIL":
			open.Add(1)
			announced.Add(1)
		case "DATA":
			if announced.Load() > 1 { // The first round after the first message has three at once.
				if open.Load() == 3 {
					crowd()
				}
				<-crowded
			}
			if open.Add(-1) >= 2 {
				return 432
			}
		}
		return 0
	})
	w.comesBack(w.mail)
	for _, id := range ids {
		got(w.admin.WaitObligation(w.ctx, id, time.Minute))(w)
	}
	w.same([]int{w.needingAttention(), len(w.mail.Received())}, []int{1, 19})
}

func TestARefusalOfOneMessageDoesNotRestThePlatform(t *testing.T) {
	w := newDesk(t, "")
	ids := w.backlog("hook", w.hook, 5)
	w.hook.Behave(standin.Refuse)
	w.comesBack(w.hook)
	for _, id := range ids {
		w.settles(id, "closed failed failed")
	}
	w.same([]any{w.platform("hook").State, w.platform("hook").Failures}, []any{contracts.PlatformReady, 0})
}

func TestATemporaryRefusalBeforeTheContentUsesUpNoApproval(t *testing.T) {
	type refusal struct {
		command string
		cause   contracts.DelayCause
	}
	together(t, map[string]refusal{
		"of the sender":     {"MAIL", contracts.DelayPlatformDown},
		"of each recipient": {"RCPT", contracts.DelayDeferred},
	}, func(t *testing.T, c refusal) {
		w := startDesk(t, "")
		ids := w.backlog("mail", w.mail, 5)
		var refusals atomic.Int32
		w.mail.ReplyWith(func(command, _ string) int {
			if command == c.command && refusals.Add(1) > 0 {
				return 451
			}
			return 0
		})
		w.clock.Advance(time.Minute) // after which an outage's reason is brought up to date
		w.comesBack(w.mail)
		w.eventually("more than three were refused", func() bool { return refusals.Load() > 3 })
		delay := w.hasState(ids[0], "approved").Delay
		w.same(delay.Cause, c.cause)
		w.contains(delay.Reason, "451")

		w.mail.ReplyWith(func(string, string) int { return 0 })
		for _, id := range ids {
			w.same(w.settles(id, "sent delivered").Delay, (*contracts.Delay)(nil))
		}
		w.same([]any{len(w.mail.Received()), w.platform("mail").State}, []any{5, contracts.PlatformReady})
	})
}

func TestAGreylistedRecipientHoldsUpJustItsChannel(t *testing.T) {
	w := newDesk(t, "")
	ids := w.backlog("mail", w.mail, 4)
	behind := w.release(draftFor("Globex", contracts.Destination{Platform: "mail", Channel: "c0@example.com"}, "Second."))
	var asked atomic.Int32
	w.mail.ReplyWith(func(_, address string) int {
		if address == "c0@example.com" && asked.Add(1) > 0 {
			return 450
		}
		return 0
	})
	w.comesBack(w.mail)
	for _, id := range ids[1:] {
		w.settles(id, "sent delivered")
	}
	w.eventually("it was asked again", func() bool { return asked.Load() > 1 })
	w.same([]any{w.history(ids[0]), w.platform("mail").State}, []any{"filed approved deferred", contracts.PlatformReady})
	w.same(w.hasState(behind, "approved").Delay.Cause, contracts.DelayDeferred)
	w.clock.Advance(15 * time.Minute)
	status := w.platform("mail")
	w.same([]any{status.State, status.Deferred, status.Waiting}, []any{contracts.PlatformDeferring, 1, 2})
	w.contains(status.Reason, "450", "c0@example.com")

	w.mail.ReplyWith(func(string, string) int { return 0 })
	w.settles(behind, "sent delivered")
	w.expectTexts(onChannel("c0@example.com", w.mail), "Hello.", "Second.")
}

func TestAPlatformSendsAsManyAtOnceAsItsConcurrency(t *testing.T) {
	together(t, map[string]int{"mail": 3, "two": 2}, func(t *testing.T, limit int) {
		w := startDesk(t, "  two: {$mail, concurrency: 2}")
		name := map[int]string{3: "mail", 2: "two"}[limit]
		ids := w.backlog(name, w.mail, 1+3*limit)
		var mu sync.Mutex
		var seen, open, most int
		full := sync.NewCond(&mu)
		w.mail.ReplyWith(func(command, _ string) int {
			mu.Lock()
			defer mu.Unlock()
			switch command {
			case "MAIL":
				open++
				most = max(most, open)
			case "DATA": // The first goes alone. Each of the others waits until its round is full.
				seen++
				for mine := seen; (mine+limit-2)/limit*limit >= seen; {
					full.Wait()
				}
				full.Broadcast()
				open--
			}
			return 0
		})
		w.comesBack(w.mail)
		for _, id := range ids {
			w.settles(id, "sent delivered")
		}
		mu.Lock()
		defer mu.Unlock()
		w.same(most, limit)
	})
}

func TestAPlatformKeepsToItsRateAcrossARestart(t *testing.T) {
	w := newDesk(t, "  slow: {$hook, rate: 1/h}")
	ids := w.backlog("slow", w.hook, 2)
	w.comesBack(w.hook)
	first := w.settles(ids[0], "sent delivered").Claim.BeganAt
	w.restart(30 * time.Minute)
	w.settles(w.release(draft(byHook, "Another platform carries on.")), "sent delivered")
	w.hasState(ids[1], "approved")
	w.clock.Advance(30 * time.Minute)
	w.same(w.settles(ids[1], "sent delivered").Claim.BeganAt.Sub(first), time.Hour)
}

func TestAPlatformsSendByClosesADraftAndFreesItsPlace(t *testing.T) {
	w := newDesk(t, "  brief: {$hook, send_by: 1h}", func(cfg *services.Config) { cfg.MaxOpenDrafts = 2 })
	to := contracts.Destination{Platform: "brief", Channel: "customer"}
	own := draftFor("Globex", to, "The filer's own time wins.")
	own.SendBy = w.clock.Now().Add(2 * time.Hour)
	lapsing, lasting := w.file(draft(to, "Hello.")), w.file(own)
	w.same(lapsing.SendBy.Sub(lapsing.CreatedAt), time.Hour)
	w.is(failure(w.agent.File(w.ctx, draft(byHook, "No room."))), client.ErrCapacityExceeded)

	w.clock.Advance(time.Hour)
	w.same(w.file(draft(to, "In the same slot.")).Refiled, false)
	w.hasState(lapsing.ID, "closed send_by_passed")
	w.hasState(lasting.ID, "drafted")
	w.eventually("the request has left the queue", func() bool { return w.review(lapsing).State == contracts.StateSuperseded })
	w.same(w.needingAttention(), 0)
}

func TestAnApprovalThatWasOnItsWayAtSendByNeedsAttention(t *testing.T) {
	w := newDesk(t, "  brief: {$hook, send_by: 1h}")
	f := w.file(draft(contracts.Destination{Platform: "brief", Channel: "customer"}, "Filed."))
	resume := w.pause("delivery-answer")
	got(w.reviewer.Decide(w.ctx, w.edited(f, func(c *contracts.DraftContent) { c.Text = "Edited." })))(w)
	w.clock.Advance(time.Hour)
	w.hasState(f.ID, "closed send_by_passed")
	resume()
	w.eventually("it needs attention", func() bool { return w.needingAttention() == 1 })
	w.same(len(w.hook.Received()), 0)

	again := got(w.reviewer.SendAgain(w.ctx, contracts.SendAgainInput{ID: f.ID}))(w)
	w.same([]any{warnings(again), again.SendBy.Sub(again.CreatedAt)}, []any{"[copy_of_edit send_by_passed]", time.Hour})
	w.expectTexts(w.hook.Await(1), "Edited.")
}
