package sources

import (
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
)

func TestAProposedJoinMakesOneTable(t *testing.T) {
	table := func(origin, urn string, p graph.Properties, columns ...string) graph.Batch {
		b := graph.Batch{Origin: origin, Records: graph.Records{Entities: []graph.Entity{{URN: urn, Properties: p}}}, States: []graph.State{graph.ScopeState(origin)}}
		for _, column := range columns {
			b.Entities = append(b.Entities, graph.Entity{URN: graph.ColumnURN(urn, column)})
		}
		return b
	}
	batches := []graph.Batch{
		table("shop", "table:postgres/public.users", "", "id", "email", "cart"),
		table("hr", "table:postgres/public.users", "", "id", "salary"),
		table("warehouse", "table:snowflake/raw.app.users", `{"resource_type":"source"}`, "id", "email", "cart", "_loaded"),
	}
	joins := LikelyJoins(graph.New(graph.Rules{}).With(time.Time{}, batches...))
	if len(joins) != 1 || joins[0].Table != "table:postgres/public.users@repo:shop" {
		t.Fatalf("got %+v", joins)
	}
	g := graph.New(graph.Rules{Same: [][2]string{{joins[0].Table, joins[0].Copy}}}).With(time.Time{}, batches...)
	if g.Lookup(joins[0].Table) != g.Lookup(joins[0].Copy) || len(LikelyJoins(g)) > 0 {
		t.Errorf("with that setting, %+v is still proposed", LikelyJoins(g))
	}
}
