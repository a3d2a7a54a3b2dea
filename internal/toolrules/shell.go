package toolrules

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// programsIn returns the names of the programs that a command may run. If the first word is a launcher,
// every word counts as a program.
func programsIn(words []word) (names []string) {
	for i, w := range words {
		names = append(names, programName(w.text))
		if i > 0 && (w.text == "." || w.text == "source") && names[0] != "builtin" && names[0] != "command" {
			names[i] = "" // These belong to the shell, so no other program can run them.
		}
		if i == 0 && !slices.Contains(launchers, names[0]) && !isRunner(names[0], words[1:]) {
			break
		}
	}
	return names
}

// isRunner reports whether a program launches another, as in npm exec or docker compose run.
func isRunner(name string, args []word) bool {
	subcommands, found := runners[name]
	return found && (subcommands == "" || slices.ContainsFunc(args[:min(len(args), 4)], func(w word) bool { return listed(subcommands, w.text) }))
}

// beforeProgram matches a word that a launcher may take before the program: an option, a number or an assignment.
var beforeProgram = regexp.MustCompile(`^[-+\d]|=`)

// launching returns the words up to the one that names the program which does the work. If the shell expands
// one of them, any program may run. It stops at an interpreter, whose script is read separately.
func (p part) launching() []word {
	if p.runs("find", "chroot") { // These take plain words before the program.
		return p.words[:len(p.programs)]
	}
	for i, name := range p.programs {
		isValue := i > 0 && strings.HasPrefix(p.words[i-1].text, "-")
		launches := slices.Contains(launchers, name) && !slices.Contains(interpreters, name)
		if !isValue && !launches && !beforeProgram.MatchString(p.words[i].text) {
			return p.words[:i+1]
		}
	}
	return p.words[:len(p.programs)]
}

// runs reports whether p may run one of the named programs.
func (p part) runs(names ...string) bool {
	return slices.ContainsFunc(p.programs, func(name string) bool { return slices.Contains(names, name) })
}

// shellCondition is the test that a rule applies to each simple command in one argument.
type shellCondition struct {
	argument string
	patterns []func(part) fit
}

func (c *shellCondition) fit(p part) fit {
	if p.argument != c.argument || len(p.words) == 0 {
		return noFit
	}
	return best(c.patterns, func(test func(part) fit) fit { return test(p) })
}

func shellPattern(pattern string, ruling Ruling) (func(part) fit, error) {
	words := strings.Fields(pattern)
	if strings.ContainsAny(pattern, ";&|<>()$`\\'\"\n") || strings.Contains(words[0], "=") {
		return nil, errors.New("the value is not one simple command; write only its words and *, without quotes, variables or operators")
	}
	if ruling == Allow {
		return exactCommand(words), nil
	}
	return looseCommand(words), nil
}

// exactCommand returns a test for a command that has exactly these words, in this order. A final *
// matches any further words, including those that a wildcard expands to.
func exactCommand(words []string) func(part) fit {
	open := words[len(words)-1] == "*"
	if open {
		words = words[:len(words)-1]
	}
	var tests []func(string) bool
	for _, pattern := range words {
		tests = append(tests, exactText(pattern, ""))
	}
	return func(p part) fit {
		if len(p.words) < len(tests) || len(p.words) > len(tests) && !open {
			return noFit
		}
		for i, matches := range tests {
			if p.words[i].kind != literal || !matches(p.words[i].text) {
				return noFit
			}
		}
		return sureFit
	}
}

// looseCommand returns a test for a command that may run the program that the first word names, from any
// directory, with the other words among its arguments in any order and in any spelling.
//
// A word that the shell will expand gives a possible fit. A variable therefore cannot send a command to a
// less privileged approver, and a person can still approve a command that has one.
func looseCommand(words []string) func(part) fit {
	name := newToken(programName(words[0]), false)
	var wanted []word
	for _, text := range words[1:] {
		if text != "*" {
			wanted = append(wanted, word{text: text})
		}
	}
	return func(p part) (f fit) {
		if i := slices.IndexFunc(p.programs, name.matches); i >= 0 {
			in := newInvocation(p.programs[i], p.words[i+1:], p.runs("xargs"))
			if slices.ContainsFunc(p.programs[i+1:], name.matches) {
				in.subcommand = "" // A launcher such as find can run the program twice.
			}
			f = in.has(wanted)
		}
		return max(f, best(p.launching(), func(w word) fit {
			return min(sureIf(w.kind == dynamic || w.kind == globbed && name.mayComeFrom(programName(w.text))), possibleFit)
		}))
	}
}

// invocation is a program with its arguments.
type invocation struct {
	name string
	program
	known      bool
	args       []word
	subcommand string
}

