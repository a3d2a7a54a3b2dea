package contracts

import (
	"regexp"
	"strings"
)

const (
	// CommandPrefix is the start of every command's NATS subject. It is followed by
	// <service>.<verb>.<principal>.
	CommandPrefix = "countersign.v1.cmd."

	// EventPrefix is the start of every event's NATS subject. It is followed by
	// <service>.<event>.<owner>.
	EventPrefix = "countersign.v1.events."

	// EventStream is the name of the JetStream stream from which callers can read every event.
	EventStream = "COUNTERSIGN_EVENTS"
)

// InboxPrefix returns the subject prefix under which a principal may listen for replies. Pass it
// to nats.CustomInboxPrefix, or to the --inbox-prefix flag of the nats command.
func InboxPrefix(principal string) string { return "_INBOX_" + principal }

var filterToken = regexp.MustCompile(`^(\*|[a-z0-9][a-z0-9_-]{0,63})$`)

// EventSubject converts an event filter into the NATS subject on which p can listen for those
// events.
//
// A filter has the form <service>.<event>.<owner>, with or without [EventPrefix]. A part matches
// anything if it is "*", is covered by a final ">" or is omitted from the end. For example, ""
// selects every event and "approval.expired" selects every expiry.
//
// An agent may see only its own events. EventSubject narrows an agent's filter to those events,
// and returns [Forbidden] if the filter names another owner.
func EventSubject(p Principal, filter string) (string, error) {
	parts := []string{"*", "*", "*"}
	var given []string
	if rest := strings.TrimPrefix(filter, EventPrefix); rest != "" {
		given = strings.Split(rest, ".")
	}
	for i, token := range given {
		rest := token == ">" && i == len(given)-1
		if i >= len(parts) || (!rest && !filterToken.MatchString(token)) {
			return "", Invalid.Errorf("filter: write <service>.<event>.<owner>, such as approval.expired or approval.*.%s", p.Name).WithField("filter")
		}
		if !rest {
			parts[i] = token
		}
	}
	if p.Kind == Agent {
		if parts[2] != "*" && parts[2] != p.Name {
			return "", Forbidden.Errorf("an agent sees only its own events; end the filter with .%s", p.Name).WithField("filter")
		}
		parts[2] = p.Name
	}
	return EventPrefix + strings.Join(parts, "."), nil
}
