package smtp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/countersign/countersign/services/internal/transport"
)

type session struct {
	transport *Transport
	conn      net.Conn // the TCP connection underneath any TLS
	client    *mail.Client
	dialog    *smtp.Client
}

func (s *session) Send(ctx context.Context, m transport.Message) transport.Result {
	if err := ctx.Err(); err != nil {
		return transport.NotSent.Because(err)
	}
	msg, err := s.transport.compose(m)
	if err != nil {
		return transport.NotSent.Because(err)
	}
	defer context.AfterFunc(ctx, s.drop)()
	err = s.client.SendWithSMTPClient(s.dialog, msg)
	if msg.IsDelivered() { // even if an error followed the delivery
		return transport.Result{Outcome: transport.Delivered, Coordinate: msg.GetMessageID()}
	}
	// Close the connection without a QUIT. The client would write the final dot first, and so
	// deliver a partial mail.
	s.drop()
	if ctx.Err() != nil {
		err = fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return outcome(err).Because(err)
}

// outcome classifies the error of a mail that the server did not acknowledge.
func outcome(err error) transport.Outcome {
	failure, ok := errors.AsType[*mail.SendError](err)
	if !ok {
		return transport.Unknown
	}
	switch failure.Reason {
	case mail.ErrConnCheck, mail.ErrSMTPMailFrom, mail.ErrSMTPRcptTo, mail.ErrSMTPData:
		return transport.NotSent // none of the content was written
	case mail.ErrSMTPDataClose:
		if code := failure.ErrorCode(); code >= 400 && code < 600 {
			return transport.NotSent // the server received all of it, and refused it
		}
	}
	return transport.Unknown
}

func (s *session) Close() {
	defer s.drop()
	defer time.AfterFunc(quitTimeout, s.drop).Stop()
	_ = s.dialog.Quit() // the outcome does not depend on this
}

func (s *session) drop() { s.conn.Close() }

// compose builds the mail. It encodes the body in base64, which preserves every byte. Other
// encodings change line endings, and relays may wrap their long lines.
func (t *Transport) compose(m transport.Message) (*mail.Msg, error) {
	msg := mail.NewMsg(mail.WithEncoding(mail.EncodingB64), mail.WithNoDefaultUserAgent())
	if err := msg.To(m.Channel); err != nil {
		return nil, err
	}
	msg.FromMailAddress(t.from)
	msg.SetMessageIDWithValue(m.Reference + "@" + t.domain)
	msg.SetDateWithValue(time.Now().UTC())
	if m.Subject != "" {
		msg.Subject(m.Subject)
	}
	if m.Thread != "" {
		parent := "<" + strings.Trim(m.Thread, "<>") + ">"
		msg.SetGenHeader(mail.HeaderInReplyTo, parent)
		msg.SetGenHeader(mail.HeaderReferences, parent)
	}
	msg.SetBodyString(mail.TypeTextPlain, m.Text)
	return msg, nil
}
