package picture

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/d2lang/dagro"

	"github.com/sextant/sextant/internal/text/md"
)

// Style colours a picture, in light and dark. A page that holds one links it.
//
//go:embed picture.css
var Style string

var (
	palette  = regexp.MustCompile(`(--[a-z-]+): light-dark\((#\w+), #\w+\);`)
	variable = regexp.MustCompile(`var\((--[a-z-]+)\)`)
)

// Links makes a picture one to click on.
type Links struct {
	Entity func(urn string) string
	Expand func(key string) string
}

// Document returns the picture as a file. It is light, and uses only what drawing programs understand too.
func (p *Picture) Document() string {
	colours := map[string]string{}
	for _, m := range palette.FindAllStringSubmatch(Style, -1) {
		colours["var("+m[1]+")"] = m[2]
	}
	_, rules, _ := strings.Cut(Style, "}\n")
	rules = variable.ReplaceAllStringFunc(rules, func(name string) string { return colours[name] })
	return p.svg(nil, `<style>`+rules+`</style><rect class="paper" width="100%" height="100%"/>`) + "\n"
}

// Element returns the picture for a page that links [Style].
func (p *Picture) Element(links Links) string { return p.svg(&links, "") }

// pen writes markup, in which every string that it is given stays text.
type pen struct {
	strings.Builder
	*Picture
	links *Links
}

func (w *pen) put(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(text)
		}
	}
	fmt.Fprintf(w, format, args...)
}

func (p *Picture) svg(links *Links, preamble string) string {
	w := &pen{Picture: p, links: links}
	w.put(`<svg xmlns="http://www.w3.org/2000/svg" class="picture" role="group" aria-label="%s" width="%.0f" height="%.0f" viewBox="0 0 %.0f %.0f">`,
		cmp.Or(p.lineage.Title, "Lineage of "+title(p.lineage.Nodes[0])), p.width, p.height, p.width, p.height)
	w.WriteString(preamble)
	for light := Unlit; light <= Traced; light++ { // the brightest on top
		for _, e := range p.lineage.Edges {
			if e.Light == light {
				w.edge(e)
			}
		}
	}
	for i := range p.lineage.Nodes {
		w.node(i)
	}
	w.WriteString("</svg>")
	return w.String()
}

func (p *Picture) light(l Light) string {
	if p.lineage.Column == "" {
		return ""
	}
	return [...]string{Unlit: "unlit", Possible: "possible", Traced: "traced"}[l]
}

// port returns the height at which an edge meets a node.
func (p *Picture) port(node int, column string) float64 {
	i := slices.Index(p.lineage.Nodes[node].Columns, column)
	if i < 0 {
		return p.boxes[node].y + headHeight/2
	}
	return p.boxes[node].y + headHeight + 4 + (float64(min(i, fewRows-1))+0.5)*rowHeight
}

func (w *pen) edge(e Flow) {
	from, to := w.boxes[e.From], w.boxes[e.To]
	way := 1.0
	if to.x < from.x { // it closes a cycle
		way = -1
	}
	at := dagro.Point{X: from.x + (1+way)*from.w/2, Y: w.port(e.From, e.FromColumn)}
	end := dagro.Point{X: to.x + (1-way)*to.w/2 - way*7, Y: w.port(e.To, e.ToColumn)}
	path := fmt.Sprintf("M%.0f %.0f", at.X, at.Y)
	curve := func(to dagro.Point) {
		path += fmt.Sprintf("C%.0f %.0f %.0f %.0f %.0f %.0f", (at.X+to.X)/2, at.Y, (at.X+to.X)/2, to.Y, to.X, to.Y)
	}
	for _, lane := range w.lanes[pair{e.From, e.To}] {
		curve(dagro.Point{X: lane.x + (1-way)*lane.w/2, Y: lane.y})
		at = dagro.Point{X: lane.x + (1+way)*lane.w/2, Y: lane.y}
		path += fmt.Sprintf("H%.0f", at.X)
	}
	curve(end)
	class := w.light(e.Light)
	if e.Inferred {
		class += " inferred"
	}
	if source := w.lineage.Nodes[e.From]; w.lineage.Column == "" && Tone(source.Condition) == "bad" {
		class += " bad"
	}
	w.put(`<g class="edge %s" data-from="%d" data-to="%d"><title>%s</title><path d="%s"/><path class="tip" d="M%.0f %.0fv-3.5l%.0f 3.5l%.0f 3.5z"/></g>`,
		class, e.From, e.To, plain(e.Label), path, end.X, end.Y, way*6, -way*6)
}

