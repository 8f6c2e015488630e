package dbt_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit"
)

// eachPublicProject tests, in a new world, each dbt project that has a file. The test is given that file's path.
func eachPublicProject(t *testing.T, file string, test func(t *testing.T, w *ingesttest.World, dir, path string)) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "data", "dbt"), "*", file))
	if len(paths) == 0 {
		t.Fatalf("found no project with a %s", file)
	}
	for _, path := range paths {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, ingesttest.NewWorld(t), dir, path) })
	}
}

func TestPublicProjects(t *testing.T) {
	eachPublicProject(t, "manifest.json", func(t *testing.T, w *ingesttest.World, dir, path string) {
		w.ImportPath(dir)
		for id := range w.All() {
			// One model names a table outside its project, without ref or source.
			if urn := w.Entity(id).URN; w.Placeholder(id) && !strings.Contains(urn, ".customers_hardcoded") {
				t.Errorf("an edge leads to %s, which nothing describes", urn)
			}
		}
		checkImpact(w, readJSON(t, path))
		checkCounts(w, filepath.Base(dir))
		if _, err := os.Stat(filepath.Join(dir, "catalog.json")); err == nil {
			checkColumns(w, readJSON(t, filepath.Join(dir, "catalog.json")))
		}
		again, err := ingest.Path(t.Context(), dir, ingest.Options{Graph: w.Graph})
		ingesttest.Must(t, err)
		if change, states := w.Plan(again.Imports[0].Batch, time.Time{}); !change.Empty() || len(states) > 0 {
			t.Errorf("a second import plans %+v and %+v", change, states)
		}
	})
}

func readJSON(t testing.TB, path string) gjson.Result {
	data, err := os.ReadFile(path)
	ingesttest.Must(t, err)
	return gjson.ParseBytes(data)
}

// checkImpact compares each node's downstream walk with its descendants by
// parent_map, after merging the nodes that are one table.
func checkImpact(w *ingesttest.World, manifest gjson.Result) {
	tables := map[string]string{}
	for _, section := range []string{"nodes", "sources"} {
		for id, n := range manifest.Get(section).Map() {
			if slices.Contains([]string{"model", "seed", "snapshot", "source"}, n.Get("resource_type").Str) && n.Get("config.materialized").Str != "ephemeral" {
				tables[id] = strings.ToLower(n.Get("database").Str + "." + n.Get("schema").Str + "." + cmp.Or(n.Get("identifier").Str, n.Get("alias").Str))
			}
		}
	}
	children, keys := map[string][]string{}, map[graph.ID]string{}
	key := func(id string) string {
		k := cmp.Or(tables[id], id)
		if other, ok := keys[w.ID(id)]; ok && other != k {
			w.T.Errorf("%s and %s were merged", k, other)
		}
		keys[w.ID(id)] = k
		return k
	}
	for id, parents := range manifest.Get("parent_map").Map() {
		child := key(id)
		for _, parent := range parents.Array() {
			children[key(parent.Str)] = append(children[key(parent.Str)], child)
		}
	}
	for id, start := range keys {
		want := map[string]bool{start: true}
		for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
			for _, child := range children[queue[0]] {
				if !want[child] {
					want[child], queue = true, append(queue, child)
				}
			}
		}
		var got []string
		reach := w.Walk(graph.Walk{
			From: []graph.ID{id}, Direction: graph.Downstream, Depth: 100,
			Step: func(_, to graph.ID) bool { return w.Type(to) != "column" },
		})
		for _, reached := range slices.Concat(reach.Levels...) {
			got = append(got, cmp.Or(keys[reached], w.Entity(reached).URN))
		}
		slices.Sort(got)
		ingesttest.WantList(w.T, "impact of "+start, got, slices.Sorted(maps.Keys(want))...)
	}
}

// checkCounts compares the unique_ids in the graph with the counts that were published with the data.
func checkCounts(w *ingesttest.World, project string) {
	sources, err := os.ReadFile(testkit.Shared(w.T, "data", "SOURCES.md"))
	ingesttest.Must(w.T, err)
	_, section, _ := strings.Cut(string(sources), "### dbt/"+project+"\n")
	published := regexp.MustCompile(`- manifest.json: .*`).FindString(section)
	counts := map[string]int{}
	for id := range w.All() {
		e := w.Entity(id)
		for _, alias := range e.Aliases {
			unversioned := slices.Contains(e.Aliases, alias+".v"+e.Properties.Get("version"))
			if kind, _, _ := strings.Cut(alias, "."); !strings.Contains(alias, "/") && !unversioned && e.Properties.Get("disabled") == "" {
				counts[kind]++
			}
		}
		if e.Properties.Get("resource_type") == "model" && e.Properties.Get("compiled_sql") != "" {
			counts["compiled_model"]++
		}
	}
	for _, kind := range strings.Fields("model seed snapshot analysis operation test source exposure metric semantic_model saved_query unit_test compiled_model") {
		want := "0"
		if m := regexp.MustCompile(` ` + strings.TrimSuffix(kind, "y") + `(?:s|ies)? (\d+)`).FindStringSubmatch(published); m != nil {
			want = m[1]
		}
		ingesttest.WantList(w.T, kind, []string{fmt.Sprint(counts[kind])}, want)
	}
}

func checkColumns(w *ingesttest.World, catalog gjson.Result) {
	for _, section := range []string{"nodes", "sources"} {
		for id, table := range catalog.Get(section).Map() {
			for name, column := range table.Get("columns").Map() {
				if w.Lookup(id) != graph.None { // a catalog can be older than its manifest
					w.Has(id+"#"+name, "data_type", column.Get("type").Str)
				}
			}
		}
	}
}

// BenchmarkLargeManifest reads a 200 MB manifest made of renamed copies of a real one.
func BenchmarkLargeManifest(b *testing.B) {
	var sections map[string]json.RawMessage
	ingesttest.Must(b, json.Unmarshal([]byte(readJSON(b, testkit.Shared(b, "data", "dbt", "fivetran-ad-reporting-v7", "manifest.json")).Raw), &sections))
	f, err := os.Create(filepath.Join(b.TempDir(), "manifest.json"))
	ingesttest.Must(b, err)
	fmt.Fprintf(f, `{"metadata":%s`, sections["metadata"])
	for _, name := range []string{"nodes", "sources", "macros", "parent_map"} {
		members, separator := string(sections[name][1:len(sections[name])-1]), fmt.Sprintf(",%q:{", name)
		for i := range 54 {
			var renames []string
			for _, prefix := range []string{`"model.`, `"seed.`, `"test.`, `"source.`, `"macro.`, `"schema": "`} {
				renames = append(renames, prefix, fmt.Sprint(prefix, "c", i))
			}
			fmt.Fprint(f, separator, strings.NewReplacer(renames...).Replace(members))
			separator = ","
		}
		fmt.Fprint(f, "}")
	}
	fmt.Fprint(f, "}")
	info, err := f.Stat()
	ingesttest.Must(b, cmp.Or(err, f.Close()))
	b.SetBytes(info.Size())
	b.ReportAllocs()
	for b.Loop() {
		r, err := ingest.Path(b.Context(), f.Name(), ingest.Options{})
		ingesttest.Must(b, err)
		ingesttest.Must(b, r.Imports[0].Err)
		b.ReportMetric(float64(len(r.Imports[0].Batch.Entities)), "entities")
	}
}
