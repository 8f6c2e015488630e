package ingesttest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
)

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError checks that an error has each of some texts.
func WantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error is %v, want one with %q", err, part)
		}
	}
}

// WantList checks a list and its order.
func WantList(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func warningsOf(r ingest.Result) (text string) {
	for _, imp := range r.Imports {
		text += strings.Join(append(imp.Warnings, ""), "\n")
	}
	return text
}

// WantWarnings checks that an import's warnings have each of some texts.
func WantWarnings(t *testing.T, r ingest.Result, parts ...string) {
	t.Helper()
	WantError(t, fmt.Errorf("%s", warningsOf(r)), parts...)
}

// Has checks an entity's properties, given as keys and values.
func (w *World) Has(name string, pairs ...string) {
	w.T.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := w.Entity(w.ID(name)).Properties.Get(pair[0]); got != pair[1] {
			w.T.Errorf("%s has %s %q, want %q", name, pair[0], got, pair[1])
		}
	}
}

// Same checks that some names mean one entity.
func (w *World) Same(names ...string) {
	w.T.Helper()
	for _, name := range names[1:] {
		if w.Lookup(name) != w.ID(names[0]) {
			w.T.Errorf("%s is not %s", name, names[0])
		}
	}
}

// Cites checks where an entity is defined, as "path:line".
func (w *World) Cites(name string, want ...string) {
	w.T.Helper()
	WantList(w.T, "the sites of "+name, texts(w.Sites(w.ID(name))), want...)
}

// CitesBetween checks where one entity uses another.
func (w *World) CitesBetween(a, b string, want ...string) {
	w.T.Helper()
	WantList(w.T, "the sites between "+a+" and "+b, texts(w.SitesBetween(w.Lookup(a), w.Lookup(b))), want...)
}
