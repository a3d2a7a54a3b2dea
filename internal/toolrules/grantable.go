package toolrules

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/yamlfile"
)

// maxGrantPattern limits the text of a grantable rule, because an approver must be shown all of it.
const maxGrantPattern = 1000

// grantable is the part of an ask rule that its approvers can allow in advance.
//
// An ask rule matches whatever might fit it, such as sudo rm -r git push. A grant must not allow all that,
// so it has the same patterns in the form of an allow rule.
type grantable struct {
	*rule
	longest time.Duration

	// key identifies the rule with its patterns, its approvers and longest. It does not depend on the layout of the file.
	key string
}

func (r reader) grantable(s yamlfile.Section, of *rule, valid bool) *grantable {
	f, g := s.Get("grantable"), &grantable{rule: &rule{ruling: Allow, names: of.names}}
	if !yamlfile.Read(r.Reader, f, &g.longest, upToAYear) || !valid {
		return nil
	}
	if of.ruling != Ask {
		r.Fail(f, "nobody is asked when a rule says %s, so nobody can grant it; write ask, or remove the key", of.ruling)
		return nil
	}
	if len(of.names) > 0 && !slices.ContainsFunc(of.names, func(name string) bool { return r.defined[name] == nil }) {
		r.Fail(f, "only tool calls can be granted; to let small actions through, use up_to")
	}
	r.conditions(s, g.rule, func(pattern string) string { return strings.TrimSuffix(pattern, " *") + " *" })
	if len(g.text()) > maxGrantPattern {
		r.Fail(f, "the rule is too long to show to an approver; split it into several rules")
	}
	g.key = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q %d %d", of.text(), of.Role, of.Quorum, g.longest)))
	return g
}

func (g *grantable) offer() contracts.Grantable {
	return contracts.Grantable{Pattern: g.text(), MaxMS: g.longest.Milliseconds()}
}

// grantableIn returns the rule whose grant would allow a call, or nil. The call must need a person because
// of that rule alone, and each part to which the rule applies must certainly fit it.
func grantableIn(findings []Finding, call *Call, arguments *arguments) (g *grantable) {
	for _, f := range findings {
		switch {
		case f.Ruling == Allow:
		case f.rule == nil || f.rule.grantable == nil || f.doubted, g != nil && g != f.rule.grantable:
			return nil
		default:
			g = f.rule.grantable
			if f.part.notAllowable != "" || g.shell != nil && g.shell.fit(f.part) != sureFit {
				return nil
			}
		}
	}
	if g == nil || !g.namesTool(call, arguments) || g.fit(call, arguments) != sureFit {
		return nil
	}
	return g
}

// GrantableRules returns the key of each rule that can be granted.
func (r *Rules) GrantableRules() (keys []string) {
	for _, rule := range r.rules {
		if rule.grantable != nil {
			keys = append(keys, rule.grantable.key)
		}
	}
	return keys
}
