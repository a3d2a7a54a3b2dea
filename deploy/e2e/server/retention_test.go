package server

import (
	"errors"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestServeRetiresAFinishedRequestByItself(t *testing.T) {
	t.Parallel()
	s, ctx := rig.Serve(t, "--retention", "2s"), boundedContext(t)
	agent := s.Connect(s.HTTP, "agent")
	waiting := rig.Got(agent.Open(ctx, contracts.OpenInput{Title: "Stays"}))(t)
	finished := rig.Got(agent.Open(ctx, contracts.OpenInput{Title: "Goes"}))(t)
	rig.Got(agent.Cancel(ctx, contracts.CancelInput{ID: finished.ID}))(t)
	rig.Eventually(t, "the request is retired", func() bool {
		_, err := agent.Get(ctx, finished.ID)
		if errors.Is(err, contracts.Gone) {
			return true
		}
		rig.Must(t, err)
		return false
	})
	s.Await("shortens the check", "compacted the store")
	rig.Got(s.Connect(s.NATS, "agent").Get(ctx, waiting.ID))(t)
}
