// Package erasurefile reads and extends erasures.jsonl, the list of erasures that is kept outside the store. A backup
// has the records as they were, so a restore needs that list to erase them again.
//
// The file has one JSON object on each line, and contains no name of a person or a counterparty.
package erasurefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
)

// Line is one erasure.
type Line struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	By       string    `json:"by"`
	Selector string    `json:"selector"` // data_subject, counterparty or id

	// Subject is the approval service's keyed hash, for the purpose "erasure", of the forget.Subject that was erased.
	Subject string `json:"subject"`

	// Records has the records that were erased, in every service, with their kinds and states.
	Records []contracts.ErasureRecord `json:"records"`

	// Remaining is not 0 if the call left some of the subject's records to the next one.
	Remaining int `json:"remaining,omitzero"`

	// Exempt has the subjects that legal holds exempted from the erasure, hashed like Subject.
	Exempt []string `json:"exempt,omitempty"`

	// Store is a keyed hash that is the same in every line of one store and of its backups.
	Store string `json:"store"`
}

// Contents is what a file has.
type Contents struct {
	Lines []Line // in the file's order, with each erasure once

	// Torn is the number of the last line if it was cut short, and otherwise 0. A crash leaves such a line before
	// the erasure is answered, but so does an incomplete copy of the file.
	Torn int

	tornBytes    int  // the size of that line
	unterminated bool // the last line is not torn, and has no line end
}

// Read reads a file. It accepts byte order marks, CRLF, blank lines and repeated lines, so that the files of several
// data folders can be joined. If a line is invalid, it returns an error that names the first such line,
// together with all the others.
func Read(r io.Reader) (c Contents, invalid error) {
	seen := map[string]bool{}
	for lines, number := bufio.NewReader(r), 1; ; number++ {
		raw, err := lines.ReadBytes('\n')
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return c, err
		}
		c.unterminated = last && len(raw) > 0
		for i, text := range split(raw) {
			switch line, err := parse(text); {
			case last && i == 0 && isCutShort(text):
				c.Torn, c.tornBytes, c.unterminated = number, len(raw), false
			case err != nil && invalid == nil:
				invalid = &LineError{Number: number, Cause: err}
			case err == nil && !seen[line.ID]:
				c.Lines, seen[line.ID] = append(c.Lines, line), true
			}
		}
		if last {
			return c, invalid
		}
	}
}

// LineError is the error for a line that is not an erasure.
type LineError struct {
	Number int // the first line is 1
	Cause  error
}

func (e *LineError) Error() string {
	return fmt.Sprintf("line %d is not an erasure, because %v; correct it from another copy of the file, or remove it", e.Number, e.Cause)
}

// isCutShort reports whether text is the start of a JSON value. After a power cut, zeros may stand for the rest.
func isCutShort(text []byte) bool {
	_, err := jsontext.NewDecoder(bytes.NewReader(bytes.TrimRight(text, "\x00"))).ReadValue()
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

var (
	selectors = []contracts.Selector{contracts.SelectDataSubject, contracts.SelectCounterparty, contracts.SelectID}
	kinds     = []string{
		contracts.RecordRequest, contracts.RecordRun, contracts.RecordDraft, contracts.RecordSignal,
		contracts.RecordCounterparty, contracts.RecordLineage,
	}
)

// split returns the JSON values that a line begins with, followed by whatever is left of it. A line has several values
// where a file without a final line end was joined to another.
func split(line []byte) (parts [][]byte) {
	for {
		line = bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(line), []byte("\xef\xbb\xbf")))
		if len(line) == 0 {
			return parts
		}
		value, err := jsontext.NewDecoder(bytes.NewReader(line)).ReadValue()
		if err != nil {
			return append(parts, line)
		}
		parts, line = append(parts, line[:len(value)]), line[len(value):]
	}
}

func parse(text []byte) (line Line, _ error) {
	if json.Unmarshal(text, &line) != nil {
		return line, errors.New("it is not a JSON object of the right form")
	}
	if !isID(line.ID) || line.At.IsZero() || line.By == "" || line.Subject == "" || line.Records == nil {
		return line, errors.New("it lacks one of id, at, by, subject and records")
	}
	if slices.ContainsFunc(append([]string{line.Subject}, line.Exempt...), func(hash string) bool { return !isID(hash) }) {
		return line, errors.New("its subject, or an exempt one, is not a keyed hash")
	}
	line.At = line.At.UTC()
	if !slices.Contains(selectors, contracts.Selector(line.Selector)) {
		return line, errors.New("its selector is not data_subject, counterparty or id")
	}
	for i, r := range line.Records {
		if !isID(r.ID) || !slices.Contains(kinds, r.Kind) {
			return line, fmt.Errorf("records[%d] lacks a valid id or kind", i)
		}
	}
	return line, nil
}

func isID(s string) bool {
	id, err := ulid.ParseStrict(s)
	return err == nil && id.String() == s
}
