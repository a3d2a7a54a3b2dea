package demo

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin/provider"
)

// standInProvider answers every call as a model that has read a large context and written a long reply.
func standInProvider() http.Handler {
	return provider.Handler("", func(provider.Call) provider.Reply {
		return provider.Reply{Text: "One more module is migrated.", Input: 4000, Output: 30_000}
	})
}

// metered runs an agent that knows nothing of Countersign except its base URL and its API key. Its
// seventh call does not fit under the task's cap, so that call waits for a person.
func (s *Script) metered(ready func()) error {
	const calls = 8
	_, err := s.admin.PutBudget(s.ctx, contracts.PutBudgetInput{
		Name: "team", Currency: "USD", Amount: "5", Catalogue: "models", Total: contracts.Total{Amount: "200", Per: contracts.PerMonth},
	})
	if err != nil {
		return err
	}
	coder, err := s.admin.AddPrincipal(s.ctx, contracts.AddPrincipalInput{Name: "coder", Kind: contracts.Agent, Budget: "team"})
	if err != nil {
		return err
	}
	s.group.Go(func() error {
		defer ready()
		return s.announceCap(ready)
	})
	for done := 0; done < calls; {
		request, err := s.callModel(coder.Token)
		if err != nil {
			return err
		} else if request == "" {
			done++
			continue
		}
		// The call has given up waiting. It is worth sending again unless a person has refused.
		r, err := s.admin.Get(s.ctx, request)
		if err != nil {
			return err
		} else if r.State == contracts.StateRejected || r.State == contracts.StateCancelled {
			s.logf("The coding agent got a 402, and stops after %d of its %d model calls.", done, calls)
			return nil
		}
	}
	s.logf("The coding agent has finished its %d model calls, which are counted under the budget team.", calls)
	return nil
}

// announceCap calls ready once the coding agent's request is in the inbox, and then logs that request.
func (s *Script) announceCap(ready func()) error {
	for ; ; time.Sleep(20 * time.Millisecond) {
		page, err := s.admin.List(s.ctx, contracts.ListInput{})
		if err != nil {
			return err
		}
		for _, r := range page.Items {
			if r.Origin != contracts.TopUpOrigin {
				continue
			}
			ready()
			select {
			case <-s.introduced:
				s.logf("The coding agent has reached its cap, and its next model call waits for you: %s", r.Title)
			case <-s.ctx.Done():
			}
			return nil
		}
	}
}

// callModel makes one call to the Messages API through the server. If the call is refused at a cap, it
// returns the ID of the request for a top-up.
func (s *Script) callModel(token string) (request string, _ error) {
	body := fmt.Sprintf(`{"model": "large-model", "max_tokens": 32000, "messages": [{"role": "user", "content": %q}]}`,
		strings.Repeat("Migrate the next module. ", 500))
	call, err := http.NewRequestWithContext(s.ctx, http.MethodPost, s.system.HTTPURL()+"/models/anthropic/v1/messages", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	call.Header = http.Header{"X-Api-Key": {token}, "Content-Type": {"application/json"}, contracts.TaskHeader: {"migrate-checkout"}}
	response, err := http.DefaultClient.Do(call)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	request = response.Header.Get(contracts.RequestHeader)
	if err == nil && request == "" && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("call the model: %s: %s", response.Status, reply)
	}
	return request, err
}
