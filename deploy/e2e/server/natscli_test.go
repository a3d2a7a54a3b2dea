package server

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

const natsCLIVersion = "0.5.0"

func TestTheStockNATSCLIDecidesAndHearsExpiries(t *testing.T) {
	t.Parallel()
	program, err := exec.LookPath("nats")
	if err != nil || !strings.Contains(succeed(t, rig.Command(t, program, "--version")), natsCLIVersion) {
		t.Fatalf("this test needs the nats CLI v%s on PATH; run `make test`, which builds it", natsCLIVersion)
	}
	s, config := rig.Serve(t, highLimits...), "XDG_CONFIG_HOME="+t.TempDir()
	for name, kind := range map[string]string{"ana": "operator", "bot": "agent"} {
		add := s.As("admin", "principal", "add", name, "--kind", kind, "--save", "--nats-context", name)
		add.Env = append(add.Env, config)
		succeed(t, add)
	}
	nats := func(t *testing.T, context string, args ...string) *exec.Cmd {
		cmd := rig.Command(t, program, append([]string{"--context", context, "--timeout", rig.WaitLimit.String()}, args...)...)
		cmd.Env = append(cmd.Env, config)
		return cmd
	}
	bot := s.Connect(s.HTTP, "bot")
	open := func(t *testing.T, timeoutMS int64) *contracts.Request {
		return rig.Got(bot.Open(t.Context(), contracts.OpenInput{Title: "Deploy?", TimeoutMS: timeoutMS}))(t)
	}
	const decide = "countersign.v1.cmd.approval.decide.ana"

	t.Run("pub decides", func(t *testing.T) {
		r := open(t, 0)
		succeed(t, nats(t, "ana", "pub", decide, string(rig.Got(json.Marshal(approval(r)))(t))))
		if r = rig.Got(bot.Wait(t.Context(), r.ID, time.Minute))(t); r.State != contracts.StateApproved || r.Decision.By != "ana" {
			t.Errorf("got %s, want an approval by ana", printable(r))
		}
	})

	t.Run("request decides, and is answered", func(t *testing.T) {
		r := open(t, 0)
		request := func(verdict string) contracts.Reply[contracts.Request] {
			body := `{"id":"` + r.ID + `","verdict":"` + verdict + `","digest":"` + r.Digest + `"}`
			return decode[contracts.Reply[contracts.Request]](t, succeed(t, nats(t, "ana", "request", "--raw", decide, body)))
		}
		if reply := request("reject"); reply.Result == nil || reply.Result.State != contracts.StateRejected {
			t.Errorf("got %s, want a rejected request", printable(reply))
		}
		if reply := request("approve"); reply.Error == nil || reply.Error.Code != contracts.AlreadyResolved {
			t.Errorf("got %s, want the problem %s", printable(reply), contracts.AlreadyResolved)
		}
	})

	t.Run("consumer next gets the expiries that nobody listened to", func(t *testing.T) {
		succeed(t, nats(t, "bot", "request", "countersign.v1.cmd.identity.subscribe.bot", `{"name":"expiries","filter":"approval.expired"}`))
		var expired []string
		for range 2 {
			expired = append(expired, rig.Got(bot.Wait(t.Context(), open(t, 1).ID, time.Minute))(t).ID)
		}
		for _, id := range expired {
			next := nats(t, "bot", "consumer", "next", "--raw", "COUNTERSIGN_EVENTS", "bot~expiries")
			mustBeAnExpiry(t, succeed(t, next), id)
		}
		rig.Eventually(t, "both are acknowledged", func() bool {
			info := succeed(t, nats(t, "bot", "consumer", "info", "--json", "COUNTERSIGN_EVENTS", "bot~expiries"))
			return decode[jetstream.ConsumerInfo](t, info).AckFloor.Consumer == 2
		})
	})

	t.Run("sub hears an expiry", func(t *testing.T) {
		sub := rig.Start(t, nats(t, "bot", "sub", "--raw", "--count", "1", "countersign.v1.events.approval.expired.bot"))
		// It gives no sign of having subscribed, so requests expire until it hears one.
		var opened []string
		rig.Eventually(t, "nats sub hears an expiry", func() bool {
			opened = append(opened, open(t, 1).ID)
			return sub.Ended()
		})
		mustBeAnExpiry(t, sub.Wait().Stdout, opened...)
	})
}

func mustBeAnExpiry(t *testing.T, printed string, of ...string) {
	t.Helper()
	if e := decode[contracts.Event](t, printed); e.Type != contracts.EventExpired || !slices.Contains(of, e.Subject) {
		t.Errorf("got %s, want the expiry of one of %v", printed, of)
	}
}
