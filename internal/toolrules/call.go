package toolrules

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/internal/exact"
)

// Call is a tool call. Its JSON form is the content of the approval request, which the approver sees.
type Call struct {
	Server    string          `json:"server,omitempty"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`

	// FollowUp is the additional input that a caller sends when a tool has asked for more.
	FollowUp json.RawMessage `json:"follow_up,omitzero"`

	// Folder is the tool's working directory. Relative paths in Arguments start there.
	Folder string `json:"folder"`

	// Root is the directory in which relative path patterns start. If it is empty, they start in
	// Folder. It is separate from Folder so that an agent cannot move the patterns by changing its
	// directory.
	Root string `json:"-"`

	// elsewhere is true if the call runs on another machine, whose files cannot be examined.
	elsewhere bool
}

// toolName matches the characters of a tool's name. It excludes those that a server might trim or
// normalize, which could turn the name into that of another tool.
var toolName = regexp.MustCompile(`^[\w./:@-]+$`)

// isToolName reports whether name is valid. The length is not part of the regular expression, because
// compiling a long repetition would slow the start of every command.
func isToolName(name string) bool { return len(name) <= 256 && toolName.MatchString(name) }

// parseArguments validates the call and returns its arguments. It returns an error if two programs
// could interpret the call differently.
func (c Call) parseArguments() (*arguments, error) {
	if !isToolName(c.Tool) {
		return nil, errors.New("a tool's name is 1 to 256 ASCII letters, digits and _ - . / : @")
	}
	strict := jsontext.Value(c.Arguments).Clone()
	if err := strict.Format(); errors.Is(err, jsontext.ErrDuplicateName) {
		return nil, errors.New("the arguments contain the same name twice; remove one of them")
	} else if err != nil || strict.Kind() != '{' {
		return nil, errors.New("the arguments are not a JSON object in UTF-8")
	}
	var members map[string]any
	decoder := json.NewDecoder(bytes.NewReader(strict))
	decoder.UseNumber()
	if err := decoder.Decode(&members); err != nil {
		return nil, err
	}
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if other, found := seen[foldCase(name)]; found {
			return nil, fmt.Errorf("the arguments %.80q and %.80q differ only in letter case; give one of them", other, name)
		}
		seen[foldCase(name)] = name
	}
	return &arguments{members: members, found: map[string]argumentValues{}}, nil
}

func foldCase(s string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
}

var separators = strings.NewReplacer("_", "", "-", "")

// similarNames reports whether a lenient parser could treat the two names as the same, as with
// filePath and file_path.
func similarNames(a, b string) bool {
	return foldCase(separators.Replace(a)) == foldCase(separators.Replace(b))
}

// arguments are the decoded arguments of a call. Many rules test the same few arguments, so each
// one is looked up once.
type arguments struct {
	members map[string]any
	found   map[string]argumentValues
}

// scalar is a string, a number or a boolean.
type scalar struct {
	text     string
	folded   string // folded is the result of foldLetters for text.
	number   exact.Number
	isNumber bool // isNumber is also true for a string that contains a number.
}

func newScalar(text string) *scalar {
	n, err := number(text)
	return &scalar{text, foldLetters(text), n, err == nil}
}

// argumentValues contains every value that a tool could use for one argument.
type argumentValues struct {
	values []*scalar

	// uncertain is true if the tool might use none of the values, because the argument is missing, is
	// null, is spelled differently, or is not a scalar.
	uncertain bool

	// fromList is true if the values are the items of a list.
	fromList bool
}

// lookUp returns the values of the named argument. A dot in the name selects a member of an object,
// and a list contributes each of its items.
func (a *arguments) lookUp(name string) argumentValues {
	f, known := a.found[name]
	if !known {
		f.collect(a.members, name)
		a.found[name] = f
	}
	return f
}

func (f *argumentValues) collect(value any, rest string) {
	switch value := value.(type) {
	case nil:
		f.uncertain = true
	case []any:
		f.uncertain, f.fromList = f.uncertain || len(value) == 0, true
		for _, item := range value {
			f.collect(item, rest)
		}
	case map[string]any:
		f.collectMembers(value, rest)
	default:
		if rest != "" {
			f.uncertain = true
			return
		}
		f.values = append(f.values, newScalar(fmt.Sprint(value)))
	}
}

func (f *argumentValues) collectMembers(object map[string]any, path string) {
	first, rest, _ := strings.Cut(path, ".")
	_, nested := object[first]
	_, flat := object[path]
	f.uncertain = f.uncertain || path == "" || !nested && !flat
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if path == "" || similarNames(name, path) {
			f.collect(object[name], "")
		} else if similarNames(name, first) {
			f.collect(object[name], rest)
		}
	}
}

// condition is the test that a rule applies to one argument. If it is strict, the argument must be
// certain and all of its values must match. Otherwise one matching value is enough.
type condition struct {
	argument string
	strict   bool

	// prefixes has the result of prefixOf for each pattern. It is empty for a condition on a path.
	prefixes []string

	// matcher returns the function that tests one value of the given call.
	matcher func(*Call) func(*scalar) bool
}

func (c condition) matchesCall(call *Call, arguments *arguments) bool {
	f, matches := arguments.lookUp(c.argument), c.matcher(call)
	if c.strict {
		return !f.uncertain && !slices.ContainsFunc(f.values, func(v *scalar) bool { return !matches(v) })
	}
	return slices.ContainsFunc(f.values, matches)
}
