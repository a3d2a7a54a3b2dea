package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// NonEmpty reads any text but white space.
func NonEmpty(s string) (string, error) {
	if s = strings.TrimSpace(s); s == "" {
		return "", errors.New("empty; write a value")
	}
	return s, nil
}

// Name reads the name of a role or a platform.
func Name(s string) (string, error) {
	s = strings.TrimSpace(s)
	return s, CheckName(s)
}

// CheckName is Name for a key, in which white space counts.
func CheckName(s string) error {
	if !namePattern.MatchString(s) {
		return errors.New("not a name; use up to 64 of a-z, 0-9, _ and -, starting with a letter or digit")
	}
	return nil
}

// UpTo reads a whole number from 1 to most.
func UpTo(limit int) func(string) (int, error) {
	return func(s string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(s))
		if err != nil || n < 1 || n > limit {
			return 0, fmt.Errorf("not a whole number in range; write one from 1 to %d", limit)
		}
		return n, nil
	}
}
