package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
)

// sink is a webhook's receiver on loopback.
type sink struct {
	url      string
	expected sync.Map // subject -> chan struct{}
}

func newSink(h *host) *sink {
	s := &sink{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Data struct{ Subject string } }
		err := json.NewDecoder(r.Body).Decode(&body)
		if arrived, expected := s.expected.LoadAndDelete(body.Data.Subject); err == nil && expected {
			close(arrived.(chan struct{}))
		} else {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	h.onClose(server.Close)
	s.url = server.URL
	return s
}

// file files a draft for a new channel.
func (c *countersign) file(ctx context.Context) (_ *contracts.Request, arrived func() error, _ error) {
	return c.fileOn(ctx, rand.Text(), payload)
}

// fileOn files a draft for a new counterparty. It returns the draft's request and a function that waits
// for the message.
func (c *countersign) fileOn(ctx context.Context, channel, text string) (_ *contracts.Request, arrived func() error, _ error) {
	name, received := rand.Text(), make(chan struct{})
	c.sink.expected.Store(name, received)
	filing, err := c.agent.File(ctx, contracts.FileInput{
		Counterparty: name, Subject: name, Destination: contracts.Destination{Platform: "hook", Channel: channel}, Text: text,
	})
	if err != nil {
		return nil, nil, err
	}
	r, err := c.boss.Get(ctx, filing.ApprovalID)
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
	return figures{"rate": rate(t, func() error { return c.send(ctx, payload) })}
}

// send files a draft for a new channel, approves it, and waits for the message.
func (c *countersign) send(ctx context.Context, text string) error {
	r, arrived, err := c.fileOn(ctx, rand.Text(), text)
	if err == nil {
		err = c.approve(ctx, r.ID, r.Digest)
	}
	if err != nil {
		return err
	}
	return arrived()
}

// backlog files drafts for many channels, and then approves them all.
func backlog(ctx context.Context, c *countersign, t trial) figures {
	return drain(ctx, c, t, rand.Text)
}

// oneChannel is like backlog, but the messages share a channel, and so leave one after another.
func oneChannel(ctx context.Context, c *countersign, t trial) figures {
	return drain(ctx, c, t, func() string { return "orders" })
}

// drain measures the time until the last message has arrived, and the time until the last approval was
// answered. Both begin with the first approval.
func drain(ctx context.Context, c *countersign, t trial, channel func() string) figures {
	requests, arrived := make([]*contracts.Request, t.size), make([]func() error, t.size)
	repeat(t.size, 64, func(i int) (err error) {
		requests[i], arrived[i], err = c.fileOn(ctx, channel(), payload)
		return err
	})
	began := time.Now()
	repeat(t.size, t.clients, func(i int) error { return c.approve(ctx, requests[i].ID, requests[i].Digest) })
	approving := time.Since(began)
	repeat(t.size, 1, func(i int) error { return arrived[i]() })
	leaving := time.Since(began)
	return figures{"approve_s": approving.Seconds(), "leave_s": leaving.Seconds(), "ratio": leaving.Seconds() / approving.Seconds()}
}
