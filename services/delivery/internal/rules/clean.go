package rules

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/transport"
)

// The limits on what is not sent. A platform's form limits what is.
var (
	nameLimit       = text.Limit{MaxChars: 200}
	originLimit     = text.Limit{MaxChars: 200, Optional: true}
	lineLimit       = text.Limit{MaxChars: 500}
	optionalLine    = text.Limit{MaxChars: 500, Optional: true}
	passageLimit    = text.Limit{MaxChars: 4096, Multiline: true}
	optionalPassage = text.Limit{MaxChars: 4096, Multiline: true, Optional: true}
)

// cleaner cleans the fields of an input in place, and keeps the first refusal.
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
	if c.clean(field, s, nameLimit); c.err == nil && fold(*s) == "" {
		c.err = invalid(field, "this has no character that shows")
	}
}

func (c *cleaner) destination(field string, d *contracts.Destination, form transport.Limits) {
	c.clean(field+".channel", &d.Channel, form.Channel)
	c.clean(field+".thread", &d.Thread, form.Thread)
}

// fold returns a name without what does not tell two counterparties apart: case,
// spacing, invisible characters, and the ways to encode one letter.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name))))
}

// CleanFiling returns in as it is to be filed. What the platform would split, cut
// or alter is refused now, and not after a person has approved it.
func (p Policy) CleanFiling(by contracts.Principal, in contracts.FileInput) (contracts.FileInput, error) {
	platform, err := p.platform("destination", in.Destination)
	c := cleaner{err}
	c.name("counterparty", &in.Counterparty)
	c.destination("destination", &in.Destination, platform.Form)
	form := p.form(in.Destination)
	c.clean("subject", &in.Subject, form.Subject)
	c.clean("text", &in.Text, form.Text)
	c.clean("summary", &in.Summary, optionalLine)
	c.clean("context", &in.Context, optionalPassage)
	c.clean("origin_user", &in.OriginUser, originLimit)
	if c.err == nil {
		_, c.err = p.open(by, in.Destination)
	}
	in.Priority, in.AutoSendAfter, in.SendBy = cmp.Or(in.Priority, "P2"), stamp(in.AutoSendAfter), stamp(in.SendBy)
	return in, c.err
}
