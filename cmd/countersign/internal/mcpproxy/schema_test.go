package mcpproxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestArgumentsAreCheckedExactly(t *testing.T) {
	const schema = `{"$schema":"http://json-schema.org/draft-07/schema#","additionalProperties":false,
		"definitions":{"money":{"multipleOf":0.01}},
		"properties":{"id":{"maximum":9007199254740992},"amount":{"$ref":"#/definitions/money"},"to":{"format":"email"}}}`
	for arguments, says := range map[string]string{
		`{"amount":19.99,"to":"the customer"}`: "",
		`{"amount":19.999}`:                    "/amount",
		`{"id":9007199254740993}`:              "/id",
		`{"other":1}`:                          "other",
	} {
		err := checkArguments([]byte(schema), []byte(arguments))
		if (err == nil) != (says == "") || err != nil && !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", arguments, err, says)
		}
	}
}

func TestASchemaThatCannotBeUsedBlocksNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("false"), 0o600); err != nil {
		t.Fatal(err)
	}
	doubling := `"d50":false`
	for i := range 50 {
		doubling += fmt.Sprintf(`,"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	}
	for _, keywords := range []string{
		`"type":"text"`,
		`"properties":{"a":{"pattern":"(?=a)"}}`,
		fmt.Sprintf(`"$ref":%q`, server.URL),
		fmt.Sprintf(`"$schema":%q`, server.URL),
		fmt.Sprintf(`"$ref":%q`, "file://"+file),
		`"$ref":"#"`,
		`"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}}`,
		`"$ref":"#/$defs/d0","$defs":{` + doubling + `}`,
		`"$dynamicRef":"#a","$dynamicAnchor":"a"`,
		`"properties":{"a":{"multipleOf":1e-999999999}}`,
	} {
		if err := checkArguments([]byte(`{"required":["absent"],`+keywords+`}`), []byte(`{"a":1}`)); err != nil {
			t.Errorf("%.80s: %v", keywords, err)
		}
	}
}
