package approval

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/services/internal/service"
)

const (
	// contentDelay is the pause before new contents are read in the background. It spares the reads for requests
	// that are resolved at once.
	contentDelay = time.Second

	// contentWait is how long a search waits for the contents that have not been read yet.
	contentWait = 2 * time.Second
)

// followContents gives the index the large contents of pending requests, until ctx ends. The follower of the bucket
// does not read them itself, because a slow read would then delay every list and every deadline.
func (a *approvals) followContents(ctx context.Context) {
	for service.Pause(ctx, contentDelay) {
		if err := a.readContents(ctx); err != nil && ctx.Err() == nil {
			a.env.Log.WithError(err).Warn("cannot read the content of a request, so searches of the queue leave it out")
		}
		select {
		case <-a.index.UnreadAdded():
		case <-ctx.Done():
		}
	}
}

// awaitContents tries to complete the index for a search.
func (a *approvals) awaitContents(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, contentWait)
	defer cancel()
	_ = a.readContents(ctx) // The search counts the requests that remain unread.
}

// readContents tries once to read each content that the index lacks, and returns the first error.
func (a *approvals) readContents(ctx context.Context) error {
	if err := a.reading.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.reading.Release(1)
	const atOnce = 4
	unread := a.index.Unread()
	var readers errgroup.Group
	for first := range min(len(unread), atOnce) {
		readers.Go(func() (failed error) {
			for i := first; i < len(unread) && ctx.Err() == nil; i += atOnce {
				if content, err := a.ledger.Load(ctx, unread[i].Body); err == nil {
					a.index.AddContent(unread[i], content)
				} else if failed == nil {
					failed = err
				}
			}
			return failed
		})
	}
	return readers.Wait()
}
