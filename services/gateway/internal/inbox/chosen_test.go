package inbox

import (
	"slices"
	"testing"
)

func TestNothingIsTriedAfterACallThatGotNoAnswer(t *testing.T) {
	var done tally
	var tried []string
	answers := map[string]omission{"b": wasChanged, "c": noAnswer}
	for _, id := range []string{"a", "b", "c", "d"} {
		done.try(id, func() (string, omission) {
			tried = append(tried, id)
			return "copy-of-" + id, answers[id]
		})
	}
	if want := []string{"a", "b", "c"}; !slices.Equal(tried, want) {
		t.Errorf("tried %v, want %v", tried, want)
	}
	if got, want := done.query()["id"], []string{"copy-of-a", "b.changed", "c.no-answer", "d.not-tried"}; !slices.Equal(got, want) {
		t.Errorf("the results are %v, want %v", got, want)
	}
}

func TestTheMenusCountSaysWhenThereMayBeMore(t *testing.T) {
	for want, view := range map[string]attentionView{
		"":    {},
		"703": {Lists: []problemList{{Total: 3}, {Total: 700}}},
		"53+": {Lists: []problemList{{Total: 3}, {Total: 50, Uncounted: true}}},
		"3+":  {Lists: []problemList{{Total: 3}}, Silent: []string{"notifier"}},
		"?":   {Silent: []string{"delivery"}},
	} {
		if got := view.Count(); got != want {
			t.Errorf("the count is %q, want %q", got, want)
		}
	}
}
