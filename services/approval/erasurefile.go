package approval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/countersign/countersign/internal/erasurefile"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/service"
)

// fileRetry is the pause after the file of erasures could not be written.
const fileRetry = 10 * time.Second

// followErasures keeps the data folder's file of erasures complete, until ctx ends. Every replica does so, because each
// may have a folder of its own.
func (a *approvals) followErasures(ctx context.Context) {
	for starting := true; ctx.Err() == nil; {
		if err := a.saveErasures(ctx, starting); err != nil && ctx.Err() == nil {
			a.env.Log.WithError(err).Warn("the data folder lacks erasures that the store has, so a restore could not apply them again")
			service.Pause(ctx, fileRetry)
			continue
		}
		starting = false
		select {
		case <-a.index.ErasureAdded():
		case <-ctx.Done():
		}
	}
}

// saveErasures adds to the file every stored erasure that it lacks. With warn, it logs what is wrong with the file.
func (a *approvals) saveErasures(ctx context.Context, warn bool) error {
	path := a.env.Dir.Erasures()
	if err := a.ledger.Sync(ctx); err != nil {
		return err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && len(a.index.Erasures(rows.Window{Limit: 1})) == 0 {
		return nil
	}
	err := a.erasureFile.Extend(ctx, func(has map[string]bool, invalid *erasurefile.LineError) ([]erasurefile.Line, error) {
		if warn { // Another replica may have added a line since the first Sync.
			if err := a.ledger.Sync(ctx); err != nil {
				return nil, err
			}
		}
		stored := a.index.Erasures(rows.Everything)
		var missing []string
		for _, e := range slices.Backward(stored) {
			if !has[e.ID] {
				missing = append(missing, rules.ErasureID(e.ID))
			}
		}
		log := a.env.Log.WithField("file", path)
		if warn && invalid != nil {
			log.WithError(invalid).Warn("the file of erasures has an invalid line")
		}
		if onlyInFile := len(has) + len(missing) - len(stored); warn && onlyInFile > 0 {
			log.WithField("erasures", onlyInFile).Warn("the data folder lists erasures that the store lacks, so erased content " +
				"may be readable again; restore the backup with --erasures, or erase those records again")
		}
		return a.erasureLines(ctx, missing)
	})
	if err != nil {
		return fmt.Errorf("extend the file of erasures: %w", err)
	}
	return nil
}

func (a *approvals) erasureLines(ctx context.Context, ids []string) (lines []erasurefile.Line, _ error) {
	records, err := a.readAll(ctx, ids)
	for _, rec := range records {
		e := rec.Erasure
		lines = append(lines, erasurefile.Line{
			ID: e.ID, At: e.At, By: e.By, Selector: string(e.Selector), Subject: e.Subject,
			Records: e.Records, Remaining: e.Remaining, Exempt: e.Exempt, Store: StoreHash(a.ledger.Keyed),
		})
	}
	return lines, err
}

// StoreHash returns the Store of the lines that the service writes. keyed is the keyed hash of its bucket.
func StoreHash(keyed func(purpose, value string) string) string { return keyed("erasure", "store") }
