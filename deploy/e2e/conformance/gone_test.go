package conformance

import (
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// erase erases the records about a person, and checks that there were some.
func (w *world) erase(subject string) {
	w.Helper()
	erasure := rig.Got(w.admin.Erase(w.Context(), contracts.EraseInput{DataSubject: subject}))(w)
	w.same(len(erasure.Records) > 0, true)
}

func TestAKeyThatNamedAnErasedRecordReleasesNothing(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		ask, send := deploy, job{Do: "send", Text: "Hello", Key: "greeting", About: "customer 7"}
		ask.About = send.About
		p := w.start("agent", ask)
		w.approve()
		w.prints(p, deployed)
		p = w.start("agent", send)
		w.approve()
		w.prints(p, "sent Hello")

		w.erase("Customer 7")
		w.prints(w.start("agent", ask), "failed gone")
		w.prints(w.start("agent", send), "failed gone")
		w.same([]int{len(w.hook.Received()), len(w.requests(""))}, "[1 2]")
	})
}
