package rules

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/countersign/countersign/internal/assessment"
	"github.com/countersign/countersign/internal/exact"
)

// The model keeps every allowed call. The allowance merges calls to stay small, and the rule's
// conditions change from time to time, which gives the rule another meter.
func TestAnAllowanceNeverPassesItsLimitAndAlwaysRecovers(t *testing.T) {
	type use struct {
		at     time.Time
		amount uint64
	}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		now, allowance := time.Unix(1_900_000_000, 0), &Allowance{Owner: "agent"}
		maximum := 1 + random.Uint64N(1500)
		limit := assessment.Limit{Meter: "a", Actions: []string{"pay"}, Sum: []string{"", "amount"}[seed%2], Max: exact.Int(maximum), Per: time.Hour}
		var allowed []use
		try := func(amount uint64) bool {
			limit.Amount = exact.Int(amount)
			call := assessment.Assessment{Limits: []assessment.Limit{limit}, Meters: map[string]bool{limit.Meter: true}}
			_, limits := allowance.judge(call, now)
			if len(limits) > 0 {
				allowance, _ = allowance.charged(call, limits, now)
			}
			return len(limits) > 0
		}
		for range 1000 {
			now = now.Add(time.Duration(random.IntN(10_000)) * time.Millisecond)
			if seed%3 == 0 && random.IntN(100) == 0 {
				limit.Meter = string(rune('a' + random.IntN(3)))
			}
			amount := uint64(1)
			if limit.Sum != "" {
				amount = random.Uint64N(10)
			}
			total := amount
			for _, u := range allowed {
				if now.Sub(u.at) < limit.Per {
					total += u.amount
				}
			}
			neverMerged := seed%3 != 0 && len(allowed) <= maxUses
			if admitted := try(amount); admitted && total > maximum || !admitted && total <= maximum && neverMerged {
				t.Fatalf("seed %d: with a total of %d and a maximum of %d, admitted is %v", seed, total, maximum, admitted)
			} else if admitted {
				allowed = append(allowed, use{now, amount})
			}
			for _, m := range allowance.Meters {
				if len(m.Uses) > maxUses {
					t.Fatalf("seed %d: a meter has %d entries", seed, len(m.Uses))
				}
			}
		}
		now = now.Add(limit.Per)
		if whole := []uint64{1, maximum}[seed%2]; !try(whole) {
			t.Fatalf("seed %d: the allowance did not come back after a whole window", seed)
		}
	}
}
