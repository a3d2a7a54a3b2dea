package conformance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestWhatALaterServerAddsIsIgnored(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		w.relay.rewrite(`{"id":`, `{"added":{"state":"rejected"},"id":`, `"kind":"approve"`, `"kind":"vote"`)
		p := w.start("agent", deploy)
		w.approve()
		w.prints(p, deployed)
	})
}

func TestAnOutcomeThatIsNotKnownIsNoApproval(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		for i, outcome := range []string{`"outcome":"approved_in_part"`, `"outcome":"Approved"`, `"result":"approved"`} {
			w.relay.rewrite(`"outcome":"approved"`, outcome, `"state":"approved"`, `"state":"approved_in_part"`)
			j := deploy
			j.Key = strconv.Itoa(i)
			p := w.start("agent", j)
			w.approve()
			line := w.lines(p)[0]
			if line != "failed not_approved" && (i < 2 || line != "failed other") { // A library may refuse an answer without an outcome.
				w.Fatalf("with %s, the driver printed %q", outcome, line)
			}
		}
	})
}

// numbered returns an id from which numberOf can read n.
func numbered(n int) string { return fmt.Sprintf("%026d", n) }

func numberOf(route string) (n int, found bool) {
	n, err := strconv.Atoi(path.Base(route))
	return n, err == nil
}

func TestEachErrorCodeHasItsType(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		w.same(len(errorCodes()) > 20, true)
		codes, j := append(errorCodes(), "code_of_a_later_server"), job{Do: "get"}
		var want []string
		for i, code := range codes {
			j.IDs, want = append(j.IDs, numbered(i)), append(want, "failed "+string(code))
		}
		want[len(want)-1] = "failed other"
		w.relay.answerWith(func(route string) (int, string) {
			i, found := numberOf(route)
			if !found {
				return 0, ""
			}
			problem := codes[i].Errorf("it was refused")
			body, _ := json.Marshal(problem)
			return problem.Status, string(body)
		})
		have := w.lines(w.start("agent", j))
		for i := range have {
			have[i] = strings.TrimSuffix(have[i], " it was refused") // A denial may have it as its reason.
		}
		w.same(have, want)
	})
}

func TestAnAnswerFromSomethingElseIsAnError(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		answers := []struct {
			status int
			body   string
		}{{http.StatusOK, "<html>Sign in to the network</html>"}, {http.StatusBadGateway, "{}"}, {http.StatusFound, ""}}
		w.relay.answerWith(func(route string) (int, string) {
			if i, found := numberOf(route); found {
				return answers[i].status, answers[i].body
			}
			return 0, ""
		})
		lines := w.lines(w.start("agent", job{Do: "get", IDs: []string{numbered(0), numbered(1), numbered(2)}}))
		w.same([]any{len(lines), strings.Count(fmt.Sprint(lines), "failed "), lines[1]}, "[3 3 failed unavailable]")
	})
}

func TestDigests(t *testing.T) {
	var vectors []struct{ Name, Request, Digest string }
	rig.Must(t, json.Unmarshal(rig.Got(os.ReadFile("testdata/digests.json"))(t), &vectors))
	forEach(t, drivers, func(w *world) {
		agent := w.server.Connect(w.server.HTTP, "agent")
		stored := rig.Got(agent.Open(w.Context(), contracts.OpenInput{Title: "Pay <é>?", Content: json.RawMessage(`{"a": 1.10, "b": "<\u00e9>"}`)}))(w)
		j := job{Do: "get"}
		for i := range vectors {
			j.IDs = append(j.IDs, numbered(i))
		}
		j.IDs = append(j.IDs, stored.ID)
		w.relay.answerWith(func(route string) (int, string) {
			i, found := numberOf(route)
			if !found {
				return 0, ""
			}
			const rest = `"state":"pending","digest":"","quorum":1,"run_id":"","created_at":"2030-01-01T00:00:00Z","votes":[],`
			return http.StatusOK, "{" + rest + vectors[i].Request[1:]
		})
		lines := w.lines(w.start("agent", j))
		for i, v := range vectors {
			w.same(v.Name+": "+lines[i], v.Name+": digest "+v.Digest)
		}
		w.same(lines[len(vectors)], "digest "+stored.Digest)
	})
}
