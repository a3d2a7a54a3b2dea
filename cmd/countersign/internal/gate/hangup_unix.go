//go:build unix

package gate

import (
	"os"

	"golang.org/x/sys/unix"
)

// WriterGone reports whether the other end of an input, which is a pipe or a socket, is closed.
func WriterGone(in *os.File) bool { return hungUp(in, unix.POLLHUP) }

// ReaderGone reports whether the other end of an output, which is a pipe or a socket, is closed. A reader
// that has only shut down its own sending side of a socket is not gone.
func ReaderGone(out *os.File) bool { return hungUp(out, unix.POLLOUT) }

// hungUp polls f without waiting. Some systems report a closed end only for the direction that events names.
func hungUp(f *os.File, events int16) (closed bool) {
	raw, err := f.SyscallConn()
	if err != nil {
		return false
	}
	_ = raw.Control(func(fd uintptr) {
		state := []unix.PollFd{{Fd: int32(fd), Events: events}}
		_, err := unix.Poll(state, 0)
		closed = err == nil && state[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0
	})
	return closed
}
