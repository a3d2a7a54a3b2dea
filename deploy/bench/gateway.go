package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"time"
)

// A gateway is a way to reach the stand-in provider.
type gateway struct {
	name, url, key string
	overBudget     int // It is the status of a call past the budget, or 0 if the gateway has no budget.
}

var modelTransport = &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}

// A stream is the body of a response.
type stream struct {
	*bufio.Reader
	io.Closer
}

// A refusal is a response whose status is not 200.
type refusal struct {
	gateway, body string
	status        int
}

func (r refusal) Error() string {
	return fmt.Sprintf("%s answered with status %d and the body %q", r.gateway, r.status, r.body)
}

// begin sends a call, and returns when the first byte of the response's body has arrived.
func (g gateway) begin(ctx context.Context, body []byte) (stream, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.url+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return stream{}, err
	}
	request.Header = http.Header{"X-Api-Key": {g.key}, "Anthropic-Version": {"2023-06-01"}, "Content-Type": {"application/json"}}
	response, err := modelTransport.RoundTrip(request)
	if err != nil {
		return stream{}, err
	}
	s := stream{bufio.NewReader(response.Body), response.Body}
	if _, err := s.Peek(1); err != nil || response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		text, _ := io.ReadAll(s) // The error reports whatever has arrived.
		return stream{}, refusal{g.name, string(text), response.StatusCode}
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

// aboutBudget matches the refusals of LiteLLM and of Countersign for a call past the budget.
var aboutBudget = regexp.MustCompile(`crossed budget|billing_error`)

// proveBudget uses up the gateway's budget, if it has one, and fails unless the gateway then refuses a call.
func (g gateway) proveBudget(ctx context.Context, body []byte) {
	if g.overBudget == 0 {
		return
	}
	check(g.call(ctx, bytes.Replace(body, []byte(firstPrompt), []byte(ruinousPrompt), 1), nil))
	// A gateway may count a call after it has answered.
	for giveUp := time.Now().Add(30 * time.Second); ; pause(ctx, 100*time.Millisecond) {
		err := g.call(ctx, body, nil)
		if r, _ := errors.AsType[refusal](err); r.status == g.overBudget && aboutBudget.MatchString(r.body) {
			return
		}
		check(err)
		if time.Now().After(giveUp) {
			check(fmt.Errorf("%s does not enforce its budget", g.name))
		}
	}
}
