package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/text/md"
)

// So many come before anything else gets its turn, lest a wide table hide its
// lineage or a hub its columns.
const (
	fewNeighbours = 12
	fewColumns    = 60
)

// bytesPerToken is more than ordinary text has.
const bytesPerToken = 8

var placeHeadings = map[graph.Direction]string{graph.Upstream: "Upstream", graph.Downstream: "Downstream", graph.Sideways: "Other relations"}

func (r contextResult) markdown() string {
	l := r.listing(r.related, r.rank)
	p := &assemble.Page{Head: []string{"# " + r.Mention(r.id), r.totals()}, Beyond: l.beyond}
	p.Head = append(p.Head, pageNote(l.offset, len(r.related))...)
	columnsHeading := fmt.Sprintf("Columns (%s)", md.Number(len(r.columns)))
	p.Sections("Health", "Arguments", columnsHeading, "Upstream", "Downstream", "Other relations", "Documents", "SQL", "Provenance")

	// A later page or a filter asks for the list alone.
	if l.offset > 0 || len(r.args.types()) > 0 {
		l.add(p, len(l.ids), r.line)
		l.describe(p)
		p.Fetch = l.next
		return r.pack(p).Text
	}

	r.addSummary(p)
	if r.mentions > len(r.Sites(r.id)) {
		p.Add(assemble.Item{Text: "Its name is in " + md.Count(r.mentions, "file") + "; impact lists them.", Kind: "summary line"})
	}
	addGaps(p, r.gaps)
	r.addArguments(p)
	l.add(p, fewNeighbours, r.line)
	var columns []*assemble.Item
	addColumns := func(n int) {
		for _, id := range r.columns[len(columns):min(n, len(r.columns))] {
			columns = append(columns, p.Add(assemble.Item{Section: columnsHeading, Text: "- " + r.ColumnLine(id), Kind: "column",
				Needs: columns[max(0, len(columns)-1):]}))
		}
	}
	addColumns(fewColumns)
	r.addSources(p)
	described := len(columns)
	for i, item := range columns {
		p.Add(assemble.Item{Extends: item, Text: r.Brief(r.columns[i]), Kind: "column description"})
	}
	l.add(p, len(r.All.Levels[min(1, len(r.All.Levels)-1)]), r.line)
	addColumns(len(r.columns))
	if sql := r.Entity(r.id).Properties.Get(graph.KeySQL); sql != "" {
		p.Add(assemble.Item{Section: "SQL", Text: md.Quote(sql), Kind: "SQL text", Elastic: true})
	}
	l.add(p, len(l.ids), r.line)
	for i := described; i < len(columns); i++ {
		p.Add(assemble.Item{Extends: columns[i], Text: r.Brief(r.columns[i]), Kind: "column description"})
	}
	for i, item := range l.items {
		if r.All.Distance(l.ids[i]) == 1 && l.room >= 0 {
			p.Add(assemble.Item{Extends: item, Text: r.Brief(l.ids[i]), Needs: l.last()})
		}
	}
	p.Fetch = func() string {
		fetch := l.next()
		if len(columns) > 0 && !columns[len(columns)-1].Shown() {
			fetch += " For all columns: types=column, depth=1."
		}
		return fetch
	}
	return r.pack(p).Text
}

func (r contextResult) totals() string {
	var counts [graph.AnyWay]int
	for _, id := range r.related {
		direction, _ := r.Place(id)
		counts[direction]++
	}
	text := fmt.Sprintf("%s within depth %d", md.Count(len(r.related), "related entity"), r.args.integer("depth"))
	if len(r.related) == 0 {
		return text + "."
	}
	return fmt.Sprintf("%s: %s upstream, %s downstream, %s other.", text,
		md.Number(counts[graph.Upstream]), md.Number(counts[graph.Downstream]), md.Number(counts[graph.Sideways]))
}

// addSummary offers what the entity is, who owns it and how it is doing.
func (r contextResult) addSummary(p *assemble.Page) {
	e := r.Entity(r.id)
	if r.Placeholder(r.id) {
		p.Add(assemble.Item{Text: "A placeholder: others name it, but nothing that describes it has been imported."})
	} else {
		p.Add(assemble.Item{Text: "Name: " + md.Brief(e.Name, describe.BriefBytes) + ". Type: " + md.Brief(e.Type, 40) + "." + sentence("Source", e.Source)})
	}
	if sites := r.Sites(r.id); len(sites) > 0 {
		p.Add(assemble.Item{Text: "Defined" + r.Where(sites) + ".", Kind: "site"})
	}
	if description := r.Description(r.id, bytesPerToken*r.budget()); description != "" {
		// A long one starts with a share of the budget, and gets the rest if room is left.
		p.Add(assemble.Item{Text: "Description: " + md.Clip(description, r.budget()), Fuller: "Description: " + description, Kind: "description", Elastic: true})
	}
	p.Add(assemble.Item{Text: r.OwnersLine(r.id), Kind: "owner"})
	for _, line := range r.Health(r.id) {
		p.Add(assemble.Item{Section: "Health", Text: "- " + line, Kind: "health line", Elastic: true})
	}
	p.Add(assemble.Item{Text: r.PropertiesLine(r.id), Kind: "list of properties", Elastic: true})
}

