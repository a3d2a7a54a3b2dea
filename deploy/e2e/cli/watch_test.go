package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// subjects returns the ids that the events of a watch --json are about.
func (r result) subjects() (ids []string) {
	r.t.Helper()
	for line := range strings.Lines(r.Stdout) {
		ids = append(ids, decode[contracts.Event](r.t, line).Subject)
	}
	return ids
}

func TestWatchPrintsEventsAsTheyHappen(t *testing.T) {
	for _, over := range []string{"HTTP", "NATS"} {
		t.Run(over, func(t *testing.T) {
			w := newWorld(t)
			url := map[string]string{"HTTP": w.HTTP, "NATS": w.NATS}[over]
			all := w.start("admin", "watch", "--url", url)
			own := w.start("agent", "watch", "approval.requested", "--url", url, "--json", "--count", "2")
			all.Await("Watching.")
			own.Await("Watching.")

			admins := rig.Got(w.admin.Open(t.Context(), contracts.OpenInput{Title: "Mine?"}))(t).ID
			all.Await(admins + "  owner=admin\n")
			first := w.open(contracts.OpenInput{}).ID
			w.approve(first)
			all.Await("approval.approved           " + first + "  owner=agent by=admin\n")
			second := w.open(contracts.OpenInput{}).ID

			same(t, "the agent's events", own.wait().exits(0).subjects(), first, second)
			all.Signal(os.Interrupt)
			all.wait().exits(0)
		})
	}
}

func TestADurableWatchCarriesOnWhereItStopped(t *testing.T) {
	w := newWorld(t)
	watch := []string{"watch", "approval.requested", "--durable", "inbox", "--json"}
	var ids []string
	for range 3 {
		ids = append(ids, w.open(contracts.OpenInput{}).ID)
	}
	same(t, "the first watch", w.run("agent", append(watch, "--count", "1")...).exits(0).subjects(), ids[0])
	same(t, "the second", w.run("agent", append(watch, "--count", "2")...).exits(0).subjects(), ids[1:]...)

	p := w.start("agent", watch...)
	p.Await("Watching")
	live := w.open(contracts.OpenInput{}).ID
	p.Await(live)
	p.Signal(os.Interrupt)
	same(t, "the third", p.wait().exits(0).subjects(), live)

	missed := w.open(contracts.OpenInput{}).ID
	same(t, "the fourth", w.run("agent", append(watch, "--count", "1")...).exits(0).subjects(), missed)
}

func TestWatchSaysWhyItCannot(t *testing.T) {
	w := newWorld(t)
	w.run("agent", "watch", "approval/expired").exits(1).says("<service>.<event>.<owner>")
	w.run("agent", "watch", "approval.*.admin").exits(1).says("only its own events")
	run(t, bare(t, "watch", "--durable", "inbox", "--url", w.HTTP, "--token", w.Token("agent"))).exits(1).says("nats://")
}

func TestAWatchFailsWhenItsPrincipalIsRevoked(t *testing.T) {
	w := newWorld(t)
	watches := []process{
		w.start("host", "watch", "--url", w.HTTP),
		w.start("host", "watch", "--url", w.NATS),
		w.start("host", "watch", "--durable", "all"),
	}
	for _, p := range watches {
		p.Await("Watching")
	}
	id := w.open(contracts.OpenInput{}).ID
	for _, p := range watches {
		p.Await(id)
	}
	w.run("admin", "principal", "revoke", "host").exits(0)
	for _, p := range watches {
		p.wait().exits(1).says("unauthenticated")
	}
}
