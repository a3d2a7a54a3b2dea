package slack

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, which moves only when all are waiting.

func TestEachChannelHasOneTurnASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rate pacer
		start, came := time.Now(), make(chan string)
		channels := []string{"C1", "C1", "C1", "C2"}
		for _, channel := range channels {
			go func() {
				if err := rate.wait(t.Context(), channel, time.Second); err != nil {
					t.Error(err)
				}
				came <- channel + " " + time.Since(start).String()
			}()
		}
		var got []string
		for range channels {
			got = append(got, <-came)
		}
		if slices.Sort(got); !slices.Equal(got, []string{"C1 0s", "C1 1s", "C1 2s", "C2 0s"}) {
			t.Errorf("the pacer were %q", got)
		}
		if len(rate.next) != 1 {
			t.Errorf("it remembers pacer that have passed: %v", rate.next)
		}
	})
}

func TestADelayHoldsThoseAlreadyWaitingAndIsNeverShortened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rate pacer
		start, done := time.Now(), make(chan error)
		rate.delay("C1", time.Second)
		go func() { done <- rate.wait(t.Context(), "C1", time.Second) }()
		synctest.Wait()
		rate.delay(everyChannel, time.Minute)
		rate.delay(everyChannel, time.Second)
		if err := <-done; err != nil || time.Since(start) != time.Minute {
			t.Errorf("the turn came after %v, with %v", time.Since(start), err)
		}
	})
}

func TestWaitingEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rate pacer
		rate.delay("C1", time.Minute)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if err := rate.wait(ctx, "C1", time.Second); !errors.Is(err, context.Canceled) {
			t.Errorf("the error is %v", err)
		}
	})
}
