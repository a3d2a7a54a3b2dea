package toolrules

import (
	"regexp"
	"slices"
)

// knownTool describes one of Claude Code's own tools.
type knownTool struct {
	path     string // the argument that names a file or a folder
	filter   string // the argument with a pattern for the files in that folder, which is optional
	commands bool   // whether the argument command is a command line

	// like lists the tools whose deny and ask rules about paths apply to this one too, because it can do
	// the same to a file.
	like []string
}

var knownTools = map[string]knownTool{
	"Read":         {path: "file_path"},
	"Write":        {path: "file_path"},
	"Edit":         {path: "file_path"},
	"MultiEdit":    {path: "file_path", like: []string{"Edit"}},
	"NotebookEdit": {path: "notebook_path", like: []string{"Edit"}},
	"LSP":          {path: "filePath", like: []string{"Read"}},
	"Artifact":     {path: "file_path", like: []string{"Read"}},
	"Grep":         {path: "path", filter: "glob", like: []string{"Read"}},
	"Glob":         {path: "path", filter: "pattern"},
	"Bash":         {commands: true, like: []string{"Read", "Write", "Edit"}},
	"Monitor":      {commands: true, like: []string{"Read", "Write", "Edit"}},
	"PowerShell":   {commands: true, like: []string{"Read", "Write", "Edit"}},
}

const commandArgument = "command"

var (
	// usualPathName matches the names with which a rule means a tool's path, whatever the tool calls it.
	usualPathName = regexp.MustCompile(`(?i)^((file|notebook)?[_-]?paths?|file[_-]?(name)?s?)$`)

	// movingTool matches the names of tools that take a folder's contents to another place, and targetName
	// matches the names of their arguments for that place.
	movingTool = regexp.MustCompile(`(?i)move|rename|copy|link|archive|zip|sync|(^|_)(mv|cp|tar)($|_)`)
	targetName = regexp.MustCompile(`(?i)^(dest|target|new|to)`)

	// likelyPathName matches the names that other tools give to arguments with paths.
	likelyPathName = regexp.MustCompile(`(?i)(path|file|file[_-]?name|dir|directory|folder)s?$|^(source|src|destination|dest|target|cwd|root)s?$`)
)

// known describes the call's tool if it is one of Claude Code's own. A tool of the same name behind the
// proxy, or an action, can be anything.
func (c *Call) known() knownTool {
	if c.Server != "" || c.elsewhere {
		return knownTool{}
	}
	return knownTools[c.Tool]
}

// appliesTo reports whether a rule is about the call's tool.
func (r *rule) appliesTo(call *Call, arguments *arguments) bool {
	return r.namesTool(call, arguments) || r.ruling != Allow && r.testsPath && slices.ContainsFunc(call.known().like, r.tools.MatchString)
}

// namesTool reports whether a rule names the call's tool, or names Bash while the call runs a command line.
// Monitor gives its command to the same shell, unless it opens a socket instead. PowerShell reads a line
// differently, so a rule about Bash never allows one.
func (r *rule) namesTool(call *Call, arguments *arguments) bool {
	switch {
	case r.tools.MatchString(call.Tool):
		return true
	case !call.known().commands || !r.tools.MatchString("Bash"):
		return false
	case r.ruling != Allow:
		return true
	}
	return call.Tool == "Monitor" && !arguments.lookUp(commandArgument).uncertain && arguments.members["ws"] == nil
}
