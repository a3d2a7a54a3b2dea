package ledger

import (
	"context"
	"fmt"
	"sync"
)

// locks is a set of named mutexes, each with a value of type T. A mutex exists only while somebody
// is using it.
type locks[T any] struct {
	mu    sync.Mutex
	named map[string]*namedLock[T]
}

type namedLock[T any] struct {
	locked chan struct{}
	users  int
	value  T
}

// join returns the named mutex, unlocked. The caller must call leave when it is done.
func (ls *locks[T]) join(name string) *namedLock[T] {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.named[name]
	if l == nil {
		if ls.named == nil {
			ls.named = map[string]*namedLock[T]{}
		}
		l = &namedLock[T]{locked: make(chan struct{}, 1)}
		ls.named[name] = l
	}
	l.users++
	return l
}

func (ls *locks[T]) leave(name string) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.named[name]
	l.users--
	if l.users == 0 {
		delete(ls.named, name)
	}
}

func (l *namedLock[T]) lock(ctx context.Context) error {
	select {
	case l.locked <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wait for the lock on a record: %w", ctx.Err())
	}
}

func (l *namedLock[T]) unlock() { <-l.locked }
