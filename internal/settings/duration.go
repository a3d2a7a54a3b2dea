package settings

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// durationPattern matches an optional number of days followed by Go's duration units. Each number
// needs its own unit and cannot have a sign, so that "1 30m" is not read as 130 minutes and "1d-12h"
// is not read as half a day.
var durationPattern = regexp.MustCompile(`^(?:(\d{1,4}) *d *)?((?:\d*\.?\d+ *(?:h|m|s|ms|us|µs|ns) *)*)$`)

var errDuration = errors.New("the value is not a duration of 1ms or more; write it with its unit, such as 90s, 10m, 1h30m or 7d")

// Duration parses a duration of 1ms or more, such as 90s, 10m, 1h30m or 7d. Its error does not quote
// s.
func Duration(s string) (time.Duration, error) {
	parts := durationPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(s)))
	if parts == nil {
		return 0, errDuration
	}
	days, _ := strconv.Atoi(parts[1]) // The pattern allows only digits, and an empty string gives 0.
	d, err := time.ParseDuration(cmp.Or(strings.ReplaceAll(parts[2], " ", ""), "0"))
	// A sum that overflows is negative, so it is also rejected.
	d += time.Duration(days) * 24 * time.Hour
	if err != nil || d < time.Millisecond {
		return 0, errDuration
	}
	return d, nil
}
