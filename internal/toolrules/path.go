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

	"golang.org/x/text/unicode/norm"
)

const (
	maxPath  = 4096
	maxLinks = 40
)

// ambiguousPath matches a path that a tool might expand, decode or trim into a different path.
var ambiguousPath = regexp.MustCompile(`^[~$\s]|^[\w+.-]+:|[\\*?{\x00-\x1f]|%[[:xdigit:]]{2}|\s$`)

// fileSystem is what the test of a path knows about the machine on which a call runs.
type fileSystem struct {
	folder, home string
	roots        []string // the folders in which relative patterns start
	unrooted     bool     // as in Call
	resolveLinks func(name string) (end string, known bool)
	expandGlob   func(folder, pattern string) (names []string, complete bool)
}

// fileSystem returns this machine's file system, unless the call runs elsewhere. Paths are then
// compared as they are written. For an allow rule, a relative path fits only a relative pattern. For
// other rules, both are taken to start at the root, so that they also fit absolute ones.
func (c *Call) fileSystem(strict bool) fileSystem {
	if c.local() {
		home, _ := os.UserHomeDir() // checkPathPattern has verified that it is known, if a pattern needs it.
		return fileSystem{c.Folder, home, c.roots(home, strict), c.Unrooted, resolveLinks, expandGlob}
	}
	asWritten := func(name string) (string, bool) { return path.Clean(name), true }
	nothing := func(string, string) ([]string, bool) { return nil, true } // A gate reports the rules that it finds this way.
	if c.reported != nil {
		return fileSystem{c.Folder, cmp.Or(c.reported.Home, "/\x01"), []string{cmp.Or(c.Root, c.Folder)}, c.Unrooted, asWritten, nothing}
	}
	// No path that an allow rule accepts contains a control character, so none can name these folders.
	unknown := fileSystem{"/\x00", "/\x01", []string{"/\x00"}, false, asWritten, nothing}
	if !strict {
		unknown.folder, unknown.roots = "/", []string{"/"}
	}
	return unknown
}

// pathTest is the patterns under a rule's path key, on one file system. A path is matched both as it is
// written and with its symbolic links resolved.
type pathTest struct {
	fileSystem
	form *regexp.Regexp

	// bases has the folders that contain the fixed part of a pattern. A relative path can lead into that
	// part from any of them.
	bases []string

	patterns []string
}

func (files fileSystem) newTest(patterns []string, strict bool) *pathTest {
	t := &pathTest{fileSystem: files, patterns: patterns}
	var expressions []string
	for _, pattern := range patterns {
		starts, tail := files.expand(pattern, strict)
		for _, start := range starts {
			expressions = append(expressions, regexp.QuoteMeta(start)+tail)
			for base := path.Dir("/" + start); !slices.Contains(t.bases, base); base = path.Dir(base) {
				t.bases = append(t.bases, base)
			}
		}
	}
	if !strict {
		expressions = []string{norm.NFD.String(strings.Join(expressions, "|"))}
	}
	t.form = compileAnchored(strict, expressions...)
	return t
}

// allows is the test of an allow rule, for which every form of the path must match.
func (t *pathTest) allows(name string) fit {
	plain := name != "" && !ambiguousPath.MatchString(name) && (path.IsAbs(name) || !t.unrooted)
	return sureIf(plain && t.contains(t.folder, name))
}

// contains reports whether a path fits both as it is written and with its links followed.
func (t *pathTest) contains(folder, name string) bool {
	forms, known := t.pathForms(folder, name)
	return known && !slices.ContainsFunc(forms, func(s string) bool { return !t.form.MatchString(s) })
}

// reaches is the test of a deny or ask rule. The result known is false if the path's links cannot be followed.
//
// If it is not known where a relative path starts, it fits if it leads into the pattern from some folder
// outside. Any other relative path could still start inside.
func (t *pathTest) reaches(folder, name string) (_ fit, known bool) {
	name = t.expandHome(name)
	matches, known := t.reachesFrom(folder, name)
	if matches || !t.unrooted || path.IsAbs(name) {
		return sureIf(matches), known
	}
	inner := path.Clean("/" + name)[1:] // This drops the steps upwards, which lead to some other base.
	for _, base := range t.bases {
		if matches, _ := t.reachesFrom(base, inner); matches {
			return sureFit, known
		}
	}
	return possibleFit, known
}

// encloses tests a folder that is moved or copied. It may fit if a path in it matches, and would not match in
// another folder.
func (t *pathTest) encloses(folder, name string) fit {
	if name == "" || len(name) > maxPath {
		return noFit
	}
	forms, _ := t.pathForms(folder, t.expandHome(name))
	matches := func(name string) bool { return t.form.MatchString(norm.NFD.String(name)) }
	return min(possibleFit, best(forms, func(form string) fit {
		return max(sureIf(slices.Contains(t.bases, form)), best(t.patterns, func(pattern string) fit {
			for inner, more := "/"+strings.ReplaceAll(strings.TrimSuffix(pattern, "/**"), "*", "x"), true; more; {
				_, inner, more = strings.Cut(inner, "/")
				if more && matches(form+"/"+inner) && !matches("/\x02/"+inner) {
					return sureFit
				}
			}
			return noFit
		}))
	}))
}

// reachesFrom tries the name in both Unicode forms, because some file systems and tools find a file, and
// so a link, under either.
func (t *pathTest) reachesFrom(folder, name string) (matches, known bool) {
	for _, spelling := range slices.Compact([]string{name, norm.NFC.String(name), norm.NFD.String(name)}) {
		forms, known := t.pathForms(folder, spelling)
		if slices.ContainsFunc(forms, func(s string) bool { return t.form.MatchString(norm.NFD.String(s)) }) {
			return true, true
		} else if !known {
			return false, false
		}
	}
	return false, true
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

// expand returns the folders or files with which a pattern starts, and the regular expression for the
// rest. For a deny or ask rule, it resolves
// symbolic links in the part of the pattern before the first wildcard, so that the rule matches more.
// For an allow rule it does not, because the agent may have created the links.
func (files fileSystem) expand(pattern string, strict bool) (starts []string, rest string) {
	roots, fixed := files.roots, ""
	if rest, found := strings.CutPrefix(pattern, "~/"); found {
		roots, pattern = []string{files.home}, rest
	} else if path.IsAbs(pattern) || !strict && strings.HasPrefix(pattern, "**/") {
		roots = []string{"/"}
	}
	names := strings.FieldsFunc(path.Clean("/"+pattern), func(r rune) bool { return r == '/' })
	for !strict && len(names) > 0 && !strings.Contains(names[0], "*") {
		fixed, names = path.Join(fixed, names[0]), names[1:]
	}
	var tail strings.Builder
	for _, name := range names {
		if name == "**" {
			tail.WriteString("(?:/[^/]+)*")
		} else {
			tail.WriteString("/" + wildcard(name, "[^/]*"))
		}
	}
	for _, root := range roots {
		forms, _ := files.pathForms("/", path.Join(root, fixed))
		starts = append(starts, forms...)
	}
	return starts, tail.String()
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
