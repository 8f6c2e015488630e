package export_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog/export"
)

func shop() *graph.Graph {
	return graph.New(graph.Rules{}).With(time.Now(), graph.Batch{Origin: "shop", Records: graph.Records{
		Entities: []graph.Entity{
			{URN: "table:postgres/shop.public.orders", Type: "table", Name: "orders", Source: "dbt", Aliases: []string{"model.shop.orders"},
				Properties: `{"rows":9007199254740993,"tags":["pii","core","pii"]}`},
			{URN: "table:orders", Description: "One row an <order>,\n\"paid\" & not"},
			{URN: "model.shop.orders#ID", Type: "column", Name: "ID"},
		},
		Edges: []graph.Edge{
			{Source: "table:orders", Target: "team:data eng", Type: "owned_by"},
			{Source: "model.shop.orders", Target: "team:data eng", Type: "owned_by"},
			{Source: "raw", Target: "table:orders#id", Type: "feeds", Properties: `{"inferred":true}`},
		},
		Documents: []graph.Document{{Entity: "model.shop.orders", Title: "Runbook", Body: "Rerun it."}},
	}})
}

type format func(io.Writer, *graph.Graph) error

func written(t interface{ Fatal(...any) }, write format, g *graph.Graph) string {
	var out strings.Builder
	if err := write(&out, g); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestJSONLines(t *testing.T) {
	want := `{"kind":"entity","urn":"table:postgres/shop.public.orders","type":"table","name":"orders","description":"One row an <order>,\n\"paid\" & not","source":"dbt","aliases":["model.shop.orders","table:orders"],"properties":{"rows":9007199254740993,"tags":["pii","core","pii"]}}
{"kind":"entity","urn":"table:postgres/shop.public.orders#ID","type":"column","name":"ID","description":"","source":"","aliases":[],"properties":{}}
{"kind":"edge","source_urn":"raw","target_urn":"table:postgres/shop.public.orders#ID","type":"feeds","properties":{"inferred":true}}
{"kind":"edge","source_urn":"table:postgres/shop.public.orders","target_urn":"team:data eng","type":"owned_by","properties":{}}
{"kind":"document","entity_urn":"table:postgres/shop.public.orders","title":"Runbook","body":"Rerun it.","source":"","source_id":""}
`
	if diff := cmp.Diff(want, written(t, export.JSONLines, shop())); diff != "" {
		t.Error(diff)
	}
}

func TestNQuads(t *testing.T) {
	want := strings.ReplaceAll(`<sextant:entity/raw> <sextant:edge/feeds> <ORDERS#ID> .
<ORDERS#ID> <sextant:field/name> "ID" .
<ORDERS#ID> <sextant:field/type> "column" .
<ORDERS> <sextant:edge/owned_by> <team:data%20eng> .
<ORDERS> <sextant:field/alias> "model.shop.orders" .
<ORDERS> <sextant:field/alias> "table:orders" .
<ORDERS> <sextant:field/description> "One row an <order>,\n\"paid\" & not" .
<ORDERS> <sextant:field/name> "orders" .
<ORDERS> <sextant:field/source> "dbt" .
<ORDERS> <sextant:field/type> "table" .
<ORDERS> <sextant:property/rows> "9007199254740993" .
<ORDERS> <sextant:property/tags> "core" .
<ORDERS> <sextant:property/tags> "pii" .
`, "ORDERS", "table:postgres/shop.public.orders")
	if diff := cmp.Diff(want, written(t, export.NQuads, shop())); diff != "" {
		t.Error(diff)
	}
}

func TestFailedWriteIsReported(t *testing.T) {
	for name, write := range map[string]format{"jsonl": export.JSONLines, "nquads": export.NQuads} {
		r, w := io.Pipe()
		r.Close()
		if err := write(w, shop()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v, want a closed pipe", name, err)
		}
	}
}
