package mcpproxy

import (
	"net/url"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// serverRoot returns the folder in which the upstream server resolves relative paths, or "" if that is not known.
func (p *proxy) serverRoot() string {
	if p.otherRoots.Load() {
		return ""
	}
	return p.ServerRoot
}

// noteRoots examines an answer from the client, which may be its list of roots. A server such as server-filesystem
// then resolves relative paths in those roots, whatever its command line says, so any other root than ServerRoot
// makes that setting unreliable.
func (p *proxy) noteRoots(answer jsontext.Value) {
	var roots []jsontext.Value
	if p.serverRoot() == "" || json.Unmarshal(member(answer, "roots"), &roots, verbatim) != nil {
		return
	}
	isOther := func(root jsontext.Value) bool {
		uri, err := url.Parse(stringMember(root, "uri"))
		return err != nil || uri.Scheme != "file" || !sameFolder(uri.Path, p.ServerRoot)
	}
	if slices.ContainsFunc(roots, isOther) {
		p.otherRoots.Store(true)
		p.Logf("The client gave the MCP server other roots than %s, so --root is ignored.", p.ServerRoot)
	}
}

// noteRootsInAnswers examines the answers with which a client continues a request that asked for more input.
func (p *proxy) noteRootsInAnswers(request *message) {
	if p.serverRoot() == "" {
		return
	}
	var answers map[string]jsontext.Value
	_ = json.Unmarshal(member(request.Params, "inputResponses"), &answers, verbatim)
	for _, answer := range answers {
		p.noteRoots(answer)
	}
}

func sameFolder(a, b string) bool {
	realA, errA := filepath.EvalSymlinks(a)
	realB, errB := filepath.EvalSymlinks(b)
	return filepath.Clean(a) == filepath.Clean(b) || errA == nil && errB == nil && realA == realB
}
