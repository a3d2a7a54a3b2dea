package cli_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// startDemo starts the demo, and returns a function that runs a command as its admin.
func startDemo(t *testing.T) (demo process, admin func(args ...string) result) {
	t.Helper()
	demo = start(t, rig.Command(t, rig.Binary, "demo", "--json"))
	var printed struct{ Data string }
	rig.Eventually(t, "the demo prints its folder", func() bool { return json.Unmarshal([]byte(demo.Stdout.String()), &printed) == nil })
	return demo, func(args ...string) result {
		return run(t, rig.Command(t, rig.Binary, append(args, "--data", printed.Data, "--as", "admin")...))
	}
}

func TestTheDemosPaymentsServicePaysOnlyWhatWasApproved(t *testing.T) {
	t.Parallel()
	demo, admin := startDemo(t)
	demo.Await("403 Forbidden: a refund needs a proof")

	requests := decode[contracts.Page[contracts.Request]](t, admin("list", "--json").exits(0).Stdout).Items
	refund := requests[slices.IndexFunc(requests, func(r contracts.Request) bool { return r.Action == "refund" })]
	admin("approve", refund.ID, "--digest", refund.Digest, "--edit", refundOf(40000)).exits(1).says("500 EUR at most")
	admin("approve", refund.ID, "--digest", refund.Digest, "--edit", refundOf(300)).exits(0)
	demo.Await("already_redeemed")
	admin("show", refund.ID).exits(0).prints("Redeemed      by payments")

	demo.Signal(syscall.SIGINT)
	log := demo.wait().exits(0).Stderr
	same(t, "payments", regexp.MustCompile(`200 OK: .*`).FindAllString(log, -1), "200 OK: paid "+refundOf(300))
}

func TestTheDemosCodingAgentStopsAtItsCapUntilAPersonDecides(t *testing.T) {
	t.Parallel()
	for verb, outcome := range map[string][2]string{"approve": {"has finished its 8 model calls", "6.16"}, "reject": {"stops after 6 of its 8", "4.62"}} {
		demo, admin := startDemo(t)
		demo.Await("4.62 of 5 USD spent")
		requests := decode[contracts.Page[contracts.Request]](t, admin("list", "--json").exits(0).Stdout).Items
		topUp := requests[slices.IndexFunc(requests, func(r contracts.Request) bool { return r.Origin == contracts.TopUpOrigin })]
		admin(verb, topUp.ID, "--digest", topUp.Digest).exits(0)
		demo.Await(outcome[0])
		rig.Eventually(t, "the calls are counted", func() bool {
			return strings.Contains(admin("budget", "show", "team").Stdout, "Spent         "+outcome[1]+" USD")
		})
		demo.Signal(syscall.SIGINT)
		demo.wait().exits(0)
	}
}
