package embedded_test

import (
	"errors"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/pkg/embedded"
)

func TestCallsWaitWhileRetentionPausesTheServer(t *testing.T) {
	t.Parallel()
	cs := embedded.StartTest(t, embedded.Config{Retention: time.Hour})
	request, err := cs.Agent.Open(t.Context(), contracts.OpenInput{Title: "Deploy?"})
	if err == nil {
		_, err = cs.Agent.Cancel(t.Context(), contracts.CancelInput{ID: request.ID})
	}
	for err == nil {
		cs.Clock.Advance(time.Minute)
		_, err = cs.Agent.Get(t.Context(), request.ID)
	}
	if !errors.Is(err, client.ErrGone) {
		t.Fatalf("got %v, want gone", err)
	}
}
