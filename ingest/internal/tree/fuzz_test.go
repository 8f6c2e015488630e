package tree

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// A tree is safe to walk, its lines are in the file, and JSON can hold it.
func FuzzParse(f *testing.F) {
	f.Add("a: &x {b: [1, 0x1f, .inf, ~]}\nc:\n  <<: *x\n  ? [k]\n  : |\n    text\n---\n- *x")
	f.Add("{\"a\": [1e400, \"\\ud83d\", null],\n\"a\": true}")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) { // ReadText has checked
			return
		}
		docs, err := Parse([]byte(text))
		if err != nil {
			return
		}
		values := 0
		var walk func(n *Node, depth int)
		walk = func(n *Node, depth int) {
			if values++; depth > maxDepth || values > maxAliased+2*len(text)+2 || n.Line < 1 || n.Line > len(text)+1 || n.Kind == Map && len(n.Keys) != len(n.Values) {
				t.Fatalf("value %d, at depth %d, is %+v", values, depth, n)
			}
			for _, child := range n.Values {
				walk(child, depth+1)
			}
		}
		for _, doc := range docs {
			walk(doc, 0)
			if _, err := json.Marshal(doc.Property("")); err != nil {
				t.Error(err)
			}
		}
		if start := strings.TrimSpace(text); json.Valid([]byte(text)) && start[0] == '{' && !docs[0].Is(Map) {
			t.Errorf("an object became %+v", docs[0])
		}
	})
}
