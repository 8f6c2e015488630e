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

// addEntities offers a line for each entity that has none. Each needs the one
// before, so a short line never takes the place of a better one.
func (l *layout) addEntities(candidates []*candidate) {
	for _, c := range candidates {
		if l.lines[c.id] != nil || !c.seed && (slices.Contains(l.tools, c.id) || c.reached != nil) {
			continue
		}
		section := relatedSection
		var remarks []string
		switch {
		case c.seed:
			section = seedsSection
		case len(l.seeds) == 0:
			section = othersSection
		case c.distance > 0 && c.direction != graph.Sideways:
			remarks = append(remarks, fmt.Sprintf("%s %d", describe.Directions[c.direction], c.distance))
		case c.distance == 1 && slices.Contains(l.Owners(c.via), c.id):
			remarks = append(remarks, "owns "+l.Label(c.via))
		case c.hit != nil && c.hit.Via == "":
			remarks = append(remarks, "matches")
		}
		if schedule := l.Entity(c.id).Properties.Get(graph.KeySchedule); schedule != "" && !c.seed {
			remarks = append(remarks, "runs "+md.Code(md.Clip(schedule, 60)))
		}
		text := l.Mention(c.id, remarks...)
		if impact.IsParty(l.Type(c.id)) {
			text = l.Contact(c.id, remarks...)
		} else if c.seed || c.score >= essential || c.basis == bySearch {
			text += l.citer.Where(span(l.Sites(c.id), 0, 1))
		}
		l.lastLine = l.page.Add(assemble.Item{Section: section, Text: "- " + text, Kind: l.Type(c.id), Needs: []*assemble.Item{l.lastLine}})
		l.lines[c.id] = l.lastLine
	}
}

// addOwners offers a line under each seed for its owners, unless they have all been named.
func (l *layout) addOwners() {
	for _, id := range l.seeds {
		owners := l.Owners(id)
		if l.lines[id] != nil && slices.ContainsFunc(owners, func(owner graph.ID) bool { return l.lines[owner] == nil }) {
			l.nameOwners(owners, l.page.Add(assemble.Item{Extends: l.lines[id], Text: "\n  " + strings.TrimPrefix(l.ownersOnce(owners), ". "), Kind: "owner"}))
		}
	}
}

// ownersOnce goes on from a line with its owners. One that has been introduced is only named.
func (l *layout) ownersOnce(owners []graph.ID) string {
	if len(owners) == 0 {
		return ""
	}
	contacts, few := make([]string, len(owners)), describe.FewOwners
	if l.aim == aimOwner || l.task.Intent == "govern" {
		few *= 3
	}
	for i, id := range span(owners, 0, few) {
		if contacts[i] = l.Code(id); l.lines[id] == nil {
			contacts[i] = l.Contact(id)
		}
	}
	return ". Owner: " + md.List(contacts, few)
}

// nameOwners notes that an item introduces some owners, so that they get no lines of their own.
func (l *layout) nameOwners(owners []graph.ID, item *assemble.Item) {
	for _, id := range owners {
		l.lines[id] = cmp.Or(l.lines[id], item)
	}
}

// addDetail offers a further line about an entity.
func (l *layout) addDetail(id graph.ID, text string) {
	if text != "" {
		l.page.Add(assemble.Item{Extends: l.lines[id], Text: "\n  " + text, Kind: "detail", Needs: []*assemble.Item{l.lastLine}})
	}
}

// addBrief offers the start of an entity's description, if its line is only a line and no passage says the same.
func (l *layout) addBrief(c *candidate) {
	quoted := l.Type(c.id) == graph.KindDocument && slices.ContainsFunc(l.passages, func(p search.Passage) bool { return p.URN == l.Entity(c.id).URN })
	if l.hasOwnLine(c) && !quoted {
		l.page.Add(assemble.Item{Extends: l.lines[c.id], Text: l.Brief(c.id), Needs: []*assemble.Item{l.lastLine}})
	}
}

// hasOwnLine reports whether an entity is listed for itself, and not as a cause or the like.
func (l *layout) hasOwnLine(c *candidate) bool {
	line := l.lines[c.id]
	return line != nil && (line.Section == seedsSection || line.Section == relatedSection || line.Section == othersSection)
}

