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
)

// Call is a tool call. Its JSON is the content of a request: what the person sees.
type Call struct {
	Server    string          `json:"server,omitempty"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`

	// FollowUp is what a caller sends besides, when a tool has asked it for more input.
	FollowUp json.RawMessage `json:"follow_up,omitzero"`

	// Folder is where the tool runs, and where relative paths in Arguments start.
	Folder string `json:"folder"`

	// Root is where relative path patterns start, if not in Folder. An agent that
	// can change its folder must not take the patterns along.
	Root string `json:"-"`
}

// toolName keeps out what a server might trim or normalise into another tool's name.
var toolName = regexp.MustCompile(`^[\w./:@-]{1,256}$`)

// read returns the call's arguments, unless two programs could read them differently.
func (c Call) parseArguments() (arguments map[string]any, err error) {
	if !toolName.MatchString(c.Tool) {
		return nil, errors.New("a tool's name is 1 to 256 ASCII letters, digits and _ - . / : @")
	}
	strict := jsontext.Value(c.Arguments).Clone()
	if err := strict.Format(); errors.Is(err, jsontext.ErrDuplicateName) {
		return nil, errors.New("the arguments give one name twice; give it once")
	} else if err != nil || strict.Kind() != '{' {
		return nil, errors.New("the arguments are not a JSON object in UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(strict))
	decoder.UseNumber()
	if err := decoder.Decode(&arguments); err != nil {
		return nil, err
	}
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if other, found := seen[foldCase(name)]; found {
			return nil, fmt.Errorf("the arguments %.80q and %.80q differ in case alone; give one of them", other, name)
		}
		seen[foldCase(name)] = name
	}
	return arguments, nil
}

func foldCase(s string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
}

var separators = strings.NewReplacer("_", "", "-", "")

// alike reports whether a lenient reader could take one name for the other, such
// as filePath for file_path.
func similarNames(a, b string) bool {
	return foldCase(separators.Replace(a)) == foldCase(separators.Replace(b))
}

// found is every value that a tool could take for one argument.
type argumentValues struct {
	values []any // strings, numbers and booleans

	// unsure says that the tool may use none of them: the argument is missing, or
	// null, or spelled otherwise, or is not a plain value.
	uncertain bool
	fromList  bool // the values are the items of a list
}

// lookUp finds an argument. A dot in its name leads into an object, and a list
// stands for each of its items.
func lookUp(arguments map[string]any, name string) (f argumentValues) {
	f.collect(arguments, name)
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
		f.values = append(f.values, value)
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

// condition is a rule's test of one argument.
type condition struct {
	argument string
	strict   bool

	// matcher returns the test of one value.
	matcher func(Call) func(value string) bool
}

func (c condition) matchesCall(call Call, arguments map[string]any) bool {
	f, matches := lookUp(arguments, c.argument), c.matcher(call)
	if c.strict {
		return !f.uncertain && !slices.ContainsFunc(f.values, func(v any) bool { return !matches(fmt.Sprint(v)) })
	}
	return slices.ContainsFunc(f.values, func(v any) bool { return matches(fmt.Sprint(v)) })
}
