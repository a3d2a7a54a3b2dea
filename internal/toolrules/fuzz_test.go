package toolrules

import (
	"regexp"
	"testing"
)

func FuzzARulesFileIsReadOrItsLineIsNamed(f *testing.F) {
	f.Add("defaults: {quorum: 2, timeout: 5m}\nrules:\n- allow: [Read, 'file_*']\n- ask: Bash\n  role: ops\n", `{"command":"ls"}`)
	form := regexp.MustCompile(`^(r\.yaml:[1-9]\d*: .+\n?)+$`)
	denialReason := parse(f, "rules:\n- deny: Bash").rules
	f.Fuzz(func(t *testing.T, file, arguments string) {
		rules, err := Parse("r.yaml", []byte(file))
		if err != nil {
			if !form.MatchString(err.Error()) {
				t.Fatalf("the error is not one line for each mistake: %q", err)
			}
			return
		}
		rules.rules = append(rules.rules, denialReason...)
		if v := rules.Judge(call("Bash", arguments)); v.Ruling != Deny {
			t.Fatalf("these rules get round a denial: %+v", v)
		}
	})
}
