package sources

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/checkout"
)

func entity(urn string) string { return fmt.Sprintf(`{"kind":"entity","urn":%q}`+"\n", urn) }

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// watching starts a watcher, and returns a function that waits for the graph to hold just some entities.
func watching(t *testing.T, data, path string) (await func(urns ...string), stop func()) {
	c, err := catalog.Open(t.Context(), catalog.Options{Dir: data})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { Watch(ctx, c, data, path, slog.New(slog.DiscardHandler)) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(func() { stop(); c.Close() })
	return func(want ...string) {
		t.Helper()
		var got []string
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			g, err := c.Graph(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			got = nil
			for id := range g.All() {
				got = append(got, g.Entity(id).URN)
			}
			if slices.Sort(got); slices.Equal(got, want) {
				return
			}
		}
		t.Fatalf("the graph has %v, want %v", got, want)
	}, stop
}

func TestWatchFollowsAFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a, b := filepath.Join(dir, "a.jsonl"), filepath.Join(dir, "new", "deep", "b.jsonl")
	write(t, a, entity("job:a"))
	await, _ := watching(t, t.TempDir(), dir)
	await("job:a")

	write(t, a, entity("job:a2")+`{"kind":"ent`) // half written
	write(t, b, entity("job:b"))
	await("job:a", "job:b")
	write(t, a, entity("job:a2"))
	await("job:a2", "job:b")

	if err := os.RemoveAll(filepath.Join(dir, "new")); err != nil {
		t.Fatal(err)
	}
	await("job:a2")
	if err := os.Remove(a); err != nil {
		t.Fatal(err)
	}
	await()
}

func TestAnotherWatcherTakesOverAFile(t *testing.T) {
	t.Parallel()
	data, file := t.TempDir(), filepath.Join(t.TempDir(), "a.jsonl")
	write(t, file, entity("job:first"))
	await, stop := watching(t, data, file)
	await("job:first")
	await, _ = watching(t, data, file)
	stop()
	write(t, file+".new", entity("job:second")) // as editors save
	if err := os.Rename(file+".new", file); err != nil {
		t.Fatal(err)
	}
	await("job:second")
}

func TestAMissingFolderRemovesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "drive")
	write(t, filepath.Join(dir, "a.jsonl"), entity("job:a"))
	c, err := catalog.Open(t.Context(), catalog.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	for _, wantErr := range []bool{false, true} {
		s, err := c.Snapshot(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := c.Commit(t.Context(), Read(t.Context(), s, checkout.Request{Path: dir, Options: c.OptionsFor(s, "")}).Imports...); (err != nil) != wantErr {
			t.Fatalf("got %v", err)
		}
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
	if g, err := c.Graph(t.Context()); err != nil || g.Counts().Entities != 1 {
		t.Errorf("got %v, %v", g.Counts(), err)
	}
}

// importer returns a catalog, and a function that imports a folder into it.
func importer(t *testing.T, dir string) (*catalog.Catalog, func() []ingest.Import) {
	c, err := catalog.Open(t.Context(), catalog.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c, func() []ingest.Import {
		t.Helper()
		s, err := c.Snapshot(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		imports := Read(t.Context(), s, checkout.Request{Path: dir, Options: c.OptionsFor(s, "")}).Imports
		if _, err := c.Commit(t.Context(), imports...); err != nil {
			t.Fatal(err)
		}
		return imports
	}
}

func manifest(project string) string {
	return fmt.Sprintf(`{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/manifest/v12.json","project_name":%q,"adapter_type":"postgres"},
"nodes":{"model.%[1]s.a":{"unique_id":"model.%[1]s.a","resource_type":"model","package_name":%[1]q,"name":"a","alias":"a","database":"db","schema":"s",
"original_file_path":"models/a.sql"}},"parent_map":{}}`, project)
}

func TestADeletedProjectLeavesNoOwnedPlaceholders(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "target", "manifest.json")
	write(t, file, manifest("shop"))
	write(t, filepath.Join(dir, "dbt_project.yml"), "name: shop\n")
	write(t, filepath.Join(dir, "CODEOWNERS"), "/models/ @acme/data\n")
	c, run := importer(t, dir)
	for _, want := range []int{2, 0} {
		run()
		if g, err := c.Graph(t.Context()); err != nil || g.Counts().Entities != want {
			t.Fatalf("got %v, %v; want %d entities", g.Counts(), err, want)
		}
		if err := os.RemoveAll(file); err != nil {
			t.Fatal(err)
		}
	}
}

func TestARenamedProjectLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	c, run := importer(t, dir)
	for _, project := range []string{"shop", "store"} {
		write(t, filepath.Join(dir, "manifest.json"), manifest(project))
		run()
		if g, err := c.Graph(t.Context()); err != nil || !slices.Equal(g.Origins(), []string{"dbt:" + project}) {
			t.Errorf("as %s, the origins are %v, %v", project, g.Origins(), err)
		}
	}
}

func TestBrokenMigrationsKeepTheirFactsWhenTheFirstIsDeleted(t *testing.T) {
	dir := t.TempDir()
	first, second := filepath.Join(dir, "db", "001_a.sql"), filepath.Join(dir, "db", "002_b.sql")
	write(t, first, "CREATE TABLE a (id int);")
	write(t, second, "CREATE TABLE b (id int);")
	c, run := importer(t, dir)
	run()
	if err := os.Remove(first); err != nil {
		t.Fatal(err)
	}
	write(t, second, "CREATE TABLE a (id int); CREATE TABLE b (id") // squashed, and half written
	s, err := c.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if imports := Read(t.Context(), s, checkout.Request{Path: dir, Options: c.OptionsFor(s, "")}).Imports; imports[0].Unread == nil || slices.ContainsFunc(imports, func(im ingest.Import) bool { return im.Format == ingest.Deleted }) {
		t.Errorf("got %+v, want only a gap", imports)
	}
}

func event(minute int, kind, job string) string {
	return fmt.Sprintf(`{"eventTime":"2026-01-05T00:%02d:00Z","eventType":%q,"run":{"runId":"1"},"job":{"namespace":"air","name":%q}}`, minute, kind, job)
}

func TestWatchFollowsFilesOfEvents(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, second := filepath.Join(dir, "1.json"), filepath.Join(dir, "2.json")
	write(t, first, event(0, "START", "a")+event(0, "START", "b"))
	write(t, second, event(1, "COMPLETE", "a"))
	await, _ := watching(t, t.TempDir(), dir)
	await("job:air/a", "job:air/b")
	write(t, first, event(0, "START", "c"))
	await("job:air/a", "job:air/c")
	if err := os.Remove(second); err != nil {
		t.Fatal(err)
	}
	await("job:air/c")
}

func TestEveryWriteIsFollowedByWhatDependsOnIt(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	note, schema := filepath.Join(dir, "note.md"), filepath.Join(dir, "schema.sql")
	write(t, note, "# First\n\nText.")
	write(t, schema, "CREATE TABLE public.orders (id serial);")
	write(t, filepath.Join(dir, "CODEOWNERS"), "*.sql @acme/data\n")
	c, run := importer(t, dir)
	run()
	write(t, note, "# Second\n\nAfter nightly_load, look at public.orders.")
	run()
	// then checks the titles of all documents, and the number of edges.
	then := func(step string, err error, titles string, edges int) {
		t.Helper()
		g, readErr := c.Graph(ctx)
		if err != nil || readErr != nil {
			t.Fatal(step, err, readErr)
		}
		var got string
		for id := range g.All() {
			for _, d := range g.Documents(id) {
				got += d.Title[:1]
			}
		}
		if got != titles || g.Counts().Edges != edges {
			t.Fatalf("after %s: documents %q and %d edges, want %q and %d", step, got, g.Counts().Edges, titles, edges)
		}
	}
	then("the import", nil, "SS", 3) // contains, owned_by, documents
	events, err := c.ReadEvents(strings.NewReader(event(0, "START", "nightly_load")), "body")
	if err == nil {
		_, err = c.Commit(ctx, events.Import)
	}
	then("an event", err, "SSS", 4)
	_, err = c.Commit(ctx, ingest.Import{Batch: graph.Batch{Origin: schema}})
	then("a removal", err, "SS", 1)
	_, err = c.Revert(ctx, schema, -1)
	then("undoing it", err, "SSS", 4)
	_, err = c.Revert(ctx, note, -1)
	then("undoing the note's import, not its relinking", err, "F", 2)
}
