package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
)

// sink is a webhook's receiver on loopback.
type sink struct {
	url      string
	expected sync.Map // channel -> chan struct{}
}

func newSink(h *host) *sink {
	s := &sink{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Data struct{ Channel string } }
		err := json.NewDecoder(r.Body).Decode(&body)
		if arrived, expected := s.expected.LoadAndDelete(body.Data.Channel); err == nil && expected {
			close(arrived.(chan struct{}))
		} else {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	h.onClose(server.Close)
	s.url = server.URL
	return s
}

// file files a draft for a new channel. It returns the draft's request and a function that waits
// for the message.
func (c *countersign) file(ctx context.Context) (_ *contracts.Request, arrived func() error, _ error) {
	channel, received := rand.Text(), make(chan struct{})
	c.sink.expected.Store(channel, received)
	filing, err := c.agent.File(ctx, contracts.FileInput{
		Counterparty: "Acme", Destination: contracts.Destination{Platform: "hook", Channel: channel}, Text: payload,
	})
	if err != nil {
		return nil, nil, err
	}
	r, err := c.boss.Get(ctx, filing.ApprovalID)
	for errors.Is(err, contracts.NotFound) { // Under load, the reply to a filing can arrive before its request exists.
		time.Sleep(50 * time.Millisecond)
		r, err = c.boss.Get(ctx, filing.ApprovalID)
	}
	return r, func() error {
		select {
		case <-received:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}, err
}

// drafts counts drafts that are filed, read, approved and received.
func drafts(ctx context.Context, c *countersign, t trial) figures {
	return figures{"rate": rate(t, func() error {
		r, arrived, err := c.file(ctx)
		if err == nil {
			err = c.approve(ctx, r.ID, r.Digest)
		}
		if err != nil {
			return err
		}
		return arrived()
	})}
}
