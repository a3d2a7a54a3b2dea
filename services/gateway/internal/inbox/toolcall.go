package inbox

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/gateway/internal/markup"
)

// argumentView is one argument of a tool call, or a pair of arguments that is shown as a diff.
type argumentView struct {
	Name  string // the requester's text
	Class string // source, lines or value
	Body  template.HTML
	Note  string
}

// Long reports whether the argument has so many lines that a change in it may be off the screen.
func (a argumentView) Long() bool { return strings.Count(string(a.Body), "<span>") > 20 }

// fileTool names the arguments in which a tool that changes files takes its text.
type fileTool struct {
	old, new string // the text to replace and its replacement, at the top or in each item of edits
	whole    string // the text that replaces a whole file or cell
}

// fileTools has the tools of Claude Code and of the MCP project's server-filesystem that change files.
var fileTools = map[string]fileTool{
	"Edit":         {old: "old_string", new: "new_string"},
	"MultiEdit":    {old: "old_string", new: "new_string"},
	"Write":        {whole: "content"},
	"NotebookEdit": {whole: "new_source"},
	"edit_file":    {old: "oldText", new: "newText"},
	"write_file":   {whole: "content"},
}

// codeArguments lists the arguments that are shown as a block of code even if they have just one line.
var codeArguments = []string{"command", "cmd", "script", "code", "sql"}

// Source returns what the tool call says about where it comes from.
func (r requestView) Source() []requestview.Detail { return requestview.Source(r.Call) }

// Arguments returns every argument of the tool call, in the original order.
func (r requestView) Arguments() []argumentView {
	name := r.Call.Tool
	if i := strings.LastIndex(name, "__"); i >= 0 { // Claude Code calls an MCP tool mcp__SERVER__TOOL.
		name = name[i+len("__"):]
	}
	return fileTools[name].layOut("", requestview.Arguments(r.Call.Arguments))
}

// layOut returns the views of the members of one object. prefix is empty for the arguments themselves, and
// otherwise says which edit the object is. A member with an unexpected name or type is shown as it is.
func (t fileTool) layOut(prefix string, arguments []requestview.Argument) (views []argumentView) {
	before, hasOld := textOf(arguments, t.old)
	after, hasNew := textOf(arguments, t.new)
	replaces := hasOld && hasNew
	for _, a := range arguments {
		view := argumentView{Name: prefix + a.Name}
		switch text, isText := a.Text(); {
		case replaces && a.Name == t.new:
			continue
		case replaces && a.Name == t.old:
			view.Name += " → " + t.new
			view.Class, view.Body, view.Note = "lines", markup.DiffLines(before, after), replacementNote(before, after)
		case text != "" && t.whole != "" && a.Name == t.whole:
			view.Class, view.Body = "lines", markup.DiffLines("", text)
			view.Note = "The call does not say what this text overwrites."
		case isText && strings.TrimSpace(text) != "" && (slices.Contains(codeArguments, a.Name) || strings.Contains(text, "\n")):
			view.Class, view.Body = "source", markup.DiffLines(text, text) // This gives each line an element.
		default:
			if edits := t.layOutEdits(prefix, a); edits != nil {
				views = append(views, edits...)
				continue
			}
			view.Class, view.Body = "value", markup.JSON(a.Value)
		}
		views = append(views, view)
	}
	return views
}

// layOutEdits returns the views of a list of edits. It returns nil if a is not such a list, or if one of its
// items has no members to show.
func (t fileTool) layOutEdits(prefix string, a requestview.Argument) (views []argumentView) {
	var items []jsontext.Value
	if t.old == "" || prefix != "" || a.Name != "edits" || json.Unmarshal(a.Value, &items) != nil {
		return nil
	}
	for i, item := range items {
		members := requestview.Arguments(item)
		if members == nil {
			return nil
		}
		views = append(views, t.layOut(fmt.Sprintf("edits, %d of %d: ", i+1, len(items)), members)...)
	}
	return views
}

func textOf(arguments []requestview.Argument, name string) (string, bool) {
	i := slices.IndexFunc(arguments, func(a requestview.Argument) bool { return a.Name == name })
	if name == "" || i < 0 {
		return "", false
	}
	return arguments[i].Text()
}

// replacementNote describes what a diff by lines cannot show. A final line break matters, because the text
// is part of a file, and the next line joins it if the break is removed.
func replacementNote(before, after string) string {
	switch had, has := strings.HasSuffix(before, "\n"), strings.HasSuffix(after, "\n"); {
	case before == after:
		return "The old and the new text are the same."
	case before == "":
		return "The old text is empty."
	case had && !has:
		return "The old text ends with a line break, and the new text does not."
	case has && !had:
		return "The new text ends with a line break, and the old text does not."
	}
	return ""
}
