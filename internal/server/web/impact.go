package web

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/query"
)

const (
	affectedOnPage = 100
)

type impactView struct {
	query.Impact
	Of               describe.Card
	Rows             []affected
	Tell             []Owner
	Direction, Depth string
	Headings         []heading
}

// affected is a row of the table: an entity, or a file that names what changes.
type affected struct {
	describe.Card
	Distance int
	Via      string // the name of the entity before it
	Owners   []string
	Possible bool
	Reliance impact.Reliance
	Sites    []graph.Site
	Lines    []Excerpt // of the rows that are shown
}

// rowOf keeps in vias the names that it has worked out, since most rows are reached through a few hubs.
func rowOf(g describe.View, a query.Affected, vias map[string]string) affected {
	row := affected{Card: describe.Card{URN: a.URN, Type: a.Type, Name: a.Name}, Distance: a.Distance, Possible: a.Possible, Reliance: a.Reliance, Sites: a.Sites}
	if id := g.Lookup(a.URN); a.Reliance != impact.Mention {
		if vias[a.Via] == "" {
			vias[a.Via] = fullName(g.Card(g.Lookup(a.Via)))
		}
		row.Card, row.Via = g.Card(id), vias[a.Via]
		for _, owner := range g.Owners(id) {
			row.Owners = append(row.Owners, g.Entity(owner).Name)
		}
	}
	return row
}

// fullName is an entity's name, and a column's with its table's.
func fullName(c describe.Card) string {
	if c.Table == "" {
		return c.Name
	}
	return c.Table + "." + c.Name
}

// heading is that of a column by which the table can be sorted.
type heading struct{ Name, URL, Order string }

type impactColumn struct {
	name    string
	compare func(a, b *affected) int
}

// byText puts what has no text last.
func byText(text func(*affected) string) func(a, b *affected) int {
	return func(a, b *affected) int {
		x, y := text(a), text(b)
		return cmp.Or(min(len(y), 1)-min(len(x), 1), cmp.Compare(strings.ToLower(x), strings.ToLower(y)))
	}
}

var impactColumns = []impactColumn{
	{"name", byText(func(a *affected) string { return a.Table + a.Name })},
	{"type", byText(func(a *affected) string { return a.Type })},
	{"distance", func(a, b *affected) int { return a.Distance - b.Distance }},
	{"via", byText(func(a *affected) string { return a.Via })},
	{"owners", byText(func(a *affected) string { return strings.Join(a.Owners, ", ") })},
	{"health", byText(func(a *affected) string { return a.Condition })},
}

func (p *page) impact(v *entityView) error {
	args := p.args("depth", "direction", "types")
	args["urn"] = v.subject()
	answer, g, err := query.Read[query.Impact](p.ctx, p.space.Engine, args)
	if err != nil {
		return err
	}
	v.Impact = &impactView{Impact: answer, Of: v.Card, Direction: cmp.Or(p.Query.Get("direction"), "downstream"), Depth: cmp.Or(p.Query.Get("depth"), "3")}
	if id := g.Lookup(answer.URN); id != graph.None {
		v.Impact.Of = g.Card(id)
	}
	rows, vias := make([]affected, len(answer.Affected)), map[string]string{}
	for i, a := range answer.Affected {
		rows[i] = rowOf(g, a, vias)
	}
	by, descending := strings.CutPrefix(p.Query.Get("sort"), "-")
	for _, column := range impactColumns {
		h := heading{Name: column.name, URL: p.With("sort", column.name)}
		if column.name == by {
			sign := -1
			if h.Order = "descending"; !descending {
				sign, h.Order, h.URL = 1, "ascending", p.With("sort", "-"+by)
			}
			slices.SortStableFunc(rows, func(a, b affected) int { return sign * column.compare(&a, &b) })
		}
		v.Impact.Headings = append(v.Impact.Headings, h)
	}
	if p.Query.Get("format") == "csv" {
		p.download(fileName(v.Name, "impact.csv"), "text/csv; charset=utf-8", impactCSV(rows))
		return nil
	}
	v.Impact.Rows, v.Pager = window(p, rows, affectedOnPage)
	for _, o := range answer.Owners {
		v.Impact.Tell = append(v.Impact.Tell, Owner{Card: g.Card(g.Lookup(o.URN)), Owns: o.Entities})
	}
	for i := range v.Impact.Rows {
		row := &v.Impact.Rows[i]
		row.Lines = excerpts(v.scene, v.scene.Whole(v.scene.Lookup(row.URN)), row.Sites, 0)
	}
	return nil
}

func impactCSV(all []affected) []byte {
	rows := [][]string{{"urn", "name", "type", "distance", "via", "owners", "health", "only_possible", "reliance", "sites"}}
	for _, a := range all {
		sites := make([]string, len(a.Sites))
		for i, s := range a.Sites {
			sites[i] = s.String()
		}
		rows = append(rows, []string{cell(a.URN), cell(fullName(a.Card)), cell(a.Type), strconv.Itoa(a.Distance), cell(a.Via),
			cell(strings.Join(a.Owners, ", ")), strings.ToLower(a.Condition), strconv.FormatBool(a.Possible), string(a.Reliance), cell(strings.Join(sites, " "))})
	}
	b := bytes.NewBufferString("\ufeff") // without it, Excel does not read UTF-8
	_ = csv.NewWriter(b).WriteAll(rows)  // a buffer takes everything
	return b.Bytes()
}

// cell keeps a spreadsheet from taking text for a formula: at its start, and
// wherever one that splits at semicolons or tabs would start another cell.
func cell(text string) string {
	var b strings.Builder
	atStart := true
	for _, r := range text {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			b.WriteByte('\'')
		}
		b.WriteRune(r)
		atStart = strings.ContainsRune(";\t\r\n", r) || atStart && (r == '"' || unicode.IsSpace(r))
	}
	return b.String()
}
