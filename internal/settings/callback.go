package settings

import "github.com/countersign/countersign/internal/yamlfile"

// Callback is an endpoint that receives the outcome of each request that names the callback.
type Callback struct {
	Endpoint WebhookEndpoint
	Line     int // Line is the line of the callback's name in the file.

	Callers []string // Callers are the principals that may use the callback. It is never empty.
	Role    string   // Role, if set, is given to every request that uses the callback.
	Quorum  int      // Quorum is the smallest quorum that such a request may have, from 1 to 32.
}

func (r *reader) callbacks(f yamlfile.Field) map[string]Callback {
	s, _ := r.Section(f)
	callbacks := map[string]Callback{}
	for _, entry := range s.Entries {
		callbacks[entry.Key] = r.callback(entry)
	}
	return callbacks
}

func (r *reader) callback(f yamlfile.Field) Callback {
	if err := yamlfile.CheckName(f.Key); err != nil {
		r.Fail(f, "%v", err)
	}
	s, ok := r.Section(f)
	if !ok {
		return Callback{}
	}
	r.Only(s, "url", "secret", "callers", "role", "quorum", "ca_file")
	c := Callback{Endpoint: r.webhook(s), Line: f.Line, Quorum: 1}
	read(r, s.Get("role"), &c.Role, yamlfile.Name)
	read(r, s.Get("quorum"), &c.Quorum, yamlfile.UpTo(maxQuorum))
	callers := r.Require(s, "callers", "the principals that may use the callback, such as [agent]")
	if !callers.Present() || callers.Kind == yamlfile.Reported {
		return c
	}
	if callers.Kind == yamlfile.List {
		c.Callers = r.List(callers, yamlfile.Name)
	}
	if len(c.Callers) == 0 {
		r.Fail(callers, "the value is not a list of principals; write one such as [agent]")
	}
	return c
}
