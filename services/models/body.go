package models

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/models/internal/api"
)

const (
	// maxBody is the largest request that Anthropic accepts.
	maxBody = 32 << 20

	// bodyMemory limits the bodies that one principal has in memory. A body is there until it has been sent.
	bodyMemory = 2 * maxBody

	// readTimeout limits the wait for that memory, and then the upload.
	readTimeout = 30 * time.Second
)

// readRequest reads and parses the body. If it succeeds, the caller must call release, which may be repeated.
func (x *exchange) readRequest(ctx context.Context) (_ *api.Request, release func(), err error) {
	size, control := x.r.ContentLength, http.NewResponseController(x.w)
	if size > maxBody {
		return nil, nil, errTooLarge()
	}
	reserved := size
	if size < 0 {
		reserved = maxBody
	}
	queued, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	memory, err := x.bodies.acquire(queued, x.caller.Name, reserved)
	if err != nil {
		return nil, nil, contracts.RateLimited.Errorf("%s has too many calls that have not been sent yet; wait for some to end", x.caller.Name)
	}
	defer func() {
		if err != nil {
			memory.release()
		}
	}()
	// Not every ResponseWriter supports deadlines. A program that embeds the service must then set them on
	// its own server.
	_ = control.SetReadDeadline(time.Now().Add(readTimeout))
	buffer := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(x.r.Body, maxBody+1)); err != nil {
		return nil, nil, contracts.Invalid.Errorf("the body did not arrive whole; send it again")
	} else if buffer.Len() > maxBody {
		return nil, nil, errTooLarge()
	}
	_ = control.SetReadDeadline(time.Time{})
	memory.keep(min(int64(buffer.Len()), reserved))

	// An agent that prints its environment puts its own token into its next prompt.
	request, err := api.Parse(redact(buffer.Bytes(), x.token))
	return request, memory.release, err
}

func errTooLarge() error {
	return contracts.TooLarge.Errorf("the body is larger than %d MiB", maxBody>>20)
}

// payload is a body on its way to a provider. It frees its memory as soon as it has been read, because the
// response may stream for minutes.
type payload struct {
	size int64
	free func()

	mu      sync.Mutex
	unread  string
	stopped bool
}

func newPayload(body string, free func()) *payload {
	return &payload{size: int64(len(body)), free: free, unread: body}
}

func (p *payload) Read(into []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped && p.unread != "" {
		return 0, errors.New("the call has ended")
	}
	n := copy(into, p.unread)
	if n < len(p.unread) {
		p.unread = p.unread[n:]
		return n, nil
	}
	p.unread = ""
	p.free()
	return n, io.EOF
}

// stop prevents further reads, and reports whether the whole body had been read. If it had not, the
// provider never gets a whole request.
func (p *payload) stop() (whole bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	return p.unread == ""
}
