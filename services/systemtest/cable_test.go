package systemtest

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/countersign/countersign/services/internal/packed"
)

// cable is a TCP proxy between one delivery replica and NATS, which disconnects at a chosen write.
// To the rest of the system, the replica has crashed at that write. It can no longer store or
// receive anything, but it can still reach its providers.
type cable struct {
	url string
	cut chan struct{} // closed once NATS has taken all that it is going to get

	target string
	at     cutPoint
	broken atomic.Bool
	spent  atomic.Bool
	links  sync.Map // the replica's connections, each with a channel that is closed when NATS has let it go
}

// cutPoint is the first write to the delivery service's bucket that holds marker.
type cutPoint struct {
	marker string
	lands  bool // NATS stores it, and the answer is lost
}

func (w *desk) newCable(at cutPoint) *cable {
	listener := got(net.Listen("tcp", "127.0.0.1:0"))(w)
	c := &cable{url: "nats://" + listener.Addr().String(), cut: make(chan struct{}), target: strings.TrimPrefix(w.system.Endpoints.NATS, "nats://"), at: at}
	var running sync.WaitGroup
	running.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			running.Go(func() { c.carry(near) })
		}
	})
	w.Cleanup(func() { listener.Close(); running.Wait() })
	return c
}

// mend lets the replica connect again.
func (c *cable) mend() { c.broken.Store(false) }

func (c *cable) carry(near net.Conn) {
	defer near.Close()
	gone := make(chan struct{})
	defer close(gone)
	c.links.Store(near, gone)
	defer c.links.Delete(near)
	if c.broken.Load() {
		return
	}
	far, err := net.Dial("tcp", c.target)
	if err != nil {
		return
	}
	defer far.Close()
	var answers sync.WaitGroup
	answers.Go(func() {
		_, _ = io.Copy(near, far)
		near.Close()
		_, _ = io.Copy(io.Discard, far) // to close with answers unread would discard what NATS has yet to read
	})
	reached := c.forward(near, far)
	_ = far.(*net.TCPConn).CloseWrite()
	if answers.Wait(); reached {
		for other, gone := range c.links.Range {
			if other != near {
				other.(net.Conn).Close()
				<-gone.(chan struct{})
			}
		}
		close(c.cut)
	}
}

// forward passes on what the replica says, and reports whether it met the cut point.
func (c *cable) forward(near, far net.Conn) bool {
	for from, found := bufio.NewReader(near), false; ; {
		op, err := readOp(from)
		if err != nil {
			return false
		}
		write := bytes.HasPrefix(op, []byte("HPUB $KV.countersign_delivery.rec."))
		found = found || (write && bytes.Contains(recordIn(op), []byte(c.at.marker)) && !c.spent.Swap(true))
		ends := !bytes.Contains(op, []byte("Nats-Batch-Id:")) || bytes.Contains(op, []byte("Nats-Batch-Commit:"))
		if found && write && (ends || !c.at.lands) {
			c.broken.Store(true)
			if near.Close(); c.at.lands {
				_, _ = far.Write(op)
			}
			return true
		}
		if _, err := far.Write(op); err != nil {
			return false
		}
	}
}

// recordIn returns the JSON of the record that an operation with headers publishes.
func recordIn(op []byte) []byte {
	_, value, _ := bytes.Cut(op, []byte("\r\n\r\n"))
	unpacked, _ := packed.Unpack(bytes.TrimSuffix(value, []byte("\r\n")))
	return unpacked
}

// readOp reads one line of the NATS protocol, with its payload if it has one.
func readOp(from *bufio.Reader) ([]byte, error) {
	line, err := from.ReadBytes('\n')
	words := strings.Fields(string(line))
	if err != nil || len(words) == 0 || (words[0] != "PUB" && words[0] != "HPUB") {
		return line, err
	}
	size, err := strconv.Atoi(words[len(words)-1])
	if err != nil {
		return nil, err
	}
	payload := make([]byte, size+len("\r\n"))
	_, err = io.ReadFull(from, payload)
	return append(line, payload...), err
}
