package toolrules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	shellexpand "mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxLine    = 256 << 10 // This is the most that a request can contain.
	maxParts   = 1000
	maxNesting = 4 // This limits the depth of nested scripts, as in sh -c.
)

// part is a piece of a call that is judged separately. It is either one simple command of a shell
// command line or the whole call.
type part struct {
	argument string
	text     string
	words    []string // The words have their quotes removed.

	// firstExpanded is the position, counted from 1, of the first word that a shell would expand into
	// other words. It is 0 if there is no such word.
	firstExpanded int

	// notAllowable is the reason why no rule can allow the part, or is empty.
	notAllowable string
}

// splitter collects the parts of a call.
type splitter struct {
	parts    []part
	argument string

	// notAllowable is the first construct in the argument that prevents it from being allowed.
	notAllowable string
}

// split returns the simple commands in the named arguments. If an argument contains more than plain
// commands, split adds another part, which has no words and cannot be allowed.
func split(arguments *arguments, names []string) ([]part, error) {
	s := &splitter{}
	for _, name := range names {
		s.argument, s.notAllowable = name, ""
		f := arguments.lookUp(name)
		if len(f.values) > 0 && (f.uncertain || f.fromList || len(f.values) > 1) {
			s.addValues(f.values)
		} else if len(f.values) == 1 {
			if err := s.line(f.values[0].text, 0); err != nil {
				return nil, fmt.Errorf("the argument %s cannot be read as a shell command: %w", name, err)
			}
		}
		if s.notAllowable != "" {
			s.add(part{notAllowable: "no rule can allow a command line with " + s.notAllowable})
		}
	}
	if len(s.parts) > maxParts {
		return nil, fmt.Errorf("it has over %d commands; split it into several calls", maxParts)
	} else if len(s.parts) == 0 {
		return []part{{}}, nil
	}
	return s.parts, nil
}

// addValues adds parts for values that could be either the words of one command or separate command
// lines.
func (s *splitter) addValues(values []*scalar) {
	s.markNotAllowable("several values, or another spelling of its name")
	p := part{notAllowable: "it is not one command line"}
	for _, value := range values {
		p.words = append(p.words, value.text)
	}
	s.add(p)
	for _, line := range p.words {
		_ = s.line(line, 0) // A single word does not have to be a valid command line.
	}
}

func (s *splitter) add(p part) {
	p.argument = s.argument
	s.parts = append(s.parts, p)
}

func (s *splitter) markNotAllowable(what string) {
	if s.notAllowable == "" {
		s.notAllowable = what
	}
}

// ambiguousShellText matches text that different shells and parsers interpret differently.
var ambiguousShellText = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f]|\\\n|\\$`)

func (s *splitter) line(line string, depth int) error {
	if len(line) > maxLine {
		return fmt.Errorf("it is over %d KiB", maxLine>>10)
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	if err != nil {
		return err
	}
	if ambiguousShellText.MatchString(line) {
		s.markNotAllowable("a control character or a continued line")
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if what := describeComplexNode(node); what != "" {
			s.markNotAllowable(what)
		}
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && len(s.parts) <= maxParts {
			s.command(line[call.Pos().Offset():min(int(call.End().Offset()), len(line))], call.Args, depth)
		}
		return true
	})
	return nil
}

func (s *splitter) command(text string, args []*syntax.Word, depth int) {
	p := part{text: text}
	for _, word := range args {
		p.words = append(p.words, unquote(word.Parts))
		if p.firstExpanded == 0 && slices.ContainsFunc(word.Parts, expandsToAnyText) {
			p.firstExpanded = len(p.words)
		}
	}
	s.add(p)
	for _, script := range p.scripts() {
		if strings.ContainsAny(script, " \t\n;&|<>()$`\\'\"") && (depth == maxNesting || s.line(script, depth+1) != nil) {
			s.markNotAllowable("a script that cannot be read")
		}
	}
}

// splitString matches the -S option of env, whose value contains the first words of the command.
var splitString = regexp.MustCompile(`^(?:-[iv0]*S|--s[a-z-]*=?)`)

