package query

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
)

// BenchmarkAnswers asks about a table that 2,000 views read, each with a view of its own.
func BenchmarkAnswers(b *testing.B) {
	var sql strings.Builder
	sql.WriteString("create table hub (id int, note text);\n")
	for i := range 2000 {
		fmt.Fprintf(&sql, "create view a%d as select %s as x from hub;\ncreate view b%d as select x from a%d;\n", i, []string{"id", "id", "id", "note"}[i%4], i, i)
	}
	e := engine(b, must(ingest.Stream(b.Context(), strings.NewReader(sql.String()), "schema.sql", ingest.Options{Origin: "schema"})).Batch)
	for _, c := range []struct{ name, tool, param, value string }{
		{"table", "impact", "urn", "hub"}, {"tableJSON", "impact", "urn", "hub"}, {"column", "impact", "urn", "hub#note"},
		{"context", "get_context", "urn", "hub"}, {"assemble", "assemble_context", "query", "why is `b7` stale"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if a := must(e.Ask(b.Context(), question(c.tool), map[string]any{c.param: c.value})); strings.HasSuffix(c.name, "JSON") {
					must(json.Marshal(a))
				} else {
					a.Markdown()
				}
			}
		})
	}
}
