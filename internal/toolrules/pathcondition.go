package toolrules

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxNamed limits the paths that are looked up for one command line. Beyond it, any file may be meant.
const maxNamed = 2000

// pathCondition tests the paths that a call names against the patterns under a rule's path key.
type pathCondition struct {
	rule     *rule
	argument string
	patterns []string

	// elsewhere returns the test for a call on another machine. It depends on no file, so it is made once.
	elsewhere func() *pathTest
}

func newPathCondition(of *rule, argument string, patterns []string) *pathCondition {
	c := &pathCondition{rule: of, argument: argument, patterns: patterns}
	c.elsewhere = sync.OnceValue(func() *pathTest { return c.newTest(&Call{elsewhere: true}) })
	return c
}

func (c *pathCondition) newTest(call *Call) *pathTest {
	strict := c.rule.ruling == Allow
	return call.fileSystem(strict).newTest(c.patterns, strict)
}

func (c *pathCondition) test(call *Call, arguments *arguments) fit {
	tool, usual := call.known(), usualPathName.MatchString(c.argument) && !call.elsewhere
	given := arguments.lookUp(c.argument)
	if usual && tool.path != "" {
		given = pathOf(tool, given, arguments)
	}
	var t *pathTest
	if call.elsewhere {
		t = c.elsewhere()
	} else {
		t = c.newTest(call)
	}
	if c.rule.ruling == Allow {
		if usual && tool.commands && c.rule.shell != nil && c.rule.shell.argument == commandArgument {
			return sureIf(t.confines(arguments.commandLine(call, commandArgument)))
		}
		if usual && tool.filter != "" && slices.ContainsFunc(arguments.lookUp(tool.filter).values, leavesFolder) {
			return noFit
		}
		return given.fit(true, func(v *scalar) fit { return t.allows(v.text) })
	}
	f := given.fit(false, func(v *scalar) fit {
		f, known := t.reaches(t.folder, v.text)
		return max(f, sureIf(!known))
	})
	switch {
	case !usual:
	case tool.commands:
		f = max(f, c.inCommands(t, call, arguments))
	case tool.filter != "":
		f = max(f, t.inFilter(given.values, arguments.lookUp(tool.filter).values))
	case tool.path == "":
		f = max(f, t.inOtherArguments(arguments, movingTool.MatchString(call.Tool)))
	}
	return f
}

// pathOf returns the path in a call of a known tool, together with the values under the name that the rule
// uses. A search without a path covers the working folder.
func pathOf(tool knownTool, named argumentValues, arguments *arguments) argumentValues {
	own := arguments.lookUp(tool.path)
	switch {
	case len(own.values) > 0:
	case tool.filter != "":
		own = argumentValues{values: []*scalar{newScalar(".")}}
	default:
		return named
	}
	own.values, own.decoded = slices.Concat(own.values, named.values), slices.Concat(own.decoded, named.decoded)
	return own
}

