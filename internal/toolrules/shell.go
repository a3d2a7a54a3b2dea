package toolrules

import (
	"errors"
	"path"
	"slices"
	"strings"
)

var (
	// interpreters are the programs that take a command line as an argument.
	interpreters = []string{"sh", "bash", "dash", "ksh", "zsh", "eval", "flock", "runuser", "ssh", "su", "trap", "watch"}

	// launchers are the programs that run another program, which one of their arguments names.
	launchers = append([]string{
		"builtin", "busybox", "caffeinate", "chroot", "command", "doas", "env", "exec", "find", "ionice", "nice", "nohup",
		"pkexec", "setsid", "stdbuf", "strace", "sudo", "taskset", "time", "timeout", "unshare", "xargs",
	}, interpreters...)
)

// programs returns the names of the programs that p may run. If the first word is a launcher, every
// word counts as a program.
func (p part) programs() (names []string) {
	for _, word := range p.words {
		names = append(names, strings.ToLower(path.Base(word)))
		if !slices.Contains(launchers, names[0]) {
			break
		}
	}
	return names
}

// shellCondition is the test that a rule applies to each simple command in one argument.
type shellCondition struct {
	argument string
	patterns []func(part) bool
}

func (c *shellCondition) matches(p part) bool {
	return p.argument == c.argument && len(p.words) > 0 &&
		slices.ContainsFunc(c.patterns, func(matches func(part) bool) bool { return matches(p) })
}

func shellPattern(pattern string, ruling Ruling) (func(part) bool, error) {
	words := strings.Fields(pattern)
	if strings.ContainsAny(pattern, ";&|<>()$`\\'\"\n") || strings.Contains(words[0], "=") {
		return nil, errors.New("the value is not one simple command; write only its words and *, without quotes, variables or operators")
	}
	if ruling == Allow {
		return exactCommand(words), nil
	}
	return looseCommand(words, ruling == Ask), nil
}

// exactCommand returns a test for a command that has exactly these words, in this order. A final *
// matches any further words.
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

// looseCommand returns a test for a command that may run the program that the first word names, from
// any directory, with the other words among its arguments in any order.
//
// If matchExpansions is true, a word that the shell will expand matches any of the words. Ask rules
// use this, so that a variable cannot send a command to a less privileged approver. Deny rules do not,
// because a person could then never approve a command that contains a variable.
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
