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

// Policy is the configuration under which the rules run, and the time at which this replica
// started.
type Policy struct {
	Platforms map[string]Platform
	Internal  contracts.Destination // as configured; the service verifies it at each use
	Started   time.Time

	// NoTimedBefore puts off timed approvals after a pause of the services, in which nobody could object.
	NoTimedBefore time.Time
}

// Platform has the settings of one platform that the rules need.
type Platform struct {
	External bool // a host sends, and not the built-in worker
	Limits   transport.Limits

	Team             string // the team that its drafts and signals are sent to, if any
	Role             string
	Quorum           int
	SendTimeout      time.Duration
	Allowed, Blocked *regexp.Regexp // from Channels
	AutoSendMinDelay time.Duration  // 0 if timed approval is off
	SendBy           time.Duration  // 0 if drafts have no default send_by
	Rest             time.Duration
	SlotPerThread    bool
	BaselineGate     bool
}

// Channels returns a regexp that matches any of the patterns, in which * is any text and case is
// ignored. It returns nil for a nil list.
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

// ChannelKey returns a key for a destination's channel that ignores case.
func ChannelKey(d contracts.Destination) string {
	return d.Platform + "\n" + strings.ToLower(d.Channel)
}

// ThreadKey returns a key for a destination's thread. It ignores the angle brackets round a
// Message-ID.
func ThreadKey(d contracts.Destination) string {
	return ChannelKey(d) + "\n" + strings.Trim(d.Thread, "<>")
}

// platform returns the platform of d. field is the name of d in an error.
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
		err = forbiddenPlatform(by, field)
	}
	return platform, err
}

func forbiddenPlatform(by contracts.Principal, field string) error {
	return contracts.Forbidden.Errorf("%s may use the platforms %s, and no other", by.Name, strings.Join(by.Platforms, ", ")).WithField(field)
}

// CheckPlatform returns an error if the server has no platform of that name. field is the name's place in
// the input.
func (p Policy) CheckPlatform(field, name string) error {
	_, err := p.named(field, name)
	return err
}

// CheckClaimable returns an error if by could never claim a message on the named platform, so that
// a host with the wrong platform does not wait for ever.
func (p Policy) CheckClaimable(by contracts.Principal, name string) error {
	if name == "" || !MayReadOthers(by) {
		return invalid("claimable", "this filter is for a host or an operator, and needs platform")
	}
	platform, err := p.usable(by, "platform", name)
	if err == nil && !platform.External {
		return invalid("platform", "%s is not external, so the server sends its messages itself", name)
	}
	return err
}

// writable returns the platform of d, provided that by may write to d.
func (p Policy) writable(by contracts.Principal, d contracts.Destination) (Platform, error) {
	platform, err := p.usable(by, "destination.platform", d.Platform)
	if err != nil {
		return platform, err
	}
	return platform, platform.checkChannel(d.Platform, "destination.channel", d.Channel)
}

// checkChannel returns an error if the lists of the named platform do not allow a channel. field is the
// name of the channel in the error.
func (p Platform) checkChannel(name, field, channel string) error {
	what := "this channel"
	if field != "destination.channel" {
		what = field
	}
	switch {
	case p.Blocked != nil && p.Blocked.MatchString(channel):
		return contracts.Forbidden.Errorf("%s is among the blocked_channels of %s", what, name).WithField(field)
	case p.Allowed != nil && !p.Allowed.MatchString(channel):
		return contracts.Forbidden.Errorf("%s is not among the allowed_channels of %s", what, name).WithField(field)
	}
	return nil
}

// IsInternal reports whether d is exactly the configured internal channel. Case matters here,
// because the filer chose the spelling and a receiver may treat ops and OPS as different channels.
func (p Policy) IsInternal(d contracts.Destination) bool {
	return d.Platform == p.Internal.Platform && d.Channel == p.Internal.Channel
}

// limits returns the limits of a message to d. For the internal destination, they leave space for
// the footer.
func (p Policy) limits(d contracts.Destination) transport.Limits {
	limits := p.Platforms[d.Platform].Limits
	if p.IsInternal(d) && limits.Text.MaxChars > 0 {
		limits.Text.MaxChars -= maxFooter
	}
	return limits
}
