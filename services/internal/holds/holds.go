// Package holds gives a service its two operations on what a restore has put on hold.
package holds

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
)

// errUnreadable stands for the decoder's error, which may quote what is stored.
var errUnreadable = errors.New("it cannot be read")

// Rule says of a record whether it is unfinished, and describes it.
type Rule[S ledger.State] func(S) (hold contracts.Hold, unfinished bool)

// Check is a Rule for a record that is still JSON. It fails for one that is invalid.
type Check func(state []byte) (hold contracts.Hold, unfinished bool, _ error)

// Check returns the rule in the form in which a restore uses it.
func (rule Rule[S]) Check(state []byte) (contracts.Hold, bool, error) {
	var s S
	if json.Unmarshal(state, &s) != nil {
		return contracts.Hold{}, false, errUnreadable
	}
	if err := s.Validate(); err != nil {
		return contracts.Hold{}, false, err
	}
	hold, unfinished := rule(s)
	return hold, unfinished, nil
}

// Serve adds the operations to s. A record that has finished on hold is not listed.
func Serve[S ledger.State](s *command.Server, l *ledger.Ledger[S], rule Rule[S], confirmed contracts.EventType,
	list contracts.Op[contracts.ListHeldInput, contracts.Page[contracts.Hold]], confirm contracts.Op[contracts.ConfirmInput, contracts.Hold],
) {
	command.Handle(s, list, func(ctx context.Context, _ contracts.Principal, in contracts.ListHeldInput) (contracts.Page[contracts.Hold], error) {
		pager, err := command.NewPager[contracts.Hold](in.Limit), l.Sync(ctx)
		for _, id := range l.Held() {
			if id <= in.Cursor {
				continue
			} else if err != nil || pager.Full() {
				break
			}
			var state S
			state, _, err = l.Peek(ctx, id)
			pager.Pass(id)
			if hold, unfinished := rule(state); unfinished && err == nil {
				pager.Add(hold)
			}
		}
		return pager.Page, err
	})
	command.Handle(s, confirm, func(ctx context.Context, by contracts.Principal, in contracts.ConfirmInput) (hold contracts.Hold, _ error) {
		if upper := strings.ToUpper(in.ID); record.IsID(upper) && confirm.Service != contracts.IdentityConfirm.Service {
			in.ID = upper
		}
		state, err := l.Confirm(ctx, in.ID, record.Event{Type: confirmed, Subject: in.ID, Data: contracts.EventData{Owner: by.Name, By: by.Name}})
		if err != nil {
			return hold, err
		}
		if hold, _ = rule(state); hold.ID == "" {
			return hold, contracts.NotFound.Errorf("that is a part of another record, as a request is of its run; list what is held for the id to confirm")
		}
		return hold, nil
	}, command.FreshCaller)
}
