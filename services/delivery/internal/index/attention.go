package index

import (
	"fmt"
	"maps"
	"slices"
	"unique"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/work"
)

// attention has the messages that need a person's attention. It groups them by their readers, so that
// counting them does not visit each message.
type attention struct {
	groups  map[attentionGroup]map[string]string // the place of each message in the order of approval, by id
	groupOf map[string]attentionGroup
}

type attentionGroup struct {
	readers unique.Handle[rules.Readers]
	unknown bool // the messages may have been delivered; otherwise they were not sent
}

func newAttention() attention {
	return attention{groups: map[attentionGroup]map[string]string{}, groupOf: map[string]attentionGroup{}}
}

func (a *attention) apply(o *rules.Obligation, r row) {
	a.remove(o.ID)
	if !r.attention {
		return
	}
	group := attentionGroup{r.readers, o.Claim.State == contracts.ClaimUnknown}
	if a.groups[group] == nil {
		a.groups[group] = map[string]string{}
	}
	a.groups[group][o.ID] = fmt.Sprintf("%012x%012x%s", o.Decision.At.UnixMilli(), o.CreatedAt.UnixMilli(), o.ID)
	a.groupOf[o.ID] = group
}

func (a *attention) remove(id string) {
	group, found := a.groupOf[id]
	if !found {
		return
	}
	delete(a.groupOf, id)
	delete(a.groups[group], id)
	if len(a.groups[group]) == 0 {
		delete(a.groups, group)
	}
}

// Attention returns the ids of the messages that need attention and that by may read, in the order in which
// they were approved.
func (x *Index) Attention(by contracts.Principal, in work.AttentionInput) work.Counted[string] {
	var total int
	places := map[string]string{}
	x.mu.Lock()
	for group, members := range x.attention.groups {
		if group.unknown != in.Unknown || !group.readers.Value().Include(&by) {
			continue
		}
		total += len(members)
		if in.Limit > 0 {
			maps.Copy(places, members)
		}
	}
	x.mu.Unlock()
	page := work.PageOf(slices.Collect(maps.Keys(places)), in.Window, func(id string) string { return places[id] })
	page.Total = total
	return page
}
