package transport_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/services/internal/transport"
	"github.com/countersign/countersign/services/internal/transport/slack"
	"github.com/countersign/countersign/services/internal/transport/smtp"
	"github.com/countersign/countersign/services/internal/transport/trust"
	"github.com/countersign/countersign/services/internal/transport/webhook"
)

// platform is a transport, the server to which it sends, and a message that fits.
type platform struct {
	transport.Transport
	server  standin.Server
	form    transport.Limits
	message transport.Message
}

// onEach runs test on every transport that has a provider, with and without TLS.
func onEach(t *testing.T, test func(*testing.T, platform)) {
	run := func(name string, start func(*testing.T) (platform, error)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, err := start(t)
			if err != nil {
				t.Fatal(err)
			}
			p.message.Text, p.message.Reference = "The price is 40", "R1"
			test(t, p)
		})
	}
	for _, mode := range []settings.TLS{settings.NoTLS, settings.StartTLS, settings.ImplicitTLS} {
		run("smtp "+string(mode), func(t *testing.T) (platform, error) {
			server := standin.NewSMTP(t, standin.SMTPOptions{TLS: mode, Username: "desk", Password: "sesame"})
			sender, err := smtp.New(server.Settings())
			return platform{sender, server, smtp.Limits(), transport.Message{Channel: "ana@example.org", Thread: "<1@example.org>", Subject: "Été"}}, err
		})
	}
	for name, secure := range map[string]bool{"webhook http": false, "webhook https": true} {
		run(name, func(t *testing.T) (platform, error) {
			server := standin.NewWebhook(t, standin.WebhookOptions{TLS: secure})
			sender, err := webhook.New(server.Settings())
			return platform{sender, server, webhook.Limits(), transport.Message{Channel: "ana", Thread: "7", Subject: "Été"}}, err
		})
	}
	run("slack", func(t *testing.T) (platform, error) {
		server := standin.NewSlack(t)
		sender := slack.New(server.Settings())
		sender.Pace = 0
		return platform{sender, server, slack.Limits(), transport.Message{Channel: "C0ANA", Thread: "1700000000.000100"}}, nil
	})
}

// connect ends Connect's context at once, since it must not govern the session.
func (p platform) connect(t *testing.T) transport.Session {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session, err := p.Connect(ctx, p.message.Channel)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

func (p platform) expect(t *testing.T, got transport.Result, want transport.Outcome, received int) {
	t.Helper()
	delivered := want == transport.Delivered
	if got.Outcome != want || (got.Coordinate != "") != delivered || (got.Evidence == "") != delivered {
		t.Errorf("the result is %+v, want %v", got, want)
	}
	if strings.Contains(got.Evidence, p.message.Text) {
		t.Errorf("the evidence holds the message: %s", got.Evidence)
	}
	if n := len(p.server.Received()); n != received {
		t.Errorf("the server has %d messages, want %d", n, received)
	}
}

func TestMessagesArriveExactlyAndAsText(t *testing.T) {
	onEach(t, func(t *testing.T, p platform) {
		texts := standin.AwkwardTexts()
		texts["long line"] = strings.Repeat("é", 5000)
		if limit := p.form.Text.MaxChars; limit > 0 {
			texts["long line"] = strings.Repeat("é", limit)
		}
		sent := 0
		for name, text := range texts {
			if cleaned, problem := p.form.Text.Clean("text", text); cleaned != text {
				t.Fatalf("%s does not fit the form: %v", name, problem)
			}
			m := p.message
			m.Text = text
			result := p.connect(t).Send(t.Context(), m)
			sent++
			p.expect(t, result, transport.Delivered, sent)
			got := p.server.Received()[sent-1]
			want := standin.Message{Channel: m.Channel, Thread: m.Thread, Subject: m.Subject, Text: text, Coordinate: result.Coordinate, Raw: got.Raw}
			if got != want {
				t.Errorf("%s:\n got %q\nwant %q", name, got, want)
			}
		}
	})
}

func TestARefusalIsNotSent(t *testing.T) {
	onEach(t, func(t *testing.T, p platform) {
		p.server.Behave(standin.Refuse)
		p.expect(t, p.connect(t).Send(t.Context(), p.message), transport.NotSent, 0)
	})
}

func TestAHangUpAfterTheMessageIsUnknownAndNotRetried(t *testing.T) {
	onEach(t, func(t *testing.T, p platform) {
		// A success comes first, to leave behind any connection that might be reused.
		p.expect(t, p.connect(t).Send(t.Context(), p.message), transport.Delivered, 1)
		p.server.Behave(standin.HangUp)
		p.expect(t, p.connect(t).Send(t.Context(), p.message), transport.Unknown, 2)
	})
}

func TestAStallIsUnknownWhenTheContextEnds(t *testing.T) {
	onEach(t, func(t *testing.T, p platform) {
		p.server.Behave(standin.Stall)
		session := p.connect(t)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			p.server.Await(1)
			cancel()
		}()
		result := session.Send(ctx, p.message)
		p.expect(t, result, transport.Unknown, 1)
		if !strings.Contains(result.Evidence, context.Canceled.Error()) {
			t.Errorf("it ended for another reason: %s", result.Evidence)
		}
	})
}

func TestAContextThatHasEndedSendsNothing(t *testing.T) {
	onEach(t, func(t *testing.T, p platform) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		p.expect(t, p.connect(t).Send(ctx, p.message), transport.NotSent, 0)
	})
}

func TestAnOutageFailsInConnect(t *testing.T) {
	onEach(t, func(t *testing.T, p platform) {
		p.server.Down()
		if _, err := p.Connect(t.Context(), p.message.Channel); err == nil {
			t.Error("Connect passed")
		}
		if _, err := p.Check(t.Context()); err == nil {
			t.Error("Check passed")
		}
		p.server.Up()
		p.expect(t, p.connect(t).Send(t.Context(), p.message), transport.Delivered, 1)
	})
}

func TestSendNeverDialsAgain(t *testing.T) {
	onEach(t, func(t *testing.T, p platform) {
		session := p.connect(t)
		p.server.Down()
		p.server.Up()
		// Which failure it is depends on whether the loss was noticed before the write.
		if got := session.Send(t.Context(), p.message); got.Outcome == transport.Delivered || len(p.server.Received()) != 0 {
			t.Errorf("the result is %+v, and the server has %q", got, p.server.Received())
		}
	})
}

func TestCheckAndConnectSendNothing(t *testing.T) {
	onEach(t, func(t *testing.T, p platform) {
		if reached, err := p.Check(t.Context()); err != nil || reached == "" {
			t.Errorf("Check = %q, %v", reached, err)
		}
		p.connect(t).Close()
		p.expect(t, p.connect(t).Send(t.Context(), p.message), transport.Delivered, 1)
	})
}

func TestEvidenceIsBounded(t *testing.T) {
	got := transport.Unknown.Because(errors.New(strings.Repeat("é", 5000))).Evidence
	if got != strings.Repeat("é", 1000) {
		t.Errorf("the evidence has %d characters", utf8.RuneCountInString(got))
	}
}

func TestACAFileMustHoldACertificate(t *testing.T) {
	file := filepath.Join(t.TempDir(), "ca.pem")
	if _, err := trust.Config(file); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("with no file: %v", err)
	}
	if err := os.WriteFile(file, []byte("not PEM"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := trust.Config(file); err == nil {
		t.Error("a file with no certificate was taken")
	}
}
