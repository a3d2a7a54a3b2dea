//go:build !(linux || darwin || freebsd)

package datadir

import "errors"

// Free returns an error, because the free space cannot be read on this system.
func (d Dir) Free() (uint64, error) { return 0, errors.ErrUnsupported }
