package toolrules

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	maxPath  = 4096
	maxLinks = 40
)

// ambiguousPath matches a path that a tool might expand, decode or trim into a different path.
var ambiguousPath = regexp.MustCompile(`^[~$\s]|^[\w+.-]+:|[\\*?{\x00-\x1f]|%[[:xdigit:]]{2}|\s$`)

// fileSystem is what the test of a path knows about the machine on which a call runs.
type fileSystem struct {
	folder, root, home string
	resolveLinks       func(name string) (end string, known bool)
}

// fileSystem returns this machine's file system, unless the call runs elsewhere. Paths are then
// compared as they are written. For an allow rule, a relative path fits only a relative pattern. For
// other rules, both are taken to start at the root, so that they also fit absolute ones.
func (c Call) fileSystem(strict bool) fileSystem {
	if !c.elsewhere {
		home, _ := os.UserHomeDir() // checkPathPattern has verified that it is known, if a pattern needs it.
		return fileSystem{c.Folder, cmp.Or(c.Root, c.Folder), home, resolveLinks}
	}
	// No path that an allow rule accepts contains a control character, so none can name these folders.
	unknown := fileSystem{"/\x00", "/\x00", "/\x01", func(name string) (string, bool) { return path.Clean(name), true }}
	if !strict {
		unknown.folder, unknown.root = "/", "/"
	}
	return unknown
}

// pathMatcher returns the test for the patterns under a rule's path key. A path is matched both as it
// is written and with its symbolic links resolved. For an allow rule, every form must match.
func pathMatcher(patterns []string, strict bool) func(*Call) func(*scalar) bool {
	matcher := func(call *Call) func(*scalar) bool {
		files := call.fileSystem(strict)
		var expressions []string
		for _, pattern := range patterns {
			expressions = append(expressions, files.pathExpressions(pattern, strict)...)
		}
		form := compileAnchored(strict, expressions...)
		return func(value *scalar) bool {
			if !strict {
				forms, known := files.pathForms(files.folder, files.expandHome(value.text))
				return !known || slices.ContainsFunc(forms, form.MatchString)
			}
			forms, known := files.pathForms(files.folder, value.text)
			return known && value.text != "" && !ambiguousPath.MatchString(value.text) &&
				!slices.ContainsFunc(forms, func(s string) bool { return !form.MatchString(s) })
		}
	}
	// The test for a call that runs elsewhere depends on no file and no folder, so it is compiled once.
	elsewhere := sync.OnceValue(func() func(*scalar) bool { return matcher(&Call{elsewhere: true}) })
	return func(call *Call) func(*scalar) bool {
		if call.elsewhere {
			return elsewhere()
		}
		return matcher(call)
	}
}

// expandHome interprets a path as a lenient tool would. It removes white space and a file:// prefix,
// and expands ~.
func (files fileSystem) expandHome(value string) string {
	value = strings.TrimPrefix(strings.TrimSpace(value), "file://")
	if files.home != "" && (value == "~" || strings.HasPrefix(value, "~/")) {
		return files.home + value[1:]
	}
	return value
}

// pathExpressions returns the regular expressions for one pattern. For a deny or ask rule, it resolves
// symbolic links in the part of the pattern before the first wildcard, so that the rule matches more.
// For an allow rule it does not, because the agent may have created the links.
func (files fileSystem) pathExpressions(pattern string, strict bool) (expressions []string) {
	base := files.root
	if rest, found := strings.CutPrefix(pattern, "~/"); found {
		base, pattern = files.home, rest
	} else if path.IsAbs(pattern) || !strict && strings.HasPrefix(pattern, "**/") {
		base = "/"
	}
	names := strings.FieldsFunc(path.Clean("/"+pattern), func(r rune) bool { return r == '/' })
	for !strict && len(names) > 0 && !strings.Contains(names[0], "*") {
		base, names = path.Join(base, names[0]), names[1:]
	}
	var tail strings.Builder
	for _, name := range names {
		if name == "**" {
			tail.WriteString("(?:/[^/]+)*")
		} else {
			tail.WriteString("/" + wildcard(name, "[^/]*"))
		}
	}
	bases, _ := files.pathForms("/", base)
	for _, base := range bases {
		expressions = append(expressions, regexp.QuoteMeta(base)+tail.String())
	}
	return expressions
}

// pathForms returns the absolute forms of a path, without a trailing slash: the cleaned path, the
// cleaned path with its links resolved, and the original path with its links resolved. The last two
// differ for link/../name. The result known is false if the links could not be resolved.
func (files fileSystem) pathForms(folder, name string) (forms []string, known bool) {
	if !path.IsAbs(name) {
		name = folder + "/" + name
	}
	clean := path.Clean(name)
	forms = []string{strings.TrimSuffix(clean, "/")}
	if len(name) > maxPath {
		return forms, false
	}
	for _, start := range slices.Compact([]string{clean, name}) {
		end, known := files.resolveLinks(start)
		if !known {
			return forms, false
		}
		forms = append(forms, strings.TrimSuffix(end, "/"))
	}
	return slices.Compact(forms), true
}

// resolveLinks resolves the symbolic links in an absolute path. Unlike filepath.EvalSymlinks, it
// accepts a file that does not exist yet, and a link to such a file.
func resolveLinks(name string) (end string, known bool) {
	end = "/"
	for links := 0; name != ""; {
		var step string
		step, name, _ = strings.Cut(name, "/")
		next := path.Join(end, step)
		target, err := os.Readlink(next)
		if errors.Is(err, fs.ErrPermission) {
			return "", false
		} else if err != nil {
			end = next
			continue
		}
		if links++; links > maxLinks {
			return "", false
		}
		name = target + "/" + name
		if path.IsAbs(target) {
			end = "/"
		}
	}
	return end, true
}

func checkPathPattern(pattern string, homeKnown bool) error {
	names := strings.Split(pattern, "/")
	switch {
	case pattern[0] == '$', pattern[0] == '~' && !strings.HasPrefix(pattern, "~/"):
		return errors.New("only ~/ is expanded; start the pattern with ~/, or write the full path")
	case strings.ContainsAny(pattern, `?[{\`):
		return errors.New("the wildcards are * and **, and / separates folders; list each pattern separately")
	case pattern[0] == '~' && !homeKnown:
		return errors.New("the home folder is not known; set HOME, or write the full path")
	case slices.Contains(names, ".."):
		return errors.New("a pattern cannot have ..; write the absolute path")
	case strings.HasSuffix(pattern, "/"):
		return errors.New("this matches nothing inside the folder; end the pattern with /** to match the folder's contents")
	case slices.ContainsFunc(names, func(name string) bool { return name != "**" && strings.Contains(name, "**") }):
		return errors.New("** stands for whole folders; write it between slashes, as in src/**/*.go")
	}
	return nil
}
