package compass_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func callCompass(w *ingesttest.World, method, body string) {
	w.T.Helper()
	p, _, err := ingest.ReadCompass(strings.NewReader(body), method)
	w.Push(p, err)
}

func TestMeteorsTablesJoinOthersInAnyOrder(t *testing.T) {
	const orders = "table:snowflake/shop.mart.orders"
	steps := []func(*ingesttest.World){
		func(w *ingesttest.World) { callCompass(w, "UpsertEntity", ingesttest.MeteorTable) },
		func(w *ingesttest.World) { callCompass(w, "UpsertEdge", ingesttest.MeteorEdge) },
		func(w *ingesttest.World) { w.Propose(ingesttest.HubRecords[0]) },
	}
	for first := range steps {
		w := ingesttest.NewWorld(t)
		for i := range steps {
			steps[(first+i)%len(steps)](w)
		}
		ingesttest.WantList(t, "columns", w.ColumnNames("urn:snowflake:prod:table:SHOP.ORDERS"), "AMOUNT", "note", "BUYER", "BUYER.ID")
		w.Has(orders, "rows", "12", "columns", "")
		if !slices.Contains(w.Impacted(orders), "urn:tableau:bi:workbook:7") {
			t.Errorf("it reaches %v", w.Impacted(orders))
		}
		w.UnchangedBy(func() { steps[0](w); steps[1](w) })
		if callCompass(w, "UpsertEntity", strings.Replace(ingesttest.MeteorTable, "prod", "staging", 1)); w.ID("urn:snowflake:staging:table:SHOP.ORDERS") == w.ID("urn:snowflake:prod:table:SHOP.ORDERS") {
			t.Error("two scopes are one table")
		}
	}
}

func TestMeteorsNames(t *testing.T) {
	for urn, want := range map[string]string{
		"urn:postgres:db:table:shop.orders":    "table:postgres/shop.public.orders",
		"urn:bigquery:p:table:p:mart.Orders":   "table:bigquery/p.mart.Orders",
		"urn:mariadb:db:table:shop.orders":     "table:mysql/shop.orders",
		"urn:redshift:c1:table:c1.shop.orders": "table:redshift/shop..orders",
		"urn:kafka:b1,b2:topic:orders.v1":      "topic:orders.v1",
		"urn:dbt:x:model:model.shop.orders":    "model.shop.orders",
		"urn:metabase:x:collection:1":          "urn:metabase:x:collection:1",
	} {
		w := ingesttest.NewWorld(t)
		if callCompass(w, "UpsertEntity", fmt.Sprintf(`{"urn":%q}`, urn)); w.Entity(w.ID(urn)).URN != want {
			t.Errorf("%s is %s, want %s", urn, w.Entity(w.ID(urn)).URN, want)
		}
	}
}

func TestCompassReplacesAndDeletes(t *testing.T) {
	const orders, group = "urn:postgres:db:table:shop.orders", "urn:kafka:k:consumer_group:g"
	w := ingesttest.NewWorld(t)
	callCompass(w, "UpsertEntity", `{"urn":"`+orders+`","description":"Old","properties":{"columns":[{"name":"a"},{"name":"b"}]}}`)
	callCompass(w, "UpsertEntity", `{"urn":"`+orders+`","properties":{"columns":[{"name":"b"}]}}`)
	ingesttest.WantList(t, "what is left", append(w.ColumnNames(orders), w.Entity(w.ID(orders)).Description), "b", "")
	callCompass(w, "UpsertEdge", `{"sourceUrn":"`+group+`","targetUrn":"urn:kafka:k:topic:t","type":"consumed_by"}`)
	callCompass(w, "UpsertEdge", `{"sourceUrn":"`+group+`","targetUrn":"`+orders+`","type":"generates"}`)
	if !slices.Contains(w.Impacted("topic:t"), "table:postgres/shop.public.orders") {
		t.Errorf("the topic reaches %v", w.Impacted("topic:t"))
	}
	callCompass(w, "DeleteEdge", `{"source_urn":"`+group+`","target_urn":"urn:kafka:k:topic:t","type":"consumed_by"}`)
	if callCompass(w, "DeleteEntity", `{"urn":"`+orders+`"}`); w.Asserts("compass") {
		t.Errorf("it still says %v", w.Asserted("compass"))
	}
}

func TestMeteorsFiles(t *testing.T) {
	line := `{"edges":[` + ingesttest.MeteorEdge + `],"entity":` + strings.ReplaceAll(ingesttest.MeteorTable, "\n", "") + "}\r\n\r\n"
	for name, text := range map[string]string{
		"out.ndjson": strings.Replace(line, "AMOUNT", "DROPPED", 1) + line,
		"out.yaml":   "- edges:\n    - source_urn: urn:tableau:bi:workbook:7\n      target_urn: urn:snowflake:prod:table:SHOP.ORDERS\n      type: derived_from\n  entity: " + strings.ReplaceAll(ingesttest.MeteorTable, "\n\t\t", ""),
	} {
		w := ingesttest.NewWorld(t)
		w.ImportFiles(ingesttest.Files{name: text})
		ingesttest.WantList(t, name, w.ColumnNames("table:orders"), "AMOUNT", "BUYER", "BUYER.ID")
		if w.Lookup("urn:tableau:bi:workbook:7") == graph.None || !slices.Contains(w.Impacted("table:orders"), "urn:tableau:bi:workbook:7") {
			t.Errorf("%s: it reaches %v", name, w.Impacted("table:orders"))
		}
	}
	_, err := ingest.Stream(t.Context(), strings.NewReader(line+`{"entity":{}}`), "out.ndjson", ingest.Options{})
	ingesttest.WantError(t, err, "out.ndjson:3", "urn is")
}
