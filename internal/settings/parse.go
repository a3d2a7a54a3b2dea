package settings

import (
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/internal/yamlfile"
)

const maxBaselineTimeout = 5 * time.Second

// reader adds the sections of the configuration to a reader of YAML.
type reader struct{ *yamlfile.Reader }

func read[T any](r *reader, f yamlfile.Field, into *T, parse func(string) (T, error)) bool {
	return yamlfile.Read(r.Reader, f, into, parse)
}

// Parse reads a configuration file. It touches neither the network nor other files.
//
// lookUp gives the value of a ${VARIABLE}, as os.LookupEnv does. flags are the
// flags that the file may set, such as max-open-drafts. The caller checks their
// values, and the form of the internal channel.
//
// The error has a line for each mistake, "name:LINE: key.path: cause; what to do",
// and quotes no value.
func Parse(name string, data []byte, lookUp func(string) (string, bool), flags []string) (*Settings, error) {
	file, root := yamlfile.OpenConfig(data, lookUp)
	r := &reader{file}
	settings := r.settings(root, flags)
	if err := r.Err(name); err != nil {
		return nil, err
	}
	settings.file = name
	return settings, nil
}

func (r *reader) settings(root yamlfile.Field, flags []string) *Settings {
	settings := Default()
	top, _ := r.Section(root)
	for _, f := range top.Entries {
		switch f.Key {
		case "platforms":
			platforms, _ := r.Section(f)
			for _, p := range platforms.Entries {
				settings.Platforms[p.Key] = r.platform(p)
			}
		case "internal": // last, since it names a platform
		case "baseline":
			settings.Baseline = r.baseline(f)
		case "callbacks":
			settings.Callbacks = r.callbacks(f)
		default:
			settings.Flags = r.flag(f, flags, settings.Flags)
		}
	}
	if f := top.Get("internal"); f.Present() {
		r.internals(f, settings)
	}
	// Merged keys come after the mapping's own, wherever they stand.
	slices.SortStableFunc(settings.Flags, func(a, b Flag) int { return a.Line - b.Line })
	return settings
}

// flag adds f to the flags that are set, if it is one of those known.
func (r *reader) flag(f yamlfile.Field, known []string, set []Flag) []Flag {
	flag := Flag{Name: strings.ReplaceAll(f.Key, "_", "-"), Line: f.Line}
	if !slices.Contains(known, flag.Name) {
		r.Unknown(f, append([]string{"platforms", "internal", "baseline", "callbacks"}, known...))
		return set
	}
	if i := slices.IndexFunc(set, func(other Flag) bool { return other.Name == flag.Name }); i >= 0 {
		r.Repeated(f, set[i].Line)
	}
	if f.Kind == yamlfile.List {
		flag.Value = strings.Join(r.List(f, verbatim), ",")
	} else {
		flag.Value, _ = r.Text(f)
	}
	return append(set, flag)
}

func (r *reader) baseline(f yamlfile.Field) *Baseline {
	s, ok := r.Section(f)
	if !ok {
		return nil
	}
	r.Only(s, "url", "token", "timeout")
	b := &Baseline{Timeout: DefaultBaselineTimeout}
	address, token, timeout := r.Require(s, "url", "the URL that answers for the CRM"), s.Get("token"), s.Get("timeout")
	read(r, address, &b.URL, webURL)
	read(r, token, &b.Token, bearerToken)
	if token.Present() {
		r.requireEncryption(address, b.URL)
	}
	if read(r, timeout, &b.Timeout, Duration) && b.Timeout > maxBaselineTimeout {
		r.Fail(timeout, "too long for a filing to wait; write %v or less", maxBaselineTimeout)
	}
	return b
}
