package rules

import (
	"cmp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/transport"
)

// These limits apply to the fields that are not sent. The platform's limits apply to those that
// are.
var (
	nameLimit       = text.Limit{MaxChars: 200}
	originLimit     = text.Limit{MaxChars: 200, Optional: true}
	lineLimit       = text.Limit{MaxChars: 500}
	optionalLine    = text.Limit{MaxChars: 500, Optional: true}
	passageLimit    = text.Limit{MaxChars: 4096, Multiline: true}
	optionalPassage = text.Limit{MaxChars: 4096, Multiline: true, Optional: true}
)

// cleaner cleans the fields of an input in place, and keeps the first error.
type cleaner struct{ err error }

func (c *cleaner) clean(field string, s *string, limit text.Limit) {
	if c.err != nil {
		return
	}
	var problem *contracts.Problem
	if *s, problem = limit.Clean(field, *s); problem != nil {
		c.err = problem
	}
}

func (c *cleaner) name(field string, s *string) {
	c.clean(field, s, nameLimit)
	if c.err == nil && text.Fold(*s) == "" {
		c.err = invalid(field, "this has no visible character")
	}
}

func (c *cleaner) dataSubject(s *string) {
	if *s != "" {
		c.name("data_subject", s)
	}
}

func (c *cleaner) destination(field string, d *contracts.Destination, limits transport.Limits) {
	c.clean(field+".channel", &d.Channel, limits.Channel)
	c.clean(field+".thread", &d.Thread, limits.Thread)
}

// CleanFiling validates in, and returns it in the form in which it is filed. Text that the platform
// would split, truncate or alter is refused here, before a person has approved it.
func (p Policy) CleanFiling(by contracts.Principal, in contracts.FileInput) (contracts.FileInput, error) {
	platform, err := p.platform("destination", in.Destination)
	c := cleaner{err}
	c.name("counterparty", &in.Counterparty)
	c.destination("destination", &in.Destination, platform.Limits)
	limits := p.limits(in.Destination)
	c.clean("subject", &in.Subject, limits.Subject)
	c.clean("text", &in.Text, limits.Text)
	c.clean("summary", &in.Summary, optionalLine)
	c.clean("context", &in.Context, optionalPassage)
	c.clean("origin_user", &in.OriginUser, originLimit)
	c.dataSubject(&in.DataSubject)
	if c.err == nil {
		_, c.err = p.writable(by, in.Destination)
	}
	if c.err == nil {
		c.err = p.cleanExtras(&in)
	}
	in.Priority = cmp.Or(in.Priority, contracts.PriorityP2)
	in.AutoSendAfter, in.SendBy = stamp(in.AutoSendAfter), stamp(in.SendBy)
	return in, c.err
}
