package sqlparse

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// project is the compiled models of a dbt project and the columns of its tables.
type project struct {
	Queries []string
	Tables  map[string][]string
}

func adReporting(b *testing.B) project {
	decode := func(file string, into any) {
		data, err := os.ReadFile(testkit.Shared(b, "data", "dbt", "fivetran-ad-reporting-v7", file))
		if err == nil {
			err = json.Unmarshal(data, into)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	var manifest struct {
		Nodes map[string]struct {
			Kind string `json:"resource_type"`
			SQL  string `json:"compiled_code"`
		}
	}
	var catalog struct {
		Nodes, Sources map[string]struct {
			Metadata struct{ Database, Schema, Name string }
			Columns  map[string]struct{ Index int }
		}
	}
	decode("manifest.json", &manifest)
	decode("catalog.json", &catalog)
	p := project{Tables: map[string][]string{}}
	for _, n := range manifest.Nodes {
		if n.Kind == "model" {
			p.Queries = append(p.Queries, n.SQL)
		}
	}
	maps.Copy(catalog.Nodes, catalog.Sources)
	for _, t := range catalog.Nodes {
		name := Name{t.Metadata.Database, t.Metadata.Schema, t.Metadata.Name}
		p.Tables[name.String()] = slices.SortedFunc(maps.Keys(t.Columns), func(a, b string) int { return t.Columns[a].Index - t.Columns[b].Index })
	}
	return p
}

// BenchmarkAgainstSQLGlot traces every model of a real project, and has
// sqlglot, from the tests' Python environment, do the same.
func BenchmarkAgainstSQLGlot(b *testing.B) {
	p := adReporting(b)
	input, err := json.Marshal(p)
	if err != nil {
		b.Fatal(err)
	}
	python := exec.CommandContext(b.Context(), testkit.Python(b, "python"), "testdata/time_sqlglot.py")
	python.Stdin, python.Stderr = bytes.NewReader(input), os.Stderr
	var theirs float64
	if out, err := python.Output(); err != nil {
		b.Fatalf("%v; this benchmark needs `pip install sqlglot`", err)
	} else if _, err := fmt.Sscan(string(out), &theirs); err != nil {
		b.Fatal(err)
	}
	lookup := func(n Name) Relation { return Relation{Columns: p.Tables[n.String()]} }
	for b.Loop() {
		for _, sql := range p.Queries {
			if _, err := Trace(sql, Postgres, lookup); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(theirs, "sqlglot-s")
	b.ReportMetric(theirs/(b.Elapsed().Seconds()/float64(b.N)), "times-as-fast")
}
