// Package topology defines the names of the private accounts, subjects and streams, which the NATS
// configuration and the services must agree on. It also creates the streams.
package topology

import "github.com/countersign/countersign/contracts"

// The NATS accounts.
const (
	// PrivateAccount holds the services, their buckets and the outbox.
	PrivateAccount = "COUNTERSIGN"
	// CallersAccount holds the principals' connections, which can reach only commands and events.
	CallersAccount = "COUNTERSIGN_CALLERS"
	// SystemAccount is NATS's system account. The identity service uses it to close connections.
	SystemAccount = "SYS"
)

// Outbox is the private stream to which the relays append every effect.
const Outbox = "COUNTERSIGN_OUTBOX"

// Attempts is the private stream that counts the attempts of each pending callback.
const Attempts = "COUNTERSIGN_ATTEMPTS"

// Restoring is a stream that exists while a restore is in progress. A store that has this stream
// may be missing records or holds, so it must not be served or backed up.
const Restoring = "COUNTERSIGN_RESTORING"

// CompactionKey is the entry in the metadata of the stream Restoring that says that a compaction is refilling the
// store. Its value is the compaction's id.
const CompactionKey = "countersign.compaction"

// The private subjects.
const (
	// AttemptsPrefix, followed by a request's id, is the subject of a callback's count of attempts.
	AttemptsPrefix = "countersign.v1.attempts."
	// InternalPrefix replaces contracts.CommandPrefix on a command that the gateway or the
	// notifier sends, so that it does not queue behind what callers publish.
	InternalPrefix = "countersign.v1.inside."
	// WorkPrefix, followed by <to>.<type>, is the subject of a work message.
	WorkPrefix = "countersign.v1.work."
	// RelayPrefix, followed by a service's name, is the subject of a relay's position.
	RelayPrefix = "countersign.v1.relay."
	// Skipped is the subject of an empty message that uses up a sequence number of the outbox.
	Skipped = RelayPrefix + "skipped"
	// LivePrefix replaces contracts.EventPrefix on the copy of an event that the outbox republishes
	// after storing it. Callers receive that copy under the event's original subject.
	LivePrefix = "countersign.v1.live."
	// ReadyPrefix, followed by a service's name, is the subject on which its replicas answer
	// readiness queries.
	ReadyPrefix = "countersign.v1.ready."

	// MirrorAPI and MirrorDelivery are the subjects through which the callers' account copies the
	// outbox's events. They start with $JS. because a caller cannot use such a subject as a reply
	// subject.
	MirrorAPI      = "$JS.countersign.API"
	MirrorDelivery = "$JS.countersign.MIRROR"
)

// Events matches every event.
const Events = contracts.EventPrefix + ">"

// MaxPayload is the message size that the NATS server must accept.
const MaxPayload = 8 << 20
