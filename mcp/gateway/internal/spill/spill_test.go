package spill

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/catalog"
)

// Each store is opened twice, as by two processes.
func TestStores(t *testing.T) {
	for name, open := range map[string]func(t *testing.T, dir string) Store{
		"folder": func(_ *testing.T, dir string) Store { return Folder(dir) },
		"store": func(t *testing.T, dir string) Store {
			s, err := catalog.Open(t.Context(), catalog.Options{Dir: dir})
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { s.Close() })
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			notes := filepath.Join(dir, "notes.txt")
			if err := os.WriteFile(notes, nil, 0o600); err != nil {
				t.Fatal(err)
			}
			writer, reader := Spills{open(t, dir), 3, 100}, Spills{open(t, dir), 3, 100}
			ids := map[string]string{}
			keeps := func(want string, saves ...string) {
				t.Helper()
				for _, text := range saves {
					id, err := writer.Save(t.Context(), text)
					if err != nil {
						t.Fatal(err)
					}
					ids[text] = id
				}
				for text, id := range ids {
					got, err := reader.Load(t.Context(), id)
					if kept := strings.Contains(want, text[:1]); kept && got != text || !kept && (err == nil || !strings.Contains(err.Error(), "pruned")) {
						t.Errorf("keeping %s, %q loads as %q, %v", want, text, got, err)
					}
				}
			}
			keeps("acd", "a\x00\xff\r\n", "b", "c", "a\x00\xff\r\n", "d")
			keeps("f", strings.Repeat("e", 60), strings.Repeat("f", 60))
			if _, err := writer.Save(t.Context(), strings.Repeat("g", 101)); err == nil {
				t.Error("saved more than the cap")
			}
			if _, err := reader.Load(t.Context(), "notes"); err == nil {
				t.Error("loaded a file that is no spill")
			}
			if _, err := os.Stat(notes); err != nil {
				t.Error(err)
			}
		})
	}
}
