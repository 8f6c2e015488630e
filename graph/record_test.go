package graph_test

import (
	"encoding/json"
	"testing"

	"github.com/sextant/sextant/graph"
)

func TestTableURN(t *testing.T) {
	for want, got := range map[string]string{
		"table:postgres/shop.public.Orders":  graph.TableURN("Postgres", "shop", "public", "Orders"),
		"table:snowflake/public.orders":      graph.TableURN("snowflake", "", "PUBLIC", "ORDERS"),
		"table:orders":                       graph.TableURN("", "orders"),
		"table:postgres/a%2Eb.c%2C%20%23%2F": graph.TableURN("postgres", "a.b", "c, #/"),
		"table:t#a%2cb":                      graph.ColumnURN("table:t", "A,b"),
	} {
		equal(t, "URN", got, want)
	}
}

func TestPropertiesAreCanonicalAndLoseNothing(t *testing.T) {
	var p graph.Properties
	if err := json.Unmarshal([]byte(`{"z": 9007199254740993, "a.b": ["x", 1], "n": null, "s": "first", "s": "a\"b", "": "bare"}`), &p); err != nil {
		t.Fatal(err)
	}
	equal(t, "text", p, `{"":"bare","a.b":["x",1],"n":null,"s":"a\"b","z":9007199254740993}`)
	equal(t, "values", []string{p.Get("z"), p.Get("s"), p.Get("n"), p.Get("absent")}, []string{"9007199254740993", `a"b`, "", ""})
	equal(t, "lists", [][]string{p.List("a.b"), p.List("s"), p.List("n"), p.List("")}, [][]string{{"x", "1"}, {`a"b`}, nil, {"bare"}})
	equal(t, "made", graph.NewProperties(map[string]any{"a": "", "b": []int{}, "c": nil, "d": 0, "e": "<"}), `{"d":0,"e":"<"}`)
	if err := json.Unmarshal([]byte(`[1]`), &p); err == nil {
		t.Error("a list was taken for properties")
	}
}

func TestStateMakesNoRevisionAndTheLastValueWins(t *testing.T) {
	state := func(urn, value string) graph.State { return graph.State{URN: urn, Key: "ran", Value: value} }
	g := build(graph.Rules{}, says("o", entity("a", "b")), graph.Batch{States: []graph.State{state("a", "1")}})
	g = g.With(noon, graph.Batch{States: []graph.State{state("a", "3"), state("a", "1")}})
	equal(t, "state", g.State(g.Lookup("a"), "ran"), "1")
	g = g.With(noon, graph.Batch{States: []graph.State{state("b", "2")}})
	equal(t, "the greatest of its names'", g.State(g.Lookup("a"), "ran"), "2")
	equal(t, "revision", g.Revision(), 1)
}
