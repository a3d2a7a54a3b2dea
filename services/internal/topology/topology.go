// Package topology names the private accounts, subjects and streams, which the
// NATS configuration and the services must agree on, and creates the streams.
package topology

import "github.com/countersign/countersign/contracts"

// The NATS accounts.
const (
	// PrivateAccount holds the services, their buckets and the outbox.
	PrivateAccount = "COUNTERSIGN"
	// CallersAccount holds the principals, who reach commands and events alone.
	CallersAccount = "COUNTERSIGN_CALLERS"
	// SystemAccount is NATS's own. Identity closes connections through it.
	SystemAccount = "SYS"
)

// Outbox is the private stream to which the relays append every effect.
const Outbox = "COUNTERSIGN_OUTBOX"

// Attempts is the private stream that counts the attempts of each pending callback.
const Attempts = "COUNTERSIGN_ATTEMPTS"

// Restoring is a stream that exists from the start of a restore to its end. A store that
// has it may lack records or holds, so nothing may serve or copy that store.
const Restoring = "COUNTERSIGN_RESTORING"

// The private subjects.
const (
	// AttemptsPrefix starts the subject of such a count: the request's id follows.
	AttemptsPrefix = "countersign.v1.attempts."
	// InternalPrefix replaces contracts.CommandPrefix on a command that the gateway or the
	// notifier sends, so that it does not queue behind what callers publish.
	InternalPrefix = "countersign.v1.inside."
	// WorkPrefix starts a work message's subject: <to>.<type> follows.
	WorkPrefix = "countersign.v1.work."
	// RelayPrefix starts the subject of a relay's position: <service> follows.
	RelayPrefix = "countersign.v1.relay."
	// LivePrefix replaces contracts.EventPrefix on the copy of an event that the
	// outbox publishes once it has stored it. Callers get it under its own name.
	LivePrefix = "countersign.v1.live."
	// ReadyPrefix starts the subject on which each replica of a service says whether it is ready.
	ReadyPrefix = "countersign.v1.ready."

	// MirrorAPI and MirrorDelivery are how the callers' account copies the
	// outbox's events. No caller can name a $JS. subject as its reply subject.
	MirrorAPI      = "$JS.countersign.API"
	MirrorDelivery = "$JS.countersign.MIRROR"
)

// Events matches every event.
const Events = contracts.EventPrefix + ">"

// MaxPayload is the size of message that the NATS server must take.
const MaxPayload = 8 << 20
