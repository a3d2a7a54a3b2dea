package server

import (
	"bufio"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

// markTheEnd causes one more event, and returns its subject. Events come in
// order, so a reader that has this one has been offered all the others.
func markTheEnd(t *testing.T, c *client.Client) string {
	t.Helper()
	return rig.Got(answered(boundedContext(t), c.StartRun, contracts.StartRunInput{Key: "the end"}))(t).ID
}

// replayed returns the approval service's events before the end, over HTTP. A
// stream ends when NATS elects a leader, so it carries on as a browser would.
func replayed(t *testing.T, url, token, end string) (events []contracts.Event) {
	t.Helper()
	lastID := "0"
	rig.Eventually(t, "the event stream reaches the end", func() bool {
		stream := eventStream(t, url, token, lastID)
		defer stream.Body.Close()
		for lines := bufio.NewScanner(stream.Body); lines.Scan(); {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
			case "id":
				lastID = value
			case "data":
				event := decode[contracts.Event](t, value)
				if event.Subject == end {
					return true
				}
				events = append(events, event)
			}
		}
		return false
	})
	return events
}

// consumed returns a durable subscription's events before the end.
func consumed(t *testing.T, c *client.Client, s *contracts.Subscription, end string) (events []contracts.Event) {
	t.Helper()
	ctx, stop := context.WithCancel(boundedContext(t))
	defer stop()
	err := c.Consume(ctx, s, func(event contracts.Event) error {
		if event.Subject == end {
			stop()
		} else {
			events = append(events, event)
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("subscription %s broke off after %d events: %v", s.Name, len(events), err)
	}
	return events
}

// follower reads a durable subscription while servers die. An event may come to
// it again, so it keeps them by id.
type follower struct {
	t       *testing.T
	events  sync.Map
	stopped chan error
}

func follow(t *testing.T, c *client.Client, s *contracts.Subscription) *follower {
	f := &follower{t: t, stopped: make(chan error, 1)}
	go func() {
		f.stopped <- c.Consume(t.Context(), s, func(event contracts.Event) error {
			f.events.Store(event.ID, event)
			return nil
		})
	}()
	return f
}

// mustGet returns when the follower has had each of want.
func (f *follower) mustGet(want []contracts.Event) {
	f.t.Helper()
	missing := slices.Clone(want)
	rig.Eventually(f.t, "the subscription that was read throughout has had every event", func() bool {
		if len(f.stopped) > 0 {
			f.t.Fatalf("the subscription that was read throughout broke off: %v", <-f.stopped)
		}
		missing = slices.DeleteFunc(missing, func(e contracts.Event) bool {
			got, _ := f.events.Load(e.ID)
			return reflect.DeepEqual(got, e)
		})
		return len(missing) == 0
	})
}

func mustBeTheSameEvents(t *testing.T, what string, got, want []contracts.Event) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("%s: event %d is\n%+v, want\n%+v", what, i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: %d events, want %d", what, len(got), len(want))
	}
}
