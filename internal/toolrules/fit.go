package toolrules

// fit says how well a call fits a rule or one of its conditions. A rule that needs several conditions
// has the least of their fits, and a list of alternatives has the greatest.
type fit int

const (
	// noFit means that the call does not do what the rule describes.
	noFit fit = iota

	// unknownFit means that a part of the call cannot be examined, and that nothing in the rest points to
	// the rule. A deny or ask rule then keeps the call from being allowed, but does not choose its approver.
	unknownFit

	// possibleFit means that the call may do what the rule describes, depending on something that is not
	// known. An ask rule applies. A deny rule keeps the call from being allowed, so that a person can look.
	possibleFit

	// sureFit means that the rule applies. An allow rule needs this fit.
	sureFit
)

func sureIf(matches bool) fit {
	if matches {
		return sureFit
	}
	return noFit
}

// best returns the greatest fit among items.
func best[T any](items []T, test func(T) fit) (greatest fit) {
	for _, item := range items {
		greatest = max(greatest, test(item))
		if greatest == sureFit {
			break
		}
	}
	return greatest
}

// worst returns the least fit among items, which is sureFit if there are none.
func worst[T any](items []T, test func(T) fit) fit {
	return sureFit - best(items, func(item T) fit { return sureFit - test(item) })
}
