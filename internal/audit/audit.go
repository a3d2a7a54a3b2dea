// Package audit writes and verifies audit exports. An export is JSON Lines, in which each line
// contains the SHA-256 of the previous line, and the last line is signed.
package audit

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
)

// maxLine is large enough for the largest request with every character escaped.
const maxLine = 8 << 20

// Entry is one line of an export. Exactly one of Event, RestoredAt, Compaction and Head is set.
type Entry struct {
	N        int    `json:"n"`                  // the entry's number, starting at 1
	Previous string `json:"previous,omitempty"` // the hex SHA-256 of the previous line, without its ending

	Event   *contracts.Event   `json:"event,omitzero"`
	Request *contracts.Request `json:"request,omitzero"` // for requested and edited, and when a rule decides
	Votes   []contracts.Vote   `json:"votes,omitzero"`   // for a request's decision
	Message *Message           `json:"message,omitzero"` // for the events sent and unknown
	RuleSet *contracts.RuleSet `json:"ruleset,omitzero"` // for the event ruleset_put
	Roles   *Roles             `json:"roles,omitzero"`   // for an event that can change a principal's roles
	Tenure  *Tenure            `json:"tenure,omitzero"`  // for a vote on a request that needs a role

	// Erased and Retired say why an event has no Request or Message, and no comments.
	Erased  bool `json:"erased,omitzero"`
	Retired bool `json:"retired,omitzero"`

	Compaction *Compaction `json:"compaction,omitzero"`

	// RestoredAt is when the history was restored from a backup. Whatever happened after that
	// backup was taken is missing.
	RestoredAt time.Time `json:"restored_at,omitzero"`
	Head       *Head     `json:"head,omitzero"`
}

// Compaction describes the store's last compaction.
type Compaction struct {
	At time.Time `json:"at"`

	// An event from before RetiredBefore may be missing, unless Keeps lists its type.
	RetiredBefore time.Time             `json:"retired_before,omitzero"`
	Keeps         []contracts.EventType `json:"keeps"`
}

// Message is a message that was sent or may have been sent, with the decision that approved it.
type Message struct {
	Counterparty string                  `json:"counterparty"`
	Destination  contracts.Destination   `json:"destination"`
	Subject      string                  `json:"subject,omitempty"`
	Text         string                  `json:"text"`
	Decision     contracts.DraftDecision `json:"decision"`
	Receipt      *contracts.Receipt      `json:"receipt,omitzero"`
	contracts.Extras
}

// Head is the signed last entry of an export.
type Head struct {
	ExportedAt time.Time `json:"exported_at"`
	Signature  []byte    `json:"signature"` // the Ed25519 signature of the bytes from signed
}

func signed(e Entry) []byte {
	return fmt.Appendf(nil, "countersign.v1.audit\n%d\n%s\n%s\n", e.N, e.Previous, e.Head.ExportedAt.Format(time.RFC3339))
}

func sum(data []byte) string {
	s := sha256.Sum256(data)
	return hex.EncodeToString(s[:])
}

// Summary describes the contents of an export.
type Summary struct {
	Entries    int       `json:"entries"` // not counting the head
	Sent       int       `json:"sent"`
	Hash       string    `json:"hash"` // the hash of the last entry before the head
	ExportedAt time.Time `json:"exported_at"`
}

func (s *Summary) add(e Entry, line []byte) {
	s.Entries, s.Hash = e.N, sum(line)
	if e.Event != nil && e.Event.Type == contracts.EventSent {
		s.Sent++
	}
}

// Writer writes an export.
type Writer struct {
	out     *bufio.Writer
	summary Summary
	roles   roleHistory
}

// NewWriter starts an export.
func NewWriter(w io.Writer) *Writer { return &Writer{out: bufio.NewWriter(w)} }

// Add gives an entry its number and the hash of the previous line, adds what the earlier entries say about its
// roles, and writes it.
func (w *Writer) Add(e Entry) error {
	e.N, e.Previous = w.summary.Entries+1, w.summary.Hash
	w.roles.annotate(&e)
	line, err := json.Marshal(e)
	if err == nil {
		_, err = w.out.Write(append(line, '\n'))
	}
	w.summary.add(e, line)
	return err
}

// Close signs the head, and writes it.
func (w *Writer) Close(key ed25519.PrivateKey, now time.Time) (Summary, error) {
	summary := w.summary
	summary.ExportedAt = now.UTC().Truncate(time.Second)
	e := Entry{N: summary.Entries + 1, Previous: summary.Hash, Head: &Head{ExportedAt: summary.ExportedAt}}
	e.Head.Signature = ed25519.Sign(key, signed(e))
	return summary, errors.Join(w.Add(e), w.out.Flush())
}

// Verify checks an export's hash chain and signature. It ignores line endings and blank lines.
func Verify(r io.Reader, key ed25519.PublicKey) (Summary, error) {
	return verify(r, key, func(Entry) {})
}

// verify passes each entry but the head to each. The entries are known to be genuine only if it returns nil.
func verify(r io.Reader, key ed25519.PublicKey, each func(Entry)) (s Summary, _ error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	number := 0
	for lines.Scan() {
		number++
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			if err := s.check(line, key, each); err != nil {
				return s, fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return s, fmt.Errorf("line %d: %w", number+1, err)
	} else if s.ExportedAt.IsZero() {
		return s, errors.New("the signed head is missing: the export was cut short")
	}
	return s, nil
}

func (s *Summary) check(line []byte, key ed25519.PublicKey, each func(Entry)) error {
	var e Entry
	switch unreadable := json.Unmarshal(line, &e); {
	case unreadable != nil:
		return errors.New("this is not an entry of an audit export")
	case !s.ExportedAt.IsZero():
		return errors.New("this follows the signed head")
	case e.N != s.Entries+1:
		return fmt.Errorf("found entry %d where entry %d should be: an entry was removed, added or moved", e.N, s.Entries+1)
	case e.Previous != s.Hash:
		return errors.New("this does not follow the line before it: one of the two was altered")
	case e.Head != nil:
		return s.checkHead(e, line, key)
	case e.Message != nil && (e.Event == nil || sum([]byte(e.Message.Text)) != e.Event.Data.DraftSHA256):
		return errors.New("the message's text is not the one that was approved")
	case e.Request != nil && (e.Event == nil || e.Request.ComputeDigest() != e.Event.Data.Digest):
		return errors.New("the request does not match its digest")
	case e.RuleSet != nil && (e.Event == nil || sum([]byte(e.RuleSet.Source)) != e.Event.Data.Digest):
		return errors.New("the rule set's text is not the one that was stored")
	}
	s.add(e, line)
	each(e)
	return nil
}

func (s *Summary) checkHead(e Entry, line []byte, key ed25519.PublicKey) error {
	// No later line contains the hash of this one, so it must contain nothing that the signature
	// does not cover.
	head := Head{e.Head.ExportedAt.UTC().Truncate(time.Second), e.Head.Signature}
	bare, _ := json.Marshal(Entry{N: e.N, Previous: e.Previous, Head: &head}) // it was decoded from JSON
	if !bytes.Equal(bare, line) || !ed25519.Verify(key, signed(e), e.Head.Signature) {
		return errors.New("the head is not signed by this key: the export was rewritten, or is another server's")
	}
	s.ExportedAt = head.ExportedAt
	return nil
}
