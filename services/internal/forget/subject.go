package forget

import (
	"strings"

	"github.com/countersign/countersign/services/internal/text"
)

// Subject is what an erasure or a legal hold names: a person, a counterparty or one record. Two spellings of a name
// give the same Subject if they differ in letter case, spacing or Unicode encoding alone. A Subject contains the
// name, so whatever outlasts an erasure must store a keyed hash in its place.
type Subject string

// DataSubject returns the subject for a data_subject.
func DataSubject(name string) Subject { return Subject("data_subject:" + text.Fold(name)) }

// Counterparty returns the subject for a counterparty's name.
func Counterparty(name string) Subject { return Subject("counterparty:" + text.Fold(name)) }

// Record returns the subject for a record's id. Every record has this subject without listing it.
func Record(id string) Subject { return Subject("id:" + id) }

// ID returns the id in a subject that Record returned.
func (s Subject) ID() (id string, ok bool) { return strings.CutPrefix(string(s), "id:") }

// Counterparty returns the folded name in a subject that the function Counterparty returned.
func (s Subject) Counterparty() (folded string, ok bool) {
	return strings.CutPrefix(string(s), "counterparty:")
}
