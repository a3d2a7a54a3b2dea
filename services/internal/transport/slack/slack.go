// Package slack sends messages as plain text to Slack conversations. For internal notices, it also
// posts and updates messages with buttons, and receives the clicks.
//
// The bot needs the scope chat:write. To check who can read a channel, it also needs channels:read,
// or groups:read for a private channel.
package slack

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/services/internal/transport"
)

// Transport posts as one app. The coordinate is the message's ts.
type Transport struct {
	// Pace is the minimum time between two messages to one channel, and is one second by default.
	// The intervals of updates and pings are multiples of it. A test may change it before the
	// transport is used.
	Pace time.Duration

	app   settings.SlackApp
	pacer pacer
}

// New returns a transport for app. It does not connect.
func New(app settings.SlackApp) *Transport { return &Transport{Pace: time.Second, app: app} }

// Connect waits for the channel's rate limit, checks the token, and opens the connection that Send
// will use. It fails immediately if the wait would outlast ctx's deadline.
func (t *Transport) Connect(ctx context.Context, channel string) (transport.Session, error) {
	if err := t.pacer.wait(ctx, channel, t.Pace); err != nil {
		return nil, err
	}
	if _, err := t.Check(ctx); err != nil {
		return nil, err
	}
	conn, err := t.dial(ctx, postMessage)
	if err != nil {
		return nil, err
	}
	return Session{t, conn}, nil
}

// Check tests the token, and returns the names of its workspace and user.
func (t *Transport) Check(ctx context.Context) (string, error) {
	a, err := t.ask(ctx, "auth.test", nil)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("the workspace %.100q, as %.100q", a.Team, a.User), nil
}

// Private reports whether Slack says that channel is not shared in any way, and is not a direct
// message. If Slack omits one of the sharing flags, the channel does not count as private.
func (t *Transport) Private(ctx context.Context, channel string) (bool, error) {
	a, err := t.ask(ctx, "conversations.info", url.Values{"channel": {channel}})
	if err != nil {
		return false, err
	}
	var is struct {
		Shared           *bool `json:"is_shared"`
		ExtShared        *bool `json:"is_ext_shared"`
		OrgShared        *bool `json:"is_org_shared"`
		PendingExtShared *bool `json:"is_pending_ext_shared"`
		IM               bool  `json:"is_im"`
		MPIM             bool  `json:"is_mpim"`
	}
	if err := json.Unmarshal(a.Channel, &is); err != nil {
		return false, fmt.Errorf("conversations.info: read the channel: %w", err)
	}
	for _, shared := range []*bool{is.Shared, is.ExtShared, is.OrgShared, is.PendingExtShared} {
		if shared == nil || *shared {
			return false, nil
		}
	}
	return !is.IM && !is.MPIM, nil
}
