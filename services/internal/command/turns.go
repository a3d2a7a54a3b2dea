package command

import (
	"context"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
)

// maxTurnWait is how long a command waits for its turn. If it could wait until its deadline, each command in a
// long queue would start with too little time to finish, and none would succeed.
const maxTurnWait = Timeout / 4

// Turns lets one command at a time proceed for each name. It keeps an entry for every name that it has seen.
type Turns struct{ taken sync.Map }

// of returns a channel that has an item while somebody has the turn.
func (t *Turns) of(name string) chan struct{} {
	entry, _ := t.taken.LoadOrStore(name, make(chan struct{}, 1))
	turn, _ := entry.(chan struct{})
	return turn
}

// IsTaken reports whether a command has the turn for name.
func (t *Turns) IsTaken(name string) bool { return len(t.of(name)) > 0 }

// Enter waits for the turn. If that takes too long, it fails with the code unavailable and the detail crowded.
func (t *Turns) Enter(ctx context.Context, name, crowded string) (leave func(), _ error) {
	turn := t.of(name)
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(maxTurnWait):
		return nil, contracts.Unavailable.Errorf("%s", crowded)
	}
}
