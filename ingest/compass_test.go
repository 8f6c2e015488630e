package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

const (
	meteorTable = `{"urn":"urn:snowflake:prod:table:SHOP.ORDERS","type":"table","name":"ORDERS","source":"Snowflake",
		"properties":{"rows":12,"columns":[{"name":"AMOUNT","data_type":"NUMBER","is_nullable":false},{"name":"BUYER","columns":[{"name":"ID"}]}]}}`
	meteorEdge = `{"source_urn":"urn:tableau:bi:workbook:7","target_urn":"urn:snowflake:acme.example.com:443:table:SHOP.ORDERS","type":"derived_from"}`
)

func (w *world) compass(method, body string) {
	w.t.Helper()
	p, _, err := ingest.ReadCompass(strings.NewReader(body), method)
	w.push(p, err)
}

func TestMeteorsTablesJoinOthersInAnyOrder(t *testing.T) {
	const orders = "table:snowflake/shop.mart.orders"
	steps := []func(*world){
		func(w *world) { w.compass("UpsertEntity", meteorTable) },
		func(w *world) { w.compass("UpsertEdge", meteorEdge) },
		func(w *world) { w.propose(hubRecords[0]) },
	}
	for first := range steps {
		w := newWorld(t)
		for i := range steps {
			steps[(first+i)%len(steps)](w)
		}
		wantList(t, "columns", w.columns("urn:snowflake:prod:table:SHOP.ORDERS"), "AMOUNT", "note", "BUYER", "BUYER.ID")
		w.has(orders, "rows", "12", "columns", "")
		if !slices.Contains(w.impacted(orders), "urn:tableau:bi:workbook:7") {
			t.Errorf("it reaches %v", w.impacted(orders))
		}
		w.unchangedBy(func() { steps[0](w); steps[1](w) })
		if w.compass("UpsertEntity", strings.Replace(meteorTable, "prod", "staging", 1)); w.id("urn:snowflake:staging:table:SHOP.ORDERS") == w.id("urn:snowflake:prod:table:SHOP.ORDERS") {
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
		w := newWorld(t)
		if w.compass("UpsertEntity", fmt.Sprintf(`{"urn":%q}`, urn)); w.Entity(w.id(urn)).URN != want {
			t.Errorf("%s is %s, want %s", urn, w.Entity(w.id(urn)).URN, want)
		}
	}
}

func TestCompassReplacesAndDeletes(t *testing.T) {
	const orders, group = "urn:postgres:db:table:shop.orders", "urn:kafka:k:consumer_group:g"
	w := newWorld(t)
	w.compass("UpsertEntity", `{"urn":"`+orders+`","description":"Old","properties":{"columns":[{"name":"a"},{"name":"b"}]}}`)
	w.compass("UpsertEntity", `{"urn":"`+orders+`","properties":{"columns":[{"name":"b"}]}}`)
	wantList(t, "what is left", append(w.columns(orders), w.Entity(w.id(orders)).Description), "b", "")
	w.compass("UpsertEdge", `{"sourceUrn":"`+group+`","targetUrn":"urn:kafka:k:topic:t","type":"consumed_by"}`)
	w.compass("UpsertEdge", `{"sourceUrn":"`+group+`","targetUrn":"`+orders+`","type":"generates"}`)
	if !slices.Contains(w.impacted("topic:t"), "table:postgres/shop.public.orders") {
		t.Errorf("the topic reaches %v", w.impacted("topic:t"))
	}
	w.compass("DeleteEdge", `{"source_urn":"`+group+`","target_urn":"urn:kafka:k:topic:t","type":"consumed_by"}`)
	if w.compass("DeleteEntity", `{"urn":"`+orders+`"}`); w.Asserts("compass") {
		t.Errorf("it still says %v", w.Asserted("compass"))
	}
}

func TestMeteorsFiles(t *testing.T) {
	line := `{"edges":[` + meteorEdge + `],"entity":` + strings.ReplaceAll(meteorTable, "\n", "") + "}\r\n\r\n"
	for name, text := range map[string]string{
		"out.ndjson": strings.Replace(line, "AMOUNT", "DROPPED", 1) + line,
		"out.yaml":   "- edges:\n    - source_urn: urn:tableau:bi:workbook:7\n      target_urn: urn:snowflake:prod:table:SHOP.ORDERS\n      type: derived_from\n  entity: " + strings.ReplaceAll(meteorTable, "\n\t\t", ""),
	} {
		w := newWorld(t)
		w.importFiles(files{name: text})
		wantList(t, name, w.columns("table:orders"), "AMOUNT", "BUYER", "BUYER.ID")
		if w.Lookup("urn:tableau:bi:workbook:7") == graph.None || !slices.Contains(w.impacted("table:orders"), "urn:tableau:bi:workbook:7") {
			t.Errorf("%s: it reaches %v", name, w.impacted("table:orders"))
		}
	}
	_, err := ingest.Stream(t.Context(), strings.NewReader(line+`{"entity":{}}`), "out.ndjson", ingest.Options{})
	wantError(t, err, "out.ndjson:3", "urn is")
}
