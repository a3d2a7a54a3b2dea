package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// NonEmpty returns s without its surrounding white space, or an error if nothing is left.
func NonEmpty(s string) (string, error) {
	s = strings.TrimSpace(s)
	if s == "" {
		return "", errors.New("the value is empty; write a value")
	}
	return s, nil
}

// Name parses the name of a role or a platform, and ignores white space around it.
func Name(s string) (string, error) {
	s = strings.TrimSpace(s)
	return s, CheckName(s)
}

// CheckName returns an error if s is not a valid name. Unlike Name, it does not ignore white space, so
// it suits the keys of a mapping.
func CheckName(s string) error {
	if !namePattern.MatchString(s) {
		return errors.New("the value is not a name; use up to 64 of a-z, 0-9, _ and -, starting with a letter or digit")
	}
	return nil
}

// UpTo returns a function that parses a whole number from 1 to limit.
func UpTo(limit int) func(string) (int, error) {
	return func(s string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(s))
		if err != nil || n < 1 || n > limit {
			return 0, fmt.Errorf("the value is not a whole number in range; write one from 1 to %d", limit)
		}
		return n, nil
	}
}
