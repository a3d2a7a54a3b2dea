package mcpproxy

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"time"
)

// eventStream is the state of a stream of server-sent events, which lasts across the connections that carry it.
type eventStream struct {
	lastID string
	retry  time.Duration // It is the time to wait before the next connection.
}

// read calls handle with the data of each message event, until handle reports true or the body ends. It reports
// whether handle did. An event that is larger than maxMessage ends the stream for good.
func (s *eventStream) read(body io.Reader, handle func(data []byte) bool) bool {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxMessage)
	var data []byte
	id, isMessage := s.lastID, true
	for len(data) <= maxMessage && lines.Scan() {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			data = append(append(data, value...), '\n')
		case "id":
			id = string(value)
		case "event":
			isMessage = len(value) == 0 || string(value) == "message"
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				s.retry = max(time.Duration(ms)*time.Millisecond, 100*time.Millisecond)
			}
		}
		if len(lines.Bytes()) > 0 {
			continue
		}
		s.lastID = id
		if isMessage && len(data) > 0 && handle(data) {
			return true
		}
		data, isMessage = nil, true
	}
	if len(data) > maxMessage || lines.Err() == bufio.ErrTooLong { //nolint:errorlint // The scanner returns this very value.
		s.lastID = ""
	}
	return false
}
