package yamlfile

import (
	"regexp"
	"strings"
)

// reference matches the escape $${, a complete ${VARIABLE}, or any other ${, which is an error.
var reference = regexp.MustCompile(`\$\$\{|\$\{(?:[A-Za-z_][A-Za-z0-9_]*\})?`)

// expand returns a scalar's text with its variables replaced. It runs once, after the YAML has been
// parsed, so a variable's value is never interpreted as YAML or as another variable.
func (r *Reader) expand(f Field) (string, bool) {
	before := len(r.errs)
	text := reference.ReplaceAllStringFunc(f.node.Value, func(match string) string {
		switch match {
		case "$${":
			return "${"
		case "${":
			r.Fail(f, "a ${ does not start a variable; write ${NAME} using only letters, digits and _, or $${ for a literal ${")
			return ""
		}
		name := strings.Trim(match, "${}")
		value, set := r.options.LookUp(name)
		if !set {
			r.Fail(f, "the variable %s is not set; set it in the server's environment", name)
		} else if value == "" {
			r.Fail(f, "the variable %s is empty; give it a value in the server's environment", name)
		}
		return value
	})
	return text, len(r.errs) == before
}
