package toolrules

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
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

	// Root is the directory in which the agent was started, or else Folder. Relative path patterns start there,
	// or in the project around it. It is separate from Folder so that an agent cannot move the patterns by
	// changing its directory.
	Root string `json:"-"`

	// RulesFile is the absolute path of the file from which the rules were read, if there is one.
	RulesFile string `json:"-"`

	// Unrooted is true if the tool may resolve a relative path in another directory than Folder, as an MCP
	// server does. No rule can then say where such a path leads.
	Unrooted bool `json:"-"`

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
	if err := decodeExactly(strict, &members); err != nil {
		return nil, err
	}
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if other, found := seen[foldCase(name)]; found {
			return nil, fmt.Errorf("the arguments %.80q and %.80q differ only in letter case; give one of them", other, name)
		}
		seen[foldCase(name)] = name
	}
	return newArguments(members), nil
}

// decodeExactly decodes JSON, and keeps its numbers as they are written.
func decodeExactly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func newArguments(members map[string]any) *arguments {
	return &arguments{members: members, found: map[string]argumentValues{}, lines: map[string]*commandLine{}}
}
