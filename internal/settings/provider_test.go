package settings_test

import (
	"reflect"
	"testing"

	"github.com/countersign/countersign/internal/settings"
)

func TestAProvidersAddressMayEndInV1OrASlash(t *testing.T) {
	want := settings.Provider{API: settings.OpenAI, URL: "https://example.com/api", Key: "sk-key", Modes: []string{"eu"}, Line: 1}
	key := func(string) (string, bool) { return "sk-key\n", true }
	for _, end := range []string{"", "/", "/v1", "/v1/"} {
		file := `providers: {a: {api: OpenAI, url: "https://example.com/api` + end + `", key: "${KEY}", modes: [eu]}}`
		s, err := settings.Parse("c.yaml", []byte(file), key, nil)
		if err != nil || !reflect.DeepEqual(s.Providers["a"], want) {
			t.Errorf("%s: got %+v, %v", file, s, err)
		}
	}
}
