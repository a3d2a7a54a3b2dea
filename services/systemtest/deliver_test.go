package systemtest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func TestDeliverRecordsWhatItsSenderKnows(t *testing.T) {
	type outcome struct {
		coordinate string
		err        error
		want, says string
	}
	outcomes := map[string]outcome{
		"delivered":       {"message 1", nil, "sent delivered", ""},
		"not sent":        {"", fmt.Errorf("%w: no such user", client.ErrNotSent), "closed failed failed", "no such user"},
		"an error":        {"", errors.New("it timed out"), "approved unknown", "it timed out"},
		"an odd error":    {"", errors.New("\xff\x00" + strings.Repeat("é", 9000)), "approved unknown", "éé"},
		"no coordinate":   {"", nil, "approved unknown", "its coordinate was refused"},
		"a vast one":      {strings.Repeat("x", 2<<20), nil, "approved unknown", "its coordinate was refused"},
		"one not in UTF8": {"\xff", nil, "approved unknown", "its coordinate was refused"},
	}
	for name, connect := range map[string]func(*world, string) *client.Client{"NATS": (*world).overNATS, "HTTP": (*world).overHTTP} {
		t.Run(name, func(t *testing.T) {
			w := newDesk(t, "")
			var sends atomic.Int64
			w.runHost(connect(w.world, "host"), client.Sender{Send: func(_ context.Context, m contracts.Outbound) (string, error) {
				sends.Add(1)
				return outcomes[m.Text].coordinate, outcomes[m.Text].err
			}})
			for name, c := range outcomes {
				w.contains(w.settles(w.release(draftFor(name, byBot, name)), c.want).Claim.Evidence, c.says)
			}
			w.same(sends.Load(), len(outcomes))
		})
	}
}

func TestDeliverSpendsNoApprovalUntilItIsReady(t *testing.T) {
	w := newDesk(t, "")
	errAway := errors.New("the provider is away")
	var up, heard atomic.Bool
	w.runHost(w.host, client.Sender{
		Ready: func(context.Context) error {
			if !up.Load() {
				return errAway
			}
			return nil
		},
		OnError: func(err error) { heard.Store(errors.Is(err, errAway)) },
	})
	id := w.release(draft(byBot, "Hello."))
	w.eventually("the host has tried", heard.Load)
	w.same(w.history(id), "filed approved")
	up.Store(true)
	w.settles(id, "sent delivered") // with no event to prompt it
	w.expectTexts(w.hook.Received(), "Hello.")
}

func TestDeliverEndsASendAtItsTimeout(t *testing.T) {
	w := newDesk(t, "  hasty: {type: external, send_timeout: 50ms}")
	w.runHost(w.host, client.Sender{Platform: "hasty", Send: func(ctx context.Context, _ contracts.Outbound) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	}})
	o := w.settles(w.release(draft(contracts.Destination{Platform: "hasty", Channel: "customer"}, "Hello.")), "approved unknown")
	w.contains(o.Claim.Evidence, "deadline")
}

func TestDeliverStoresTheReceiptOfASendThatOutlivesItsContext(t *testing.T) {
	w := newDesk(t, "")
	first, second := w.release(draft(byBot, "first")), w.release(draftFor("Behind", byBot, "second"))
	ctx, stop := context.WithCancel(w.ctx)
	w.is(w.host.Deliver(ctx, client.Sender{Platform: "bot", Send: func(ctx context.Context, m contracts.Outbound) (string, error) {
		stop()
		return w.post(ctx, m)
	}}), context.Canceled)
	w.hasState(first, "sent delivered")
	w.hasState(second, "approved")
}

func TestDeliverSaysWhyItCanNeverSend(t *testing.T) {
	w := newDesk(t, "  other: {type: external}")
	w.tokens["narrow"] = got(w.admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: "narrow", Kind: contracts.Host, Platforms: []string{"other"}}))(w).Token
	ctx, cancel := context.WithTimeout(w.ctx, 20*time.Second)
	defer cancel()
	for _, c := range []struct {
		as, platform string
		want         error
		says         string
	}{
		{"agent", "bot", client.ErrForbidden, "is an agent, and may not"},
		{"host", "bto", client.ErrInvalid, "no platform named bto"},
		{"host", "mail", client.ErrInvalid, "is not external"},
		{"narrow", "bot", client.ErrForbidden, "may use the platforms other"},
	} {
		err := w.overNATS(c.as).Deliver(ctx, client.Sender{Platform: c.platform, Send: w.post})
		w.contains(w.is(err, c.want).Detail, c.says)
	}
}

func TestDeliverReportsAMessageThatCannotBeClaimedAndCarriesOn(t *testing.T) {
	w := newDesk(t, "")
	id := w.release(draft(contracts.Destination{Platform: "bot", Channel: "damaged"}, "Hello."))
	w.alter(id, map[string]any{"snapshot": nil})
	var heard atomic.Bool
	w.runHost(w.host, client.Sender{OnError: func(err error) { heard.Store(strings.Contains(err.Error(), "has no snapshot")) }})
	w.expectTexts(w.arrived(byBot))
	w.eventually("the host has said why", heard.Load)
	w.same(len(w.hook.Received()), 1)
}
