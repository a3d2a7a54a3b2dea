package mcpproxy

import (
	"os"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/cmd/countersign/internal/gate"
)

// downstream is the connection to the MCP client.
type downstream struct {
	in, out *os.File

	mu      sync.Mutex
	batches map[idKey]*batch // Each request that came in a batch is listed until it is answered.
}

// batch collects the responses to a batch of requests, because JSON-RPC returns them together.
type batch struct {
	unanswered int
	responses  []jsontext.Value
}

// read calls handle with each message from the client, until its input ends. Anything else gets an error
// response, and goes no further.
func (d *downstream) read(handle func(*message)) error {
	return eachLine(d.in, func(line []byte) {
		line = trimLine(line)
		if len(line) == 0 {
			return
		}
		items, isBatch := splitBatch(line)
		var messages []*message
		for _, item := range items {
			if m := parseMessage(item); m != nil {
				messages = append(messages, m)
			} else {
				d.refuse(item)
			}
		}
		if isBatch {
			d.startBatch(messages)
		}
		for _, m := range messages {
			handle(m)
		}
	})
}

func (d *downstream) refuse(text jsontext.Value) {
	code := codeParseError
	if text.IsValid(verbatim) {
		code = codeInvalidRequest
	}
	refusal := rpcError(code, "Countersign cannot read this as JSON-RPC 2.0; write each message on one line")
	refusal.ID = jsontext.Value("null")
	_ = d.write(refusal)
}

func (d *downstream) startBatch(messages []*message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	b := new(batch)
	for _, m := range messages {
		if m.isRequest() && d.batches[keyOf(m.ID)] == nil {
			d.batches[keyOf(m.ID)] = b
			b.unanswered++
		}
	}
}

// write sends a message to the client. A response to a part of a batch is sent with the batch's last response.
func (d *downstream) write(m *message) error {
	line := m.line()
	d.mu.Lock()
	defer d.mu.Unlock()
	if b := d.batches[keyOf(m.ID)]; b != nil && m.isResponse() {
		b.responses = append(b.responses, line)
		return d.leaveBatch(keyOf(m.ID))
	}
	_, err := d.out.Write(line)
	return err
}

// cancelled keeps a batch from waiting for the response to a request that the client has cancelled.
func (d *downstream) cancelled(id idKey) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.batches[id] != nil {
		_ = d.leaveBatch(id)
	}
}

// leaveBatch removes a request from its batch, and sends the batch if it is complete. The caller holds d.mu.
func (d *downstream) leaveBatch(id idKey) error {
	b := d.batches[id]
	delete(d.batches, id)
	b.unanswered--
	if b.unanswered > 0 || len(b.responses) == 0 {
		return nil
	}
	_, err := d.out.Write(append(encode(b.responses), '\n'))
	return err
}

// gone reports whether the client has closed either stream. Reading does not show that if another process
// keeps the input open, or if earlier messages are still unread.
func (d *downstream) gone() bool { return gate.WriterGone(d.in) || gate.ReaderGone(d.out) }
