package main

import (
	"io"
	"strings"
	"testing"
)

// noToken is part of the error from a command that accepted its arguments and tried to connect.
const noToken = "'countersign serve' writes the tokens"

// failsWith runs a command on an empty data folder, where it cannot reach a server, and checks that
// its error contains want.
func failsWith(t *testing.T, want string, args ...string) {
	t.Helper()
	root := (&app{in: strings.NewReader(""), out: io.Discard, errOut: io.Discard}).root()
	root.SetArgs(append(args, "--data", t.TempDir(), "--as", "agent"))
	if err := root.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%q: got %v, want %q", args, err, want)
	}
}

func TestAskRefusesAFlagThatWouldReadAsAbsent(t *testing.T) {
	for _, flag := range []string{"--role", "--on-behalf-of", "--run", "--key", "--text"} {
		failsWith(t, flag+" is empty", "ask", "Refund?", flag, "")
		failsWith(t, noToken, "ask", "Refund?", flag, "finance")
	}
	failsWith(t, "--quorum is 0", "ask", "Refund?", "--quorum", "0")
	failsWith(t, noToken, "ask", "Refund?", "--quorum", "1")
	failsWith(t, noToken, "ask", "Refund?")
}
