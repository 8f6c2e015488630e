package graph

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzIRI(f *testing.F) {
	for _, seed := range []string{"table:pg/a.b#c#d", "sextant:edge/x", "a b%zz<\xff", "http://a:b", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, urn string) {
		iri := EntityIRI(urn)
		prefix, name, ok := parseIRI(iri)
		if !ok || prefix != entityPrefix || name != urn || strings.ContainsAny(string(iri), "<>\"{}|^`\\ \n") {
			t.Errorf("%s reads back as %q under %s", iri, name, prefix)
		}
	})
}

// Properties mean what their JSON did, and have one spelling.
func FuzzProperties(f *testing.F) {
	f.Add(`{"b": 9007199254740993, "a": {"z": [null]}, "\u00e9\n": "<", "b": 1e400}`)
	decode := func(text string) (members map[string]any, err error) {
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber()
		err = d.Decode(&members)
		return members, err
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p, again Properties
		if json.Unmarshal([]byte(text), &p) != nil || p == "" || !utf8.ValidString(text) || strings.Contains(strings.ToLower(text), `\ud`) {
			return // decoders differ on what half a surrogate pair stands for
		}
		want, _ := decode(text)
		got, err := decode(string(p))
		if err != nil || !reflect.DeepEqual(got, want) || json.Unmarshal([]byte(p), &again) != nil || again != p {
			t.Errorf("got %s, then %s: %v", p, again, err)
		}
	})
}
