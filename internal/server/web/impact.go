package web

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sextant/sextant/internal/query"
)

const (
	affectedOnPage = 100
	fewOwners      = 12
)

type impactView struct {
	*query.Impact
	Direction, Depth string
	Headings         []heading
	MoreOwners       int
}

// heading is that of a column by which the table can be sorted.
type heading struct{ Name, URL, Order string }

type impactColumn struct {
	name    string
	compare func(a, b *query.Affected) int
}

// byText puts what has no text last.
func byText(text func(*query.Affected) string) func(a, b *query.Affected) int {
	return func(a, b *query.Affected) int {
		x, y := text(a), text(b)
		return cmp.Or(min(len(y), 1)-min(len(x), 1), cmp.Compare(strings.ToLower(x), strings.ToLower(y)))
	}
}

var impactColumns = []impactColumn{
	{"name", byText(func(a *query.Affected) string { return a.Table + a.Name })},
	{"type", byText(func(a *query.Affected) string { return a.Type })},
	{"distance", func(a, b *query.Affected) int { return a.Distance - b.Distance }},
	{"via", byText(func(a *query.Affected) string { return a.Via })},
	{"owners", byText(func(a *query.Affected) string { return strings.Join(a.Owners, ", ") })},
	{"health", byText(func(a *query.Affected) string { return a.Condition })},
}

func (p *page) impact(v *entityView) error {
	args := p.args("depth", "direction", "types")
	args["urn"] = v.subject()
	impact, err := p.space.Engine.Impact(p.ctx, args)
	if err != nil {
		return err
	}
	v.Impact = &impactView{Impact: impact, Direction: cmp.Or(p.Query.Get("direction"), "downstream"), Depth: cmp.Or(p.Query.Get("depth"), "3")}
	by, descending := strings.CutPrefix(p.Query.Get("sort"), "-")
	for _, column := range impactColumns {
		h := heading{Name: column.name, URL: p.With("sort", column.name)}
		if column.name == by {
			sign := -1
			if h.Order = "descending"; !descending {
				sign, h.Order, h.URL = 1, "ascending", p.With("sort", "-"+by)
			}
			slices.SortStableFunc(impact.Affected, func(a, b query.Affected) int { return sign * column.compare(&a, &b) })
		}
		v.Impact.Headings = append(v.Impact.Headings, h)
	}
	if p.Query.Get("format") == "csv" {
		p.download(fileName(v.Name, "impact.csv"), "text/csv; charset=utf-8", impactCSV(impact.Affected))
		return nil
	}
	impact.Affected, v.Pager = window(p, impact.Affected, affectedOnPage)
	v.Impact.MoreOwners, impact.Owners = max(0, len(impact.Owners)-fewOwners), impact.Owners[:min(len(impact.Owners), fewOwners)]
	return nil
}

func impactCSV(affected []query.Affected) []byte {
	rows := [][]string{{"urn", "name", "type", "distance", "via", "owners", "health", "only_possible"}}
	for _, a := range affected {
		rows = append(rows, []string{cell(a.URN), cell(a.Name), cell(a.Type), strconv.Itoa(a.Distance), cell(a.Via),
			cell(strings.Join(a.Owners, ", ")), strings.ToLower(a.Condition), strconv.FormatBool(a.Possible)})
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
