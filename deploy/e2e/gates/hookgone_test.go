package gates_test

import (
	"cmp"
	"os"
	"syscall"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestTheHookResumesNothingForAClientThatIsGone(t *testing.T) {
	const reason = "the Claude Code session ended while the call was waiting"
	w := newWorld(t)
	for _, approved := range []bool{false, true} {
		client, output, err := os.Pipe()
		rig.Must(t, err)
		hook := w.hook(bash("make"))
		hook.Stdout = output
		rig.Must(t, hook.Start())
		rig.Must(t, output.Close())
		r := w.next()

		// The hook is paused, so that it finds the approval and the closed pipe at the same moment.
		rig.Must(t, hook.Process.Signal(syscall.SIGSTOP))
		rig.Must(t, client.Close())
		if approved {
			w.approve(r)
		}
		rig.Must(t, hook.Process.Signal(syscall.SIGCONT))
		var ending *contracts.Cancellation
		rig.Eventually(t, "the request's run ends", func() bool {
			r = w.get(r.ID)
			ending = cmp.Or(r.Voided, r.Cancellation)
			return ending != nil || !r.ResumedAt.IsZero()
		})
		if !r.ResumedAt.IsZero() {
			t.Fatal("the request was resumed")
		}
		equal(t, "the reason", ending.Reason, reason)
		_ = hook.Wait() // The exit status is checked below.
		equal(t, "the exit status", hook.ProcessState.ExitCode(), 2)
	}
}
