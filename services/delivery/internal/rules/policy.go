package rules

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/transport"
)

// Policy is what the rules know of the replica that runs them.
type Policy struct {
	Platforms map[string]Platform
	Internal  contracts.Destination // as configured; whether it is verified is asked at each use
	Started   time.Time
}

// Platform is the terms on which messages leave by one platform.
type Platform struct {
	External bool // a host sends, and not the built-in worker
	Form     transport.Limits

	Role             string
	Quorum           int
	SendTimeout      time.Duration
	Allowed, Blocked *regexp.Regexp // from Channels
	AutoSendMinDelay time.Duration  // 0 if timed approval is off
	SlotPerThread    bool
	BaselineGate     bool
}

// Channels matches any of the patterns, in which * is any text and case does not
// matter. It is nil for a nil list.
func Channels(patterns []string) *regexp.Regexp {
	if patterns == nil {
		return nil
	}
	quoted := make([]string, len(patterns))
	for i, pattern := range patterns {
		quoted[i] = strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)
	}
	return regexp.MustCompile(`(?i)^(?:` + strings.Join(quoted, "|") + `)$`)
}

// ChannelKey names a destination's channel, whatever its case.
func ChannelKey(d contracts.Destination) string {
	return d.Platform + "\n" + strings.ToLower(d.Channel)
}

// ThreadKey names a destination's thread. A Message-ID may be written with or
// without its brackets.
func ThreadKey(d contracts.Destination) string {
	return ChannelKey(d) + "\n" + strings.Trim(d.Thread, "<>")
}

// platform returns the platform of d, which is the named field.
func (p Policy) platform(field string, d contracts.Destination) (Platform, error) {
	return p.named(field+".platform", d.Platform)
}

func (p Policy) named(field, name string) (Platform, error) {
	platform, known := p.Platforms[name]
	if !known {
		return platform, invalid(field, "the server has no platform named %s; it has %s",
			name, strings.Join(slices.Sorted(maps.Keys(p.Platforms)), ", "))
	}
	return platform, nil
}

// usable returns the named platform, if by may use it.
func (p Policy) usable(by contracts.Principal, field, name string) (Platform, error) {
	platform, err := p.named(field, name)
	if err == nil && len(by.Platforms) > 0 && !slices.Contains(by.Platforms, name) {
		err = contracts.Forbidden.Errorf("%s may use the platforms %s, and no other", by.Name, strings.Join(by.Platforms, ", ")).WithField(field)
	}
	return platform, err
}

// CheckClaimable refuses to look for messages that could never be claimed, so that a
// host with the wrong platform does not wait for ever.
func (p Policy) CheckClaimable(by contracts.Principal, name string) error {
	if name == "" || !MayReadAnyObligation(by) {
		return invalid("claimable", "this is for a host or an operator, with platform")
	}
	platform, err := p.usable(by, "platform", name)
	if err == nil && !platform.External {
		return invalid("platform", "%s is not external, so the server sends its messages itself", name)
	}
	return err
}

// open returns the platform of d, if by may write to d.
func (p Policy) open(by contracts.Principal, d contracts.Destination) (Platform, error) {
	platform, err := p.usable(by, "destination.platform", d.Platform)
	switch {
	case err != nil:
		return platform, err
	case platform.Blocked != nil && platform.Blocked.MatchString(d.Channel):
		return platform, contracts.Forbidden.Errorf("this channel is among the blocked_channels of %s", d.Platform).WithField("destination.channel")
	case platform.Allowed != nil && !platform.Allowed.MatchString(d.Channel):
		return platform, contracts.Forbidden.Errorf("this channel is not among the allowed_channels of %s", d.Platform).WithField("destination.channel")
	}
	return platform, nil
}

// IsInternal reports whether d is on the channel that is configured as internal, to
// the letter: a receiver may tell ops from OPS, and the filer chose the spelling.
func (p Policy) IsInternal(d contracts.Destination) bool {
	return d.Platform == p.Internal.Platform && d.Channel == p.Internal.Channel
}

// form returns what a message to d may hold. One to the internal destination
// leaves room for its footer.
func (p Policy) form(d contracts.Destination) transport.Limits {
	form := p.Platforms[d.Platform].Form
	if p.IsInternal(d) && form.Text.MaxChars > 0 {
		form.Text.MaxChars -= maxFooter
	}
	return form
}
