package main

import (
	"slices"
	"testing"

	"github.com/countersign/countersign/contracts"
)

func TestWatchRefusesAFilterThatNoEventMatches(t *testing.T) {
	for filter, want := range map[string]string{
		"approval.expird":                        "there is no event approval.expird; the events of approval are queued, requested",
		"countersign.v1.events.approval.added.>": "there is no event approval.added",
		"approvals":                              "there is no service approvals; the services are approval, ",
		"expired":                                "as in approval.expired",
		"*.expird.agent":                         "no service has an event expird",
	} {
		failsWith(t, want, "watch", filter)
		failsWith(t, want, "watch", filter, "--durable", "mine")
		failsWith(t, "add --no-check", "watch", filter)
		failsWith(t, noToken, "watch", filter, "--no-check")
	}
}

func TestWatchTakesEveryFilterThatItOffers(t *testing.T) {
	offered, _ := completeFilters(nil, nil, "")
	for _, event := range []contracts.EventType{contracts.EventRunEnded, contracts.EventPrincipalRevoked} {
		if !slices.Contains(offered, event.Filter()) {
			t.Errorf("%s is not among %v", event.Filter(), offered)
		}
	}
	known := knownEvents()
	for _, filter := range append(offered, "", ">", "*.expired", "approval.*.anyone", "approval.>", "countersign.v1.events.approval.expired.>") {
		if err := known.check(filter); err != nil {
			t.Errorf("%q: %v", filter, err)
		}
	}
}
