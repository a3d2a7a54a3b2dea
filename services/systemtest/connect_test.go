package systemtest

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"
)

func TestALoginThatGoesUnansweredIsTriedAgain(t *testing.T) {
	w := newWorld(t)
	listener := got(net.Listen("tcp", "127.0.0.1:0"))(w)
	var proxy sync.WaitGroup
	proxy.Go(func() {
		for answers := false; ; answers = true {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", strings.TrimPrefix(w.system.Endpoints.NATS, "nats://"))
			if err != nil {
				t.Error(err)
				return
			}
			toServer := io.Discard // so the client is greeted, and hears no more
			if answers {
				toServer = far
			}
			proxy.Go(func() { _, _ = io.Copy(near, far); near.Close() })
			proxy.Go(func() { _, _ = io.Copy(toServer, near); far.Close() })
		}
	})
	w.Cleanup(func() { listener.Close(); proxy.Wait() })
	w.same(w.connect("nats://"+listener.Addr().String(), "agent").Name(), "agent")
}