// leavesFolder reports whether a search's pattern could name files outside the search's folder.
func leavesFolder(filter *scalar) bool {
	for _, start := range []string{"/", "~", `\`} {
		if strings.HasPrefix(filter.text, start) || strings.Contains(filter.text, "{"+start) || strings.Contains(filter.text, ","+start) {
			return true
		}
	}
	return strings.Contains(filter.text, "..")
}

// inFilter tests the files that a search singles out. A search that just includes them among others is
// not seen, or a rule about one file would stop every search of the project.
func (t *pathTest) inFilter(folders, filters []*scalar) fit {
	return best(folders, func(folder *scalar) fit {
		base := t.expandHome(folder.text)
		if !path.IsAbs(base) {
			base = t.folder + "/" + base
		}
		return best(filters, func(filter *scalar) fit {
			pieces := strings.FieldsFunc(filter.text, func(r rune) bool { return strings.ContainsRune("{}, ", r) })
			return best(pieces, func(piece string) fit {
				return best([]string{piece, singledOut(piece)}, func(name string) fit {
					f, _ := t.reaches(base, name)
					return f
				})
			})
		})
	})
}

// singledOut returns the name that is left of a search's filter without its wildcards, such as .env for **/.env*.
func singledOut(filter string) string {
	return strings.ReplaceAll(strings.ReplaceAll(filter, "**/", ""), "*", "")
}

// inOtherArguments tests each argument whose name suggests a path, such as paths or destination. If moves
// is set, the tool takes whole folders away from the paths that the rule names.
func (t *pathTest) inOtherArguments(arguments *arguments, moves bool) fit {
	return best(slices.Sorted(maps.Keys(arguments.members)), func(name string) fit {
		if !likelyPathName.MatchString(name) || strings.Contains(name, ".") {
			return noFit
		}
		return arguments.lookUp(name).fit(false, func(v *scalar) fit {
			f := t.mentioned(t.folder, v.text)
			if f == noFit && moves && !targetName.MatchString(name) {
				return t.encloses(t.folder, v.text)
			}
			if f == possibleFit && !pathName.MatchString(name) && !strings.Contains(v.text, "/") {
				return unknownFit // It may not be a path at all.
			}
			return f
		})
	})
}

// mentioned tests a text that may or may not be a path.
func (t *pathTest) mentioned(folder, text string) fit {
	if text == "" || len(text) > maxPath || strings.Contains(text, "\n") {
		return noFit
	}
	f, known := t.reaches(folder, text)
	return max(f, min(sureIf(!known), unknownFit))
}

// inCommands tests the files that a command line names.
//
// A rule that names the tool applies to every word. A rule about Read applies to the words of programs that
// are known to read files, and may apply to those of other programs. A rule about Write or Edit applies to
// the files to which output is redirected.
func (c *pathCondition) inCommands(t *pathTest, call *Call, arguments *arguments) fit {
	line, named := arguments.commandLine(call, commandArgument), c.rule.namesTool(call, arguments)
	reading := named || c.rule.tools.MatchString("Read")
	var f fit
	if named && line.err != nil {
		f = unknownFit
	}
	folders, left := line.folders(t), maxNamed
	test := func(w word, ceiling fit) {
		for i := 0; i < len(folders) && f < ceiling && left >= 0; i++ {
			names, complete := w.paths(t, folders[i])
			left -= len(names)
			if !complete || left < 0 || w.kind == dynamic && named {
				f = max(f, unknownFit)
			}
			f = max(f, min(ceiling, best(names[:min(len(names), maxNamed)], func(name string) fit { return t.mentioned(folders[i], name) })))
		}
	}
	for _, w := range line.outputs {
		test(w, sureIf(named || c.rule.tools.MatchString("Write") || c.rule.tools.MatchString("Edit")))
	}
	if !reading {
		return f
	}
	for _, w := range line.inputs {
		test(w, sureFit)
	}
	for _, p := range line.parts {
		ceiling := possibleFit
		if p.runs(readers...) || named && !p.runs(printers...) && !p.justNames() {
			ceiling = sureFit
		}
		text := p.textArgument()
		for i, w := range p.words {
			if i == 0 && !strings.Contains(w.text, "/") || i == text {
				continue
			}
			test(w, ceiling)
			if p.runs(searchers...) && strings.Contains(w.text, "*") && w.kind != dynamic { // It may be a filter for the files to search.
				test(word{text: singledOut(w.text)}, possibleFit)
			}
			if i > 0 && (p.runs("tar", "zip") || p.runs("mv", "cp", "ln", "rsync") && i < len(p.words)-1) && left >= 0 {
				left -= len(folders)
				f = max(f, best(folders, func(folder string) fit { return t.encloses(folder, w.text) }))
			}
		}
	}
	return f
}

// confines reports whether every argument of a command line, if it is taken as a path, fits the patterns of an
// allow rule. A cd that names no folder may lead anywhere.
func (t *pathTest) confines(line *commandLine) bool {
	folders, left := line.folders(t), maxNamed
	inside := func(w word) bool {
		for _, folder := range folders {
			names, complete := w.paths(t, folder)
			left -= len(names)
			if !complete || left < 0 || slices.ContainsFunc(names, func(name string) bool { return !t.contains(folder, name) }) {
				return false
			}
		}
		return true
	}
	for _, p := range line.parts {
		arguments := p.words[min(1, len(p.words)):]
		if p.runs("cd", "pushd") && (len(arguments) != 1 || arguments[0].kind == globbed || strings.HasPrefix(arguments[0].text, "-")) {
			return false
		}
		text := p.textArgument()
		for i, w := range p.words {
			if i > 0 && i != text && !inside(w) {
				return false
			}
		}
	}
	return true
}

// folders returns the folders in which the line's relative paths may start. They are the working folder,
// and those to which cd or an option -C may lead from there.
func (l *commandLine) folders(t *pathTest) []string {
	folders := []string{t.folder}
	for _, p := range l.parts {
		moves := p.runs("cd", "pushd")
		for i, w := range p.words[min(1, len(p.words)):] {
			if !moves && p.words[i].text != "-C" || len(folders) > maxNamed {
				continue
			}
			for _, from := range folders {
				to := t.expandHome(w.text)
				if !path.IsAbs(to) {
					to = path.Join(from, to)
				}
				if !slices.Contains(folders, to) {
					folders = append(folders, to)
				}
			}
		}
	}
	return folders
}

var shortOptions = regexp.MustCompile(`^-[^-][A-Za-z0-9]{0,15}`)

// paths returns the paths that a word may name. Those are the word, the values in words such as --file=x,
// -fx, @x and HEAD:x, and the files that its wildcards match. It reports false if those files are not known.
func (w word) paths(t *pathTest, folder string) (names []string, complete bool) {
	names = []string{w.text}
	if values := strings.FieldsFunc(w.text, func(r rune) bool { return strings.ContainsRune("=:@,", r) }); !slices.Equal(values, names) {
		names = append(names, values...)
	}
	if options := shortOptions.FindString(w.text); options != "" { // Any of the letters may be the one that takes a value.
		for end := 2; end <= len(options) && end < len(w.text); end++ {
			names = append(names, w.text[end:])
		}
	}
	if w.kind != globbed {
		return names, true
	}
	matched, complete := t.expandGlob(folder, t.expandHome(w.text))
	return append(names, matched...), complete
}

// expandGlob returns the files that a shell's pattern matches. It reports false for a pattern with wildcards
// on more than two levels, which could take too long.
func expandGlob(folder, pattern string) (names []string, complete bool) {
	levels := slices.DeleteFunc(strings.Split(pattern, "/"), func(name string) bool { return !strings.ContainsAny(name, "*?") })
	if len(levels) > 2 || slices.Contains(levels, "**") {
		return nil, false
	}
	quoted := strings.NewReplacer(`\`, `\\`, "[", `\[`).Replace(pattern)
	if !path.IsAbs(pattern) {
		quoted = strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`).Replace(folder) + "/" + quoted
	}
	names, err := filepath.Glob(quoted)
	if !strings.HasPrefix(path.Base(pattern), ".") { // A shell's wildcard does not match a leading dot.
		names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(path.Base(name), ".") })
	}
	return names, err == nil
}
