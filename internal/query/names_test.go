package query

import (
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

// namesakes is a dbt project in which much is called orders.
func namesakes() graph.Batch {
	table := func(urn, name, description string, aliases ...string) graph.Entity {
		return graph.Entity{URN: urn, Type: "table", Name: name, Description: description, Aliases: aliases}
	}
	return graph.Batch{Origin: "shop", Records: graph.Records{
		Entities: []graph.Entity{
			table("t:orders", "orders", "", "model.shop.orders", "models/marts/orders.sql"),
			table("t:snapshot", "snapshot_orders", "A model of how orders change, and what breaks"),
			table("t:staged", "stg_orders", "", "model.shop.stg_orders", "models/staging/stg_orders.sql"),
			table("t:items", "order_items", ""),
			table("t:users", "users", "", "model.shop.users"),
			table("t:raw_users", "users", "", "source.shop.crm.users"),
			{URN: "t:orders#amount", Type: "column", Name: "amount"},
			{URN: "t:orders#user_id", Type: "column", Name: "user_id"},
			{URN: "metric:orders", Type: "metric", Name: "orders"},
		},
		Edges: []graph.Edge{
			{Source: "t:orders", Target: "t:staged", Type: "depends_on"},
			{Source: "job:export", Target: "stg_orders", Type: "reads"},
			{Source: "t:items", Target: "t:ghost", Type: "feeds"},
		},
	}}
}

func TestNamesAsAnEditorHasThem(t *testing.T) {
	e := engine(t, namesakes())
	for ref, want := range map[string]string{
		"/home/me/shop/models/marts/orders.sql": "t:orders",
		`C:\shop\models\marts\orders.sql`:       "t:orders",
		"./models/marts/orders.sql":             "t:orders",
		"marts/orders.sql":                      "t:orders",
		"stg_orders.sql":                        "t:staged",
		"orders.amount":                         "t:orders#amount",
		"{{ ref('users') }}":                    "t:users",
		`ref("shop", "users")`:                  "t:users",
		"source('crm', 'users')":                "t:raw_users",
		"stg_orders":                            "t:staged", // not the placeholder that the job's edge made
	} {
		if got := decode[struct{ URN string }](t, ask(t, e, "impact", map[string]any{"urn": ref})); got.URN != want {
			t.Errorf("%s means %s, want %s", ref, got.URN, want)
		}
	}
	for ref, nearest := range map[string]string{"models/legacy/orders.sql": "orders", "source('erp', 'users')": "users", "stg_ordres.sql": "t:staged"} {
		if _, err := e.Ask(t.Context(), question("impact"), map[string]any{"urn": ref}); err == nil || !strings.Contains(err.Error(), nearest+"`") {
			t.Errorf("%s: got %v, want an error that offers %s", ref, err, nearest)
		}
	}
}

func TestJSONTellsUnknownLineageFromNone(t *testing.T) {
	e := engine(t, namesakes())
	for urn, want := range map[string]bool{"t:ghost": true, "t:users": false} {
		got := decode[map[string]any](t, ask(t, e, "impact", map[string]any{"urn": urn}))
		if got["total"] != 0.0 || (got["lineage_unknown"] == true) != want {
			t.Errorf("%s: got %v", urn, got)
		}
	}
}

func TestErrorsKeepToTheBudget(t *testing.T) {
	long := "table:" + strings.Repeat("長い名前", 100)
	e := engine(t, graph.Batch{Records: graph.Records{Entities: []graph.Entity{{URN: long + "1", Name: "long"}, {URN: long + "2", Name: "long"}}}})
	for _, urn := range []string{"long", "lonng", strings.Repeat("🦄", 40), long + "1#id"} {
		_, err := e.Ask(t.Context(), question("impact"), map[string]any{"urn": urn, "token_budget": 100})
		if err == nil || tokenizer().Count(err.Error()) > 100 {
			t.Errorf("%s: got %v", urn, err)
		}
	}
}

func TestWhatAQueryNamesIsItsSeed(t *testing.T) {
	text := ask(t, engine(t, namesakes()), "assemble_context", map[string]any{"query": "what breaks if I change the orders model"}).Markdown()
	if !strings.Contains(text, "# 1 entity found") || !strings.Contains(text, "## Seed entities\n- `t:orders`") {
		t.Errorf("got %s", text)
	}
}
