package maintenance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/services/internal/archive"
	"github.com/countersign/countersign/services/internal/compaction"
	"github.com/countersign/countersign/services/internal/ledger"
)

// Backup writes every bucket to w, and returns the number of writes in them. The system
// may be running. The streams are left out, since they are rebuilt from the buckets. So is erased content.
func Backup(ctx context.Context, cfg Config, w io.Writer, progress Progress) (writes uint64, err error) {
	s, err := readStore(ctx, cfg)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	ctx, finish := s.whileAnswering(ctx)
	defer func() { err = finish(err) }()
	header := archive.Header{TakenAt: clock.Stamp(s.cfg.Clock), Writes: map[string]uint64{}}
	buckets, err := s.maskedBuckets(ctx)
	if err != nil {
		return 0, err
	}
	for _, b := range buckets {
		header.Writes[b.Name()] = b.writes
	}
	out, err := archive.NewWriter(w, header)
	for i := 0; i < len(buckets) && err == nil; i++ {
		err = buckets[i].Each(ctx, func(batch []ledger.Write) error {
			batch, err := buckets[i].mask(batch)
			if err != nil || len(batch) == 0 {
				return err
			}
			writes += uint64(len(batch))
			progress(writes, header.Total())
			return out.Add(archive.Batch{Bucket: buckets[i].Name(), Writes: batch})
		})
	}
	if err != nil {
		return 0, err
	} else if writes != header.Total() { // a restore would refuse this backup
		return 0, fmt.Errorf("read %d writes where the store counted %d; back up again", writes, header.Total())
	}
	return writes, out.Close()
}

// maskedBucket is a bucket as a backup has it, without the content that has been erased.
type maskedBucket struct {
	ledger.Exporter
	writes uint64
	mask   func([]ledger.Write) ([]ledger.Write, error)
}

func (s *store) maskedBuckets(ctx context.Context) (buckets []maskedBucket, _ error) {
	sources, err := s.sources(ctx)
	if err != nil {
		return nil, err
	}
	mask, err := compaction.NewMask(ctx, sources)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		needed, err := mask.Bodies(ctx, source)
		if err != nil {
			return nil, err
		}
		bodies := maskedBucket{source.Bodies, source.Bodies.Writes, func(batch []ledger.Write) ([]ledger.Write, error) {
			return slices.DeleteFunc(batch, func(w ledger.Write) bool { return needed != nil && !needed[w.Key] }), nil
		}}
		if needed != nil {
			bodies.writes = uint64(len(needed))
		}
		records := maskedBucket{source.Records, source.Records.Writes, func(batch []ledger.Write) (_ []ledger.Write, err error) {
			for i := 0; i < len(batch) && err == nil; i++ {
				batch[i], _, err = mask.Apply(source, batch[i])
			}
			return batch, err
		}}
		buckets = append(buckets, bodies, records)
	}
	return buckets, nil
}
