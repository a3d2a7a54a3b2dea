// Package transport is what the ways of sending a message have in common. Each
// is a package below this one.
//
// A transport makes one attempt, and says what it knows: delivered, proved not
// sent, or unknown. It never retries, and when in doubt it says unknown.
package transport

import (
	"context"

	"github.com/countersign/countersign/services/internal/text"
)

// Transport is one configured platform. It is safe for concurrent use. Its errors
// and evidence are logged and shown, so they hold no secret and no message.
type Transport interface {
	// Connect does all that can be done before a message to channel: it waits for
	// its turn under the provider's rate, connects and logs in. It sends nothing,
	// so a failure spends no approval. ctx does not govern the session.
	Connect(ctx context.Context, channel string) (Session, error)

	// Check connects and logs in, sends nothing, and says what it reached.
	Check(ctx context.Context) (string, error)
}

// Session is a connection that is ready for one message.
type Session interface {
	// Send makes the attempt. It returns soon after ctx ends.
	Send(ctx context.Context, m Message) Result

	// Close hangs up, whether or not Send was called. It does not wait long.
	Close()
}

// Verifier is a transport that can ask its provider who reads a channel.
type Verifier interface {
	// Private reports whether the provider says, now, that no outsider does.
	Private(ctx context.Context, channel string) (bool, error)
}

// Message is what an outsider may see, all of it. Its fields fit the transport's Form.
type Message struct {
	Channel, Thread, Subject, Text string

	// Reference is random letters and digits that travel with the message, so that
	// a person can look for it at the provider.
	Reference string
}

// Outcome is what is known of an attempt.
type Outcome int

// The outcomes.
const (
	Unknown   Outcome = iota // the message may have left
	Delivered                // the provider took it
	NotSent                  // there is proof that nothing left
)

// Result is the end of an attempt.
type Result struct {
	Outcome    Outcome
	Coordinate string // if delivered: the provider's id for the message
	Evidence   string // otherwise: what was seen
}

// Limits is what a platform takes without splitting, cutting or altering it.
type Limits struct{ Channel, Thread, Subject, Text text.Limit }

// DefaultLimits is the form of a platform with no limits of its own. Others narrow it.
func DefaultLimits() Limits {
	return Limits{
		Channel: text.Limit{MaxChars: 254},
		Thread:  text.Limit{Optional: true, MaxChars: 500},
		Subject: text.Limit{Optional: true, MaxChars: 200},
		Text:    text.Limit{Multiline: true, MaxBytes: 64 << 10},
	}
}
