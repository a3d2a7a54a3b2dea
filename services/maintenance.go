package services

import (
	"context"
	"io"

	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/services/maintenance"
)

// The names in this file are released, so they stay. New code calls package maintenance.

// Progress is called with the number of writes that are done, and their total.
type Progress func(done, total uint64)

// Restored reports what [Restore] did.
type Restored maintenance.Restored

// Backup calls [maintenance.Backup] on the store that cfg names.
func Backup(ctx context.Context, cfg Config, w io.Writer, progress Progress) (writes uint64, err error) {
	return maintenance.Backup(ctx, cfg.store(), w, maintenance.Progress(progress))
}

// Restore calls [maintenance.Restore] on the store that cfg names.
func Restore(ctx context.Context, cfg Config, backup io.ReadSeeker, progress Progress) (*Restored, error) {
	restored, err := maintenance.Restore(ctx, cfg.store(), backup, maintenance.Progress(progress))
	return (*Restored)(restored), err
}

// ExportAudit calls [maintenance.ExportAudit] on the store that cfg names.
func ExportAudit(ctx context.Context, cfg Config, w io.Writer, progress Progress) (audit.Summary, error) {
	return maintenance.ExportAudit(ctx, cfg.store(), w, maintenance.Progress(progress))
}

func (c *Config) store() maintenance.Config {
	return maintenance.Config{Dir: c.Dir, NATSURL: c.NATSURL, TLSCA: c.TLSCA, Replicas: c.Replicas, Clock: c.Clock, Log: c.Log}
}
