package command

import (
	"context"
	"reflect"
	"regexp"
	"strconv"

	"github.com/countersign/countersign/contracts"
)

// Most cursors contain a revision, and a compaction gives the revisions new numbers. A cursor from before it would
// silently skip or repeat records. Once a bucket has been compacted, such a cursor therefore ends with the number of
// compactions. The handlers never see that suffix.

// numericCursor matches a cursor that may contain a revision, and its suffix.
var numericCursor = regexp.MustCompile(`^(-?\d[\da-f.-]{0,54})(~\d+)?$`)

func (s *Server) cursorSuffix() string {
	if s.env.Compactions == 0 {
		return ""
	}
	return "~" + strconv.Itoa(s.env.Compactions)
}

// paged returns a handler that checks the suffix of its input's Cursor, and adds one to its output's Next and Previous.
// It returns handle itself for an operation that has no cursor.
func paged[Caller, In, Out any](
	s *Server, handle func(context.Context, Caller, In) (Out, error),
) func(context.Context, Caller, In) (Out, error) {
	if !stringField(new(In), "Cursor").IsValid() {
		return handle
	}
	return func(ctx context.Context, caller Caller, in In) (out Out, err error) {
		cursor := stringField(&in, "Cursor")
		if parts := numericCursor.FindStringSubmatch(cursor.String()); parts != nil {
			if parts[2] != s.cursorSuffix() {
				const outdated = "cursor: it is from before a compaction, or from another server; start again without it"
				return out, contracts.Invalid.Errorf(outdated).WithField("cursor")
			}
			cursor.SetString(parts[1])
		}
		out, err = handle(ctx, caller, in)
		for _, name := range []string{"Next", "Previous"} {
			if field := stringField(&out, name); field.IsValid() && numericCursor.MatchString(field.String()) {
				field.SetString(field.String() + s.cursorSuffix())
			}
		}
		return out, err
	}
}

// stringField returns the named string field of the struct that pointer points to, or the zero Value.
func stringField(pointer any, name string) reflect.Value {
	if v := reflect.ValueOf(pointer).Elem(); v.Kind() == reflect.Struct && v.FieldByName(name).Kind() == reflect.String {
		return v.FieldByName(name)
	}
	return reflect.Value{}
}
