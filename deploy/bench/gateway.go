package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// A gateway is a way to reach the stand-in provider.
type gateway struct {
	name, url, key string
	refusal        int // It is the status of a call past the budget, or 0 if the gateway has no budget.
}

var modelTransport = &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}

func (g gateway) post(ctx context.Context, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.url+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"X-Api-Key": {g.key}, "Anthropic-Version": {"2023-06-01"}, "Content-Type": {"application/json"}}
	return modelTransport.RoundTrip(request)
}

// A stream is a response of which the first byte has arrived.
type stream struct {
	*bufio.Reader
	io.Closer
}

// begin sends a call, and returns when the first byte of the response's body has arrived.
func (g gateway) begin(ctx context.Context, body []byte) (stream, error) {
	response, err := g.post(ctx, body)
	if err != nil {
		return stream{}, err
	}
	s := stream{bufio.NewReader(response.Body), response.Body}
	if _, err := s.Peek(1); err != nil || response.StatusCode != http.StatusOK {
		defer s.Close()
		text, _ := io.ReadAll(s) // The error reports whatever has arrived.
		return stream{}, fmt.Errorf("%s answered with status %d and the body %q", g.name, response.StatusCode, text)
	}
	return s, nil
}

// call makes one whole call. It adds the time until the first byte to firstByte, unless that is nil.
func (g gateway) call(ctx context.Context, body []byte, firstByte *samples) error {
	began := time.Now()
	s, err := g.begin(ctx, body)
	if err != nil {
		return err
	}
	defer s.Close()
	if firstByte != nil {
		firstByte.since(began)
	}
	text, err := io.ReadAll(s)
	if err == nil && !bytes.Contains(text, []byte("message_stop")) {
		err = fmt.Errorf("the stream from %s has no end: %s", g.name, text)
	}
	return err
}

// proveBudget uses up the gateway's budget, if it has one, and fails unless the gateway then refuses a call.
func (g gateway) proveBudget(ctx context.Context, body []byte) {
	if g.refusal == 0 {
		return
	}
	check(g.call(ctx, bytes.Replace(body, []byte(firstPrompt), []byte(ruinousPrompt), 1), nil))
	// A gateway may count a call after it has answered.
	for giveUp := time.Now().Add(30 * time.Second); ; pause(ctx, 100*time.Millisecond) {
		response := must(g.post(ctx, body))
		text := must(io.ReadAll(response.Body))
		check(response.Body.Close())
		if response.StatusCode == g.refusal && (bytes.Contains(text, []byte("budget")) || bytes.Contains(text, []byte("billing_error"))) {
			return
		} else if time.Now().After(giveUp) {
			check(fmt.Errorf("%s does not enforce its budget; it answered with status %d and the body %q", g.name, response.StatusCode, text))
		}
	}
}
