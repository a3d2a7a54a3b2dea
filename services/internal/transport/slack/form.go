package slack

import (
	"strings"

	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/transport"
)

// escape hides the three characters from which Slack builds mentions and links.
var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// Limits returns what Slack takes as one message.
func Limits() transport.Limits {
	form := transport.DefaultLimits()
	// A name or a user's id is a second way to spell a conversation, and would slip
	// past a block list. A digit tells an id from a name in capitals, though some
	// older ids, all nine characters long, have none.
	form.Channel.Shape = text.Pattern{
		Pattern: `^[CDG]([A-Z0-9]*[0-9][A-Z0-9]*|[A-Z]{8})$`,
		Reason:  "give the conversation's id, such as C0123ABCD, and not a name or a user's id",
	}
	form.Thread.Shape = text.Pattern{
		Pattern: `^[0-9]+\.[0-9]{6}$`,
		Reason:  "give the ts of the thread's first message, such as 1700000000.000100",
	}
	form.Subject.Forbidden = []text.Pattern{{
		Pattern: `.`,
		Reason:  "a Slack message has no subject; leave it out, or put it in the text",
	}}
	// Slack may split a longer message in two.
	form.Text.MaxChars = 4000
	form.Text.Widths = map[string]int{"&": len(escape("&")), "<": len(escape("<")), ">": len(escape(">"))}
	return form
}
