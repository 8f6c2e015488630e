package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
)

const users = "table:postgres/public.users"

// inRepository returns a batch of a file in "repository" or "repository/folder".
func inRepository(place string, r graph.Records) graph.Batch {
	parts := strings.Split(place, "/")
	return graph.Batch{Origin: fmt.Sprint(place, r.Entities[0].URN), Records: r, States: []graph.State{graph.ScopeState(parts[0], parts[1:]...)}}
}

func tableIn(place, urn, column string) graph.Batch {
	return inRepository(place, graph.Records{Entities: []graph.Entity{{URN: urn}, {URN: urn + "#" + column}}})
}

func viewIn(place, view, reads string) graph.Batch {
	return inRepository(place, graph.Records{Entities: []graph.Entity{{URN: view}}, Edges: []graph.Edge{{Source: view, Target: reads, Type: graph.EdgeDependsOn}}})
}

func TestNamesBelongToTheirRepository(t *testing.T) {
	shop, hr := tableIn("shop", users, "cart"), tableIn("hr", users, "salary")
	source := graph.Batch{Origin: "dbt", Records: graph.Records{Entities: []graph.Entity{{URN: "table:postgres/app.public.users"}}}}
	for name, c := range map[string]struct {
		batches []graph.Batch
		rules   graph.Rules
		want    string
	}{
		"alone, a table has its plain name": {batches: []graph.Batch{shop}, want: "postgres/public.users(#cart)"},
		"two repositories' tables stay apart, and each view reads its own": {
			batches: []graph.Batch{shop, hr, viewIn("hr/reports", "table:v", "table:users")},
			want:    "postgres/public.users@repo:hr(#salary <v) postgres/public.users@repo:shop(#cart) v()",
		},
		"a name that a repository only reads is another's, if just one has it": {
			batches: []graph.Batch{shop, viewIn("bi", "table:v", users)}, want: "postgres/public.users(#cart <v) v()",
		},
		"two databases of one repository stay apart": {
			batches: []graph.Batch{tableIn("mono/auth", users, "a"), tableIn("mono/billing", users, "b"), viewIn("mono/billing/reports", "table:v", users)},
			want:    "postgres/public.users@repo:mono//auth(#a) postgres/public.users@repo:mono//billing(#b <v) v()",
		},
		"a schema at the top is the one part's": {
			batches: []graph.Batch{tableIn("mono/auth", users, "a"), tableIn("mono", users, "b")}, want: "postgres/public.users(#a #b)",
		},
		"the only fuller name joins": {batches: []graph.Batch{shop, source}, want: "postgres/app.public.users(#cart)"},
		"but not if two could be meant": {
			batches: []graph.Batch{shop, hr, source},
			want:    "postgres/app.public.users() postgres/public.users@repo:hr(#salary) postgres/public.users@repo:shop(#cart)",
		},
		"unless a rule says which": {
			batches: []graph.Batch{shop, hr, source}, rules: graph.Rules{Same: [][2]string{{users + "@repo:shop", "table:postgres/app.public.users"}}},
			want: "postgres/app.public.users(#cart) postgres/public.users@repo:hr(#salary)",
		},
		"when one goes, the other has its plain name again": {batches: []graph.Batch{shop, hr, {Origin: hr.Origin}}, want: "postgres/public.users(#cart)"},
	} {
		orders := [][]graph.Batch{c.batches}
		if reversed := slices.Clone(c.batches); reversed[len(reversed)-1].Len() > 0 {
			slices.Reverse(reversed)
			orders = append(orders, reversed)
		}
		for _, batches := range orders {
			g := graph.New(c.rules).With(time.Time{}, batches...)
			var tables []string
			for id := range g.OfType(graph.KindTable) {
				var about []string
				for _, column := range g.Columns(id) {
					about = append(about, strings.TrimPrefix(g.Entity(column).URN, g.Entity(id).URN))
				}
				for reader := range g.Neighbors(id, graph.Downstream) {
					about = append(about, "<"+g.Entity(reader).Name)
				}
				if g.Lookup(g.Entity(id).URN) != id || len(g.Entity(id).Name) > len("users") {
					t.Errorf("%s: %+v is not found by its URN, or is misnamed", name, g.Entity(id))
				}
				tables = append(tables, strings.TrimPrefix(g.Entity(id).URN, "table:")+"("+strings.Join(about, " ")+")")
			}
			if slices.Sort(tables); strings.Join(tables, " ") != c.want {
				t.Errorf("%s:\n got %s\nwant %s", name, strings.Join(tables, " "), c.want)
			}
		}
	}
}

func TestANoteOutlivesANamesake(t *testing.T) {
	service := func(place string) graph.Batch {
		return inRepository(place, graph.Records{Entities: []graph.Entity{{URN: "service:api", Type: graph.KindService, Description: place}}})
	}
	g := graph.New(graph.Rules{}).With(time.Time{}, service("shop"))
	note := graph.Document{Entity: g.LastingName(g.Lookup("service:api")), Title: "Restart it"}
	g = g.With(time.Time{}, graph.Batch{Records: graph.Records{Documents: []graph.Document{note}}}, service("hr"))
	own := g.LookupFrom(service("shop").Origin, "service:api")
	if len(g.Namesakes("service:api")) != 2 || g.Entity(own).Description != "shop" || len(g.Documents(own)) != 1 {
		t.Errorf("the services are %v, and shop's is %+v", g.Namesakes("service:api"), g.Entity(own))
	}
}