// scripts returns the texts that p may run as command lines.
func (p part) scripts() (scripts []string) {
	programs := p.programs()
	if i := slices.IndexFunc(programs, func(name string) bool { return slices.Contains(interpreters, name) }); i >= 0 {
		scripts = slices.Clone(p.words[i+1:])
	}
	if i := slices.IndexFunc(p.words, splitString.MatchString); i > 0 && slices.Contains(programs, "env") {
		scripts = append(scripts, "env "+splitString.ReplaceAllString(strings.Join(p.words[i:], " "), ""))
	}
	return scripts
}

// plainText matches unquoted text that neither bash nor zsh expands.
var plainText = regexp.MustCompile(`^(?:\\.|[\pL\pN_./,@%+:-])(?:\\.|[\pL\pN_./,@%+=:-]|\b~)*$`)

// describeComplexNode describes a node that prevents a command line from being allowed. It returns ""
// for a plain word, a simple command, and the operators ; && || and |.
func describeComplexNode(node syntax.Node) string {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.CallExpr, *syntax.BinaryCmd, *syntax.Lit:
	case *syntax.Stmt:
		if node.Background || node.Coprocess || node.Disown {
			return "a command in the background"
		}
	case *syntax.Word:
		if slices.ContainsFunc(node.Parts, hasSpecialCharacters) {
			return "an unquoted character that a shell may expand"
		}
	case *syntax.SglQuoted:
		if node.Dollar {
			return "$'…'"
		}
	case *syntax.DblQuoted:
		if node.Dollar {
			return `$"…"`
		}
	case *syntax.Redirect:
		if !isHarmlessRedirect(node) {
			return "a redirection"
		}
	case *syntax.Assign:
		return "an assignment"
	case *syntax.Comment:
		return "a comment"
	case *syntax.ParamExp:
		return "a variable"
	case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp:
		return "a substitution"
	default:
		return "more than simple commands"
	}
	return ""
}

func hasSpecialCharacters(piece syntax.WordPart) bool {
	lit, ok := piece.(*syntax.Lit)
	return ok && !plainText.MatchString(lit.Value)
}

// expandsToAnyText reports whether the shell could expand a piece of a word into arbitrary text.
func expandsToAnyText(piece syntax.WordPart) bool {
	switch piece := piece.(type) {
	case *syntax.Lit:
		return piece.Value != "[" && piece.Value != "{}" && strings.ContainsAny(piece.Value, "*?[{")
	case *syntax.SglQuoted:
		return false
	case *syntax.DblQuoted:
		return slices.ContainsFunc(piece.Parts, func(inner syntax.WordPart) bool {
			_, literal := inner.(*syntax.Lit)
			return !literal
		})
	}
	return true
}

// isHarmlessRedirect reports whether r is 2>&1, >/dev/null or 2>/dev/null, none of which changes a
// file.
func isHarmlessRedirect(r *syntax.Redirect) bool {
	from := "1"
	if r.N != nil {
		from = r.N.Value
	}
	return r.Op == syntax.DplOut && from == "2" && r.Word.Lit() == "1" ||
		r.Op == syntax.RdrOut && (from == "1" || from == "2") && r.Word.Lit() == "/dev/null"
}

var (
	escaped       = regexp.MustCompile(`(?s)\\(.)`)
	escapedQuoted = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// unquote returns a word as the program receives it, assuming that every expansion is empty.
func unquote(pieces []syntax.WordPart) string {
	var word strings.Builder
	for _, piece := range pieces {
		switch piece := piece.(type) {
		case *syntax.Lit:
			word.WriteString(escaped.ReplaceAllString(piece.Value, "$1"))
		case *syntax.SglQuoted:
			text := piece.Value
			if piece.Dollar {
				text, _, _ = shellexpand.Format(nil, text, nil) // Without arguments, Format only interprets escapes.
			}
			word.WriteString(text)
		case *syntax.DblQuoted:
			for _, inner := range piece.Parts {
				if lit, ok := inner.(*syntax.Lit); ok {
					word.WriteString(escapedQuoted.ReplaceAllString(lit.Value, "$1"))
				}
			}
		}
	}
	return word.String()
}