// newInvocation returns an invocation. If fed is true, xargs adds further arguments to it.
func newInvocation(name string, args []word, fed bool) invocation {
	if fed {
		args = append(slices.Clip(args), word{kind: dynamic})
	}
	in := invocation{name: name, args: args}
	in.program, in.known = programs[name]
	in.subcommand = in.program.subcommand(args)
	return in
}

// plainWord matches a word that has the form of a subcommand.
var plainWord = regexp.MustCompile(`^[a-z][a-z-]*$`)

// has returns how well the arguments fit the words of a pattern.
func (in invocation) has(wanted []word) fit {
	named := in.program.subcommand(wanted)
	isSubcommand := listed(in.subcommands+" "+in.nesting, named)
	if isSubcommand && named != in.subcommand && listed(in.subcommands, in.subcommand) {
		return noFit
	}
	nests := listed(in.nesting, in.subcommand)
	subcommand := in.subcommand
	if isSubcommand {
		subcommand = named
	}
	var tokens []string
	for _, w := range in.args {
		texts := []string{w.text}
		if nests || !listed(in.subcommands, in.subcommand) && in.subcommands != "" {
			texts = append(texts, strings.Fields(w.text)...) // It may be a command line, or the definition of an alias.
		}
		for _, text := range slices.Compact(texts) {
			tokens = append(tokens, in.spell(subcommand, text)...)
		}
	}
	if in.name == "npm" && (len(in.subcommand) > 2 && strings.HasPrefix(named, in.subcommand) || in.subcommand == "i" && named == "install") {
		tokens = append(tokens, named) // npm takes the start of a subcommand for the whole.
	}
	slices.Sort(tokens)
	tokens = slices.Compact(tokens)

	// Even if a program's subcommands are not known, a literal one keeps an expansion from standing for another.
	settled := in.subcommands == "" && !slices.Contains(takeOperands, in.name) &&
		plainWord.MatchString(named) && plainWord.MatchString(in.subcommand) && !strings.EqualFold(named, in.subcommand)

	f := worst(wanted, func(w word) fit {
		return best(in.alternatives(subcommand, w.text), func(needed []string) fit {
			return worst(needed, func(text string) fit { return in.hasToken(newToken(text, in.known), tokens, !settled) })
		})
	})
	if isSubcommand && in.subcommand != "" && named != in.subcommand && !nests {
		return max(f, unknownFit) // The subcommand is not one of the program's own, so it may be an alias.
	}
	return f
}

func (in invocation) hasToken(wanted token, tokens []string, expansions bool) fit {
	switch {
	case slices.ContainsFunc(tokens, wanted.matches):
		return sureFit
	case slices.ContainsFunc(tokens, wanted.abbreviatedBy):
		return max(possibleFit, sureIf(in.known && !in.oneDash && in.name != "kubectl"))
	case !expansions:
		return noFit
	}
	return best(in.args, func(w word) fit {
		return min(sureIf(w.kind == dynamic || w.kind == globbed && wanted.mayComeFrom(w.text)), possibleFit)
	})
}

// token is an option or a value that a deny or ask rule looks for. It may contain *.
type token struct {
	text      string
	glob      glob
	exactCase bool
}

func newToken(text string, knownProgram bool) token {
	return token{text, looseGlob(text), knownProgram && len(text) == 2 && text[0] == '-' && text[1] != '*'}
}

func (t token) matches(text string) bool {
	if t.exactCase {
		return text == t.text
	}
	return t.glob.matches(foldText(strings.TrimSpace(text)))
}

// abbreviatedBy reports whether text is the start of a long option, which many programs take for the option.
// A whole word at its start is probably another option, as --force is beside --force-with-lease.
func (t token) abbreviatedBy(text string) bool {
	rest, found := strings.CutPrefix(t.glob[0], foldText(text))
	return found && len(text) > 2 && strings.HasPrefix(text, "--") && rest != "" && rest[0] != '-' && rest[0] != '='
}

// mayComeFrom reports whether a shell's pattern could expand to the token, if a file had that name.
func (t token) mayComeFrom(pattern string) bool {
	ends := looseGlob(strings.ReplaceAll(pattern, "?", "*"))
	start, end, ownStart, ownEnd := ends[0], ends[len(ends)-1], t.glob[0], t.glob[len(t.glob)-1]
	switch {
	case strings.HasPrefix(t.text, "-"): // An option can be followed by a value, and can be among others.
		return start == "" || start[0] == '-'
	case len(t.glob) == 1:
		return ends.matches(ownStart)
	}
	return (strings.HasPrefix(start, ownStart) || strings.HasPrefix(ownStart, start)) &&
		(strings.HasSuffix(end, ownEnd) || strings.HasSuffix(ownEnd, end))
}
