package postings

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatWasWrittenIsReadUnlessTheVersionChanged(t *testing.T) {
	dir := t.TempDir() + "/index"
	var logged strings.Builder
	log := slog.New(slog.NewTextHandler(&logged, nil))
	s, err := Open(dir, "1", log)
	must(t, err)
	var b Batch
	b.Put("a", []byte("note"), map[string]Terms{"f": Terms{}.Set("order", 5).Set("ordering", 1).Set("orderliness", 1)})
	b.Put("b", nil, map[string]Terms{"f": Terms{}.Set("order", 7)})
	must(t, s.Write(&b, ""))
	b.Delete("b")
	must(t, s.Write(&b, "second"))
	must(t, s.Close())

	s, err = Open(dir, "1", log)
	must(t, err)
	snapshot, err := s.Snapshot()
	must(t, err)
	f := snapshot.Field("f")
	var values []uint32
	for i, segment := range snapshot.Segments {
		for _, p := range f.Postings(nil, i, "order") {
			if !slices.Contains(segment.Deleted(), p.Number) {
				values = append(values, p.Value)
			}
		}
	}
	if !slices.Equal(values, []uint32{5}) || f.Count("order") != 1 || snapshot.Stamp() != "second" {
		t.Errorf("got postings %v, count %d and stamp %q", values, f.Count("order"), snapshot.Stamp())
	}
	if got := append(f.Prefixed("order", 3), f.Near("odrer", 1)...); !slices.Equal(got, []string{"order", "ordering", "order"}) {
		t.Errorf("got terms %q", got)
	}
	must(t, f.Err)
	must(t, snapshot.Close())
	must(t, s.Close())

	s, err = Open(dir, "2", log)
	must(t, err)
	defer s.Close()
	snapshot, err = s.Snapshot()
	must(t, err)
	defer snapshot.Close()
	if strings.Count(logged.String(), "rebuilding") != 1 || len(snapshot.Segments) > 0 {
		t.Errorf("another version kept %d segments", len(snapshot.Segments))
	}
}

func TestPrefixesGoWithTheirSegments(t *testing.T) {
	s, err := Open("", "1", slog.New(slog.DiscardHandler))
	must(t, err)
	defer s.Close()
	for range 3 * forgetEvery {
		var b Batch
		b.Put("a", nil, map[string]Terms{"f": Terms{}.Set("order", 1)})
		must(t, s.Write(&b, ""))
		snapshot, err := s.Snapshot()
		must(t, err)
		snapshot.Field("f").Prefixed("ord", 2)
		must(t, snapshot.Close())
	}
	if n := s.prefixes.Len(); n != 1 {
		t.Errorf("%d lists are remembered, for one segment", n)
	}
}
