package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
)

// eventNames maps each service to the names of its events.
type eventNames map[string][]string

// knownEvents returns the events that this release's AsyncAPI description lists.
func knownEvents() eventNames {
	var api struct {
		Channels map[string]struct {
			Address    string
			Parameters struct{ Event struct{ Enum []string } }
		}
	}
	cobra.CheckErr(json.Unmarshal([]byte(contracts.AsyncAPI()), &api))
	known := eventNames{}
	for _, channel := range api.Channels {
		if rest, ok := strings.CutPrefix(channel.Address, contracts.EventPrefix); ok {
			service, _, _ := strings.Cut(rest, ".")
			known[service] = channel.Parameters.Event.Enum
		}
	}
	return known
}

// check returns an error for a filter that no event can match. A warning would not be enough,
// because a script would wait for ever and a durable subscription would store the mistake.
func (known eventNames) check(filter string) error {
	subject, err := contracts.EventSubject(contracts.Principal{}, filter)
	if err != nil {
		return nil //nolint:nilerr // The client rejects a malformed filter, with a better message.
	}
	parts := strings.Split(strings.TrimPrefix(subject, contracts.EventPrefix), ".")
	service, event := parts[0], parts[1]
	switch {
	case service != "*" && known[service] == nil && len(known.servicesWith(service)) > 0:
		return fmt.Errorf("there is no service %s; a filter starts with the name of a service, as in %s.%[1]s",
			service, known.servicesWith(service)[0])
	case service != "*" && known[service] == nil:
		return fmt.Errorf("there is no service %s; the services are %s", service, strings.Join(known.services(), ", "))
	case event == "*":
		return nil
	case service == "*" && len(known.servicesWith(event)) == 0:
		return fmt.Errorf("no service has an event %s", event)
	case service != "*" && !slices.Contains(known[service], event):
		return fmt.Errorf("there is no event %s.%s; the events of %[1]s are %[3]s", service, event, strings.Join(known[service], ", "))
	}
	return nil
}

func (known eventNames) services() []string { return slices.Sorted(maps.Keys(known)) }

// servicesWith returns the services that have an event with this name.
func (known eventNames) servicesWith(event string) []string {
	return slices.DeleteFunc(known.services(), func(service string) bool { return !slices.Contains(known[service], event) })
}

// completeFilters completes the name of each service, and of each of its events.
func completeFilters(_ *cobra.Command, args []string, _ string) (filters []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	known := knownEvents()
	for _, service := range known.services() {
		filters = append(filters, service)
		for _, event := range known[service] {
			filters = append(filters, service+"."+event)
		}
	}
	return filters, cobra.ShellCompDirectiveNoFileComp
}
