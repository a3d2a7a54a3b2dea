package ledger

import (
	"context"
	"fmt"

	"github.com/countersign/countersign/services/internal/record"
)

// Load returns a body's bytes. It fails rather than return other bytes than
// the record names.
func (l *Ledger[S]) Load(ctx context.Context, body record.Body) ([]byte, error) {
	if body.SHA256 == "" {
		return body.Inline, nil
	}
	if raw := body.Unstored(); raw != nil {
		return raw, nil
	}
	if err := l.loading.Acquire(ctx, 1); err != nil {
		return nil, fmt.Errorf("wait to read a body: %w", err)
	}
	defer l.loading.Release(1)
	return l.bodies.body(ctx, body)
}

// parsedBody is an entry in the cache of parsed bodies.
type parsedBody struct {
	value any
	bytes int // of the body
}

// Parse loads a body and returns what parse makes of it. A body never changes, so the
// result is cached, and callers must not modify it. kind names what parse does: calls
// with the same kind and body share one result. Racing callers may each run parse.
func Parse[S State, T any](ctx context.Context, l *Ledger[S], kind string, body record.Body, parse func([]byte) (T, error)) (T, error) {
	key := body.Sum() + " " + kind
	entry, _ := l.parsed.get(key)
	value, hit := entry.value.(T)
	if !hit {
		raw, err := l.Load(ctx, body)
		if err != nil {
			return value, err
		}
		if value, err = parse(raw); err != nil {
			return value, fmt.Errorf("read body %s: %w", body.Sum(), err)
		}
		entry = parsedBody{value, len(raw)}
	}
	l.parsed.put(key, entry, entry.bytes, nil) // also after a hit, so that a body in use stays
	return value, nil
}

// storeBodies stores each large body once, under its hash.
func (l *Ledger[S]) storeBodies(ctx context.Context, bodies []record.Body) error {
	for _, body := range bodies {
		if raw := body.Unstored(); raw != nil {
			if err := l.bodies.create(ctx, body.SHA256, raw); err != nil {
				return fmt.Errorf("store body %s: %w", body.SHA256, err)
			}
		}
	}
	return nil
}
