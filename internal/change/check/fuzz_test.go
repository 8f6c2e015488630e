package check

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A saved list is refused by name, or is of whole tools.
func FuzzSavedTools(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a","inputSchema":{}}],"nextCursor":""}}`)
	f.Add("\ufeff" + `[{"name":"a","inputSchema":{}},{"inputSchema":1}]`)
	path := filepath.Join(f.TempDir(), "tools.json")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		tools, ok, err := SavedTools(path, false)
		if err != nil && !strings.HasPrefix(err.Error(), path) || (err != nil || !ok) && len(tools) > 0 {
			t.Fatalf("got %s, %v and %v", tools, ok, err)
		}
		for _, tool := range tools {
			if !json.Valid(tool) || tool[0] != '{' {
				t.Errorf("%s is no tool", tool)
			}
		}
	})
}
