package slack

import (
	"context"

	"github.com/countersign/countersign/services/internal/transport"
)

const (
	updateMessage = "chat.update"
	postEphemeral = "chat.postEphemeral"
)

// Post is like Send, but lays the message out in blocks. m.Text is then the text that notifications
// show.
func (s Session) Post(ctx context.Context, m transport.Message, blocks []Block) transport.Result {
	args := arguments(m)
	args["blocks"] = blocks
	return s.post(ctx, m.Channel, args)
}

// AwaitUpdate waits until the rate limit allows a call to Update. Slack allows about 50 a minute.
func (t *Transport) AwaitUpdate(ctx context.Context) error {
	return t.pacer.wait(ctx, updateMessage, t.Pace*6/5)
}

// Update replaces the text and the layout of one of the app's messages.
func (t *Transport) Update(ctx context.Context, channel, ts, text string, blocks []Block) error {
	return t.tell(ctx, updateMessage, map[string]any{"channel": channel, "ts": ts, "text": escape(text), "parse": "none", "blocks": blocks})
}

// Whisper answers a click with a message that only the person who clicked can see.
func (t *Transport) Whisper(ctx context.Context, to Click, text string) error {
	args := map[string]any{"channel": to.Channel, "user": to.User, "text": escape(text), "parse": "none", "blocks": []Block{Section(text)}}
	if to.Thread != "" {
		args["thread_ts"] = to.Thread
	}
	return t.tell(ctx, postEphemeral, args)
}