// addSeedDetails offers what the task may need to know of a seed.
func (l *layout) addSeedDetails(c *candidate, first bool) {
	if !l.hasOwnLine(c) {
		return
	}
	if l.task.Intent == "govern" || l.aim == aimOwner {
		if len(l.Owners(c.id)) == 0 && !slices.ContainsFunc(l.places, func(p place) bool { return len(p.owners)+len(p.otherOwners) > 0 }) {
			l.addDetail(c.id, l.OwnersLine(c.id)) // which says that there is none
		}
	}
	if l.aim == aimOwner && l.task.Intent != "govern" || l.change != nil || l.values != nil || l.Type(c.id) == graph.KindDocument {
		return
	}
	if !l.context.Troubled {
		for _, line := range l.Health(c.id) {
			l.addDetail(c.id, line)
		}
	}
	if first {
		l.addDetail(c.id, md.Clip(l.PropertiesLine(c.id, graph.KeyPath, graph.KeyProject, graph.KeyResourceType, graph.KeyMissingColumns), 2*describe.BriefBytes))
	}
	if !slices.Contains(l.tools, c.id) {
		l.addDetail(c.id, l.SignatureLine(c.id))
	}
	if l.aim <= aimFacts || l.task.Intent == "govern" {
		l.addColumns(c, seedColumns)
	}
	l.addCode(c)
}

// addMatchDetails offers what shows why an entity that is no seed is wanted.
func (l *layout) addMatchDetails(c *candidate) {
	if !l.hasOwnLine(c) {
		return
	}
	l.addBrief(c)
	if expression := l.Entity(c.id).Properties.Get(graph.KeyExpression); expression != "" {
		l.addDetail(c.id, "Expression: "+md.Brief(expression, describe.BriefBytes))
	}
	if !slices.Contains(l.tools, c.id) {
		l.addDetail(c.id, l.SignatureLine(c.id))
	}
	if c.basis == bySearch && !l.located && l.aim <= aimFacts {
		l.addColumns(c, relatedColumns)
	} else if c.basis == bySearch && len(l.quoted) < fewQuotes {
		l.addCode(c)
	}
}

func (l *layout) addColumns(c *candidate, few int) {
	var matched []string
	if c.hit != nil {
		matched = c.hit.Columns
	}
	l.addDetail(c.id, l.ColumnsLine(c.id, few, matched))
}

// addCode offers the lines of a definition that have a name which an error complains of, or the task's words.
func (l *layout) addCode(c *candidate) {
	for _, site := range span(l.Sites(c.id), 0, 1) {
		if l.Type(c.id) == graph.KindAlert { // whose properties say it all
			return
		} else if l.aim == aimTrouble && l.isQuestion() {
			l.addQuote(l.lines[c.id], c.id, l.lineWith(c.id, site, l.suspectNames), 2)
		} else {
			l.addQuote(l.lines[c.id], c.id, l.lineAbout(c.id, site), 1)
		}
	}
}

// addRelationships offers the edges by which some entities were reached, where their lines do not say it already.
// Those that differ only in the entity reached share a line.
func (l *layout) addRelationships(candidates []*candidate) {
	const blank = "\x00"
	var order []string
	groups := map[string][]*candidate{}
	for _, c := range candidates {
		via := c.via
		if via == graph.None && c.hit != nil && c.hit.Via != "" {
			via = l.Lookup(c.hit.Via)
		}
		implied := c.distance == 1 && (impact.IsParty(l.Type(c.id)) || l.Type(via) == graph.KindAlert || len(l.seeds) == 1 && l.IsData(c.id) && l.IsData(via) && c.direction != graph.Sideways)
		if via == graph.None || implied || l.lines[c.id] == nil || c.reached != nil {
			continue
		}
		if text := l.Statement(c.id, blank, via, l.again(via)); text != "" {
			if groups[text] == nil {
				order = append(order, text)
			}
			groups[text] = append(groups[text], c)
		}
	}
	for _, text := range order {
		var names []string
		for _, c := range groups[text] {
			names = append(names, l.again(c.id))
		}
		l.page.Add(assemble.Item{Section: relationshipsSection, Text: "- " + strings.ReplaceAll(text, blank, strings.Join(names, ", ")), Kind: "relationship", Needs: []*assemble.Item{l.lastLine}})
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

// citation is a text that is quoted, with the origin that it is from.
type citation struct {
	stamp *graph.Stamp
	item  *assemble.Item
}

// cite notes that an item shows what an entity's first origin says.
func (l *layout) cite(id graph.ID, item *assemble.Item) {
	for _, a := range span(l.Assertions(id), 0, 1) {
		l.cited = append(l.cited, citation{a.Stamp, item})
	}
}

// addProvenance offers a line for each repository or other origin that has been cited, and has none yet.
func (l *layout) addProvenance() {
	for _, c := range l.cited {
		if text := l.citer.Source(c.stamp); !l.origins[text] {
			l.origins[text] = true
			l.page.Add(assemble.Item{Section: provenanceSection, Text: "- " + text, Kind: "origin", Needs: []*assemble.Item{c.item}})
		}
	}
}
