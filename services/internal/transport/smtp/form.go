package smtp

import (
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/transport"
)

const (
	// An address has one spelling, so that a block list sees where the mail will go.
	// That rules out quotes, the % and ! by which a relay routes it elsewhere, the ?
	// of an encoded word, a trailing dot, and a lone host name that a relay completes.
	atom    = `[A-Za-z0-9#$&'*+/=^_{}~-]+`
	label   = `[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?`
	address = atom + `(\.` + atom + `)*@(` + label + `\.)+[A-Za-z][A-Za-z0-9-]*[A-Za-z0-9]`

	// Others make message ids, so each half may be any visible ASCII but <, > and @.
	messageID = `[!-;=?A-~]+@[!-;=?A-~]+`
)

// Limits returns what a mail carries unchanged.
func Limits() transport.Limits {
	form := transport.DefaultLimits()
	form.Channel.Shape = text.Pattern{
		Pattern: `^` + address + `$`,
		Reason:  "give one plain address in ASCII, such as ana@example.com, with no name, quotes or routing",
	}
	form.Thread.Shape = text.Pattern{
		Pattern: `^(` + messageID + `|<` + messageID + `>)$`,
		Reason:  "give the Message-ID of the mail that this answers, such as <1234@example.com>",
	}
	form.Subject.Forbidden = []text.Pattern{{
		Pattern: `=\?.*\?=`,
		Reason:  "a mail reader would decode =?…?= and show other words; write the subject as it should be read",
	}}
	return form
}