func sentence(label, value string) string {
	if value == "" {
		return ""
	}
	return " " + label + ": " + md.Brief(value, describe.BriefBytes) + "."
}

// addSources offers the titles of documents, and the evidence for the entity.
func (r contextResult) addSources(p *assemble.Page) {
	for i, d := range r.Documents(r.id) {
		if i >= fewNeighbours {
			p.Beyond["document"]++
			continue
		}
		text := `- "` + md.Brief(d.Title, describe.BriefBytes) + `"`
		if i == 0 {
			text = "Read them with get_documents.\n" + text
		}
		p.Add(assemble.Item{Section: "Documents", Text: text, Kind: "document"})
	}
	e := r.Entity(r.id)
	for _, a := range r.Assertions(r.id) {
		text := "- From " + r.Provenance(a.Stamp)
		if graph.PlainName(a.URN) != graph.PlainName(e.URN) {
			text += ", as " + md.Code(a.URN)
		}
		p.Add(assemble.Item{Section: "Provenance", Text: text, Kind: "origin"})
	}
	p.Add(assemble.Item{Section: "Provenance", Text: r.joinLine()})
	if len(e.Aliases) > 0 {
		aliases := make([]string, len(e.Aliases))
		for i, alias := range e.Aliases {
			aliases[i] = md.Code(alias)
		}
		p.Add(assemble.Item{Section: "Provenance", Text: "- Also known as " + md.List(aliases, 6)})
	}
}

// joinLine says why a name that belongs to one repository is taken for another's entity too, or is "" if it is not.
func (r contextResult) joinLine() string {
	assertions := r.Assertions(r.id)
	for _, local := range assertions {
		plain := graph.PlainName(local.URN)
		if plain == local.URN {
			continue
		}
		home, _ := r.snapshot.RepositoryOf(local.Stamp.Origin)
		for _, other := range assertions {
			if from, ok := r.snapshot.RepositoryOf(other.Stamp.Origin); ok && from.Name != home.Name {
				why := "the config or an alias pairs them"
				if slices.Equal(r.Claimants(plain), []graph.ID{r.id}) {
					why = "no other imported entity fits that name"
				}
				return "- " + md.Code(plain) + " of " + md.Code(home.Name) + " is joined with " + md.Code(graph.PlainName(other.URN)) + " of " + md.Code(from.Name) + ", since " + why + "."
			}
		}
	}
	return ""
}

// line states the edge by which an entity was reached.
func (r contextResult) line(id graph.ID) (section, text string) {
	direction, reach := r.Place(id)
	via := reach.Via(id)
	if via == r.id && r.Type(id) == graph.KindColumn && r.Parent(id) == r.id {
		return "Columns", "- " + r.ColumnLine(id)
	}
	viaText := "this"
	if via != r.id {
		viaText = r.Code(via)
	}
	mention := r.Mention(id)
	statement := r.Statement(id, mention, via, viaText)
	if strings.Count(statement, mention) > 1 { // a cycle: describe it once
		at := strings.Index(statement, mention) + len(mention)
		statement = statement[:at] + strings.ReplaceAll(statement[at:], mention, r.Code(id))
	}
	if via == r.id && direction != graph.Sideways {
		statement += r.Where(span(r.SitesBetween(id, via), 0, 1))
	}
	return placeHeadings[direction], "- " + statement
}

// addArguments offers a tool's signature, and a line for each of its arguments.
func (r contextResult) addArguments(p *assemble.Page) {
	p.Add(assemble.Item{Text: r.SignatureLine(r.id), Kind: "signature"})
	for _, line := range r.Schema(r.id).Parameters() {
		p.Add(assemble.Item{Section: "Arguments", Text: line, Kind: "argument", Elastic: true})
	}
	if output := r.Entity(r.id).Properties.Get(graph.KeyOutputSchema); output != "" {
		p.Add(assemble.Item{Text: "Returns: " + md.Code(toolschema.Parse(output).Signature()), Kind: "output schema"})
	}
}
