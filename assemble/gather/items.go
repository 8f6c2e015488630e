package gather

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

func (l *layout) addTroubles(from, to int) {
	for _, t := range span(l.troubles, from, to) {
		where := "seed"
		if len(t.path) > 1 {
			where = fmt.Sprintf("%d upstream of %s", len(t.path)-1, l.Label(t.path[len(t.path)-1]))
		}
		text := fmt.Sprintf("- %s: %s (%s)%s, %s", t.Severity.String(), l.Code(t.Entity), where, l.citer.Where(span(l.Sites(t.Entity), 0, 1)), l.Explain(t.Problem))
		if owners := l.Owners(t.Entity); len(owners) > 0 && t.Severity != impact.Skipped {
			text += "\n  " + l.OwnersLine(t.Entity)
		}
		item := l.page.Add(assemble.Item{Section: problemsSection, Text: text, Kind: "problem", Elastic: true})
		if l.lines[t.Entity] == nil && !slices.Contains(l.seeds, t.Entity) {
			l.lines[t.Entity] = item
		}
	}
}

func (l *layout) addSuspects(from, to int) {
	for _, c := range span(l.suspects, from, to) {
		item := l.page.Add(assemble.Item{Section: suspectsSection, Text: "- " + c.Line, Kind: "recent change"})
		l.page.Add(assemble.Item{Extends: item, Text: md.Clip(c.Diff, l.task.Budget/3), Kind: "diff"})
	}
}

// addEntities offers a line for each entity that has none. Each needs the one
// before, so a short line never takes the place of a better one.
func (l *layout) addEntities(candidates []*candidate) {
	for _, c := range candidates {
		if l.lines[c.id] != nil || !c.seed && slices.Contains(l.tools, c.id) {
			continue
		}
		section := relatedSection
		var remarks []string
		switch {
		case c.seed:
			section = seedsSection
		case c.distance > 0 && c.direction != graph.Sideways:
			remarks = append(remarks, fmt.Sprintf("%s %d", describe.Directions[c.direction], c.distance))
		case c.distance == 1 && slices.Contains(l.Owners(c.via), c.id):
			remarks = append(remarks, "owns "+l.Label(c.via))
		case c.hit != nil && c.hit.Via == "":
			remarks = append(remarks, "matches")
		}
		text := l.Mention(c.id, remarks...)
		if impact.IsParty(l.Type(c.id)) {
			text = l.Contact(c.id, remarks...)
		} else if c.seed || c.score >= essential {
			text += l.citer.Where(span(l.Sites(c.id), 0, 1))
		}
		l.lastLine = l.page.Add(assemble.Item{Section: section, Text: "- " + text, Kind: l.Type(c.id), Needs: []*assemble.Item{l.lastLine}})
		l.lines[c.id] = l.lastLine
	}
}

// addDetails offers more about an entity, under its line.
func (l *layout) addDetails(c *candidate, columns int) {
	var details, matched []string
	if c.hit != nil {
		matched = c.hit.Columns
	}
	line := l.lines[c.id]
	if line.Section == toolsSection || line.Section == changeSection {
		return
	}
	if line.Section != problemsSection {
		l.page.Add(assemble.Item{Extends: line, Text: l.Brief(c.id), Needs: []*assemble.Item{l.lastLine}})
	}
	if c.seed {
		if len(l.troubles) == 0 {
			details = l.Health(c.id)
		}
		if l.task.Intent == "govern" { // which also says so if there is none
			details = append(details, l.OwnersLine(c.id))
		}
		details = append(details, md.Clip(l.PropertiesLine(c.id), 3*describe.BriefBytes))
	} else if expression := l.Entity(c.id).Properties.Get(graph.KeyExpression); expression != "" {
		details = append(details, "Expression: "+md.Brief(expression, describe.BriefBytes))
	}
	if !slices.Contains(l.tools, c.id) {
		details = append(details, l.SignatureLine(c.id))
	}
	for _, text := range append(details, l.ColumnsLine(c.id, columns, matched)) {
		if text != "" {
			l.page.Add(assemble.Item{Extends: line, Text: "\n  " + text, Kind: "detail", Needs: []*assemble.Item{l.lastLine}})
		}
	}
}

// addRelationship offers the edge by which an entity was reached.
func (l *layout) addRelationship(c *candidate) {
	via := c.via
	if via == graph.None && c.hit != nil && c.hit.Via != "" {
		via = l.Lookup(c.hit.Via)
	}
	if via != graph.None {
		if text := l.Statement(c.id, l.again(c.id), via, l.again(via)); text != "" {
			l.page.Add(assemble.Item{Section: relationshipsSection, Text: "- " + text, Kind: "relationship", Needs: []*assemble.Item{l.lines[c.id], l.lastLine}})
		}
	}
}

// again names an entity that has its own line. A table's URN is long, so its name serves if that is enough.
func (a *assembly) again(id graph.ID) string {
	if a.IsData(id) {
		if label := a.Label(id); !strings.Contains(label, "`") {
			return md.Code(label)
		}
	}
	return a.Code(id)
}

func (l *layout) addPassages(from, to int) {
	for _, p := range span(l.passages, from, to) {
		l.page.Add(assemble.Item{Section: documentsSection, Text: l.passageText(p), Kind: "passage", Elastic: from == 0,
			Needs: []*assemble.Item{l.lastLine}})
	}
}

func (l *layout) passageText(p search.Passage) string {
	title := `From "` + md.Brief(cmp.Or(p.Title, "untitled"), 120) + `"`
	if p.Heading != "" && p.Heading != p.Title {
		title += `, section "` + md.Brief(p.Heading, 120) + `"`
	}
	// A passage may take a share of the budget, but not crowd out the entities.
	return "- " + title + ", on " + md.Code(p.URN) + ":\n" + md.Quote(md.Clip(p.Text, 3*l.task.Budget/2))
}

// addProvenance offers a line for each origin not yet named, dated by its
// latest word on these entities.
func (l *layout) addProvenance(candidates []*candidate) {
	latest, first := map[string]*graph.Stamp{}, map[string]*assemble.Item{}
	var order []string
	for _, c := range candidates {
		var stamps []*graph.Stamp
		for _, a := range l.Assertions(c.id) {
			stamps = append(stamps, a.Stamp)
		}
		for _, d := range l.Documents(c.id) {
			stamps = append(stamps, d.Stamp)
		}
		for _, s := range stamps {
			if !l.origins[s.Origin] {
				l.origins[s.Origin], first[s.Origin], latest[s.Origin], order = true, l.lines[c.id], s, append(order, s.Origin)
			} else if was := latest[s.Origin]; was != nil && s.Revision > was.Revision {
				latest[s.Origin] = s
			}
		}
	}
	for _, origin := range order {
		l.page.Add(assemble.Item{Section: provenanceSection, Text: "- " + l.citer.Provenance(latest[origin]), Kind: "origin",
			Needs: []*assemble.Item{first[origin], l.lastLine}})
	}
}
