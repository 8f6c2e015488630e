package jsonc

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func parse(t rapid.TB, text string) *File {
	t.Helper()
	f, err := Parse("f.json", []byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return f
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":    "f.json:3:1: invalid character",
		"{\n\"a\": [1,\n":           "f.json:3:1: parsing value: unexpected EOF",
		"// list\n[]":               "f.json:2: settings must be a JSON object",
		strings.Repeat("[", 50_000): "f.json is nested more than",
	} {
		if _, err := Parse("f.json", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.20q gave %v, want %s", text, err, want)
		}
	}
}

func TestMembersAsPeopleSaveThem(t *testing.T) {
	want := []Member{{"a", json.RawMessage(`[1,2]`), 2}}
	for _, text := range []string{
		"{\n\"a\": [1, /* and */ 2,], // last\n} // end",
		"\ufeff{\r\n\"a\": [1,2]\r\n}",
		"\xff\xfe{\x00\n\x00\"\x00a\x00\"\x00:\x00[\x001\x00,\x002\x00]\x00}\x00", // PowerShell's >
	} {
		got, err := parse(t, text).Members()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v %s", text, err, diff)
		}
	}
}

func TestSetKeepsTheRest(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"empty file", "", "{\n  \"s\": {\n    \"x\": 1\n  }\n}\n"},
		{"null object", `{"s": null}`, "{\"s\": {\n    \"x\": 1\n  }}\n"},
		{
			"comments stay with their lines",
			"// top\n{\n\t\"s\": {\n\t\t\"a\": 0 // why\n\t\t// more\n\t}\n}\n",
			"// top\n{\n\t\"s\": {\n\t\t\"a\": 0, // why\n\t\t// more\n\t\t\"x\": 1\n\t}\n}\n",
		},
		{
			"trailing commas and CRLF",
			"{\r\n    \"a\": 0,\r\n}\r\n",
			"{\r\n    \"a\": 0,\r\n    \"s\": {\r\n        \"x\": 1\r\n    },\r\n}\r\n",
		},
		{"replaces in place", "{\"s\": {\"x\": /* n */ 2, \"y\": 9007199254740993}}\n", "{\"s\": {\"x\": /* n */ 1, \"y\": 9007199254740993}}\n"},
	} {
		f := parse(t, c.before)
		if err := f.Set(1, "s", "x"); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.after, string(f.Bytes())); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
}

func TestSetRefusesToReplaceWhatIsNoObject(t *testing.T) {
	err := parse(t, "{\n\"s\": []}").Set(1, "s", "x")
	if err == nil || err.Error() != `f.json:2: "s" must be a JSON object` {
		t.Errorf("got %v", err)
	}
}

// Whatever the layout, edits give a file that parses to what a map would hold,
// with the comments between members still in it.
func TestEditsAgreeWithAMap(t *testing.T) {
	space := rapid.SampledFrom([]string{"", " ", "\n", "\n  ", "\r\n\t", " // note\n", "/* note */", "\n // note\n "})
	keys := []string{"a", "b", "c", "d"}
	rapid.Check(t, func(t *rapid.T) {
		model := map[string]string{}
		var members []string
		for _, key := range keys[:rapid.IntRange(0, 3).Draw(t, "members")] {
			model[key] = "0"
			members = append(members, space.Draw(t, "before")+`"`+key+`": 0`)
		}
		text := "{" + strings.Join(members, ",")
		if len(members) > 0 && rapid.Bool().Draw(t, "comma") {
			text += ","
		}
		text += space.Draw(t, "after") + "}"
		f := parse(t, text)
		for range rapid.IntRange(1, 5).Draw(t, "edits") {
			key, err := rapid.SampledFrom(keys).Draw(t, "key"), error(nil)
			if rapid.Bool().Draw(t, "set") {
				model[key], err = "[1]", f.Set([]int{1}, key)
			} else {
				delete(model, key)
				err = f.Remove(key)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		after := string(f.Bytes())
		read, _ := parse(t, after).Members()
		got := map[string]string{}
		for _, m := range read {
			got[m.Name] = string(m.Value)
		}
		if !cmp.Equal(got, model) || strings.Count(after, "note") != strings.Count(text, "note") {
			t.Fatalf("%q became %q, want %v", text, after, model)
		}
	})
}