func (w *pen) node(i int) {
	n, b := w.lineage.Nodes[i], w.boxes[i]
	class := []string{"node", tone(n), w.light(n.Light)}
	switch {
	case i == 0 && w.lineage.Title == "":
		class = append(class, "focus")
	case n.Count > 0:
		class = append(class, "group")
	case n.Placeholder:
		class = append(class, "placeholder")
	}
	w.put(`<g class="%s" data-node="%d" data-key="%s" transform="translate(%.0f %.0f)">`, strings.Join(class, " "), i, plain(n.Key), b.x, b.y)
	w.put(`<title>%s</title>`, cmp.Or(strings.TrimSpace(plain(n.URN)+"\n"+plain(n.Brief)), title(n)))
	switch {
	case w.links == nil:
		w.put(`<g>`)
	case n.Count > 0:
		w.put(`<a href="%s" data-live="">`, w.links.Expand(n.Key))
		w.put(`<rect class="card" x="5" y="5" width="%.0f" height="%.0f" rx="9"/>`, b.w-10, b.h)
	default:
		w.put(`<a href="%s">`, w.links.Entity(n.URN))
	}
	icon := IconOf(n.Type)
	w.put(`<rect class="card" width="%.0f" height="%.0f" rx="9"/>`, b.w, b.h)
	w.put(`<g class="glyph %s"><rect x="11" y="12" width="28" height="28" rx="7"/><path transform="translate(17 18)" d="%s"/></g>`, icon.Hue, icon.Path)
	w.put(`<text class="name" x="48" y="23">%s</text><text class="kind" x="48" y="39">%s</text>`,
		fit(title(n), b.w-textInset, runeWidth), fit(subtitle(n), (b.w-textInset)/smallText, runeWidth))
	for row, column := range rows(n) {
		if row == 0 {
			w.put(`<path class="rule" d="M1 %dH%.0f"/>`, headHeight, b.w-1)
		}
		w.put(`<text class="row" x="13" y="%d">%s</text>`, headHeight+19+row*rowHeight,
			fit(plain(column), b.w-rowInset, monoWidth))
	}
	if w.links == nil {
		w.put(`</g>`)
	} else {
		w.put(`</a>`)
	}
	w.beyond(n, n.Upstream, "upstream", 0, -1)
	w.beyond(n, n.Downstream, "downstream", b.w, 1)
	w.put(`</g>`)
}

// beyond draws the count of a node's hidden neighbours, which on a page is the button that shows them.
func (w *pen) beyond(n Node, b Beyond, way string, x, outwards float64) {
	if b.Count == 0 {
		return
	}
	text := "+" + md.Number(b.Count)
	width := 10 + 7*float64(len(text))
	x += outwards * (width/2 - 8)
	if w.links != nil {
		w.put(`<a href="%s" data-live="" aria-label="%s %s of %s">`, w.links.Expand(b.Key), text, way, title(n))
	}
	w.put(`<g class="more"><rect x="%.0f" y="%d" width="%.0f" height="20" rx="10"/><text x="%.0f" y="%d">%s</text></g>`,
		x-width/2, headHeight/2-10, width, x, headHeight/2+4, text)
	if w.links != nil {
		w.put(`</a>`)
	}
}
