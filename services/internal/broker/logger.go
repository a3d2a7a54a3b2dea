package broker

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/sirupsen/logrus"
)

// logger forwards the NATS server's log to ours. It also watches for fatal errors, because the
// server reports a failure to start in no other way.
type logger struct {
	log        logrus.FieldLogger
	fail       func(error)
	firstFatal atomic.Pointer[error]
}

// tokens matches a token, which a client may have put in a field that NATS logs, such as its user
// name.
var tokens = regexp.MustCompile(`cs_[a-z0-9_-]+_[A-Z2-7]{8,}`)

func line(format string, args []any) string {
	return tokens.ReplaceAllString(fmt.Sprintf(format, args...), "[token]")
}

// entry puts the server's message in a log field, so that it is quoted on a terminal. The message
// can contain a client's name or subject.
func (l *logger) entry(format string, args []any) *logrus.Entry {
	return l.log.WithField("says", line(format, args))
}

func (l *logger) Noticef(format string, args ...any) { l.entry(format, args).Debug("NATS") }
func (l *logger) Warnf(format string, args ...any)   { l.entry(format, args).Warn("NATS") }

// Errorf logs an error, and stops the system if the error is a failed write. NATS would otherwise
// refuse all writes to that stream until it restarts, while appearing to be healthy.
func (l *logger) Errorf(format string, args ...any) {
	l.entry(format, args).Error("NATS")
	if strings.Contains(format, "Critical write error") {
		const advice = "Every acknowledged write is safe; free some space on the disk, and start the server again"
		l.fail(fmt.Errorf("the store cannot be written: %s. %s", line(format, args), advice))
	}
}

// Debugf and Tracef discard their lines, because those would contain messages and passwords.
func (l *logger) Debugf(string, ...any) {}
func (l *logger) Tracef(string, ...any) {}

func (l *logger) Fatalf(format string, args ...any) {
	err := errors.New(line(format, args))
	l.firstFatal.CompareAndSwap(nil, &err)
	l.fail(fmt.Errorf("NATS: %w", err))
}

func (l *logger) fatal() error {
	if err := l.firstFatal.Load(); err != nil {
		return *err
	}
	return nil
}
