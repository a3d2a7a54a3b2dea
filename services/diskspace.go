package services

import (
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
)

// diskCheckInterval is how long a reading of the free disk space is reused.
const diskCheckInterval = 100 * time.Millisecond

// diskSpace is the latest check of the embedded server's disk. NATS stops for good when a
// write fails, so new work is refused while there is still space to finish what is open.
type diskSpace struct {
	mu      sync.Mutex
	checked time.Time
	refusal error // nil while there is enough space
}

// checkDiskSpace returns a refusal if the free space is below Config.DiskReserve.
func (s *System) checkDiskSpace() error {
	disk := &s.disk
	disk.mu.Lock()
	defer disk.mu.Unlock()
	if s.cfg.NATSURL != "" || time.Since(disk.checked) < diskCheckInterval {
		return disk.refusal
	}
	free, err := s.cfg.Dir.Free()
	disk.checked = time.Now()
	switch {
	case err != nil || free >= uint64(s.cfg.DiskReserve):
		disk.refusal = nil
	case disk.refusal == nil:
		s.cfg.Log.WithField("free_bytes", free).Error("the disk is nearly full; new work is refused until there is more free space")
		disk.refusal = contracts.CapacityExceeded.Errorf("the server's disk is nearly full (--disk-reserve), so it takes no new work, and nothing was written; " +
			"what is open can still be decided")
	}
	return disk.refusal
}
