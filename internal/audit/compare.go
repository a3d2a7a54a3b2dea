package audit

import (
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
)

const (
	// maxDifferences limits how many differences a comparison describes.
	maxDifferences = 20

	// overlap is how far before the earlier export's newest event an event may be that it does not have. Changes are
	// not stored in exactly the order of their times.
	overlap = time.Minute
)

// Comparison says what has become of the events of an earlier export in a later one.
type Comparison struct {
	Same    int `json:"same"`    // as in the earlier export, even if they were erased or retired before it
	Erased  int `json:"erased"`  // present without their content, because of an erasure
	Retired int `json:"retired"` // absent or present without their content, because their records were retired
	New     int `json:"new"`     // events that happened after the earlier export

	// Differing counts the events that were altered, removed or inserted. Differences describes the first few.
	Differing   int      `json:"differing"`
	Differences []string `json:"differences"`

	// RestoredAt is the last restore since the earlier export, which loses whatever followed its backup.
	RestoredAt time.Time `json:"restored_at,omitzero"`
}

func (c *Comparison) differs(format string, args ...any) {
	c.Differing++
	if len(c.Differences) < maxDifferences {
		c.Differences = append(c.Differences, fmt.Sprintf(format, args...))
	}
}

// earlierEvent is what a comparison keeps of an entry of the earlier export.
type earlierEvent struct {
	n               int
	kind            contracts.EventType
	at              time.Time
	event, evidence fingerprint
	erased, retired bool
}

type fingerprint [16]byte

func fingerprintOf(v any) fingerprint {
	data, _ := json.Marshal(v, json.Deterministic(true)) // It was decoded from JSON.
	sum := sha256.Sum256(data)
	return fingerprint(sum[:])
}

func summarize(e Entry) earlierEvent {
	event := *e.Event
	if event.Type == contracts.EventCounterpartyRecorded { // An erasure replaces its subject, which is a hash of the name.
		event.Subject = ""
	}
	// The event has the digest of a request's content and of a message's text. This is the rest, as far as every
	// release exports it.
	var evidence []any
	if r := e.Request; r != nil {
		evidence = append(evidence, r.Title, r.OnBehalfOf)
	}
	for _, v := range e.Votes {
		evidence = append(evidence, v.By, v.Verdict, v.Comment)
	}
	if m := e.Message; m != nil {
		evidence = append(evidence, m.Counterparty, m.Destination, m.Subject, m.Decision.By)
	}
	return earlierEvent{e.N, event.Type, event.Time, fingerprintOf(event), fingerprintOf(evidence), e.Erased, e.Retired}
}

// Compare verifies two exports of one store, and checks that the later one has the history of the earlier one, apart
// from what its erasures and compactions explain. It keeps about 150 bytes in memory for each earlier event.
func Compare(earlier, later io.Reader, key ed25519.PublicKey) (c Comparison, _ error) {
	events := map[string]earlierEvent{}
	var newest time.Time
	before, err := verify(earlier, key, func(e Entry) {
		if e.Event == nil {
			return
		}
		events[e.Event.ID] = summarize(e)
		if e.Event.Time.After(newest) {
			newest = e.Event.Time
		}
	})
	if err != nil {
		return c, fmt.Errorf("the earlier export fails verification: %w", err)
	}
	var compaction Compaction
	after, err := verify(later, key, func(e Entry) {
		switch {
		case e.Compaction != nil:
			compaction = *e.Compaction
		case !e.RestoredAt.Before(before.ExportedAt):
			c.RestoredAt = e.RestoredAt
		case e.Event != nil:
			c.match(e, events, newest.Add(-overlap))
		}
	})
	if err != nil {
		return c, fmt.Errorf("the later export fails verification: %w", err)
	} else if after.ExportedAt.Before(before.ExportedAt) {
		return Comparison{}, errors.New("the second export was made before the first; name the earlier one first")
	}
	var missing []earlierEvent
	for _, e := range events {
		if e.at.Before(compaction.RetiredBefore) && !slices.Contains(compaction.Keeps, e.kind) {
			c.Retired++
		} else {
			missing = append(missing, e)
		}
	}
	slices.SortFunc(missing, func(a, b earlierEvent) int { return a.n - b.n })
	for _, e := range missing {
		c.differs("entry %d of the earlier export is missing from the later one", e.n)
	}
	return c, nil
}

// match compares an entry of the later export with the earlier one's, and removes that from events. An event that the
// earlier export lacks must not be from before since.
func (c *Comparison) match(e Entry, events map[string]earlierEvent, since time.Time) {
	was, found := events[e.Event.ID]
	delete(events, e.Event.ID)
	switch is := summarize(e); {
	case !found && is.at.Before(since):
		c.differs("entry %d of the later export is from the time of the earlier one, which lacks it", e.N)
	case !found:
		c.New++
	case is.event != was.event || (is.evidence != was.evidence && !e.Erased && !e.Retired):
		c.differs("entry %d of the earlier export differs from entry %d of the later one", was.n, e.N)
	case is.evidence == was.evidence && is.erased == was.erased && is.retired == was.retired:
		c.Same++
	case e.Retired:
		c.Retired++
	case e.Erased:
		c.Erased++
	default:
		c.Same++
	}
}
