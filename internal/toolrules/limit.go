package toolrules

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/countersign/countersign/internal/assessment"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/internal/yamlfile"
)

// upTo bounds what an allow rule allows for one principal within a window of time.
type upTo struct {
	meter string
	sum   string // the argument that is added up, or "" if calls are counted
	max   exact.Number
	per   time.Duration
}

// upTo reads the up_to key of a rule whose other keys have been read.
func (r reader) upTo(f yamlfile.Field, of *rule) *upTo {
	if !f.Present() {
		return nil
	}
	s, ok := r.Section(f)
	if !ok {
		return nil
	}
	r.Only(s, "sum", "max", "count", "per")
	limit := &upTo{}
	switch sum, count := s.Get("sum"), s.Get("count"); {
	case of.ruling != Allow:
		r.Fail(f, "up_to bounds what a rule allows without a person; write allow, or remove the key")
	case of.shell != nil:
		r.Fail(f, "up_to cannot count the commands of a command line; remove shell or up_to")
	case sum.Present() == count.Present(), count.Present() && s.Get("max").Present():
		r.Fail(f, "write either {sum: ARGUMENT, max: NUMBER, per: DURATION} or {count: NUMBER, per: DURATION}")
	case sum.Present():
		yamlfile.Read(r.Reader, sum, &limit.sum, yamlfile.NonEmpty)
		yamlfile.Read(r.Reader, r.Require(s, "max", "the largest total to allow"), &limit.max, positiveNumber)
		r.checkArgument(sum, of, limit.sum)
	default:
		var calls int
		yamlfile.Read(r.Reader, count, &calls, yamlfile.UpTo(1_000_000_000))
		limit.max = exact.Int(uint64(calls))
	}
	yamlfile.Read(r.Reader, r.Require(s, "per", "a duration such as 24h"), &limit.per, upToAYear)
	limit.meter = fmt.Sprintf("%.8x", sha256.Sum256([]byte(of.text()+"\n"+limit.sum)))
	return limit
}

func positiveNumber(text string) (exact.Number, error) {
	n, err := number(strings.TrimSpace(text))
	if err != nil || n.Sign() <= 0 {
		return n, errors.New("the value is not a number above 0; write one such as 200 or 99.50, with a point and no separators")
	}
	return n, nil
}

// limitOn returns the limit that the rule puts on a call that it matches. It reports false if the
// argument to add up is not certainly a number, because the rule cannot bound such a call.
func (r *rule) limitOn(arguments *arguments) (assessment.Limit, bool) {
	limit := assessment.Limit{
		Rule: r.describe(), Meter: r.upTo.meter, Actions: r.actions, Sum: r.upTo.sum, Max: r.upTo.max, Per: r.upTo.per,
	}
	if limit.Sum == "" {
		limit.Amount = exact.Int(1)
		return limit, true
	}
	found := arguments.lookUp(limit.Sum)
	for _, v := range found.values {
		if !v.isNumber {
			return limit, false
		}
		limit.Amount = limit.Amount.Add(exact.Max(v.number, exact.Number{}))
	}
	return limit, !found.uncertain
}
