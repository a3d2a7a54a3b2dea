package delivery

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// search returns one page of the records that an erasure of a subject would cover.
func (d *delivery) search(ctx context.Context, _ string, in work.Search) (page work.Matches, _ error) {
	if err := d.scheduler.CatchUp(ctx); err != nil {
		return page, err
	}
	return d.matches(ctx, in)
}

// matches is like search, for an index that is up to date.
func (d *delivery) matches(ctx context.Context, in work.Search) (page work.Matches, _ error) {
	ids, err := d.obligationsOf(ctx, in.Subject)
	if err != nil {
		return page, err
	}
	position := make(map[string]uint64, len(ids))
	for _, id := range ids {
		position[id] = d.position(id)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return position[id] <= in.After })
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(position[a], position[b]) })
	ids = slices.Compact(ids)
	if in.After == 0 {
		if page.Items, err = d.matchCounterparty(ctx, in.Subject); err != nil {
			return page, err
		}
	}
	if room := work.MatchesAtOnce - len(page.Items); len(ids) > room {
		ids, page.Next, page.Left = ids[:room], position[ids[room-1]], len(ids)-room
	}
	d.ledger.Prefetch(ctx, len(ids), func(i int) string { return ids[i] })
	for _, id := range ids {
		rec, found, err := d.ledger.Peek(ctx, id)
		if err != nil {
			return page, err
		} else if !found { // Damage has taken the obligation, and left a record that names it.
			continue
		}
		match, err := d.match(ctx, rec.Obligation)
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, match)
	}
	return page, nil
}

// position returns the place of an obligation in the order of a search. It is made from the random end of the id, so
// unlike an offset, it does not change when other obligations are added or erased.
func (d *delivery) position(id string) uint64 {
	parsed := ulid.MustParse(id)
	return work.Position(binary.BigEndian.Uint64(parsed[8:])>>1, d.index.IsOpen(id))
}

// obligationsOf returns the ids of a subject's obligations, some of which may be there twice.
func (d *delivery) obligationsOf(ctx context.Context, subject forget.Subject) ([]string, error) {
	id, byID := subject.ID()
	if !byID {
		return d.index.About(subject), nil
	}
	if !record.IsID(id) {
		return nil, nil
	}
	rec, _, err := d.ledger.Peek(ctx, rules.FilingID(id))
	if rec.Filing != nil {
		id = rec.Filing.ObligationID
	}
	if err == nil {
		rec, _, err = d.ledger.Peek(ctx, id)
	}
	if rec.Obligation == nil {
		return nil, err
	}
	return append(d.index.About(forget.Record(id)), id), nil
}

func (d *delivery) match(ctx context.Context, o *rules.Obligation) (work.Match, error) {
	m := work.Match{
		ID: o.ID, Kind: "signal", State: string(o.State), CreatedAt: o.CreatedAt,
		Unfinished: o.HowToEnd(), Erased: o.IsErased(), Subjects: o.Subjects(),
	}
	if o.IsSignal() {
		return m, nil
	}
	m.Kind, m.Requests = "draft", []string{o.Draft.ApprovalID}
	filings, err := d.filingsOf(ctx, o)
	for _, f := range filings {
		if f.Replaces != "" {
			m.Requests = append(m.Requests, f.Replaces)
		}
		m.Subjects = append(m.Subjects, f.Subjects()...)
	}
	slices.Sort(m.Subjects)
	m.Subjects = slices.Compact(m.Subjects)
	return m, err
}

// filingsOf returns the filings of an obligation, newest first.
func (d *delivery) filingsOf(ctx context.Context, o *rules.Obligation) (filings []*rules.Filing, _ error) {
	for request := o.Draft.ApprovalID; request != "" && int64(len(filings)) < o.Draft.Epoch; {
		rec, found, err := d.ledger.Peek(ctx, rules.FilingID(request))
		if !found {
			return filings, err
		}
		filings, request = append(filings, rec.Filing), rec.Filing.Replaces
	}
	return filings, nil
}

// matchCounterparty returns the recorded counterparty that a subject names, if there is one.
func (d *delivery) matchCounterparty(ctx context.Context, subject forget.Subject) ([]work.Match, error) {
	var id string
	if name, byName := subject.Counterparty(); byName {
		id = rules.FoldedCounterpartyID(name)
	} else if keyed, byID := subject.ID(); byID {
		id = d.counterpartiesByKeyedID()[keyed]
	}
	if id == "" {
		return nil, nil
	}
	rec, _, err := d.ledger.Peek(ctx, id)
	if rec.Counterparty == nil {
		return nil, err
	}
	subjects := []forget.Subject{forget.Counterparty(rec.Counterparty.Name)}
	return []work.Match{{ID: d.keyer().Counterparty(id), Kind: "counterparty", Subjects: subjects}}, nil
}

// counterpartiesByKeyedID maps the id by which an erasure names each recorded counterparty to the id of its record.
func (d *delivery) counterpartiesByKeyedID() map[string]string {
	ids := map[string]string{}
	for _, id := range d.index.CounterpartyIDs() {
		ids[d.keyer().Counterparty(id)] = id
	}
	return ids
}
