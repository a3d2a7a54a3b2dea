package forget_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/services/internal/forget"
)

var (
	now    = time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)
	before = now.AddDate(0, 0, -90)
	old    = before.Add(-time.Millisecond)
)

func ref(id string) forget.Ref { return forget.Ref{Service: "s", ID: id} }

func refs(ids ...string) (list []forget.Ref) {
	for _, id := range ids {
		list = append(list, ref(id))
	}
	return list
}

func write(id string, at time.Time, facts forget.Facts) forget.Write {
	return forget.Write{Ref: ref(id), At: at, Facts: facts}
}

// decide returns a word for each write's step, and the outcome.
func decide(window time.Time, writes []forget.Write) string {
	plan := forget.NewPlan(now, window)
	for _, w := range writes {
		plan.Add(w)
	}
	plan.Decide()
	var words []string
	for _, w := range writes {
		step := plan.Next(w.Ref)
		word := []string{"keep", "remove", "add", "sum"}[step.Action]
		switch {
		case step.Action == forget.Keep && step.Trimmed:
			word = "trim"
		case step.Action == forget.Keep && step.Hides():
			word = "erase"
		}
		words = append(words, word)
	}
	o := plan.Outcome("s")
	return fmt.Sprintf("%s; tombstones %v, bodies %v, files %v",
		strings.Join(words, " "), slices.Sorted(slices.Values(o.Tombstones)), slices.Sorted(maps.Keys(o.Bodies)), o.Files)
}

