package litellm

import (
	"regexp"
	"strings"
	"time"
)

var (
	// dateNoise matches a time of day at the end of a date, and the ending of an ordinal such as 31st.
	dateNoise      = regexp.MustCompile(`(?i)[T ]\d\d?:\d\d.*$|(\d)(?:st|nd|rd|th)\b`)
	dateSeparators = regexp.MustCompile(`[-/., ]+`)

	dateLayouts = []string{
		"2006 1 2", "20060102", "2 1 2006", "1 2 2006", "2006 1",
		"Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "Jan 2006", "January 2006",
	}
)

// deprecation returns the warning for a model with the given deprecation_date, or "" if it needs none. A
// date such as 01/02/2030 has two readings, and is unclear while only one of them has passed.
func deprecation(date string, now time.Time) Reason {
	if date == "" {
		return ""
	}
	date = strings.TrimSpace(dateSeparators.ReplaceAllString(dateNoise.ReplaceAllString(date, "$1"), " "))
	var past, future bool
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, date); err == nil {
			past, future = past || !t.After(now), future || t.After(now)
		}
	}
	switch {
	case past == future:
		return UnclearDate
	case past:
		return Deprecated
	}
	return ""
}
