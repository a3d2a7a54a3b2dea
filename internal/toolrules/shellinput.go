package toolrules

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// scriptInput finds the texts that a command line gives to a shell in another way than as an argument.
type scriptInput struct {
	shells []syntax.Pos    // where the commands that may run a script start, in order
	files  map[string]bool // the names of the files that the line may run
}

// see notes one simple command. With an option as its last word, sudo starts a shell.
func (s *scriptInput) see(node *syntax.CallExpr, p part) {
	words := p.words[:1]
	if p.runs(interpreters...) || p.runs("sudo") && strings.HasPrefix(p.words[len(p.words)-1].text, "-") {
		s.shells, words = append(s.shells, node.Pos()), p.words
	}
	for _, w := range words {
		s.files[path.Base(w.text)] = true
	}
}

func (s *scriptInput) hasShell(node syntax.Node) bool {
	return slices.ContainsFunc(s.shells, func(at syntax.Pos) bool { return !node.Pos().After(at) && node.End().After(at) })
}

// scripts returns the literal texts that may reach a shell through a pipe, a redirection, a substitution,
// or a file that the same line writes and then runs. It also reports whether a shell reads from a pipe.
func (s *scriptInput) scripts(file *syntax.File) (scripts []string, piped bool) {
	// feeding has an entry for each node on the way down, which says whether its output may reach a shell.
	feeding, sources := []bool{false}, map[syntax.Node]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			feeding = feeding[:len(feeding)-1]
			return true
		}
		feeds := feeding[len(feeding)-1] || sources[node]
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if (node.Op == syntax.Pipe || node.Op == syntax.PipeAll) && s.hasShell(node.Y) {
				sources[node.X], piped = true, true
			}
		case *syntax.Stmt:
			feeds = feeds || slices.ContainsFunc(node.Redirs, s.writesScript)
			for _, r := range node.Redirs {
				sources[r] = node.Cmd != nil && s.hasShell(node.Cmd)
			}
		case *syntax.CallExpr:
			if feeds {
				scripts = append(scripts, printed(node)...)
			}
			feeds = feeds || slices.Contains(s.shells, node.Pos())
		case *syntax.Redirect:
			if feeds {
				scripts = append(scripts, hereText(node)...)
			}
		}
		feeding = append(feeding, feeds)
		return true
	})
	return scripts, piped
}

// writesScript reports whether r writes to a file that the line may run, or to a shell in >(…).
func (s *scriptInput) writesScript(r *syntax.Redirect) bool {
	writes := r.Op == syntax.RdrOut || r.Op == syntax.AppOut || r.Op == syntax.RdrClob
	return writes && (s.hasShell(r.Word) || s.files[path.Base(readWord(r.Word.Parts).text)])
}

// printed returns what echo or printf may write, and nothing for another command.
func printed(call *syntax.CallExpr) (texts []string) {
	if len(call.Args) == 0 || !slices.Contains(printers, programName(readWord(call.Args[0].Parts).text)) {
		return nil
	}
	for _, arg := range call.Args[1:] {
		if text := readWord(arg.Parts).script; len(texts) > 0 || !strings.HasPrefix(text, "-") {
			texts = append(texts, text)
		}
	}
	if len(texts) > 1 && strings.Contains(texts[0], "%") { // The first is printf's format.
		return []string{unescape(strings.Join(texts[1:], "\n")), unescape(fill(texts[0], texts[1:]))}
	}
	joined := strings.Join(texts, " ")
	return slices.Compact([]string{joined, unescape(joined)})
}

// fill puts values in place of the %s in a format.
func fill(format string, values []string) string {
	var out strings.Builder
	for i, piece := range strings.Split(format, "%s") {
		if i > 0 && i <= len(values) {
			out.WriteString(values[i-1])
		}
		out.WriteString(piece)
	}
	return out.String()
}

// hereText returns the text of a here-document or a here-string.
func hereText(r *syntax.Redirect) []string {
	switch {
	case r.Op == syntax.WordHdoc:
		return []string{readWord(r.Word.Parts).script}
	case r.Hdoc == nil:
		return nil
	case r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`): // The delimiter is quoted, so nothing is expanded.
		return []string{r.Hdoc.Lit()}
	}
	return []string{readWord([]syntax.WordPart{&syntax.DblQuoted{Parts: r.Hdoc.Parts}}).script}
}
