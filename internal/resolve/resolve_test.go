package resolve

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
)

func names() Names {
	b := graph.Batch{Origin: "shop"}
	for _, line := range []string{
		"table t:orders orders model.shop.orders models/marts/orders.sql", "table t:staged stg_orders", "table t:items order_items",
		"column t:orders#amount amount", "column t:orders#user_id user_id", "metric metric:orders orders",
	} {
		f := strings.Fields(line)
		b.Entities = append(b.Entities, graph.Entity{Type: f[0], URN: f[1], Name: f[2], Aliases: f[3:]})
	}
	b.Edges = []graph.Edge{{Source: "t:staged", Type: graph.EdgeDependsOn, Target: "table:bigquery/acme.raw.titles_v2"}}
	return In(graph.New(graph.Rules{}).With(time.Time{}, b))
}

func TestTheEndOfAPlaceholdersNameFindsIt(t *testing.T) {
	n := names()
	for ref, want := range map[string]int{"raw.titles_v2": 1, "ACME.raw.titles_v2": 1, "aw.titles_v2": 0, "other.titles_v2": 0} {
		if got := n.Loosely(ref); len(got) != want {
			t.Errorf("%s means %d entities, want %d", ref, len(got), want)
		}
	}
}

func TestWhatASentenceNames(t *testing.T) {
	g := names()
	for text, want := range map[string][]string{
		"what breaks if I change the orders model?":   {"t:orders"},
		"how is the Orders metric defined":            {"metric:orders"},
		"join the order items table to `orders`.":     {"t:items", "t:orders"},
		"is stg_orders' key unique?":                  {"t:staged"},
		"error in (models/marts/orders.sql), line 3":  {"t:orders"},
		"can I drop orders.amount":                    {"t:orders#amount", "t:orders"},
		"which table has orders by user_id, e.g. 1.5": nil,
		"the archived orders table":                   nil,
	} {
		var got []string
		for _, id := range g.InSentence(text) {
			got = append(got, g.Entity(id).URN)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q names %v, want %v", text, got, want)
		}
	}
}
