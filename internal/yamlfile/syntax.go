package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

const (
	nullTag = "!!null"

	// maxSearched is the size of the largest file in which errorLine searches for the exact line.
	maxSearched = 128 << 10
)

// parse returns the root node of the file's only document, or nil if the file is
// empty. If the file cannot be parsed, it returns the line of the error.
func parse(text []byte) (root *yaml.Node, line int, err error) {
	if line := firstNonText(text); line > 0 {
		return nil, line, errNotUTF8
	}
	// The YAML parser rejects some valid JSON, such as the escapes \/ and \ud83d\ude00.
	if jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
		return newJSONReader(text).value(), 0, nil
	}
	switch docs, err := documents(text); {
	case err != nil:
		line, err = explain(text, err)
		return nil, line, err
	case len(docs) > 1:
		return nil, docs[1].Line, errors.New("a second document starts here; remove this line, and keep everything in one document")
	case len(docs) == 1:
		return docs[0].Content[0], 0, nil
	}
	return nil, 0, nil
}

// firstNonText returns the first line that is not UTF-8 text, or 0 if there is none.
func firstNonText(text []byte) (line int) {
	for row := range bytes.Lines(text) {
		line++
		if !utf8.Valid(row) || bytes.IndexByte(row, 0) >= 0 {
			return line
		}
	}
	return 0
}

// documents returns the first two documents that are not empty.
func documents(text []byte) (docs []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for len(docs) < 2 {
		doc := new(yaml.Node)
		err = decoder.Decode(doc)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if root := doc.Content[0]; root.Tag != nullTag || root.Value != "" {
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

	errNotUTF8      = errors.New("this line is not UTF-8 text; save the file as UTF-8")
	errFence        = errors.New("a Markdown fence is not part of YAML or JSON; remove it")
	errNoBreakSpace = errors.New("a no-break space is used in place of a space; type the spaces on this line again")
)

// commonCauses are the syntax errors that are hard to see and that the parser does not name.
var commonCauses = []struct {
	pattern *regexp.Regexp
	err     error
}{
	{regexp.MustCompile("(?m)^```"), errFence},
	{regexp.MustCompile(`(?m)(^|[:-]) *\x{A0}`), errNoBreakSpace},
	{regexp.MustCompile(`(?m)^[ \t]*//`), errors.New("a comment starts with #, not with //; replace the slashes")},
}

// explain turns the parser's error into a line and a message that quotes nothing from the file.
func explain(text []byte, err error) (line int, _ error) {
	for _, cause := range commonCauses {
		if at := cause.pattern.FindIndex(text); at != nil {
			return lineAt(text, at[1]), cause.err
		}
	}
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1]) // The parser leaves out the number of the first line.
	line, cause := max(line, 1), parts[2]
	if len(text) <= maxSearched {
		line = errorLine(text, err)
	}
	switch {
	case tabIndents(text, line) && (strings.Contains(cause, "tab") || strings.Contains(cause, "cannot start")):
		return line, errors.New("a tab indents this line; indent with spaces")
	case strings.HasPrefix(cause, "unknown anchor"): // This is the only message that quotes the file.
		return line, errors.New("an alias has no anchor before it; put quotes around a value that starts with *")
	case strings.HasPrefix(cause, "exceeded max depth"):
		return line, errors.New("values are nested too deeply; check the indentation and brackets")
	}
	return line, fmt.Errorf("the text is not YAML or JSON, on this line or below: %s; check the brackets, indent with spaces and not tabs, "+
		"and put single quotes around a value that contains punctuation", cause)
}

// errorLine returns the smallest number of lines of text that fail with the same error.
// The parser itself reports where the enclosing block starts, or no line at all.
func errorLine(text []byte, err error) int {
	rows := bytes.SplitAfter(text, []byte("\n"))
	return 1 + sort.Search(len(rows)-1, func(last int) bool {
		_, partErr := documents(bytes.Join(rows[:last+1], nil))
		return partErr != nil && partErr.Error() == err.Error()
	})
}

func tabIndents(text []byte, line int) bool {
	rows := bytes.SplitN(text, []byte("\n"), line+1)
	return line <= len(rows) && bytes.HasPrefix(bytes.TrimLeft(rows[line-1], " "), []byte("\t"))
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
