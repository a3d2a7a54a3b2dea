package toolrules

import (
	"regexp"
	"strings"

	shellexpand "mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// wordKind says how much is known about what a word turns into.
type wordKind int

const (
	literal wordKind = iota // It stays as it is.
	globbed                 // It has * or ?, and turns into the names of files.
	dynamic                 // It can turn into anything.
)

// word is a word of a command.
type word struct {
	kind wordKind

	// text is the word as the program receives it, if $HOME is ~ and every other expansion is empty.
	text string

	// script is like text, but has a variable in place of each expansion. It is for reading the word as
	// a command line.
	script string
}

var (
	escaped       = regexp.MustCompile(`(?s)\\(.)`)
	escapedQuoted = regexp.MustCompile("\\\\([$`\"\\\\])")

	// literalBraces matches the braces in git's HEAD^{tree}, @{u} and stash@{0}, and those of find. Without
	// a comma or two dots in them, no shell expands them.
	literalBraces = regexp.MustCompile(`[@^]\{[\w-]*\}|^\{\}$`)

	// plainText matches unquoted text in which bash and zsh expand nothing but * and ?, once literalBraces
	// are removed. With an option, zsh also expands a ^, but just to names that start as the word does.
	plainText = regexp.MustCompile(`^(?:\\.|[\pL\pN_./,@%+:*?-])(?:\\.|[\pL\pN_./,@%+=:*?-]|\b~|\b\^+)*$`)
)

func withoutLiteralBraces(text string) string { return literalBraces.ReplaceAllString(text, "_") }

func readWord(pieces []syntax.WordPart) (w word) {
	var text, script strings.Builder
	add := func(s string) {
		text.WriteString(s)
		script.WriteString(s)
	}
	expansion := func(piece syntax.WordPart) {
		w.kind = dynamic
		script.WriteString("${_}")
		if p, ok := piece.(*syntax.ParamExp); ok && p.Param != nil && p.Param.Value == "HOME" {
			text.WriteString("~")
		}
	}
	for _, piece := range pieces {
		switch piece := piece.(type) {
		case *syntax.Lit:
			add(escaped.ReplaceAllString(piece.Value, "$1"))
			w.kind = max(w.kind, kindOf(piece.Value))
		case *syntax.SglQuoted:
			value := piece.Value
			if piece.Dollar {
				value = unescape(value)
			}
			add(value)
		case *syntax.DblQuoted:
			for _, inner := range piece.Parts {
				if lit, ok := inner.(*syntax.Lit); ok {
					add(escapedQuoted.ReplaceAllString(lit.Value, "$1"))
				} else if value, ok := quotedText(inner); ok {
					add(value)
				} else {
					expansion(inner)
				}
			}
		default:
			expansion(piece)
		}
	}
	w.text, w.script = text.String(), script.String()
	return w
}

// unescape interprets the escapes of $'…' and of printf, such as \n.
func unescape(text string) string {
	text, _, _ = shellexpand.Format(nil, text, nil) // Without arguments, Format only interprets escapes.
	return text
}

func kindOf(unquoted string) wordKind {
	switch special := withoutLiteralBraces(escaped.ReplaceAllString(unquoted, "_")); {
	case special != "[" && strings.ContainsAny(special, "[{"):
		return dynamic
	case strings.ContainsAny(special, "*?"):
		return globbed
	}
	return literal
}

var (
	// enclosed matches parentheses with nothing between them that could hide either one from a shell.
	enclosed = regexp.MustCompile("\\([^()'\"`#\\\\]*\\)")

	// reopened matches text after a closing parenthesis that would be special within double quotes.
	reopened = regexp.MustCompile("(?s)\\).*[\"$`]")
)

// quotedText returns the text of $(cat <<'EOF' … EOF), which is how agents write a long argument.
//
// Shells disagree about where such a substitution ends. Bash 3.2, which macOS has, can end it at a closing
// parenthesis in the text, and later versions at a line that starts with the delimiter. A text on which that
// could have an effect does not count.
func quotedText(piece syntax.WordPart) (text string, ok bool) {
	subst, ok := piece.(*syntax.CmdSubst)
	if !ok || subst.Backquotes || subst.TempFile || subst.ReplyVar || len(subst.Stmts) != 1 || len(subst.Last) > 0 {
		return "", false
	}
	stmt := subst.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(call.Args) != 1 || call.Args[0].Lit() != "cat" || len(stmt.Redirs) != 1 ||
		stmt.Background || stmt.Negated || len(stmt.Comments) > 0 {
		return "", false
	}
	r := stmt.Redirs[0]
	delimiter, ok := r.Word.Parts[0].(*syntax.SglQuoted)
	if r.Op != syntax.Hdoc || r.N != nil || r.Hdoc == nil || !ok || len(r.Word.Parts) != 1 || delimiter.Dollar || delimiter.Value == "" {
		return "", false
	}
	text = r.Hdoc.Lit()
	if strings.Contains("\n"+text, "\n"+delimiter.Value) || reopened.MatchString(enclosed.ReplaceAllString(text, "")) {
		return "", false
	}
	return strings.TrimRight(text, "\n"), true
}
