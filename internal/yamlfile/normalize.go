package yamlfile

import (
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// controls are the characters that the parser rejects or treats as line breaks.
const controls = `[\x01-\x08\x0b-\x1f\x7f-\x9f\x{2028}\x{2029}\x{FFFE}\x{FFFF}]`

var (
	control = regexp.MustCompile(controls)

	// token matches the next token, unless that is an unquoted value.
	token = regexp.MustCompile(`\A(?:[ \t]+|\n|#.*|[&*!][^\s,\[\]{}]*|"(?:[^"\\]|\\(?s:.))*"?|'(?:[^']|'')*'?|[\[{])`)

	// unsupportedEscape matches what the parser rejects in double quotes. It also matches
	// an escaped backslash, so that the second backslash does not start a match.
	unsupportedEscape = regexp.MustCompile(`\\\\|\\/|(?:\\u[dD][89a-fA-F][[:xdigit:]]{2}){2}|` + controls)

	// needsQuotes matches the unquoted values that the parser rejects, at least inside brackets.
	needsQuotes = regexp.MustCompile(`^[,}%:]|[?\]}]|:(?:\s|$)|` + controls)

	marker    = regexp.MustCompile(`\A(?:---|\.\.\.)\s`)
	blockText = regexp.MustCompile(`\A(.*?)[ \t]*(?:(:)[ \t\n]|[ \t]#|\n)`)
)

// normalize rewrites the syntax that a configuration may use, but that the parser does not
// accept, as equivalent syntax on the same line. The parser follows YAML 1.1, whereas a
// configuration may also contain:
//
//   - directives such as %YAML 1.2, any name for an anchor, and tabs after a dash
//   - JSON's escapes and control characters
//   - unquoted punctuation, as in {url: https://example.com/?a=b, host: ::1}
//   - a colon without a space inside braces, as in {role:ops}, or a dash there, as in {command: - rm}
//   - a value on the line below its key, with the same indentation as the key
//
// Anything else is left for the parser to accept or reject. The text must end in a newline.
func normalize(text string) []byte {
	s := scanner{parent: -1, first: -1}
	for text != "" {
		source, rewritten := s.next(text)
		s.out = append(s.out, rewritten...)
		s.column += len(source)
		if i := strings.LastIndexByte(source, '\n'); i >= 0 {
			s.column, s.first = len(source)-i-1, -1
		}
		text = text[len(source):]
	}
	return s.out
}

// scanner tracks as much of the structure of a file as it takes to tell where a value starts and ends.
type scanner struct {
	out      []byte
	column   int
	first    int    // This is the column of the first token after the line's indentation and dashes, or -1.
	parent   int    // This is the column of the key or dash that owns the next value, or -1.
	brackets []byte // These are the brackets that are open.
	inValue  bool   // A colon has been read, and its value has not.
}

// next returns the token at the start of text, and its replacement.
func (s *scanner) next(text string) (source, rewritten string) {
	source, c, inBlock := token.FindString(text), text[0], len(s.brackets) == 0
	switch {
	case c == '\n', (c == ' ' || c == '\t') && s.column == 0:
		return source, source
	case c == ' ', c == '\t':
		return source, strings.ReplaceAll(source, "\t", " ")
	case c == '#', c == '%' && s.column == 0 && inBlock:
		return text[:strings.IndexByte(text, '\n')], ""
	case s.column == 0 && marker.MatchString(text):
		return text[:3], "---"
	case inBlock && c == '-' && isSpace(text[1]):
		s.parent, s.inValue = s.column, false
		return "-", "-"
	}
	if s.first < 0 {
		s.first = s.column
	}
	switch {
	case c == '&', c == '*':
		return source, source[:1] + hex.EncodeToString([]byte(source[1:]))
	case source == "!": // The parser would drop this tag silently, and it may be the start of a password.
		return source, "!tag"
	case c == '!':
		return source, source
	case c == ':' && inBlock && isSpace(text[1]):
		s.parent, s.inValue = s.first, true
		return ":", ":"
	case c == ':' && !inBlock && !s.inValue && (s.inBraces() || isSpace(text[1])):
		s.inValue = true
		return ":", ": "
	}
	unindented := inBlock && s.inValue && s.column == s.parent
	source, rewritten = s.value(text, source)
	s.inValue = false
	if unindented && !strings.HasPrefix(strings.TrimLeft(text[len(source):], " \t"), ":") {
		rewritten = " " + rewritten
	}
	return source, rewritten
}

// value reads a key, a value, a bracket or a comma. If it is quoted, matched is its text.
func (s *scanner) value(text, matched string) (source, rewritten string) {
	switch c, inBlock := text[0], len(s.brackets) == 0; {
	case c == '"':
		return matched, unsupportedEscape.ReplaceAllStringFunc(matched, supportedEscape)
	case c == '\'' && control.MatchString(matched) && !strings.Contains(matched, "\n"):
		return matched, strconv.Quote(strings.ReplaceAll(matched[1:len(matched)-1], "''", "'"))
	case c == '\'':
		return matched, matched
	case c == '[', c == '{':
		s.brackets = append(s.brackets, c)
		return matched, matched
	case s.closes(c):
		s.brackets = s.brackets[:len(s.brackets)-1]
		return text[:1], text[:1]
	case c == ',' && !inBlock:
		return ",", ","
	case !inBlock && s.inValue && strings.HasPrefix(text, "- ") && !strings.ContainsAny(text[2:3], " \t\n-,[]{}#&*!"):
		source, rewritten = s.value(text[2:], token.FindString(text[2:]))
		return "- " + source, "[" + rewritten + "]"
	case !inBlock:
		source = s.flowText(text)
	case c == '|', c == '>':
		source = s.withContinuation(text, strings.IndexByte(text, '\n'), true)
		if header := strings.Fields(source)[0]; strings.Contains(header, "-") { // Trailing spaces are stripped with the newline.
			return source, strings.TrimRight(source, " ")
		}
		return source, source
	default:
		parts := blockText.FindStringSubmatch(text)
		source = parts[1]
		if parts[2] == "" {
			source = s.withContinuation(text, len(source), false)
		}
	}
	if needsQuotes.MatchString(source) && !strings.Contains(source, "\n") && !strings.ContainsAny(source[:1], "|>@`]") {
		return source, strconv.Quote(source)
	}
	return source, source
}

func (s *scanner) inBraces() bool { return s.brackets[len(s.brackets)-1] == '{' }

// closes reports whether c closes the innermost open bracket.
func (s *scanner) closes(c byte) bool {
	return len(s.brackets) > 0 && (c == '}' && s.inBraces() || c == ']' && !s.inBraces())
}

// flowText returns the unquoted key or value at the start of text, inside brackets.
func (s *scanner) flowText(text string) string {
	end := 1
	for ; end < len(text)-1; end++ {
		c, next := text[end], text[end+1]
		endsKey := c == ':' && !s.inValue && (isSpace(next) || s.inBraces() && next != '/')
		if endsKey || s.closes(c) || c == ',' || c == '[' || c == '{' || c == '#' && isSpace(text[end-1]) {
			break
		}
	}
	return strings.TrimRight(text[:end], " \t\n")
}

// withContinuation extends text[:end] over the following lines that are indented more than the
// parent. A comment ends an unquoted value, but is ordinary text in a block scalar.
func (s *scanner) withContinuation(text string, end int, isBlockScalar bool) string {
	offset := end
	for line := range strings.Lines(text[end:]) {
		content := strings.TrimLeft(line, " ")
		indent, comment := len(line)-len(content), strings.Index(" "+strings.ReplaceAll(line, "\t", " "), " #")
		switch {
		case strings.TrimLeft(line, " \t") == "\n":
		case indent <= s.parent, offset == end && !isBlockScalar:
			return text[:end]
		case comment >= 0 && !isBlockScalar:
			return strings.TrimRight(text[:offset+comment], " \t\n")
		default:
			end = offset + len(line) - 1
		}
		offset += len(line)
	}
	return text[:end]
}

// supportedEscape rewrites a match of unsupportedEscape in a form that the parser accepts.
func supportedEscape(text string) string {
	if text[0] == '\\' {
		_ = json.Unmarshal([]byte(`"`+text+`"`), &text) // The pattern matches only valid escapes.
	}
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }
