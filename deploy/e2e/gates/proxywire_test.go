package gates_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// wire is a proxy for which the test writes the bytes of both the client and the upstream server. What reaches
// that server is in the file runs.
type wire struct {
	*rig.Process
	w              *world
	client, server io.WriteCloser
}

func (w *world) wire(flags ...string) *wire {
	rig.Must(w.t, exec.Command("mkfifo", w.dir+"/replies").Run())
	server := rig.Got(os.OpenFile(w.dir+"/replies", os.O_RDWR, 0))(w.t)
	w.t.Cleanup(func() { _ = server.Close() })
	ours := []string{"mcp-proxy", "--wait", "1h", "--rules", rig.File(w.t, "rules.yaml", shopRules)}
	cmd := w.command(slices.Concat(ours, flags, []string{"--", "sh", "-c", "cat replies & cat > runs; kill $!"})...)
	client := rig.Got(cmd.StdinPipe())(w.t)
	p := &wire{rig.Start(w.t, cmd), w, client, server}
	w.t.Cleanup(func() {
		_ = client.Close()
		p.Wait()
	})
	return p
}

func (p *wire) send(to io.Writer, members string) {
	rig.Got(fmt.Fprintf(to, `{"jsonrpc":"2.0",%s}`+"\n", members))(p.w.t)
}

// arrived returns the line that contains text, once the upstream server has received it.
func (p *wire) arrived(text string) (line string) {
	p.w.t.Helper()
	rig.Eventually(p.w.t, "the server receives "+text, func() bool {
		lines := p.w.runs()
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, text) }); i >= 0 {
			line = lines[i]
		}
		return line != ""
	})
	return line
}

var proxysID = regexp.MustCompile(`"id":"countersign-\w+"`)

func TestTheProxySurvivesWhatAServerPrints(t *testing.T) {
	p := newWorld(t).wire()
	rig.Got(io.WriteString(p.server, "Shop 1.0 is ready\n\n"+`{"level":"info","id":1,"result":"a log line"}`+"\n[INFO] started\n{\n"+
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"no id"}}`+"\n"+
		` {"jsonrpc":"2.0","id":1,"result":{}} `+"\r\n"+
		`[{"jsonrpc":"2.0","id":2,"result":{}},{"jsonrpc":"2.0","id":3,"result":null}]`+"\n"))(t)
	p.Await(`"id":3`)
	equal(t, "the output", p.Stdout.String(), `{"jsonrpc":"2.0","id":1,"result":{}}
{"jsonrpc":"2.0","id":2,"result":{}}
{"jsonrpc":"2.0","id":3,"result":null}
`)
	p.Await("no id")
	contains(t, p.Stderr.String(), "Shop 1.0 is ready", "a log line", "[INFO] started")
}

func TestAnIndentedMessageIsReadWhole(t *testing.T) {
	p := newWorld(t).wire()
	const indented = "{\r\n\t\"jsonrpc\": \"2.0\",\n  \"id\": 1,\n  %s: {\n    \"name\": %q\n  }\n}\n"
	rig.Got(fmt.Fprintf(p.client, indented, `"method": "tools/call", "params"`, "wipe"))(t)
	p.Await("denies it")
	rig.Got(fmt.Fprintf(p.client, indented, `"method": "tools/call", "params"`, "look"))(t)
	p.arrived(`"method":"tools/call","params":{"name":"look"}`)
	rig.Got(fmt.Fprintf(p.server, indented, `"result"`, "seen"))(t)
	p.Await(`{"jsonrpc":"2.0","id":1,"result":{"name":"seen"}}`)
}

func TestIDsStayAsTheyWereWritten(t *testing.T) {
	w := newWorld(t)
	p := w.wire()
	for _, id := range []string{`1800000000123456789`, `"1800000000123456789"`, `1.50`, `-0`, `""`, `"\u00e9<"`} {
		p.send(p.client, `"id":`+id+`,"method":"tasks/update"`)
		p.arrived(`"id":` + id + `,"method":"tasks/update"`)
		p.send(p.server, `"id":`+id+`,"result":{}`)
		p.Await(`"id":` + id + `,"result"`)
		p.send(p.server, `"id":`+id+`,"method":"roots/list"`)
		p.Await(`"id":` + id + `,"method"`)
		p.send(p.client, `"id":`+id+`,"result":{}`)
		p.arrived(`"id":` + id + `,"result"`)
	}

	// These ids are the same floating-point number.
	const call = `"id":%s,"method":"tools/call","params":{"name":"refund","arguments":{"order":%d},"_meta":{"progressToken":%[1]s}}`
	p.send(p.client, fmt.Sprintf(call, "1800000000123456788", 1))
	cancelled := w.next()
	p.send(p.client, fmt.Sprintf(call, "1800000000123456789", 2))
	kept := w.next()
	p.Await(kept.ID + `","progress":0,"progressToken":1800000000123456789}`)
	contains(t, p.Stdout.String(), "Countersign is waiting for a person", w.HTTP+"/requests/"+kept.ID)
	p.send(p.client, `"method":"notifications/cancelled","params":{"requestId":1800000000123456788}`)
	p.send(p.client, `"method":"notifications/cancelled","params":{"requestId":1800000000123456787}`)
	p.arrived(`"requestId":1800000000123456787`)
	w.approve(cancelled)
	w.approve(kept)
	p.send(p.server, proxysID.FindString(p.arrived(`"progressToken":1800000000123456789`))+`,"result":{"content":[]}`)
	p.Await(`"id":1800000000123456789,"result":{"content":[]}`)
	equal(t, "the cancelled call was not resumed", w.get(cancelled.ID).ResumedAt.IsZero(), true)
}

