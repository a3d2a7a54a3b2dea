package slack

import (
	"context"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/services/internal/transport"
	"github.com/countersign/countersign/services/internal/transport/oneshot"
)

const postMessage = "chat.postMessage"

// refusals lists the errors that prove that Slack did not post the message. Any other error, such
// as internal_error or one that Slack adds later, may occur after the message was posted.
var refusals = []string{
	// Rate limits.
	"message_limit_exceeded", "rate_limited", "ratelimited",
	// Authentication and permissions.
	"access_denied", "accesslimited", "account_inactive", "invalid_auth", "missing_scope", "no_permission",
	"not_allowed_token_type", "not_authed", "team_access_not_granted", "token_expired", "token_revoked",
	"two_factor_setup_required",
	// Problems with the channel.
	"cannot_reply_to_message", "channel_not_found", "ekm_access_denied", "is_archived", "messages_tab_disabled",
	"not_in_channel", "restricted_action", "restricted_action_non_threadable_channel",
	"restricted_action_read_only_channel", "restricted_action_thread_locked", "restricted_action_thread_only_channel",
	// Invalid requests.
	"invalid_arg_name", "invalid_arguments", "invalid_charset", "invalid_metadata_format", "invalid_metadata_schema",
	"invalid_post_type", "metadata_must_be_sent_from_app", "metadata_too_large", "missing_post_type", "msg_too_long",
	"no_text",
}

// Session is a connection that is ready for one message.
type Session struct {
	transport *Transport
	conn      *oneshot.Conn
}

// Send posts m as plain text.
func (s Session) Send(ctx context.Context, m transport.Message) transport.Result {
	return s.post(ctx, m.Channel, arguments(m))
}

func (s Session) post(ctx context.Context, channel string, args map[string]any) transport.Result {
	body, err := json.Marshal(args, json.Deterministic(true))
	if err != nil {
		return transport.NotSent.Because(err)
	}
	// Measure the pause from the moment of sending, however long ago Connect waited for the rate
	// limit.
	defer s.transport.pacer.delay(channel, s.transport.Pace)

	switch a, err := s.transport.call(ctx, s.conn, postMessage, jsonType, body); {
	case err != nil:
		return oneshot.Failure(err)
	case a.succeeded() && a.TS != "":
		return transport.Result{Outcome: transport.Delivered, Coordinate: a.TS}
	case a.refused():
		return transport.NotSent.Because(a.failure(postMessage))
	default:
		return transport.Unknown.Because(a.failure(postMessage))
	}
}

// Close closes the connection.
func (s Session) Close() { s.conn.Close() }

// arguments returns the arguments of chat.postMessage. They turn off every feature that would show
// the reader something other than m.Text.
func arguments(m transport.Message) map[string]any {
	args := map[string]any{
		"channel":      m.Channel,
		"text":         escape(m.Text),
		"mrkdwn":       false,
		"parse":        "none",
		"link_names":   false,
		"unfurl_links": false,
		"unfurl_media": false,
		// Any member of the channel can read the metadata, so it contains only the random
		// reference.
		"metadata": map[string]any{"event_type": "message_sent", "event_payload": map[string]string{"reference": m.Reference}},
	}
	if m.Thread != "" {
		args["thread_ts"] = m.Thread
	}
	return args
}

// refused reports whether a proves that nothing was posted.
func (a answer) refused() bool {
	switch {
	case a.OK:
		return false
	case a.Error == "" || a.status == http.StatusTooManyRequests:
		return oneshot.Refusal(a.status)
	default:
		return (a.status == http.StatusOK || oneshot.Refusal(a.status)) && slices.Contains(refusals, a.Error)
	}
}
