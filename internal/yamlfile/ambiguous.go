package yamlfile

import (
	"errors"
	"regexp"
	"strings"
)

var (
	errAmbiguous = errors.New("the white space or a comment in this value of several lines can be read in more than one way; " +
		"write the value on one line")

	// A line ends in a tab, or starts with an escaped quote that is followed by white space.
	ambiguousSingleQuoted = regexp.MustCompile(`\t *\n|\n[ \t]*(?:'')+\s`)

	// A line ends in an escaped space, or an escaped line break is followed by a blank line.
	ambiguousDoubleQuoted = regexp.MustCompile(`\\ [ \t]*\n|\\\n[ \t]*\n`)

	twoBlankLines   = regexp.MustCompile(`\n *\n +\n`)
	dashLines       = regexp.MustCompile(`(?s)\n( *)(-.*)`)
	trailingComment = regexp.MustCompile(`\A(?:[ \t]+|\s*\n( *))#`)
	firstIndent     = regexp.MustCompile(`\n( *)[^ \n]`)
)

// ambiguous reports whether a value of several lines has a form that release 2bd9a64 reads
// differently from the YAML specification. Such a value is rejected, because an upgrade must
// never silently change what a rule matches.
//
// The text after the value is rest, and parent is the column of the value's key or dash.
func ambiguous(value, rest string, parent int) bool {
	if !strings.Contains(value, "\n") {
		return false
	}
	switch value[0] {
	case '\n', '|':
		return false
	case '"':
		return ambiguousDoubleQuoted.MatchString(value)
	case '\'':
		return ambiguousSingleQuoted.MatchString(value)
	case '>': // A blank line that is indented more than the text is followed by another blank line.
		indent := firstIndent.FindStringSubmatch(value)
		return indent != nil && hasIndentedGap(value, len(indent[1]))
	}
	return twoBlankLines.MatchString(value) || irregularAfterDash(value, rest, parent)
}

func hasIndentedGap(value string, indent int) bool {
	lines := strings.Split(value, "\n")
	for i, line := range lines[:len(lines)-1] {
		if len(line) > indent && strings.Trim(line+lines[i+1], " ") == "" {
			return true
		}
	}
	return false
}

// irregularAfterDash reports whether an unquoted value continues on a line that starts with a
// dash, and has a comment, a blank line or uneven white space from that line on.
func irregularAfterDash(value, rest string, parent int) bool {
	parts := dashLines.FindStringSubmatch(value)
	if parts == nil {
		return false
	}
	for line := range strings.SplitSeq(parts[2], "\n"+parts[1]) {
		if line == "" || strings.Contains(line, "\n") || line != strings.Trim(line, " \t") {
			return true
		}
	}
	comment := trailingComment.FindStringSubmatch(rest)
	return comment != nil && (!strings.Contains(comment[0], "\n") || len(comment[1]) > parent)
}
