package demo

import (
	"fmt"
	"slices"
	"strings"
)

// example is one item that the script puts in the inbox.
type example struct {
	name string

	// run calls ready once the item is in the inbox, and returns when a person has dealt with it.
	run func(ready func()) error
}

func (s *Script) examples() []example {
	return []example{
		{"the refund", s.refund}, {"the deploy", s.deploy}, {"the reply", s.reply}, {"the restart", s.expiring},
		{"the plan over its budget", s.topUp}, {"the coding agent's top-up", s.metered},
		{"the unknown delivery under Needs attention", s.unknownDelivery},
	}
}

// finish notes that a person has dealt with an example. It announces the end of the demo after the last one.
func (s *Script) finish(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.left = slices.DeleteFunc(s.left, func(other string) bool { return other == name })
	s.system.SetBanner(describeProgress(s.left))
	if len(s.left) == 0 {
		s.logf("The demo is over: you have dealt with every example. The inbox stays open for you to look round.")
		s.logf("Press Ctrl-C to stop it. To run a server of your own: countersign serve")
	}
}

// describeProgress returns the inbox's banner, given the names of the examples that are left.
func describeProgress(left []string) string {
	switch {
	case len(left) == 0:
		return "The demo is over. History has what you decided. Press Ctrl-C in its terminal to stop it, " +
			"and run countersign serve for a server of your own."
	case len(left) <= 2:
		return "This is a demo. Still to do: " + strings.Join(left, ", and ") + "."
	default:
		return fmt.Sprintf("This is a demo, with %d examples left to deal with.", len(left))
	}
}
