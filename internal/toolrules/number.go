package toolrules

import (
	"errors"
	"regexp"
	"slices"
	"strings"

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

// parseBounds returns the one or two sides of a comparison such as "<= 50", or a range such as "> 0 <= 50".
func parseBounds(pattern string) (sides []bound, _ error) {
	parts := bounds.FindStringSubmatch(pattern)
	if parts == nil {
		return nil, errComparison
	}
	for i := 1; i < len(parts) && parts[i] != ""; i += 2 {
		limit, err := number(parts[i+1])
		if err != nil {
			return nil, errComparison
		}
		sides = append(sides, bound{parts[i], comparisonResults[parts[i]], limit})
	}
	if len(sides) == 2 {
		return sides, checkRange(sides[0], sides[1])
	}
	return sides, nil
}

// overlappingBounds reports whether two of the patterns would make a range if they were one pattern.
// As alternatives, they match every number.
func overlappingBounds(patterns []string) bool {
	var widest [2]*bound // the lowest lower bound, and the highest upper bound
	for _, pattern := range patterns {
		if sides, _ := parseBounds(pattern); len(sides) == 1 {
			side := &widest[strings.Index("><", pattern[:1])]
			if *side == nil || !(*side).admits(sides[0].limit) {
				*side = &sides[0]
			}
		}
	}
	return widest[0] != nil && widest[1] != nil && checkRange(*widest[0], *widest[1]) == nil
}

// comparisonPattern returns the test for a comparison or a range.
func comparisonPattern(pattern string, strict bool) (func(*scalar) bool, error) {
	sides, err := parseBounds(pattern)
	if err != nil {
		return nil, err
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
