//go:build packages

package conformance

import (
	"os"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
)

const python = "../../../pkg/python/.venv/bin/python"

// packages has the drivers of the libraries that derive a call's key, and that have cursors for events.
var packages = []driver{
	{"python", []string{python, "../../../pkg/python/tests/driver.py", "sync"}},
	{"python-async", []string{python, "../../../pkg/python/tests/driver.py", "async"}},
	{"typescript", []string{"node", "../../../pkg/typescript/build/test/driver.js"}},
}

func init() { drivers = append(drivers, packages...) }

func TestACallWithoutAKeyIsFoundAgainAfterACrash(t *testing.T) {
	forEach(t, packages, func(w *world) {
		w.openShop()
		w.crashAndRunAgain(job{Do: "gate", Action: "refund", Content: refund("400")}, "acted "+refund("400"))

		allowed := job{Do: "gate", Action: "refund", Content: refund("5")}
		w.same(w.lines(w.start("agent", allowed))[0], "acted "+refund("5"))
		w.prints(w.start("agent", allowed), "failed already_resumed")
	})
}

func TestTheSameCallIsAskedAgainIfItWasMeantTwiceOrReleasedNothing(t *testing.T) {
	forEach(t, packages, func(w *world) {
		j := deploy
		j.Key = ""
		p := w.start("agent", j)
		w.relay.awaitWait(w, 0)
		p.Signal(os.Interrupt)
		w.prints(p, "interrupted")

		p = w.start("agent", j)
		w.decide(contracts.DecideInput{Verdict: contracts.Reject})
		w.prints(p, "failed rejected")

		j.Times = 2
		p = w.start("agent", j)
		w.approve()
		w.approve()
		w.prints(p, deployed, deployed)
		w.same(len(w.requests("")), 4)
	})
}

func TestAGateWorksWithoutRulesAndWithAKeyOfAnyLength(t *testing.T) {
	forEach(t, packages, func(w *world) {
		j := job{Do: "gate", Action: "refund", Content: refund("400"), Key: strings.Repeat("call_é", 500)}
		p := w.start("agent", j)
		w.same([]any{w.pending().Title, string(w.pending().Content)}, []any{"Run refund?", refund("400")})
		w.approve()
		w.prints(p, "acted "+refund("400"))
		w.prints(w.start("agent", j), "failed already_resumed")
	})
}

func TestAMessageWithoutAKeyIsNotSentTwice(t *testing.T) {
	forEach(t, packages, func(w *world) {
		j := job{Do: "send", Text: "Hello"}
		p := w.start("agent", j)
		w.approve()
		w.prints(p, "sent Hello")
		w.prints(w.start("agent", j), "sent Hello")
		w.same([]int{len(w.hook.Received()), len(w.requests(""))}, "[1 1]")
	})
}

func TestAnotherProcessGoesOnFromACursor(t *testing.T) {
	forEach(t, packages, func(w *world) {
		j := job{Do: "follow", Filter: "approval.expired", Times: 1}
		p := w.start("agent", j)
		p.Await("ready")
		w.expire()
		j.Cursor = strings.TrimPrefix(w.lines(p)[2], "cursor ")
		missed := w.expire()
		w.same(w.lines(w.start("agent", j))[1], "event "+missed)
	})
}

func TestAnErasureDoesNotLetACallWithoutAKeyRunAgainAtOnce(t *testing.T) {
	forEach(t, packages, func(w *world) {
		w.openShop()
		allowed := job{Do: "gate", Action: "refund", Content: refund("5"), About: "order"}
		send := job{Do: "send", Text: "Hello", About: "1234567890123456789"}
		proof := strings.TrimPrefix(w.lines(w.start("agent", allowed))[1], "proof ")
		w.prints(w.start("host", job{Do: "redeem", Action: "refund", Proof: proof}), "acted "+refund("5"))
		p := w.start("agent", send)
		w.approve()
		w.prints(p, "sent Hello")

		w.erase(send.About)
		for _, r := range w.requests("") {
			w.same(r.ErasedAt.IsZero(), false)
		}
		w.prints(w.start("agent", allowed), "failed already_resumed")
		w.prints(w.start("agent", send), "failed gone")
		w.same([]int{len(w.hook.Received()), len(w.requests(""))}, "[1 2]")
	})
}

func TestACallWithoutAKeyAsksAgainIfItsErasedRequestReleasedNothing(t *testing.T) {
	forEach(t, packages, func(w *world) {
		j := deploy
		j.Key, j.About = "", "customer 7"
		p := w.start("agent", j)
		w.relay.awaitWait(w, 0)
		p.Signal(os.Kill)
		p.Wait()
		w.decide(contracts.DecideInput{Verdict: contracts.Reject})
		w.erase(j.About)

		p = w.start("agent", j)
		w.approve()
		w.prints(p, deployed)
	})
}

func TestCallsWithoutAKeyMeetOnOneNewKeyAfterRetiredOnes(t *testing.T) {
	forEach(t, packages, func(w *world) {
		ask, send := deploy, job{Do: "send", Text: "Hello"}
		ask.Key, ask.Times = "", 3
		p := w.start("agent", ask)
		for range ask.Times {
			w.approve()
		}
		w.prints(p, deployed, deployed, deployed)
		p = w.start("agent", send)
		w.approve()
		w.prints(p, "sent Hello")
		w.server.RetireRequests()
		w.admin = w.server.Connect(w.server.HTTP, "admin")

		ask.Times = 1
		first, second := w.start("agent", ask), w.start("agent", ask)
		first.Await("Waiting for a person")
		second.Await("Waiting for a person")
		w.approve()
		both := strings.Join(append(w.lines(first), w.lines(second)...), "\n")
		w.same([]int{strings.Count(both, deployed), strings.Count(both, "failed already_resumed")}, "[1 1]")

		p = w.start("agent", send)
		w.approve()
		w.prints(p, "sent Hello")
		w.prints(w.start("agent", send), "sent Hello")
		w.same([]int{len(w.hook.Received()), len(w.requests(""))}, "[2 2]")
	})
}
