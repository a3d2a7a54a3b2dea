package slack

import (
	"strings"

	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/transport"
)

// escape escapes the three characters from which Slack builds mentions and links.
var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// Limits returns the limits of one Slack message.
func Limits() transport.Limits {
	limits := transport.DefaultLimits()
	// Require a conversation's id. A channel name or a user's id would be another way to address
	// the same conversation, and would bypass a block list. An id differs from an upper-case name
	// by containing a digit, except for some older ids, which all have nine characters.
	limits.Channel.Shape = text.Pattern{
		Pattern: `^[CDG]([A-Z0-9]*[0-9][A-Z0-9]*|[A-Z]{8})$`,
		Reason:  "give the conversation's id, such as C0123ABCD, and not a name or a user's id",
	}
	limits.Thread.Shape = text.Pattern{
		Pattern: `^[0-9]+\.[0-9]{6}$`,
		Reason:  "give the ts of the thread's first message, such as 1700000000.000100",
	}
	limits.Subject.Forbidden = []text.Pattern{{
		Pattern: `.`,
		Reason:  "a Slack message has no subject; leave it out, or put it in the text",
	}}
	// Slack may split a longer message in two.
	limits.Text.MaxChars = 4000
	limits.Text.Widths = map[string]int{"&": len(escape("&")), "<": len(escape("<")), ">": len(escape(">"))}
	return limits
}
