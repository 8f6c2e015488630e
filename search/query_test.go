package search

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

func TestFiltersAndPages(t *testing.T) {
	g := with(shop(), numbered("bulk", 500), graph.Batch{Origin: "db", Records: graph.Records{Entities: []graph.Entity{
		{URN: "table:stg_orders", Source: "postgres"}, {URN: "job:orders", Type: "job", Name: "copy", Description: "Copies orders."}}}})
	x := open(t, "", Options{}, g, "")
	all := find(t, x, Query{Text: "orders", Size: 1000})
	if want := map[string]int{"table": 503, "job": 1}; all.Total != 504 || len(all.Hits) != 504 || !reflect.DeepEqual(all.Types, want) {
		t.Errorf("got %d of %d matches, %v", len(all.Hits), all.Total, all.Types)
	}
	var paged []Hit
	for offset := 0; offset < 600; offset += 70 {
		paged = append(paged, find(t, x, Query{Text: "orders", Size: 70, Offset: offset}).Hits...)
	}
	if !reflect.DeepEqual(paged, all.Hits) {
		t.Error("the pages do not add up to the whole")
	}
	for want, q := range map[string]Query{
		"job:orders": {Text: "orders", Types: []string{"Job"}}, "table:stg_orders": {Text: "orders", Source: "POSTGRES"},
		"table:customers#email_address": {Text: "email", Types: []string{"column"}},
	} {
		if got := find(t, x, q); got.Total != 1 || got.Hits[0].URN != want {
			t.Errorf("%+v found %v", q, urns(got))
		}
	}
}

func TestHitsSayWhyTheyMatched(t *testing.T) {
	x := open(t, "", Options{}, shop(), "")
	if hit := find(t, x, Query{Text: "customers email"}).Hits[0]; !slices.Equal(hit.Columns, []string{"email_address"}) || hit.Exact {
		t.Errorf("got %+v", hit)
	}
	if hit := find(t, x, Query{Text: "dedupe script"}).Hits[0]; hit.Document != "Runbook" {
		t.Errorf("got %+v", hit)
	}
	if got := find(t, x, Query{Text: "Revnue overview"}); got.Corrected != "revenue overview" {
		t.Errorf("got %+v", got)
	}
	crowd := find(t, x, Query{Text: "customer_id", Size: 20})
	if first := crowd.Hits[0]; crowd.Types["column"] != 5 || !slices.Equal(first.Columns, []string{"customer_id"}) ||
		slices.ContainsFunc(crowd.Hits[:5], func(h Hit) bool { return strings.Contains(h.URN, "#") }) {
		t.Errorf("the tables should come before their five columns: %+v", crowd)
	}
}

func TestSpreadBringsTheJoinTableButNoHub(t *testing.T) {
	hub := numbered("fan", 100)
	for i, e := range hub.Entities {
		hub.Entities[i] = graph.Entity{URN: "job:" + e.Name[len("fan_orders_"):], Type: "job"}
		hub.Edges = append(hub.Edges, graph.Edge{Source: "table:products", Target: hub.Entities[i].URN, Type: "feeds"})
	}
	x := open(t, "", Options{}, with(shop(), hub), "")
	q := Query{Text: "sku and shipping fee", Size: 30}
	if got := urns(find(t, x, q)); slices.Contains(got, "table:line_items") {
		t.Fatalf("without Spread found %v", got)
	}
	q.Spread = true
	got := find(t, x, q)
	i := slices.Index(urns(got), "table:line_items")
	if i < 2 || got.Hits[i].Via != "table:orders" || got.Types["job"] > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestOptions(t *testing.T) {
	x := open(t, "", Options{ExactMatchConfidence: 0.8, MinConfidence: new(0.9)}, shop(), "")
	if hit := find(t, x, Query{Text: "orders"}).Hits[0]; hit.Confidence != 0.8 || !hit.Exact {
		t.Errorf("got %+v", hit)
	}
	if strict, loose := find(t, x, Query{Text: "purchase of penguins"}), find(t, x, Query{Text: "purchase of penguins", MinConfidence: new(0.0)}); strict.Total != 0 || loose.Total != 1 {
		t.Errorf("found %d at 0.9 and %d at 0", strict.Total, loose.Total)
	}
	if hit := find(t, open(t, "", Options{NoExactNameBoost: true}, shop(), ""), Query{Text: "orders"}).Hits[0]; hit.Exact || hit.Score > 1 {
		t.Errorf("got %+v", hit)
	}
	if _, err := Open("", Options{Fusion: "sum"}); err == nil {
		t.Error("an unknown fusion was accepted")
	}
	for _, q := range []Query{{Text: "a", Mode: "fuzzy"}, {Text: "a", Offset: -1}} {
		if _, err := x.Search(t.Context(), q); err == nil {
			t.Errorf("%+v was accepted", q)
		}
	}
}

func TestPassages(t *testing.T) {
	long := graph.Document{Entity: "table:orders", Title: "Log", Body: strings.Repeat("## Day\n\nAll well.\n\n", 5000) + "## Refunds\n\nAsk finance.\n"}
	x := open(t, "", Options{}, with(shop(), graph.Batch{Records: graph.Records{Documents: []graph.Document{long}}}), "")
	got, err := x.Passages(t.Context(), "why does user_sessions lag?", []string{"table:user_sessions", "table:none", "table:user_sessions"})
	must(t, err)
	want := Passage{URN: "table:user_sessions", Title: "Runbook", Heading: "Consumer lag", Text: "Restart the flink job.", Order: 1, Score: got[0].Score}
	if len(got) != 3 || got[0] != want || got[1].Heading != "Duplicate keys" {
		t.Errorf("got %+v", got)
	}
	got, err = x.Passages(t.Context(), "refund", []string{"table:orders"})
	must(t, err)
	if len(got) != passagesPerDocument || got[0].Text != "Ask finance." || got[1].Score != 0 || got[1].Order != 0 {
		t.Errorf("got %d passages, first %+v", len(got), got[:2])
	}
}

func FuzzSearch(f *testing.F) {
	x := open(f, "", Options{Embedder: &letters{}}, shop(), "")
	must(f, x.Embed(f.Context(), nil))
	for _, seed := range []string{"orders", "a.b#", "\xff\x00", "İstanbul ordrs", "用", "the of", strings.Repeat("ordersx ", 999), strings.Repeat("é", 90)} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, spread bool) {
		got := find(t, x, Query{Text: text, Spread: spread, Size: 1000})
		for i, hit := range got.Hits {
			if !(hit.Confidence >= defaultMinConfidence && hit.Confidence <= 1 && hit.Score >= 0) || i > 0 && hit.Score > got.Hits[i-1].Score {
				t.Errorf("hit %d of %+v", i, got)
			}
		}
		if got.Total != len(got.Hits) {
			t.Errorf("%d hits of %d", len(got.Hits), got.Total)
		}
	})
}

func TestTheStartOfANameRanksItFirst(t *testing.T) {
	g := with(graph.New(graph.Rules{}), graph.Batch{Records: graph.Records{Entities: slices.Concat(
		table("ad_reporting__campaign_totals_by_day", ""),
		table("campaign_ad_reporting", "Ad reporting for each ad campaign.", "campaign_id", "ad_id"),
	)}})
	got := urns(find(t, open(t, t.TempDir(), Options{}, g, "1"), Query{Text: "ad_reporting__camp"}))
	if !slices.Equal(got, []string{"table:ad_reporting__campaign_totals_by_day", "table:campaign_ad_reporting"}) {
		t.Errorf("got %v", got)
	}
}
