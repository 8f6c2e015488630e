package search

import (
	"slices"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
)

func table(name, description string, columns ...string) []graph.Entity {
	all := []graph.Entity{{URN: "table:" + name, Type: "table", Name: name, Description: description, Source: "dbt"}}
	for _, c := range columns {
		all = append(all, graph.Entity{URN: graph.ColumnURN("table:"+name, c), Type: "column", Name: c, Source: "dbt"})
	}
	return all
}

const runbook = "# Sessions\n\nHow sessions are built.\n\n## Consumer lag\n\nRestart the flink job.\n\n## Duplicate keys\n\nRun the dedupe script; lag is harmless.\n"

func shop() *graph.Graph {
	props := func(key string, value any) graph.Properties { return graph.NewProperties(map[string]any{key: value}) }
	return with(graph.New(graph.Rules{}), graph.Batch{Origin: "shop", Records: graph.Records{
		Entities: slices.Concat(
			table("orders", "One row for each purchase.", "order_id", "customer_id", "shipping_fee"),
			table("stg_orders", "Typed copy of orders.", "order_id", "customer_id"),
			table("customers", "People who bought something.", "customer_id", "email_address"),
			table("payments", "Money received.", "order_id", "customer_id", "amount"),
			table("products", "What is for sale.", "sku"),
			table("line_items", "", "ref_a", "ref_b"),
			table("user_sessions", "Visits to the café's site.", "customer_id"),
			[]graph.Entity{
				{URN: "dashboard:revenue", Type: "dashboard", Name: "Revenue Overview", Source: "Looker", Aliases: []string{"exposure.shop.weekly"},
					Properties: props("tags", []string{"boardroom"})},
				{URN: "job:load", Type: "job", Name: "loadOAuth2Tokens", Description: "加载用户令牌", Properties: props("sql", "select zebra")},
				{URN: "test:positive", Type: "test", Name: "assert_nonnegative"},
				{URN: "tool:GitHub:create_issue", Type: "tool", Name: "create_issue", Description: "Opens a ticket.",
					Properties: props("input_schema", map[string]any{"properties": map[string]any{"assignees": map[string]any{"description": "Logins"}}})},
			}),
		Edges: []graph.Edge{
			{Source: "table:stg_orders", Target: "table:orders", Type: "feeds"},
			{Source: "table:line_items", Target: "table:orders", Type: "references"},
			{Source: "table:line_items", Target: "table:products", Type: "references"},
			{Source: "test:positive", Target: "table:payments", Type: "tests"},
			{Source: "table:old_payments", Target: "table:payments", Type: "feeds"},
		},
		Documents: []graph.Document{{Entity: "table:user_sessions", Title: "Runbook", Body: runbook}},
	}})
}

func with(g *graph.Graph, batches ...graph.Batch) *graph.Graph {
	return g.With(time.Unix(0, 0), batches...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string, o Options, g *graph.Graph, stamp string) *Index {
	t.Helper()
	x, err := Open(dir, o)
	must(t, err)
	t.Cleanup(func() { must(t, x.Close()) })
	must(t, x.Sync(t.Context(), g, stamp, nil))
	return x
}

func find(t testing.TB, x *Index, q Query) Results {
	t.Helper()
	results, err := x.Search(t.Context(), q)
	must(t, err)
	return results
}

func urns(r Results) (all []string) {
	for _, hit := range r.Hits {
		all = append(all, hit.URN)
	}
	return all
}

func TestFirstHit(t *testing.T) {
	x := open(t, t.TempDir(), Options{}, shop(), "1")
	for text, want := range map[string]string{
		"orders": "table:orders", "ORDERS": "table:orders", "`stg_orders`": "table:stg_orders", "TABLE:Orders": "table:orders",
		"user sessions": "table:user_sessions", "UserSessions": "table:user_sessions", "user_sess": "table:user_sessions",
		"usr sesions": "table:user_sessions", "use_rsessions": "table:user_sessions", "cusotmers": "table:customers",
		"exposure.shop.weekly": "dashboard:revenue", "boardroom": "dashboard:revenue", "reven": "dashboard:revenue",
		"purchases": "table:orders", "cafe": "table:user_sessions", "oauth2": "job:load", "用户": "job:load",
		"shipping": "table:orders", "shipping_fee": "table:orders#shipping_fee", "payments.amount": "table:payments#amount",
		"nonnegative": "table:payments", "assert_nonnegative": "test:positive", "flink": "table:user_sessions",
		"github:CREATE_ISSUE": "tool:GitHub:create_issue", "assignee": "tool:GitHub:create_issue", "logins": "tool:GitHub:create_issue",
		"payment": "table:payments", "old_payments": "table:old_payments", "why is the revenue dashboard stale?": "dashboard:revenue",
		"zebra": "job:load", "chocolate cake recipe": "", "": "", "?!": "",
	} {
		got := append(urns(find(t, x, Query{Text: text})), "")
		if got[0] != want {
			t.Errorf("%q found %v, want %q first", text, got, want)
		}
	}
}