func TestAPlanRemovesJustWhatIsFinishedOldAndUnneeded(t *testing.T) {
	type facts = forget.Facts
	finished, person := facts{Life: forget.Finished}, []forget.Subject{forget.DataSubject("Customer 7")}
	erased, first := facts{Life: forget.Finished, ErasedAt: now}, facts{Life: forget.Replaceable, ErasedAt: now, ErasedFirst: true}
	for name, c := range map[string]struct {
		writes []forget.Write
		want   string
	}{
		"finished at the edge of the window": {
			[]forget.Write{write("a", old, facts{}), write("a", old, finished), write("b", old, facts{}), write("b", before, finished)},
			"remove remove keep keep; tombstones [a], bodies [], files []",
		},
		"unfinished": {
			[]forget.Write{write("a", old, finished), write("a", old, facts{Bodies: []string{"x"}})},
			"keep keep; tombstones [], bodies [x], files []",
		},
		"something that it issued can still be used": {
			[]forget.Write{write("a", old, facts{Life: forget.Finished, Until: now.Add(1)}), write("b", old, facts{Life: forget.Finished, Until: now})},
			"keep remove; tombstones [b], bodies [], files []",
		},
		"effects that are not published": {
			[]forget.Write{{Ref: ref("a"), At: old, Facts: finished, Unpublished: true}},
			"keep; tombstones [], bodies [], files []",
		},
		"needs point one way": {
			[]forget.Write{
				write("a", now, facts{Needs: refs("b", "unknown")}), write("b", old, facts{Life: forget.Finished, Needs: refs("c")}),
				write("c", old, finished), write("d", old, facts{Life: forget.Finished, Needs: refs("a")}),
			},
			"keep keep keep remove; tombstones [d], bodies [], files []",
		},
		"with points both ways": {
			[]forget.Write{write("a", now, finished), write("b", old, facts{Life: forget.Finished, With: refs("a", "c")}), write("c", old, finished)},
			"keep keep keep; tombstones [], bodies [], files []",
		},
		"a legal hold on a person and on an id": {
			[]forget.Write{
				write("a", old, facts{Life: forget.Finished, Subjects: person}), write("b", old, finished), write("c", old, finished),
				write("h", old, facts{Exempts: []forget.Subject{forget.DataSubject("customer  7"), forget.Record("b")}}),
			},
			"keep keep remove keep; tombstones [c], bodies [], files []",
		},
		"a legal hold that was released": {
			[]forget.Write{
				write("a", old, facts{Life: forget.Finished, Subjects: person}), write("h", old, facts{Exempts: person}), write("h", now, facts{ErasedAt: now}),
			},
			"remove erase erase; tombstones [a], bodies [], files []",
		},
		"an erasure that has not reached the record that needs a replaceable one": {
			[]forget.Write{
				write("a", now, facts{Life: forget.Finished, Needs: refs("b")}), write("b", now, first),
				write("c", now, facts{Life: forget.Finished, Needs: refs("d"), ErasedAt: now}), write("d", now, first),
			},
			"keep keep erase remove; tombstones [], bodies [], files []",
		},
		"a body that an erased record shares": {
			[]forget.Write{
				write("a", now, facts{Bodies: []string{"x", "y"}, Sent: []string{"m"}}), write("a", now, erased),
				write("b", now, facts{Bodies: []string{"y"}, Sent: []string{"n"}}),
			},
			"erase erase keep; tombstones [], bodies [y], files [m]",
		},
		"an erasure gives no new window": {
			[]forget.Write{write("a", old, finished), write("a", now, erased)},
			"remove remove; tombstones [a], bodies [], files []",
		},
		"nor does it end the window, even after a compaction": {
			[]forget.Write{write("a", old, erased), write("a", before, erased), write("a", now, erased)},
			"erase erase erase; tombstones [], bodies [], files []",
		},
		"an erased record that is replaceable": {
			[]forget.Write{
				write("a", now, facts{Needs: refs("b")}), write("b", now, facts{Life: forget.Replaceable}),
				write("b", now, facts{Life: forget.Replaceable, ErasedAt: now, Traces: []string{"t"}}),
			},
			"keep remove remove; tombstones [t], bodies [], files []",
		},
		"the same, begun afresh": {
			[]forget.Write{
				write("b", now, facts{Life: forget.Replaceable, Bodies: []string{"x"}}), write("b", now, facts{Life: forget.Replaceable, ErasedAt: now}),
				write("b", now, facts{Life: forget.Replaceable, Bodies: []string{"x"}}),
			},
			"remove remove keep; tombstones [], bodies [x], files []",
		},
		"about an erased record": {
			[]forget.Write{write("a", now, erased), write("b", now, facts{Life: forget.Finished, About: refs("a"), Sent: []string{"m"}})},
			"erase erase; tombstones [], bodies [], files [m]",
		},
		"trimmed": {
			[]forget.Write{write("a", now, facts{Bodies: []string{"x", "y"}}), write("a", now, facts{Trimmed: true, Bodies: []string{"y"}})},
			"trim keep; tombstones [], bodies [y], files []",
		},
		"rolling": {
			[]forget.Write{write("a", old, facts{Bodies: []string{"x"}}), write("a", old, facts{}), write("a", old, facts{History: forget.Rolling})},
			"remove remove keep; tombstones [], bodies [], files []",
		},
		"summed": {
			[]forget.Write{write("a", old, facts{}), write("a", old, facts{}), write("a", now, facts{}), write("a", old, facts{History: forget.Summed})},
			"add sum keep keep; tombstones [], bodies [], files []",
		},
	} {
		if got := decide(before, c.writes); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestWithoutAWindowNothingIsRetired(t *testing.T) {
	got := decide(time.Time{}, []forget.Write{
		write("a", old, forget.Facts{Life: forget.Finished}), write("a", old, forget.Facts{Life: forget.Finished, ErasedAt: old}),
		write("b", old, forget.Facts{Life: forget.Replaceable}), write("b", old, forget.Facts{Life: forget.Replaceable, History: forget.Rolling}),
	})
	if want := "erase erase keep keep; tombstones [], bodies [], files []"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPlanCountsTheNamedRecordsThatOutlastTheWindow(t *testing.T) {
	ann, bob := []forget.Subject{forget.DataSubject("Ann")}, []forget.Subject{forget.DataSubject("Bob")}
	plan := forget.NewPlan(now, before)
	for _, w := range []forget.Write{
		write("unfinished", old, forget.Facts{Subjects: ann}),
		write("held", old, forget.Facts{Life: forget.Finished, Subjects: bob}),
		write("hold", old, forget.Facts{Exempts: bob}),
		write("recent", now, forget.Facts{Life: forget.Finished, Subjects: ann}),
		write("retired", old, forget.Facts{Life: forget.Finished, Subjects: ann}),
		{Ref: ref("unpublished"), At: old, Facts: forget.Facts{Life: forget.Finished, Subjects: ann}, Unpublished: true},
	} {
		plan.Add(w)
	}
	plan.Decide()
	if got, want := plan.Counts(), (forget.Counts{Kept: 5, Retired: 1, Overdue: 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
