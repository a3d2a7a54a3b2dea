package claudecode

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Hook is the settings entry that makes Claude Code run this program before each tool call.
type Hook struct {
	Program string   // Program is the path of this program, quoted for a shell.
	Args    []string // Args are the arguments after "hook claude-code", quoted for a shell.
	Timeout int      // Timeout is how long Claude Code waits for the hook, in seconds.
	Inbox   string   // Inbox is the address at which people decide, or "" if it is not known.
}

// statusPrefix starts each status message that Merge writes. A message without it is the user's own, and is kept.
const statusPrefix = "Countersign: checking"

// status returns the text that Claude Code shows while the hook runs. A hook has no terminal and its output
// is read only when it ends, so this fixed text is all that the user can see during a wait.
func (h Hook) status() string {
	if h.Inbox == "" {
		return statusPrefix + ", or waiting for approval"
	}
	return statusPrefix + ", or waiting for approval at " + h.Inbox + " " // Claude Code appends an ellipsis, which must not join the link.
}

// Command returns the hook's command line. It turns every failure, such as a missing program, into
// exit status 2, because Claude Code lets the call through after any other status.
func (h Hook) Command() string {
	return strings.Join(slices.Concat([]string{h.Program, "hook claude-code"}, h.Args, []string{"|| exit 2"}), " ")
}

// Merge returns the content of a settings file with the hook added, or with an existing Countersign
// hook updated in place. It also returns warnings about settings that would let calls bypass the
// hook. Each error starts with a line number.
func (h Hook) Merge(settings []byte) (merged []byte, warnings []string, err error) {
	text, _ := bytes.CutPrefix(settings, []byte("\uFEFF"))
	bom, d := settings[:len(settings)-len(text)], document(text)
	if len(bytes.TrimSpace(d)) == 0 {
		d = document("{}\n")
	}
	if err := d.check(); err != nil {
		return nil, nil, err
	}
	if off, found := d.member(d.root(), "disableAllHooks"); found && d.value(off).Kind() == 't' {
		warnings = append(warnings, fmt.Sprintf("disableAllHooks on line %d turns the hook off", d.line(off.start)))
	}
	d, entryWarnings, err := h.merge(d)
	return slices.Concat(bom, d), append(warnings, entryWarnings...), err
}

// check returns an error unless the document is a valid JSON object.
func (d document) check() error {
	err := new(jsontext.Value(d).Clone()).Format()
	if syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%d: not JSON in UTF-8: %w; remove any comments, and any comma before a closing bracket",
			d.line(int(syntaxErr.ByteOffset)), syntaxErr.Err)
	}
	return d.expect(d.root(), '{', "the file")
}

func (d document) expect(s span, kind jsontext.Kind, what string) error {
	if d.value(s).Kind() == kind {
		return nil
	}
	return fmt.Errorf("%d: %s does not start with %c, as Claude Code expects; correct it", d.line(s.start), what, kind)
}

func (h Hook) merge(d document) (_ document, warnings []string, err error) {
	command, err := jsontext.AppendQuote(nil, h.Command())
	if err != nil {
		return nil, nil, errors.New("1: a path in the hook's command is not UTF-8")
	}
	status, err := jsontext.AppendQuote(nil, h.status())
	if err != nil {
		return nil, nil, errors.New("1: the server's address is not UTF-8")
	}
	const format = `{"matcher":"*","hooks":[{"type":"command","command":%s,"timeout":%d,"statusMessage":%s}]}`
	group := fmt.Sprintf(format, command, h.Timeout, status)

	hooks, found := d.member(d.root(), "hooks")
	if !found {
		return d.add(d.root(), "hooks", []byte(`{"`+event+`":[`+group+`]}`)), nil, nil
	} else if err := d.expect(hooks, '{', "hooks"); err != nil {
		return nil, nil, err
	}
	groups, found := d.member(hooks, event)
	if !found {
		return d.add(hooks, event, []byte("["+group+"]")), nil, nil
	} else if err := d.expect(groups, '[', event); err != nil {
		return nil, nil, err
	}
	ours, warnings := h.find(d, groups)
	if len(ours) == 0 {
		return d.add(groups, "", []byte(group)), nil, nil
	}
	for _, entry := range slices.Backward(ours) { // Edit from the end, because a splice shifts everything after it.
		set := func(name string, value []byte) {
			before := len(d)
			d = d.set(entry, name, value)
			entry.end += len(d) - before
		}
		set("command", command)
		set("timeout", []byte(strconv.Itoa(h.Timeout)))
		if _, found := d.member(entry, "statusMessage"); !found || strings.HasPrefix(d.stringMember(entry, "statusMessage"), statusPrefix) {
			set("statusMessage", status)
		}
	}
	return d, warnings, nil
}

var hookCommand = regexp.MustCompile(`^((?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|])+) +hook +claude-code( |$)`)

// find returns the hook entries that run this program, wherever it is installed, and warnings about
// those that do not apply to every call.
func (h Hook) find(d document, groups span) (ours []span, warnings []string) {
	for _, group := range d.children(groups) {
		entries, found := d.member(group, "hooks")
		if !found {
			continue
		}
		matcher := d.stringMember(group, "matcher")
		for _, entry := range d.children(entries) {
			words := hookCommand.FindStringSubmatch(d.stringMember(entry, "command"))
			if words == nil || words[1] != h.Program && path.Base(strings.Trim(words[1], `'"`)) != "countersign" {
				continue
			}
			ours = append(ours, entry)
			_, conditional := d.member(entry, "if")
			_, async := d.member(entry, "async")
			if matcher != "" && matcher != "*" || conditional || async {
				const warning = "the entry on line %d has a matcher, if or async, so some calls can bypass it"
				warnings = append(warnings, fmt.Sprintf(warning, d.line(entry.start)))
			}
		}
	}
	return ours, warnings
}

// stringMember returns the value of an object's member, or "" if the member is missing or is not a
// string.
func (d document) stringMember(object span, name string) (s string) {
	if member, found := d.member(object, name); found {
		_ = json.Unmarshal(d.value(member), &s)
	}
	return s
}
