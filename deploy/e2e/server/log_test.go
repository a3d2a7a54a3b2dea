package server

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

// private is in everything that the log test's callers write freely.
const private = "for-your-eyes-only"

type logLine struct{ Level, Msg, Time string }

func TestTheLogHoldsNoContentOrToken(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t, "--log-level", "debug")
	admin := s.Connect(s.HTTP, "admin")
	added := rig.Got(admin.AddPrincipal(t.Context(), contracts.AddPrincipalInput{Name: "ana", Kind: contracts.Operator, Email: private + "@example.com"}))(t)
	rotated := rig.Got(admin.RotateToken(t.Context(), "ana"))(t)
	for _, url := range []string{s.HTTP, s.NATS} {
		useInPrivate(t, s.Connect(url, "agent"), s.Connect(url, "admin"))
		if _, err := client.Connect(t.Context(), url, added.Token); !errors.Is(err, client.ErrUnauthenticated) {
			t.Fatalf("a rotated token at %s: got %v, want %v", url, err, client.ErrUnauthenticated)
		}
	}
	misplaceSecretsOverNATS(t, s)
	misplaceSecretsOverHTTP(t, s)
	s.Signal(syscall.SIGTERM)
	printed := s.Wait()

	for line := range strings.Lines(printed.Stderr) {
		if l := decode[logLine](t, line); l.Level == "" || l.Msg == "" || l.Time == "" {
			t.Errorf("a line lacks its level, message or time: %s", line)
		}
	}
	mustContain(t, printed.Stderr, `"level":"debug"`, `"code":"stale"`, `"code":"invalid"`, "asked for no reply", "Publish Violation", "[token]")

	keys := rig.Got(os.ReadFile(filepath.Join(s.Data, "keys.json")))(t)
	secrets := regexp.MustCompile(`\bS[AU][A-Z2-7]{56}\b`).FindAllString(string(keys), -1)
	if len(secrets) == 0 {
		t.Fatal("keys.json holds no seed to look for")
	}
	for _, token := range []string{s.Token("admin"), s.Token("agent"), s.Token("host"), added.Token, rotated.Token} {
		secrets = append(secrets, token[strings.LastIndex(token, "_")+1:])
	}
	for line := range strings.Lines(printed.Stdout + printed.Stderr) {
		for _, secret := range append(secrets, private) {
			if strings.Contains(line, secret) {
				t.Errorf("%s is in the log: %s", secret, line)
			}
		}
	}
}

// useInPrivate takes a run to its end, with some refusals on the way.
func useInPrivate(t *testing.T, agent, operator *client.Client) {
	ctx, body := t.Context(), json.RawMessage(`"`+private+`"`)
	run := rig.Got(agent.StartRun(ctx, contracts.StartRunInput{Session: private}))(t)
	rig.Got(agent.CheckpointRun(ctx, contracts.CheckpointInput{ID: run.ID, Checkpoint: body}))(t)
	r := rig.Got(agent.Open(ctx, contracts.OpenInput{
		Title: private, Key: private + run.ID, Branch: private, RunID: run.ID,
		Content: body, Continuation: body, OnExpired: body, Editable: true,
	}))(t)

	decision := contracts.DecideInput{ID: r.ID, Verdict: contracts.Approve, Digest: private, Comment: private, Nonce: private}
	if _, err := operator.Decide(ctx, decision); !errors.Is(err, client.ErrStale) {
		t.Fatalf("a wrong digest: got %v, want %v", err, client.ErrStale)
	}
	if _, err := agent.Open(ctx, contracts.OpenInput{Title: private, Callback: private}); !errors.Is(err, client.ErrInvalid) {
		t.Fatalf("an unknown callback: got %v, want %v", err, client.ErrInvalid)
	}
	decision.Digest, decision.EditedContent = r.Digest, json.RawMessage(`["`+private+`"]`)
	rig.Got(operator.Decide(ctx, decision))(t)
	rig.Got(agent.Resume(ctx, contracts.ResumeInput{ID: r.ID, Key: private}))(t)
	rig.Got(agent.CancelRun(ctx, contracts.CancelInput{ID: run.ID, Reason: private}))(t)
}

// misplaceSecretsOverNATS puts tokens and content where they do not belong.
func misplaceSecretsOverNATS(t *testing.T, s *rig.Server) {
	token := s.Token("agent")
	for _, login := range []nats.Option{nats.UserInfo(token, "agent"), nats.UserInfo("admin", token), nats.UserInfo("agent", private), nats.Token(token)} {
		if _, err := nats.Connect(s.NATS, login); !errors.Is(err, nats.ErrAuthorization) {
			t.Fatalf("a bad login: got %v, want %v", err, nats.ErrAuthorization)
		}
	}
	conn, open := logIn(t, s, "agent"), contracts.ApprovalOpen.Subject("agent")
	rig.Must(t, conn.Publish(contracts.ApprovalOpen.Subject(token), []byte(private)))
	for _, body := range []string{private, `{"` + private + `":1}`, `{"title":"?","kind":"` + private + `"}`} {
		rig.Must(t, conn.Publish(open, []byte(body)))
		mustContain(t, string(rig.Got(conn.Request(open, []byte(body), rig.WaitLimit))(t).Data), `"code":"invalid"`)
	}
}

// misplaceSecretsOverHTTP does likewise.
func misplaceSecretsOverHTTP(t *testing.T, s *rig.Server) {
	token := s.Token("agent")
	for _, target := range []string{"/" + private, "/v1/approvals/" + private, "/v1/approvals?token=" + token, "/v1/events?filter=!" + private} {
		for _, authorization := range []string{"Bearer " + token, "Bearer " + private, token} {
			request := rig.Got(http.NewRequestWithContext(t.Context(), http.MethodGet, s.HTTP+target, nil))(t)
			request.Header.Set("Authorization", authorization)
			response, err := http.DefaultClient.Do(request)
			rig.Must(t, err)
			response.Body.Close()
			if response.StatusCode/100 != 4 {
				t.Fatalf("GET %s: %s, want a refusal", target, response.Status)
			}
		}
	}
}
