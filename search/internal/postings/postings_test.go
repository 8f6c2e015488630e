package postings

import (
	"slices"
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
	s, err := Open(dir, "1", func(why error) { t.Error(why) })
	must(t, err)
	var b Batch
	b.Put("a", []byte("note"), map[string]Terms{"f": Terms{}.Set("order", 5).Set("ordering", 1).Set("orderliness", 1)})
	b.Put("b", nil, map[string]Terms{"f": Terms{}.Set("order", 7)})
	must(t, s.Write(&b, ""))
	b.Delete("b")
	must(t, s.Write(&b, "second"))
	must(t, s.Close())

	s, err = Open(dir, "1", func(why error) { t.Error(why) })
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

	var discarded error
	s, err = Open(dir, "2", func(why error) { discarded = why })
	must(t, err)
	defer s.Close()
	snapshot, err = s.Snapshot()
	must(t, err)
	defer snapshot.Close()
	if discarded == nil || len(snapshot.Segments) > 0 {
		t.Errorf("another version kept %d segments", len(snapshot.Segments))
	}
}
