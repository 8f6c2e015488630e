package impact

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
)

func TestAServiceIsMentionedByItsNameOrAHostName(t *testing.T) {
	b := sketch("service:web calls service:visits")
	b.Entities[1].Properties = `{"hosts":["appointments"]}`
	v := viewOf(b)
	texts := files{"Client.java": `get("http://visits/")`, "application.yml": "\nuri: lb://appointments", "Other.java": "revisits"}
	var got []graph.Site
	for _, f := range must(Mentions(t.Context(), texts, v.Graph, v.Lookup("service:visits"))) {
		got = append(got, f.Site)
	}
	if diff := cmp.Diff([]graph.Site{site("Client.java", 1), site("application.yml", 2)}, got); diff != "" {
		t.Error(diff)
	}
}
