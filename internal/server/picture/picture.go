// Package picture draws lineage, left to right, for the web page and the
// commands alike: as SVG, laid out by dagre's algorithm, or as a Mermaid
// flowchart, which its viewer lays out.
package picture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/d2lang/dagro"
)

// Sizes, in pixels.
const (
	headHeight = 52
	rowHeight  = 22
	narrowest  = 140
	widest     = 380
	rankGap    = 56
	margin     = 36 // room for the buttons at a node's sides
	fewRows    = 6
)

const (
	// maxSpan bounds the ranks that the edges of a layout cross between them, which is what its time depends on.
	maxSpan = 900
	// patience is how long a layout may wait for its turn and run.
	patience = 10 * time.Second
)

// turns bounds the layouts under way, since one that is given up on cannot be stopped.
var turns = make(chan struct{}, 4)

// Picture is a lineage with a place for everything.
type Picture struct {
	lineage       *Lineage
	width, height float64
	boxes         []box
	// lanes gives the line along which an edge crosses each rank on its way.
	lanes map[pair][]box
}

type pair [2]int

type box struct{ x, y, w, h float64 }

// Lay finds the places.
func Lay(ctx context.Context, l *Lineage) (*Picture, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the picture took too long to lay out; ask for less depth"))
	defer cancel()
	select {
	case turns <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	p, done := &Picture{lineage: l, lanes: map[pair][]box{}}, make(chan error, 1)
	go func() {
		defer func() {
			if <-turns; recover() != nil {
				done <- errors.New("the layout failed; ask for another depth or direction")
			}
		}()
		done <- p.lay()
	}()
	select {
	case err := <-done:
		return p, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (p *Picture) lay() error {
	g := dagro.NewGraph(dagro.GraphOptions{Directed: true, Multigraph: true, Compound: true})
	g.SetGraph(dagro.Attrs{"rankdir": "LR", "nodesep": 16, "edgesep": 14, "ranksep": rankGap})
	for i, n := range p.lineage.Nodes {
		b := box{w: max(narrowest, textWidth(title(n))+textInset, textWidth(subtitle(n))*smallText+textInset), h: headHeight}
		for _, row := range rows(n) {
			b.w = max(b.w, float64(len(row))*monoWidth('m')+rowInset)
		}
		b.w = min(widest, 2*math.Ceil(b.w/2))
		if rows := len(rows(n)); rows > 0 {
			b.h += float64(rows*rowHeight + 8)
		}
		p.boxes = append(p.boxes, b)
		g.SetNode(name(i), dagro.Attrs{"width": b.w, "height": b.h})
	}
	routed := affordable(p.lineage)
	for _, e := range routed {
		g.SetEdge(name(e[0]), name(e[1]), dagro.Attrs{})
	}
	if err := dagro.Layout(g); err != nil {
		return fmt.Errorf("laying out the picture: %w", err)
	}
	// The nodes of a rank take its whole width, so that they line up and edges bend only between ranks.
	widths := map[float64]float64{} // by a rank's middle
	for i, b := range p.boxes {
		x := g.Node(name(i)).(dagro.Attrs)["x"].(float64)
		widths[x] = max(widths[x], b.w)
	}
	for i := range p.boxes {
		b, at := &p.boxes[i], g.Node(name(i)).(dagro.Attrs)
		b.w = widths[at["x"].(float64)]
		b.x, b.y = at["x"].(float64)-b.w/2+margin, at["y"].(float64)-b.h/2+margin
		p.width, p.height = max(p.width, b.x+b.w+margin), max(p.height, b.y+b.h+margin)
	}
	for _, e := range routed {
		// A route has its two ends, and between them a point in each gap and in each rank.
		points := g.EdgeByArgs(name(e[0]), name(e[1])).(dagro.Attrs)["points"].([]dagro.Point)
		for i := 2; i < len(points)-2; i += 2 {
			p.lanes[e] = append(p.lanes[e], box{x: points[i].X - widths[points[i].X]/2 + margin, y: points[i].Y + margin, w: widths[points[i].X]})
			p.height = max(p.height, points[i].Y+2*margin)
		}
	}
	return nil
}

func name(node int) string { return "n" + strconv.Itoa(node) }

// affordable lists the pairs of nodes whose edges the layout is to route: all
// of them, or in a tangle the shortest. The rest are drawn straight across.
func affordable(l *Lineage) (pairs []pair) {
	before := make([][]int, len(l.Nodes))
	for _, e := range l.Edges {
		if !slices.Contains(before[e.To], e.From) {
			before[e.To], pairs = append(before[e.To], e.From), append(pairs, pair{e.From, e.To})
		}
	}
	ranks := make([]int, len(l.Nodes)) // by the longest path, from 1
	var rank func(int) int
	rank = func(node int) int {
		if ranks[node] == 0 {
			ranks[node] = 1 // which also ends a cycle
			for _, from := range before[node] {
				ranks[node] = max(ranks[node], rank(from)+1)
			}
		}
		return ranks[node]
	}
	span := func(e pair) int {
		return max(1, rank(e[1])-rank(e[0]), rank(e[0])-rank(e[1]))
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(span(a), span(b)) })
	total := 0
	for i, e := range pairs {
		if total += span(e); total > maxSpan {
			return pairs[:i]
		}
	}
	return pairs
}
