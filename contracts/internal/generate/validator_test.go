package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
	"github.com/countersign/countersign/pkg/client"
)

// validator is an HTTP transport that validates every response against both published documents.
type validator struct {
	t                 *testing.T
	openAPI, asyncAPI object
	routes            *http.ServeMux

	mu        sync.Mutex
	compiled  map[string]*jsonschema.Resolved
	succeeded map[string]bool // succeeded is the set of the IDs of operations that have returned a result.
}

// operationHandler is a handler that only identifies an operation, so that a ServeMux can match paths.
type operationHandler struct {
	http.Handler
	contracts.Operation
}

func newValidator(t *testing.T) *validator {
	load := func(text string) object { return parse(t, strings.ReplaceAll(text, schema.RefPrefix, "#/$defs/")) }
	v := &validator{
		t: t, openAPI: load(contracts.OpenAPI()), asyncAPI: load(contracts.AsyncAPI()), routes: http.NewServeMux(),
		compiled: map[string]*jsonschema.Resolved{}, succeeded: map[string]bool{},
	}
	for _, op := range contracts.Operations() {
		v.routes.Handle(op.Method+" "+op.Path, operationHandler{Operation: op})
	}
	return v
}

func (v *validator) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	handler, _ := v.routes.Handler(r)
	op, isOperation := handler.(operationHandler)
	if err != nil || !isOperation {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))

	id, status, media, member := operationID(op.Operation), "default", "application/problem+json", "error"
	if response.StatusCode == http.StatusOK {
		status, media, member = "200", "application/json", "result"
		v.mu.Lock()
		v.succeeded[id] = true
		v.mu.Unlock()
	}
	v.validate(body, v.openAPI, "paths", op.Path, strings.ToLower(op.Method), "responses", status, "content", media, "schema")
	v.validate(body, v.asyncAPI, "channels", id+"_reply", "messages", "reply", "payload", "properties", member)
	return response, err
}

// validate reports an error unless data matches the schema at the given path of a document.
func (v *validator) validate(data []byte, document object, path ...string) {
	var instance any
	resolved, err := v.compile(document, path)
	if err == nil {
		err = json.Unmarshal(data, &instance)
	}
	if err == nil {
		err = resolved.Validate(instance)
	}
	if err != nil {
		v.t.Errorf("%s does not match the schema at %v: %v", data, path, err)
	}
}

func (v *validator) compile(document object, path []string) (*jsonschema.Resolved, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	node := document
	for _, name := range path {
		node = node[name].(object)
	}
	root, _ := json.Marshal(node) // The node was decoded from JSON.
	key := path[0] + string(root)
	if v.compiled[key] != nil {
		return v.compiled[key], nil
	}
	text, _ := json.Marshal(object{"allOf": []any{node}, "$defs": document["components"].(object)["schemas"]})
	var s jsonschema.Schema
	err := json.Unmarshal(text, &s)
	if err == nil {
		v.compiled[key], err = s.Resolve(nil)
	}
	return v.compiled[key], err
}

func TestTheGoClientAcceptsValuesFromALaterRelease(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"name":"agent","kind":"agent","state":"deferred","added_later":true}`)
	}))
	defer server.Close()
	c, err := client.Connect(t.Context(), server.URL, "cs_agent_"+strings.Repeat("A", 26))
	check(t, err)
	defer c.Close()
	r, err := c.Get(t.Context(), "01ARZ3NDEKTSV4RRFFQ69G5FAV")
	check(t, err)
	if r.State != "deferred" {
		t.Errorf("the state is %q", r.State)
	}
}
