package toolrules

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/internal/yamlfile"
)

const (
	maxQuorum  = 32
	maxPattern = 1000
)

var termKeys = []string{"role", "quorum", "timeout"}

type reader struct{ *yamlfile.Reader }

// Parse reads a rules file. The error has one line for each problem, in the form "name:LINE: key.path:
// cause; what to do".
func Parse(name string, data []byte) (*Rules, error) {
	file, root := yamlfile.OpenConfig(data, nil)
	rules := reader{file}.rules(root)
	if err := file.Err(name); err != nil {
		return nil, err
	}
	return rules, nil
}

func (r reader) rules(root yamlfile.Field) *Rules {
	rules := None()
	top, ok := r.Section(root)
	if !ok {
		return nil
	}
	r.Only(top, "defaults", "rules")
	if f := top.Get("defaults"); f.Present() {
		s, _ := r.Section(f)
		r.Only(s, termKeys...)
		rules.defaults = r.terms(s, rules.defaults)
	}
	// The key is required, so that a file that was emptied by a failed copy does not silently lose its
	// deny rules.
	switch f := r.Require(top, "rules", "a list of rules, or [] for none"); {
	case !f.Present() || f.Kind == yamlfile.Reported:
	case f.Kind != yamlfile.List:
		r.Fail(f, "the value is not a list; start each rule with a dash, as in - allow: Read, or write [] for none")
	default:
		for _, item := range r.Items(f) {
			rules.rules = append(rules.rules, r.rule(item, rules.defaults))
		}
	}
	return rules
}

func (r reader) terms(s yamlfile.Section, t Terms) Terms {
	yamlfile.Read(r.Reader, s.Get("role"), &t.Role, yamlfile.Name)
	yamlfile.Read(r.Reader, s.Get("quorum"), &t.Quorum, yamlfile.UpTo(maxQuorum))
	if yamlfile.Read(r.Reader, s.Get("timeout"), &t.Timeout, settings.Duration) && t.Timeout.Hours() > 365*24 {
		r.Fail(s.Get("timeout"), "the timeout is too long; write 365d or less")
	}
	return t
}

func (r reader) rule(f yamlfile.Field, defaults Terms) *rule {
	s, ok := r.Section(f)
	if !ok {
		return nil
	}
	r.Only(s, append([]string{"allow", "ask", "deny", "args", "path", "shell", "reason"}, termKeys...)...)
	actions := slices.DeleteFunc([]Action{Allow, Ask, Deny}, func(a Action) bool { return !s.Get(string(a)).Present() })
	if len(actions) != 1 {
		r.Fail(f, "a rule needs exactly one of allow, ask and deny, with the tool's name; start each rule with a dash")
		return nil
	}
	out := &rule{action: actions[0], line: f.Line, Terms: r.terms(s, defaults)}
	for _, key := range termKeys {
		if term := s.Get(key); term.Present() && out.action != Ask {
			r.Fail(term, "nobody is asked when the action is %s; write ask, or remove the key", out.action)
		}
	}
	strict := out.action == Allow
	yamlfile.Read(r.Reader, s.Get("reason"), &out.reason, yamlfile.NonEmpty)
	out.tools = compileAnchored(strict, patterns(r, s.Get(string(out.action)), toolPattern)...)
	out.conditions = append(r.args(s.Get("args"), strict), r.paths(s.Get("path"), strict)...)
	out.shell = r.shell(s.Get("shell"), out.action)
	return out
}

func toolPattern(pattern string) (string, error) {
	if !toolName.MatchString(strings.ReplaceAll(pattern, "*", "x")) {
		return "", errors.New("the value is not a tool's name; write one, with * for any text, or a list such as [Read, Grep]")
	}
	return wildcard(pattern, ".*"), nil
}

// patterns parses one pattern or a list of patterns.
func patterns[T any](r reader, f yamlfile.Field, parse func(string) (T, error)) []T {
	items := r.Items(f)
	if len(items) == 0 {
		r.Fail(f, "an empty list matches nothing; write a pattern, or remove the rule")
	}
	out := make([]T, len(items))
	for i, item := range items {
		yamlfile.Read(r.Reader, item, &out[i], func(text string) (zero T, err error) {
			if text, err = yamlfile.NonEmpty(text); err != nil {
				return zero, err
			} else if len(text) > maxPattern {
				return zero, errors.New("the pattern is too long; shorten it with *")
			} else if strings.ContainsAny(text, "‘’“”") {
				return zero, errors.New("the pattern has typographic quotes, which YAML treats as text; use straight quotes")
			}
			return parse(text)
		})
	}
	return out
}

// arguments returns the entries under args, path or shell.
func (r reader) arguments(f yamlfile.Field) []yamlfile.Field {
	if !f.Present() {
		return nil
	}
	s, ok := r.Section(f)
	if ok && len(s.Entries) == 0 { // Without an argument, the rule would match every call.
		r.Fail(f, "this section names no argument; indent NAME: PATTERN under it, or remove the key")
	}
	return s.Entries
}

// These patterns match the names of arguments that contain a command or a path. A plain-text wildcard
// is unsafe for such an argument, because it would overlook the rm in "ls; rm x" and the .. in
// "a/../b".
var (
	commandName = regexp.MustCompile(`(?i)(^|\.)(command|cmd)s?$`)
	pathName    = regexp.MustCompile(`(?i)paths?$`)
)

func (r reader) args(f yamlfile.Field, strict bool) (conditions []condition) {
	for _, entry := range r.arguments(f) {
		tests := patterns(r, entry, func(pattern string) (func(string) bool, error) {
			switch wild := pattern != "*" && strings.Contains(pattern, "*"); {
			case wild && commandName.MatchString(entry.Key):
				return nil, errors.New("a command is not matched as plain text; write shell in place of args")
			case wild && pathName.MatchString(entry.Key):
				return nil, errors.New("a path is not matched as plain text; write path in place of args")
			}
			return valuePattern(pattern, strict)
		})
		matchesAny := func(value string) bool {
			return slices.ContainsFunc(tests, func(matches func(string) bool) bool { return matches(value) })
		}
		conditions = append(conditions, condition{entry.Key, strict, func(Call) func(string) bool { return matchesAny }})
	}
	return conditions
}

func (r reader) paths(f yamlfile.Field, strict bool) (conditions []condition) {
	for _, entry := range r.arguments(f) {
		list := patterns(r, entry, func(pattern string) (string, error) { return pattern, checkPathPattern(pattern) })
		conditions = append(conditions, condition{entry.Key, strict, pathMatcher(list, strict)})
	}
	return conditions
}

func (r reader) shell(f yamlfile.Field, action Action) *shellCondition {
	entries := r.arguments(f)
	if len(entries) == 0 {
		return nil
	} else if len(entries) > 1 {
		r.Fail(entries[1], "a rule reads one argument as a command line; write another rule for this one")
	}
	return &shellCondition{entries[0].Key, patterns(r, entries[0], func(pattern string) (func(part) bool, error) {
		return shellPattern(pattern, action)
	})}
}