func TestEachPartOfABatchIsChecked(t *testing.T) {
	w := newWorld(t)
	p := w.wire()
	const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q}}`
	rig.Got(fmt.Fprintf(p.client, "["+call+","+call+","+call+"]\n", 1, "wipe", 2, "refund", 3, "look"))(t)
	w.next()
	p.arrived("look")
	p.send(p.server, `"id":3,"result":{}`)
	p.send(p.client, `"method":"notifications/cancelled","params":{"requestId":2}`)
	p.Await("}]\n")
	contains(t, p.Stdout.String(), `[{"jsonrpc":"2.0","id":1,`, "denies it", `},{"jsonrpc":"2.0","id":3,"result":{}}]`)
	w.ran(fmt.Sprintf(call, 3, "look"))
}

func TestATaskIsGatedAndItsResultTellsOfAnEdit(t *testing.T) {
	w := newWorld(t)
	p := w.wire()
	for i, c := range []struct{ created, method, result string }{
		{`{"task":{"taskId":"t0"}}`, "tasks/result", `{"content":[]}`},
		{`{"resultType":"task","taskId":"t1"}`, "tasks/get", `{"status":"completed","result":{"content":[]}}`},
	} {
		p.send(p.client, fmt.Sprintf(`"id":%d,"method":"tools/call","params":{"name":"refund","arguments":{"amount":500},"task":{"ttl":9}}`, i))
		edited := fmt.Sprintf(`"amount":5%d}`, i)
		w.edit(w.next(), `"amount":500}`, edited)
		p.send(p.server, proxysID.FindString(p.arrived(edited+`,"task":{"ttl":9}`))+`,"result":`+c.created)
		p.Await(c.created)
		p.send(p.client, fmt.Sprintf(`"id":"poll","method":%q,"params":{"taskId":"t%d"}`, c.method, i))
		p.arrived(c.method)
		p.send(p.server, `"id":"poll","result":`+c.result)
		p.Await(fmt.Sprintf(`changed to {\"amount\":5%d}`, i))
	}
}

func TestNothingIsResumedForAClientThatIsGone(t *testing.T) {
	w := newWorld(t)
	cmd := w.proxyCommand()
	// The proxy's input stays open, as it does if the client's other children have inherited it.
	in, out := rig.Got(cmd.StdinPipe())(t), rig.Got(cmd.StdoutPipe())(t)
	rig.Must(t, cmd.Start())
	rig.Got(io.WriteString(in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"refund"}}`+"\n"))(t)
	r := w.next()
	rig.Must(t, out.Close())
	w.approve(r)
	rig.Must(t, cmd.Wait())
	equal(t, "the approval is untaken", w.get(r.ID).ResumedAt.IsZero(), true)
	w.ran()
}

func TestAServerBehindALauncherIsStopped(t *testing.T) {
	for name, exit := range map[string]func(*rig.Process, io.Closer){
		"end of input": func(_ *rig.Process, in io.Closer) { _ = in.Close() },
		"SIGTERM":      func(p *rig.Process, _ io.Closer) { p.Signal(syscall.SIGTERM) },
		"SIGHUP":       func(p *rig.Process, _ io.Closer) { p.Signal(syscall.SIGHUP) },
		"SIGKILL":      func(p *rig.Process, _ io.Closer) { p.Signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := rig.Command(t, rig.Binary, "mcp-proxy", "--token", wrongToken, "--",
				"sh", "-c", `sh -c 'trap "" TERM; echo started >&2; sleep 180; true'; true`)
			in := rig.Got(cmd.StdinPipe())(t)
			p := rig.Start(t, cmd)
			p.Await("started")
			exit(p, in)
			p.Wait() // It returns when every process that has the proxy's standard error has ended.
		})
	}
}

func TestAStoppedServerIsNotReportedAsSilence(t *testing.T) {
	w := newWorld(t)
	p := w.wire("--wait", "15s")
	p.send(p.client, `"id":1,"method":"tools/call","params":{"name":"refund","_meta":{"progressToken":1}}`)
	p.Await("waiting for a person")
	w.Kill()
	p.send(p.client, `"id":2,"method":"tools/call","params":{"name":"refund","arguments":{"order":2}}`)
	p.Await("server cannot be reached, so the state of request")
	p.Await("check that it is running")
	equal(t, "a person is blamed", strings.Contains(p.Stdout.String(), "waiting for a person to approve request"), false)
}

func TestAnExpiryDuringAnOutageIsReportedAsSuch(t *testing.T) {
	w := newWorld(t)
	s := w.proxy("--rules", rig.File(t, "rules.yaml", "rules: [{ask: refund, timeout: 15s}]"))
	c, r := s.call("refund", `{}`), w.next()
	rig.Eventually(t, "the proxy waits", func() bool { return strings.Contains(s.log.String(), r.ID) })
	w.Kill()
	w.Start()
	c.fails("expired, and the Countersign server could not be reached")
	equal(t, "the state", w.get(r.ID).State, contracts.StateExpired)
}
