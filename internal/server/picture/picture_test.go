package picture

import (
	"context"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/describe"
)

// tangle is a chain with more edges at random, forwards unless it is to have cycles.
func tangle(nodes, edges int, cycles bool) *Lineage {
	r, l := rand.New(rand.NewPCG(1, uint64(nodes))), &Lineage{}
	for i := range nodes {
		l.Nodes = append(l.Nodes, Node{Card: describe.Card{Type: "table", Name: strings.Repeat("long_", i%12) + fmt.Sprint(i)}})
		if i > 0 {
			l.Edges = append(l.Edges, Flow{From: max(0, i-1-r.IntN(4)), To: i})
		}
	}
	for len(l.Edges) < edges {
		if a, b := r.IntN(nodes), r.IntN(nodes); a < b || cycles && a != b {
			l.Edges = append(l.Edges, Flow{From: a, To: b})
		}
	}
	return l
}

func TestLayoutRunsLeftToRightWithoutOverlap(t *testing.T) {
	for _, cycles := range []bool{false, true} {
		l := tangle(16, 26, cycles)
		p, err := Lay(t.Context(), l)
		if err != nil {
			t.Fatal(err)
		}
		others := p.boxes
		for _, e := range l.Edges {
			if from, to := p.boxes[e.From], p.boxes[e.To]; !cycles && from.x+from.w >= to.x {
				t.Errorf("the edge %v runs backwards", e)
			}
			others = append(others, p.lanes[pair{e.From, e.To}]...)
		}
		for i, a := range p.boxes {
			for _, b := range others[i+1:] {
				if a.x < b.x+b.w && b.x < a.x+a.w && a.y < b.y+b.h && b.y < a.y+a.h {
					t.Errorf("node %d at %v is under %v", i, a, b)
				}
			}
			if a.x < 0 || a.y < 0 || a.x+a.w > p.width || a.y+a.h > p.height {
				t.Errorf("node %d is outside the picture", i)
			}
		}
		if got := strings.Count(p.Document(), `class="edge `); got != len(l.Edges) {
			t.Errorf("%d of %d edges are drawn", got, len(l.Edges))
		}
	}
}

func TestLayoutIsBounded(t *testing.T) {
	l := tangle(150, 400, false)
	if n := len(affordable(l)); n < 100 || n > 300 {
		t.Errorf("%d of a tangle's 400 edges are routed", n)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Lay(ctx, tangle(30, 40, false)); err == nil {
		t.Error("a layout that nobody waits for was waited for")
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "\"]) --> x <b>`y`\x00\n%%"
	l := &Lineage{Column: name, Edges: []Flow{{From: 0, To: 1, Label: name, Light: Traced}}, Nodes: []Node{
		{Card: describe.Card{URN: name, Name: name, Type: name, Condition: "FAILING"}, Key: name, Columns: []string{name}},
		{Card: describe.Card{Type: "table"}, Count: 1200},
	}}
	p, err := Lay(t.Context(), l)
	if err != nil {
		t.Fatal(err)
	}
	svg := p.Document()
	if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || strings.Contains(svg, "<b>") || strings.Contains(svg, "var(") || strings.Contains(svg, ": ;") {
		t.Errorf("%v in\n%s", err, svg)
	}
	lines := strings.Split(Mermaid(l), "\n")
	if strings.Count(lines[1], `"`) != 2 || strings.ContainsAny(strings.ReplaceAll(lines[1], "<br/>", ""), "<>`%]") ||
		lines[2] != `  n1("1,200 more tables<br/>folded")` || lines[3] != "  n0 ==> n1" {
		t.Errorf("the flowchart is %q", lines)
	}
}

// BenchmarkTangle is about the worst that a lineage can be.
func BenchmarkTangle(b *testing.B) {
	l := tangle(200, 400, true)
	for b.Loop() {
		if _, err := Lay(b.Context(), l); err != nil {
			b.Fatal(err)
		}
	}
}
