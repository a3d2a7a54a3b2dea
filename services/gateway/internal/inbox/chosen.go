package inbox

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/countersign/countersign/contracts"
)

// maxChosen is the number of records that one form may act on. It is also the length of a page of a list, so that
// a person can choose a whole page.
const maxChosen = 50

// checkChoice returns an error unless a form may act on n records. The argument what names them.
func checkChoice(n int, what string) error {
	switch {
	case n == 0:
		return contracts.Invalid.Errorf("choose at least one of the %s", what)
	case n > maxChosen:
		return contracts.Invalid.Errorf("you chose %d %s, and at most %d can be dealt with at once; choose fewer", n, what, maxChosen)
	default:
		return nil
	}
}

// omission is the reason why a chosen record was left out, or "" if it was not. It travels in the URL of the page
// of results. It is a code and not a text, so that a link cannot put words of its own on that page.
type omission string

const (
	noAnswer      omission = "no-answer"
	notTried      omission = "not-tried"
	wouldOvertake omission = "overtakes"
	channelBusy   omission = "busy"
	repeatsText   omission = "repeats"
	wasChanged    omission = "changed"
	wasSettled    omission = "settled"
	notAllowed    omission = "barred"
	wasRefused    omission = "refused"

	gainedWarning   omission = "warned"
	alreadyApproved omission = "approved"
	notApprovable   omission = "reject-only"
	notIncluded     omission = "dropped"
	notFound        omission = "missing"
	unchecked       omission = "unchecked"
)

var omissionReasons = map[omission]string{
	noAnswer:      "It may have gone through. Look before you try again.",
	notTried:      "It was not tried, because an earlier one got no answer.",
	wouldOvertake: "It was not tried, so that it cannot overtake an earlier message to the same destination.",
	channelBusy:   "Another message to the same destination is being sent, or its delivery is unknown.",
	repeatsText:   "The same text has been sent on this channel, or is waiting there. Open the message to see which.",
	wasChanged:    "It was edited or replaced after you chose it.",
	wasSettled:    "It no longer waits for a decision.",
	notAllowed:    "You may not decide it.",
	wasRefused:    "The server refused it. Open it and try it alone to see why.",

	gainedWarning:   "It has gained a warning. Open it to read that.",
	alreadyApproved: "It already has your approval.",
	notApprovable:   "You can reject it, but not approve it. Open it to see why.",
	notIncluded:     "It was not among those that you included.",
	notFound:        "There is no such request, or you may not see it.",
	unchecked:       "A service did not answer, so it could not be checked.",
}

// Reason returns the omission as a sentence.
func (o omission) Reason() string { return omissionReasons[o] }

// InDoubt reports whether the record may have been acted on after all.
func (o omission) InDoubt() bool { return o == noAnswer }

// omission returns the reason that corresponds to the error of a call.
func (v *visit) omission(err error) omission {
	if err == nil {
		return ""
	}
	problem := v.problem(err)
	if problem.Field == "allow_repeat" {
		return repeatsText
	}
	switch problem.Code {
	case contracts.Unavailable:
		return noAnswer
	case contracts.ClaimActive:
		return channelBusy
	case contracts.Stale:
		return wasChanged
	case contracts.AlreadyResolved, contracts.Expired:
		return wasSettled
	case contracts.Forbidden:
		return notAllowed
	default:
		return wasRefused
	}
}

// tally collects what a form did to each chosen record, for the URL of its page of results. The form redirects
// to that page, so reloading the results repeats nothing.
type tally struct {
	entries []string // the id of each record, followed by a dot and the omission if it was left out
	silent  bool     // a call got no answer
}

// try calls act for the record id, and notes the result. If act succeeds, it returns the id of the record to
// report on. After a call that got no answer, try makes no more, because each would wait for its timeout.
func (t *tally) try(id string, act func() (string, omission)) {
	done, why := "", notTried
	if !t.silent {
		done, why = act()
	}
	t.silent = t.silent || why == noAnswer || why == unchecked
	if why != "" {
		done = id + "." + string(why)
	}
	t.entries = append(t.entries, cmp.Or(done, id))
}

func (t *tally) query() url.Values { return url.Values{"id": t.entries} }

// results has the records of a tally, as they are now.
type results[T any] struct {
	Done    []T
	Omitted []omitted[T]
}

type omitted[T any] struct {
	Record T
	Why    omission
}

// readResults reads the records of the tally in the URL. The argument what names them.
func readResults[T any](v *visit, what string, read func(id string) (T, error)) (view results[T], _ error) {
	entries := v.r.URL.Query()["id"]
	if err := checkChoice(len(entries), what); err != nil {
		return view, err
	}
	for _, entry := range entries {
		id, code, isOmitted := strings.Cut(entry, ".")
		if isOmitted && omission(code).Reason() == "" {
			return view, contracts.Invalid.Errorf("this address of a page of results is damaged")
		}
		record, err := read(id)
		switch {
		case err != nil:
			return view, err
		case isOmitted:
			view.Omitted = append(view.Omitted, omitted[T]{record, omission(code)})
		default:
			view.Done = append(view.Done, record)
		}
	}
	return view, nil
}
