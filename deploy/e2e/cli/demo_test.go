package cli_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"syscall"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestTheDemosPaymentsServicePaysOnlyWhatWasApproved(t *testing.T) {
	t.Parallel()
	demo := start(t, rig.Command(t, rig.Binary, "demo", "--json"))
	var printed struct{ Data string }
	rig.Eventually(t, "the demo prints its folder", func() bool { return json.Unmarshal([]byte(demo.Stdout.String()), &printed) == nil })
	admin := func(args ...string) result {
		return run(t, rig.Command(t, rig.Binary, append(args, "--data", printed.Data, "--as", "admin")...))
	}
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
