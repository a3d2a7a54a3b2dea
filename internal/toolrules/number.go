package toolrules

import (
	"errors"
	"regexp"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

var (
	// comparison matches the start of a pattern that compares numbers, and bounds matches all of it.
	comparison = regexp.MustCompile(`^[<>]=? *[-+.\d]`)
	bounds     = regexp.MustCompile(`^([<>]=?) *([^\s<>]+?)(?:(?:,| +(?i:and))? *([<>]=?) *([^\s<>]+))?$`)

	comparisonResults = map[string][]int{"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

	errComparison = errors.New(`the value is not a comparison with a number; write one such as "<= 99.50" or "> 0 <= 50", ` +
		"with a point and no separators")
)

func number(s string) (exact.Number, error) { return exact.ParseSigned(contracts.Decimal(s)) }

// bound is one side of a comparison, such as "> 0".
type bound struct {
	operator string
	results  []int // the results of Cmp that satisfy the bound
	limit    exact.Number
}

func (b bound) admits(n exact.Number) bool { return slices.Contains(b.results, n.Cmp(b.limit)) }

// comparisonPattern returns the test for a comparison such as "<= 50", or a range such as "> 0 <= 50".
func comparisonPattern(pattern string, strict bool) (func(*scalar) bool, error) {
	parts := bounds.FindStringSubmatch(pattern)
	if parts == nil {
		return nil, errComparison
	}
	var sides []bound
	for i := 1; i < len(parts) && parts[i] != ""; i += 2 {
		limit, err := number(parts[i+1])
		if err != nil {
			return nil, errComparison
		}
		sides = append(sides, bound{parts[i], comparisonResults[parts[i]], limit})
	}
	if len(sides) == 2 {
		if err := checkRange(sides[0], sides[1]); err != nil {
			return nil, err
		}
	}
	return func(v *scalar) bool {
		if !v.isNumber {
			return !strict // The tool could convert the text to any number.
		}
		return !slices.ContainsFunc(sides, func(b bound) bool { return !b.admits(v.number) })
	}, nil
}

func checkRange(a, b bound) error {
	switch {
	case a.operator[0] == b.operator[0]:
		return errors.New(`a range needs one lower and one upper bound; write one such as "> 0 <= 50"`)
	case !a.admits(b.limit) || !b.admits(a.limit):
		return errors.New("no number is in this range; check its two bounds")
	}
	return nil
}
