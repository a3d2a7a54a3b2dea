package broker

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/internal/datadir"
)

// logger forwards the NATS server's log to ours. It also watches for fatal errors, because the
// server reports a failure to start in no other way.
type logger struct {
	dir        datadir.Dir
	cut        cutBlocks
	log        logrus.FieldLogger
	fail       func(error)
	firstFatal atomic.Pointer[error]

	turningAway atomic.Bool // see [Broker.TurnAwayLogins]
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

// turnedAway reports whether a line is about a login that was turned away, which NATS describes as a wrong token.
func (l *logger) turnedAway(format string, args []any) bool {
	return l.turningAway.Load() && refusedLogin.MatchString(fmt.Sprintf(format, args...))
}

var refusedLogin = regexp.MustCompile(`^Auth callout violation: | - authentication error| - Problem registering with account`)

func (l *logger) Noticef(format string, args ...any) { l.entry(format, args).Debug("NATS") }

// damagedBlock matches the warning that NATS logs just before it cuts a block that it could not load.
var damagedBlock = regexp.MustCompile(`^Filestore \[` + bucketPrefix + `\w+\] indexCacheBuf corrupt record state in (.+\.blk): `)

// Warnf logs a warning. If a bucket's block was damaged after the start, Warnf copies the block before
// NATS cuts it, and stops the system.
func (l *logger) Warnf(format string, args ...any) {
	if l.turnedAway(format, args) {
		return
	}
	l.entry(format, args).Warn("NATS")
	match := damagedBlock.FindStringSubmatch(fmt.Sprintf(format, args...))
	if match == nil {
		return
	}
	kept, err := l.cut.keep(match[1])
	if err != nil {
		l.fail(fmt.Errorf("%s is damaged, and could not be copied before NATS cut it: %w. %s", match[1], err, l.dir.DamageAdvice()))
		return
	}
	const detail = "%s is damaged, and NATS has cut it. The server puts its copy back as it stops; if %s is still there afterwards, put it back by hand. %s"
	l.fail(fmt.Errorf(detail, match[1], kept, l.dir.DamageAdvice()))
}

// Errorf logs an error, and stops the system if the error is a failed write. NATS would otherwise
// refuse all writes to that stream until it restarts, while appearing to be healthy.
func (l *logger) Errorf(format string, args ...any) {
	if l.turnedAway(format, args) {
		return
	}
	l.entry(format, args).Error("NATS")
	if strings.Contains(format, "Critical write error") {
		const advice = "Every acknowledged write is safe; free some space on the disk, and start the server again"
		l.fail(fmt.Errorf("the store cannot be written: %w. %s", WriteError(line(format, args)), advice))
	}
}

// WriteError is what NATS says of a write that failed.
type WriteError string

func (e WriteError) Error() string { return string(e) }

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
