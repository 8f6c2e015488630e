package tree

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest/internal/reader"
)

func TestYAMLAndJSONGiveOneTree(t *testing.T) {
	for _, text := range []string{
		"a: &x {n: 1.10, on: True}\n\nb:\n  <<: *x\n  s: [a/b, ~]\n",
		"\t{\"a\": {\"n\": 1.10, \"on\": true},\n\n\"b\": {\"n\": 1.10, \"on\": true,\n\n\t\"s\": [\"a\\/b\", null]}}",
	} {
		docs, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := json.Marshal(docs[0].Get("b").Property("b"))
		if line := docs[0].Get("b", "s").Line; string(got) != `{"n":1.10,"on":true,"s":["a/b",null]}` || line != 5 {
			t.Errorf("got %s at line %d", got, line)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb, tower := "a0: &a0 [x, x]\n", "a0: &a0 x\n"
	for i := 1; i < 300; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		tower += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i, i-1)
	}
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for i, c := range [][2]string{
		{bomb, "expand to more than"},
		{"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]", "expand to more than"},
		{tower, "nested more than 200"},
		{nested(300), "nested more than 200"},
		{"a: " + nested(20000), "nested more than 200"},
		{"a: &a [*a]", "cycle"},
		{strings.Repeat(" ", MaxBytes+1), "larger than 64 MB"},
	} {
		if _, err := Read(&reader.Input{Reader: strings.NewReader(c[0])}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("case %d: error is %v, want %q", i, err, c[1])
		}
	}
}

func TestAnAddressWithAQueryNeedsNoQuotesInBraces(t *testing.T) {
	const link = "https://example.com/p?a=1"
	if doc, err := ParseAsPython([]byte("meta: {link: " + link + "}")); err != nil || doc.Get("meta", "link").Value != link {
		t.Errorf("got %v, %v", doc, err)
	}
}

func TestAFaultIsAtItsOwnLineOrWhereTheQuoteOpens(t *testing.T) {
	for text, line := range map[string]int{"a: 1\nb: 2\n- c\n": 3, "a: 1\nb: \"x\nc: 3\n": 2, "a: 1\nb: [x,\n  y\nc: 3\n": 2} {
		_, err := Parse([]byte(text))
		if fault, ok := errors.AsType[*reader.Error](err); !ok || fault.Line != line {
			t.Errorf("%q gave %v, want line %d", text, err, line)
		}
	}
}
