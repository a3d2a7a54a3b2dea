package gates_test

import (
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func (w *world) erase(in contracts.EraseInput) {
	w.t.Helper()
	erasure := rig.Got(w.Connect(w.HTTP, "admin").Erase(w.t.Context(), in))(w.t)
	equal(w.t, "something was erased", len(erasure.Records) > 0, true)
}

func TestTheKeyOfAnErasedRequestRunsNeitherACommandNorAToolUseAgain(t *testing.T) {
	w := newWorld(t)
	flags := []string{"--key", "job-1", "--data-subject", "customer 7"}
	p := rig.Start(t, w.exec(flags...))
	w.approve(w.next())
	exits(t, p.Wait(), 0)
	w.erase(contracts.EraseInput{DataSubject: "customer 7"})
	exits(t, rig.Run(t, w.exec(flags...)), 124, "erased or retired")
	w.ran("job")

	input, rules := bash("make"), "--rules="+rig.File(t, "rules.yaml", hookRules)
	p = rig.Start(t, w.hook(input, rules))
	r := w.next()
	w.approve(r)
	answers(t, p.Wait(), "allow")
	w.erase(contracts.EraseInput{ID: r.ID})
	answers(t, rig.Run(t, w.hook(input, rules)), "deny", "may already have run")
	equal(t, "requests", len(w.requests()), 2)
}

func TestTheProxyAsksAgainAfterAnErasedOrRetiredRequest(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	c, r := s.call("refund", `{}`), w.next()
	w.approve(r)
	c.succeeds("done")
	w.erase(contracts.EraseInput{ID: r.ID})

	c, r = s.call("refund", `{}`), w.next()
	c.timeOut()
	w.reject(r, "nobody collects this")
	w.erase(contracts.EraseInput{ID: r.ID})

	c, r = s.call("refund", `{}`), w.next()
	w.ran("refund {}")
	w.approve(r)
	c.succeeds("done")
	s.end()

	w.RetireRequests()
	w.reviewer = w.Connect(w.HTTP, "reviewer")
	c = w.proxy().call("refund", `{}`)
	w.approve(w.next())
	c.succeeds("done")
	w.ran("refund {}", "refund {}", "refund {}")
}
