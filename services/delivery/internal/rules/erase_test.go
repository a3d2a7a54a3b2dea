package rules_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/record"
)

// fill sets every string below v to its own path.
func fill(v reflect.Value, path string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("@" + path)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), path)
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			v.SetBytes([]byte(`"@` + path + `"`))
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), path)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fill(value, path+"."+field.Name)
			}
		}
	default:
	}
}

// survivors returns the paths of the strings of a record's field that an erasure keeps.
func survivors(t *testing.T, field string) (paths []string) {
	var rec rules.Record
	fill(reflect.ValueOf(&rec).Elem().FieldByName(field), "")
	before, _ := json.Marshal(rec)
	erased := rules.Erase(rec, time.Unix(1, 0))
	data, err := json.Marshal(erased)
	if after, _ := json.Marshal(rec); err != nil || string(before) != string(after) {
		t.Fatalf("Erase has modified its argument, or its result cannot be encoded: %v", err)
	}
	if len(record.BodySums(&erased)) > 0 || rules.Describe("", &erased).ErasedAt.IsZero() {
		t.Errorf("the erased %s refers to a body, or does not say that it is erased", field)
	}
	for _, rest := range strings.Split(string(data), `"@.`)[1:] {
		path, _, _ := strings.Cut(rest, `"`)
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Each of these strings is an id, a digest, a word of the server's, or the name of a principal, role, team or platform.
func TestAnErasureKeepsJustTheseStrings(t *testing.T) {
	for field, kept := range map[string]string{
		"Obligation": `ID Owner Teams State ClosedReason Direction Destination.Platform Inbound.HandledBy Links.SignalID CopyID Remembered.Sent
			Draft.SHA256 Draft.EditedBy Draft.Repeats Draft.Priority Draft.Timed.BlockedReason Draft.ApprovalID Draft.Replaces Draft.Role
			Decision.Decision.ID Decision.Decision.Vote.Verdict Decision.Decision.Vote.By Decision.Decision.Vote.Role
			Decision.Decision.Vote.For Decision.Signers Decision.SignedFor
			Snapshot.Kind Snapshot.ObligationID Snapshot.DecisionID Snapshot.SHA256 Claim.Claim.State Claim.Claim.By Claim.Claim.Reference
			Receipt.ID Receipt.By Closure.Verb Closure.By Refused.Act.Verb Refused.Act.By`,
		"Filing":       "ApprovalID ObligationID Replaces",
		"Health":       "Platform Trial Down.Teams Failed.Teams",
		"Counterparty": "",
	} {
		if have, want := survivors(t, field), slices.Sorted(strings.FieldsSeq(kept)); !slices.Equal(have, want) {
			t.Errorf("an erased %s keeps\n%v\nand should keep\n%v", field, have, want)
		}
	}
}
