package catalog

import (
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
)

func TestRevertUndoesOneOriginAlone(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		c := open(t, o)
		commit(t, c, tables("a", "orders"))
		commit(t, c, tables("a", "mistake"))
		commit(t, c, tables("b", "payments"))
		if got, err := c.Revert(t.Context(), "a", -1); err != nil || got.Revision != 4 || got.Entities != (Tally{Added: 1, Removed: 1}) {
			t.Fatalf("got %+v, %v", got, err)
		}
		expect(t, c, "orders", true)
		expect(t, c, "mistake", false)
		expect(t, c, "payments", true)
		if _, err := c.Revert(t.Context(), "a", 0); err != nil {
			t.Fatal(err)
		}
		expect(t, c, "orders", false)
		if _, err := c.Revert(t.Context(), "nobody", -1); err == nil {
			t.Error("an unknown origin was reverted")
		}
	})
}

func TestRetentionForgetsHistoryButNoFact(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		c, behind := open(t, o), open(t, o)
		for i, name := range []string{"first", "second", "third"} {
			if _, err := c.CommitAt(t.Context(), time.Now().AddDate(0, 0, i-10), tables("a", "kept", name)); err != nil {
				t.Fatal(err)
			}
			if i == 0 {
				expect(t, behind, "first", true)
			}
		}
		c.options.Retention = 24 * time.Hour
		commit(t, c, tables("b", "fresh"))
		for _, reader := range []*Catalog{behind, open(t, o)} {
			expect(t, reader, "first", false)
			for _, name := range []string{"kept", "third", "fresh"} {
				expect(t, reader, name, true)
			}
		}
		s := c.current.Load()
		if past, err := c.Rewind(t.Context(), s, 3); err != nil || past.Lookup("table:fresh") != graph.None {
			t.Errorf("revision 3: %v", err)
		}
		if _, err := c.Rewind(t.Context(), s, 2); err == nil {
			t.Error("revision 2 should be forgotten")
		}
		if err := c.Check(t.Context()); err != nil {
			t.Error(err)
		}
	})
}
