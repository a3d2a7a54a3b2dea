package settings

import "github.com/countersign/countersign/internal/yamlfile"

// Callback is an endpoint that is told how the requests that name it were resolved.
type Callback struct {
	Endpoint WebhookEndpoint
	Line     int // where the file names it

	Callers []string // callers: the principals that may name it; never empty
	Role    string   // role
	Quorum  int      // quorum: 1 to 32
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
	callers := r.Require(s, "callers", "the principals that may name it, such as [agent]")
	if !callers.Present() || callers.Kind == yamlfile.Reported {
		return c
	}
	if callers.Kind == yamlfile.List {
		c.Callers = r.List(callers, yamlfile.Name)
	}
	if len(c.Callers) == 0 {
		r.Fail(callers, "not a list of principals; write one such as [agent]")
	}
	return c
}
