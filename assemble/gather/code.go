package gather

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/words"
)

const (
	fewQuotes   = 4   // of one kind in an answer
	quotedBytes = 140 // of a line
)

// codeOf returns the lines of the file that a site of an entity lies in, if they may be quoted.
func (a *assembly) codeOf(id graph.ID, site graph.Site) []string {
	site.Line = 0
	lines, known := a.files[quotedFile{id, site}]
	if !known {
		lines = a.FileLines(id, site, a.sources.ReadFile)
		a.files[quotedFile{id, site}] = lines
	}
	return lines
}

// quotedFile is a file as it is quoted for an entity.
type quotedFile struct {
	id graph.ID
	graph.Site
}

// lineWith moves a site on to the first line of its file that has one of some names, the earlier names first. Its line is 0 if none does.
func (a *assembly) lineWith(id graph.ID, site graph.Site, names []string) graph.Site {
	text := []byte(strings.Join(a.codeOf(id, site), "\n"))
	from := site.Line
	site.Line = 0
	for _, name := range names {
		lines := words.Lines(text, name)
		if i, _ := slices.BinarySearch(lines, from); i < len(lines) {
			site.Line = lines[i]
			break
		}
	}
	return site
}

// lineAbout moves a site on to the line of a definition that has most of the query's words, those of its own name aside.
func (a *assembly) lineAbout(id graph.ID, site graph.Site) graph.Site {
	const sharedFile = 60 // lines that are read of a file that defines other things too
	var name []string
	if id != graph.None {
		name = keywords.Stems(a.Entity(id).Name)
	}
	asked := slices.DeleteFunc(keywords.Stems(a.task.Query), func(stem string) bool { return len(stem) < 3 || slices.Contains(name, stem) })
	lines := a.codeOf(id, site)
	if site.Line > 1 {
		lines = span(lines, 0, site.Line+sharedFile)
	}
	found, counts := map[int][]string{}, map[string]int{}
	for n := max(site.Line, 1); n <= len(lines); n++ {
		for _, stem := range slices.Compact(slices.Sorted(slices.Values(keywords.Stems(keywords.Clip(lines[n-1], 2*quotedBytes))))) {
			if slices.Contains(asked, stem) {
				found[n] = append(found[n], stem)
				counts[stem]++
			}
		}
	}
	best := 0.0
	site.Line = 0
	for n := range len(lines) + 1 {
		fit := 0.0
		for _, stem := range found[n] {
			fit += 1 + 1/float64(counts[stem])
		}
		if fit > best && len(found[n]) >= min(2, len(asked)) {
			site.Line, best = n, fit
		}
	}
	return site
}

// addQuote offers the numbered lines around a site, under an item.
func (l *layout) addQuote(under *assemble.Item, id graph.ID, site graph.Site, around int) {
	if under == nil || l.quoted[site] {
		return
	}
	var text strings.Builder
	for _, line := range describe.Excerpt(l.codeOf(id, site), site.Line, around) {
		fmt.Fprintf(&text, "%d: %s\n", line.Number, md.Clip(line.Text, quotedBytes))
	}
	if text.Len() > 0 {
		l.quoted[site] = true
		l.cite(id, l.page.Add(assemble.Item{Extends: under, Text: "\n" + md.Quote(text.String()), Kind: "quote"}))
	}
}

// addPlaces offers the files that the query points at, and those that have a name which the graph lacks.
func (l *layout) addPlaces() {
	for _, p := range l.places {
		site := p.Site
		if site.Line == 0 {
			site = l.lineWith(graph.None, site, l.suspectNames)
		}
		text := "- " + l.at(graph.Site{Repository: site.Repository, Path: site.Path, Line: max(site.Line, 1)})
		if len(p.services) > 0 {
			text += ", in " + l.List(p.services, fewPlaces)
		}
		if text += l.ownersOnce(p.owners); len(p.otherOwners) > 0 {
			text += ". Owner by CODEOWNERS: " + md.List(p.otherOwners, describe.FewOwners)
		} else if len(p.owners) == 0 && l.aim == aimOwner {
			text += ". Owner: none is recorded."
		}
		item := l.page.Add(assemble.Item{Section: placesSection, Text: text, Kind: "file"})
		if l.nameOwners(p.owners, item); l.aim != aimOwner {
			l.addQuote(item, graph.None, site, 2)
		}
	}
	for i, f := range l.holders {
		item := l.page.Add(assemble.Item{Section: filesSection, Text: "- " + l.at(f.Sites(l.sources)...), Kind: "file"})
		if i < fewQuotes {
			l.addQuote(item, graph.None, f.Site, 0)
		}
	}
}

func (l *layout) at(sites ...graph.Site) string {
	return strings.TrimPrefix(l.citer.Where(sites), " at ")
}
