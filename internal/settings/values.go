package settings

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/countersign/countersign/internal/yamlfile"
)

// Each function in this file parses one kind of value. The errors have the form "cause; what to do",
// and do not wrap a library's error, because that would quote the value. Most of the functions ignore
// white space around the value, because a variable that was filled from a file ends in a newline.

var hostPattern = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

func verbatim(s string) (string, error) { return s, nil }

// Bool parses true or false.
func Bool(s string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errors.New("the value is not a boolean; write true or false")
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(s string) (T, error) {
		var names []string
		for _, choice := range choices {
			if strings.EqualFold(strings.TrimSpace(s), string(choice)) {
				return choice, nil
			}
			names = append(names, string(choice))
		}
		return "", fmt.Errorf("the value is unknown; use one of %s", strings.Join(names, ", "))
	}
}

func hostName(s string) (string, error) {
	s = strings.TrimSpace(s)
	if _, err := netip.ParseAddr(s); err != nil && !hostPattern.MatchString(s) {
		return "", errors.New("the value is not a host; write only a name or an address, such as smtp.example.com, and set port separately")
	}
	return s, nil
}

func mailAddress(s string) (string, error) {
	s = strings.TrimSpace(s)
	if _, err := mail.ParseAddress(s); err != nil {
		return "", errors.New("the value is not one mail address; write desk@example.com or Desk <desk@example.com>")
	}
	return s, nil
}

func webURL(s string) (string, error) {
	s = strings.TrimSpace(s)
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", errors.New("the value is not an http or https URL with a host; write one such as https://example.com/path")
	}
	if u.User != nil {
		return "", errors.New("the URL has a user name or password, which logs would show; remove it")
	}
	if _, err := yamlfile.UpTo(maxPort)(u.Port()); u.Port() != "" && err != nil {
		return "", fmt.Errorf("the URL's port is out of range; write one from 1 to %d", maxPort)
	}
	return s, nil
}

// bearerToken parses a token, which must be valid in an Authorization header.
func bearerToken(s string) (string, error) {
	s, err := yamlfile.NonEmpty(s)
	if strings.ContainsFunc(s, func(c rune) bool { return c <= ' ' || c >= unicode.MaxASCII }) {
		return "", errors.New("the token contains a space or an invalid character; write only the token, without Bearer")
	}
	return s, err
}

func signingSecret(s string) ([]byte, error) {
	secret, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(s), "whsec_"))
	if err != nil || len(secret) == 0 {
		return nil, errors.New("the value is not base64; make a secret with `openssl rand -base64 32`")
	}
	return secret, nil
}

// isLoopback reports whether host is this machine. It does not use DNS.
func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// isUnencrypted reports whether a request to the URL would cross a network unencrypted.
func isUnencrypted(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == "http" && !isLoopback(u.Hostname())
}
