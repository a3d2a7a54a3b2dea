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

	"github.com/countersign/countersign/contracts"
)

// Call is a tool call.
type Call struct {
	Server    string // Server is the name of the MCP server behind the proxy, and otherwise empty.
	Tool      string
	Arguments json.RawMessage

	// FollowUp is the additional input that a caller sends when a tool has asked for more.
	FollowUp json.RawMessage

	// Folder is the tool's working directory. Relative paths in Arguments start there.
	Folder string

	// Root is the directory in which the agent was started, or else Folder. Relative path patterns start
	// there, or in the project around it. It is separate from Folder so that an agent cannot move the
	// patterns by changing its directory.
	Root string

	// RulesFile is the absolute path of the file from which the rules were read, if there is one.
	RulesFile string

	// Unrooted is true if the tool may resolve a relative path in another directory than Folder, as an MCP
	// server does. No rule can then say where such a path leads.
	Unrooted bool

	// Session identifies the agent's session. No rule depends on it.
	Session string

	// elsewhere is true for an action, of whose machine nothing is known. reported is set if the server
	// judges a gate's call. In both cases no file is examined.
	elsewhere bool
	reported  *contracts.Seen

	// ofRuleSet is true if the rules come from the server, and so are meant for whatever project the agent is in.
	ofRuleSet bool
}

// local reports whether the call's files can be examined.
func (c *Call) local() bool { return !c.elsewhere && c.reported == nil }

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
