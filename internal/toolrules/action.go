package toolrules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/assessment"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/internal/yamlfile"
)

const (
	defaultProofTTL = 10 * time.Minute

	// MaxProofTTL is the longest time for which a proof can be valid.
	MaxProofTTL = 24 * time.Hour
)

// actionName matches the names that MCP also accepts for a tool, if they have up to 64 characters.
var actionName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)

// action is an entry under the actions key of a rules file.
type action struct {
	contracts.Action
	schema *schema
	title  template
	team   string // the team that its requests are sent to, unless an ask rule names another
	rules  index  // the rules that name the action
}

func (r reader) actions(f yamlfile.Field) map[string]*action {
	actions := map[string]*action{}
	all, _ := r.Section(f)
	for _, entry := range all.Entries {
		if len(entry.Key) > 64 || !actionName.MatchString(entry.Key) {
			r.Fail(entry, "this is not an action's name; use up to 64 of A-Z, a-z, 0-9, _, . and -, starting with a letter or digit")
		}
		actions[entry.Key] = r.action(entry)
	}
	return actions
}

func (r reader) action(f yamlfile.Field) *action {
	s, _ := r.Section(f)
	r.Only(s, "title", "description", "schema", "editable", "redeemers", "proof_ttl", "team", "data_subject")
	a := &action{Action: contracts.Action{Name: f.Key, Title: "Run " + f.Key + "?", Redeemers: []string{}}, schema: r.schema(s.Get("schema"))}
	a.Schema = a.schema.source

	yamlfile.Read(r.Reader, s.Get("title"), &a.Title, yamlfile.NonEmpty)
	var err error
	if a.title, err = parseTemplate(a.Title, a.schema); err != nil {
		r.Fail(s.Get("title"), "%v", err)
	}
	yamlfile.Read(r.Reader, s.Get("description"), &a.Description, yamlfile.NonEmpty)
	yamlfile.Read(r.Reader, s.Get("editable"), &a.Editable, settings.Bool)
	yamlfile.Read(r.Reader, s.Get("team"), &a.team, yamlfile.Name)
	yamlfile.Read(r.Reader, s.Get("data_subject"), &a.DataSubject, dataSubjectArgument(a.schema))
	if redeemers := s.Get("redeemers"); redeemers.Present() {
		a.Redeemers = r.List(redeemers, yamlfile.Name)
	}
	ttl := defaultProofTTL
	yamlfile.Read(r.Reader, s.Get("proof_ttl"), &ttl, proofTTL)
	a.ProofTTLMS = ttl.Milliseconds()
	return a
}

func proofTTL(text string) (time.Duration, error) {
	d, err := settings.Duration(text)
	if err == nil && (d%time.Second != 0 || d > MaxProofTTL) {
		err = errors.New("a proof lasts a whole number of seconds; write a duration from 1s to 24h")
	}
	return d, err
}

// Actions returns the actions that the file defines, sorted by name.
func (r *Rules) Actions() (actions []contracts.Action) {
	for _, name := range slices.Sorted(maps.Keys(r.actions)) {
		actions = append(actions, r.actions[name].Action)
	}
	return actions
}

// Action returns the named action, and reports whether the file defines it.
func (r *Rules) Action(name string) (contracts.Action, bool) {
	a, found := r.actions[name]
	if !found {
		return contracts.Action{}, false
	}
	return a.Action, true
}

// Defaults returns the terms of a request that no rule applies to.
func (r *Rules) Defaults() assessment.Terms {
	t := r.defaults.forRequest()
	t.Team = r.team
	return t
}

// Assess checks the arguments of an action against its schema, and judges them. It is a pure
// function. The problem has the code invalid, and its field is action, or field followed by the
// path of an argument.
func (r *Rules) Assess(name string, content json.RawMessage, field string) (assessment.Assessment, *contracts.Problem) {
	if problem := checkValueCount(content, field); problem != nil {
		return assessment.Assessment{}, problem
	}
	if name == contracts.ToolCallAction {
		return r.assessToolCall(content, field)
	}
	a := r.actions[name]
	if a == nil {
		defined := cmp.Or(truncate(strings.Join(slices.Sorted(maps.Keys(r.actions)), ", "), 300), "no actions")
		return assessment.Assessment{}, invalid("action", "the rule set has no action named %q; it defines %s", name, defined)
	}
	call := Call{Tool: name, Arguments: content, elsewhere: true}
	arguments, err := call.parseArguments()
	if err != nil {
		return assessment.Assessment{}, invalid(field, "%v", err)
	}
	if problem := a.schema.check(arguments.members, field); problem != nil {
		return assessment.Assessment{}, problem
	}
	subjects, problem := a.dataSubjects(arguments, field)
	if problem != nil {
		return assessment.Assessment{}, problem
	}
	verdict := r.judge(a.rules.candidates(arguments), call, arguments)
	out := assessment.Assessment{
		Title: a.title.render(arguments.members), Editable: a.Editable, ProofTTLMS: a.ProofTTLMS, DataSubjects: subjects,
		Rule: verdict.decisiveRule(), Terms: r.Defaults(), Limits: verdict.limits, Meters: r.meters,
	}
	out.Judgement = contracts.Judgement{Ruling: verdict.Ruling, Line: out.Rule.Line}
	out.Terms.Team = cmp.Or(a.team, r.team)
	if verdict.Ruling == Ask {
		out.Terms = terms{verdict.Terms, verdict.escalation()}.forRequest()
		out.Role, out.Quorum = out.Terms.Role, out.Terms.Quorum
	}
	out.Team = out.Terms.Team
	return out, nil
}

func invalid(field, format string, args ...any) *contracts.Problem {
	field = truncate(field, 100)
	return contracts.Invalid.Errorf("%s: "+format, append([]any{field}, args...)...).WithField(field)
}

// decisiveRule returns the rule that best explains the verdict. Among ask rules, that is the one that
// names the role and needs the most approvers.
func (v Verdict) decisiveRule() contracts.Rule {
	agreeing := slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool { return f.Ruling != v.Ruling })
	if len(v.limits) > 0 { // People are asked only when the limits have no room, so "no rule matches" would mislead them.
		return contracts.Rule{Text: fmt.Sprintf("the call would exceed the up_to of the rule on line %d", v.limits[0].Rule.Line)}
	} else if len(agreeing) == 0 {
		return contracts.Rule{Text: "several rules ask for different " + cmp.Or(v.conflict, "roles"), Reason: v.Reason}
	}
	strictest := slices.MaxFunc(agreeing, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.terms.Role, b.terms.Role), cmp.Compare(a.terms.Quorum, b.terms.Quorum))
	})
	if strictest.rule == nil {
		return contracts.Rule{Text: strictest.Note, Reason: v.Reason}
	}
	return strictest.rule.describe()
}

// escalation returns the escalation steps of a verdict that asks. If the rules that say who approves
// disagree about the steps, there are none, because a step would bypass the rule that lacks it.
func (v Verdict) escalation() (steps []contracts.Escalation) {
	stated := false
	for _, f := range v.Findings {
		switch {
		case f.Ruling != Ask, f.terms.Role == "" && len(f.terms.escalate) == 0:
		case !stated:
			steps, stated = f.terms.escalate, true
		case !slices.Equal(steps, f.terms.escalate):
			return nil
		}
	}
	return steps
}
