package toolrules

import (
	"errors"
	"path"
	"slices"
	"strings"
)

var (
	// interpreters take a command line as an argument.
	interpreters = []string{"sh", "bash", "dash", "ksh", "zsh", "eval", "flock", "runuser", "ssh", "su", "trap", "watch"}

	// launchers run a program that is among their arguments.
	launchers = append([]string{
		"builtin", "busybox", "caffeinate", "chroot", "command", "doas", "env", "exec", "find", "ionice", "nice", "nohup",
		"pkexec", "setsid", "stdbuf", "strace", "sudo", "taskset", "time", "timeout", "unshare", "xargs",
	}, interpreters...)
)

// programs returns the names of the programs that p may run, word by word.
func (p part) programs() (names []string) {
	for _, word := range p.words {
		names = append(names, strings.ToLower(path.Base(word)))
		if !slices.Contains(launchers, names[0]) {
			break
		}
	}
	return names
}

// shellCondition is a rule's test of each simple command in one argument.
type shellCondition struct {
	argument string
	patterns []func(part) bool
}

func (c *shellCondition) matches(p part) bool {
	return p.argument == c.argument && len(p.words) > 0 &&
		slices.ContainsFunc(c.patterns, func(matches func(part) bool) bool { return matches(p) })
}

func shellPattern(pattern string, action Action) (func(part) bool, error) {
	words := strings.Fields(pattern)
	if strings.ContainsAny(pattern, ";&|<>()$`\\'\"\n") || strings.Contains(words[0], "=") {
		return nil, errors.New("not one simple command; write its words and * alone, without quotes, variables or operators")
	}
	if action == Allow {
		return exactCommand(words), nil
	}
	return looseCommand(words, action == Ask), nil
}

// wordForWord matches a command that has these words and no others. A last * stands
// for any more.
func exactCommand(words []string) func(part) bool {
	open := words[len(words)-1] == "*"
	if open {
		words = words[:len(words)-1]
	}
	tests := textPatterns(words, true)
	return func(p part) bool {
		if len(p.words) < len(tests) || len(p.words) > len(tests) && !open {
			return false
		}
		for i, matches := range tests {
			if !matches(p.words[i]) {
				return false
			}
		}
		return true
	}
}

// inAnyOrder matches a command that may run the program, from any folder, with the
// other words among its arguments.
//
// If it is wary, a word that the shell will expand may be any of them. So a variable
// does not get a command a lesser approver. A denial is not wary, or a person could
// never approve a variable.
func looseCommand(words []string, matchExpansions bool) func(part) bool {
	program := textPattern(path.Base(words[0]), false)
	tests := textPatterns(slices.DeleteFunc(words[1:], func(word string) bool { return word == "*" }), false)
	return func(p part) bool {
		programs := p.programs()
		if matchExpansions && p.firstExpanded > 0 {
			return p.firstExpanded <= len(programs) || slices.ContainsFunc(programs, program)
		}
		return slices.ContainsFunc(programs, program) &&
			!slices.ContainsFunc(tests, func(matches func(string) bool) bool { return !slices.ContainsFunc(p.words[1:], matches) })
	}
}

func textPatterns(patterns []string, strict bool) (tests []func(string) bool) {
	for _, pattern := range patterns {
		tests = append(tests, textPattern(pattern, strict))
	}
	return tests
}
