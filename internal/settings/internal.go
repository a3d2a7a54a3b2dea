package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/yamlfile"
)

// internals reads the default internal destination and the destinations of individual roles. A file
// may set destinations for roles without setting a default.
func (r *reader) internals(f yamlfile.Field, into *Settings) {
	s, ok := r.Section(f)
	if !ok {
		return
	}
	r.Only(s, "platform", "channel", "verified", "roles")
	roles := s.Get("roles")
	if !roles.Present() || len(s.Entries) > 1 {
		into.Internal = r.internal(s, into.Platforms)
	}
	if !roles.Present() {
		return
	}
	into.ByRole = map[string]Internal{}
	byRole, _ := r.Section(roles)
	for _, role := range byRole.Entries {
		if err := yamlfile.CheckName(role.Key); err != nil {
			r.Fail(role, "%v", err)
		}
		if s, ok := r.Section(role); ok {
			r.Only(s, "platform", "channel", "verified")
			into.ByRole[role.Key] = *r.internal(s, into.Platforms)
		}
	}
}

func (r *reader) internal(s yamlfile.Section, platforms map[string]Platform) *Internal {
	in := &Internal{Line: s.Line}
	platform, verified := r.Require(s, "platform", "the name of a platform"), s.Get("verified")
	read(r, r.Require(s, "channel", "the channel or address that receives notices"), &in.Channel, yamlfile.NonEmpty)
	unverified := !verified.Present() || read(r, verified, &in.Verified, Bool) && !in.Verified
	if !read(r, platform, &in.Platform, yamlfile.Name) {
		return in
	}
	switch p, exists := platforms[in.Platform]; {
	case !exists:
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(platforms)), func(name string) bool { return yamlfile.CheckName(name) != nil })
		r.Fail(platform, "there is no such platform; add it under platforms, or use one of %s", strings.Join(names, ", "))
	case p.Type == External:
		r.Fail(platform, "the server cannot send on an external platform; name one of another type")
	case p.Type != Slack && p.Type != "" && unverified:
		r.Fail(verified, "only Slack can be asked who reads a channel; check that no outsider reads this one, and set verified: true")
	}
	return in
}
