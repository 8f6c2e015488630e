package postings

import (
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(b *Batch, key string, terms map[string]uint16) {
	for term, value := range terms {
		*b.Value(b.Term(term)) = value
	}
	b.EndField("f")
	b.Put(key, []byte("note"))
}

// This fails if the engine comes to keep the maps that fields lend it.
func TestEachDocumentKeepsItsOwnTerms(t *testing.T) {
	s, err := Open(t.TempDir()+"/index", "1", slog.New(slog.DiscardHandler))
	must(t, err)
	defer s.Close()
	const vocabulary = 40
	random, want := rand.New(rand.NewPCG(1, 1)), map[string]map[string]uint16{}
	var parts errgroup.Group
	for part := range 3 {
		var b Batch
		for i := range 200 {
			key := fmt.Sprint(part, "/", i)
			want[key] = map[string]uint16{}
			for range random.IntN(vocabulary) {
				want[key][fmt.Sprint(random.IntN(vocabulary))] = uint16(1 + random.IntN(MaxValue))
			}
			put(&b, key, want[key])
		}
		parts.Go(func() error { return s.WritePart(t.Context(), &b) })
	}
	must(t, parts.Wait())
	snapshot, err := s.Snapshot()
	must(t, err)
	defer snapshot.Close()
	got, f := map[string]map[string]uint16{}, snapshot.Field("f")
	for i, segment := range snapshot.Segments {
		keys := map[uint32]string{}
		must(t, segment.Documents(func(number int, key, _ []byte) {
			keys[uint32(number)], got[string(key)] = string(key), map[string]uint16{}
		}))
		for term := range vocabulary {
			for _, p := range f.Postings(nil, i, fmt.Sprint(term)) {
				got[keys[p.Number]][fmt.Sprint(term)] = uint16(p.Value)
			}
		}
	}
	if !maps.EqualFunc(got, want, maps.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatWasWrittenIsReadUnlessTheVersionChanged(t *testing.T) {
	dir := t.TempDir() + "/index"
	var logged strings.Builder
	log := slog.New(slog.NewTextHandler(&logged, nil))
	s, err := Open(dir, "1", log)
	must(t, err)
	var b Batch
	put(&b, "a", map[string]uint16{"order": 5, "ordering": 1, "orderliness": 1})
	put(&b, "b", map[string]uint16{"order": 7})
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

func TestPrefixesFollowWrites(t *testing.T) {
	s, err := Open("", "1", slog.New(slog.DiscardHandler))
	must(t, err)
	defer s.Close()
	// One head keeps gaining terms, and the other has one at a time.
	for i := range 2 * fewTerms {
		var b Batch
		kept, passing := fmt.Sprintf("order%03d", i), fmt.Sprint("users", i)
		put(&b, kept, map[string]uint16{kept: 1})
		must(t, s.Write(&b, ""))
		put(&b, "passing", map[string]uint16{passing: 1})
		must(t, s.Write(&b, ""))
		snapshot, err := s.Snapshot()
		must(t, err)
		f := snapshot.Field("f")
		if got := f.Prefixed(kept[:7], 1); len(got) != i%10+1 || !slices.Contains(got, kept) || len(f.Prefixed("order", 2)) > 0 {
			t.Fatalf("after %s was written, got %q", kept, got)
		}
		if got := f.Prefixed("user", 9); !slices.Contains(got, passing) || f.family("user").crowded {
			t.Fatalf("after %s was written, got %q", passing, got)
		}
		must(t, snapshot.Close())
	}
}
