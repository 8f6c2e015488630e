package gather

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/text/redact"
	"github.com/sextant/sextant/internal/workspace/words"
)

const (
	fewQuotes   = 4   // of one kind in an answer
	quotedBytes = 140 // of a line
	// mostQuoted is the size of the largest file that is quoted from.
	mostQuoted = 1 << 20
)

// settings matches the paths of files that hold values rather than code.
var settings = regexp.MustCompile(`(?i)\.(ya?ml|json|toml|ini|cfg|conf|properties|tfvars|xml)$`)

// linesOf returns the lines of a site's file as they are on disk, or nil if it cannot be read.
func (a *assembly) linesOf(site graph.Site) []string {
	site.Line = 0
	lines, known := a.files[site]
	if !known {
		if text, err := a.sources.ReadFile(site); err == nil && len(text) <= mostQuoted { // without it, the site's path and line still serve
			lines = splitLines(string(text))
		}
		a.files[site] = lines
	}
	return lines
}

func splitLines(text string) []string {
	return strings.Split(strings.TrimPrefix(strings.ToValidUTF8(text, "?"), "\uFEFF"), "\n")
}

// codeOf returns the lines of the file that a site of an entity lies in. Where the checkout
// is on another machine, a model's stored SQL stands for its file. Settings are never quoted:
// those of a service or an MCP server may hold a secret under any name.
func (a *assembly) codeOf(id graph.ID, site graph.Site) []string {
	if typ := a.Type(id); typ == graph.KindBackend || typ == graph.KindService || typ == graph.KindDocument || id == graph.None && settings.MatchString(site.Path) {
		return nil
	}
	lines := a.linesOf(site)
	if e := a.Entity(id); lines == nil && e != nil && e.Source == "dbt" && strings.HasSuffix(site.Path, ".sql") && e.Properties.Get(graph.KeySQL) != "" {
		return splitLines(e.Properties.Get(graph.KeySQL))
	}
	return lines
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
	lines := l.codeOf(id, site)
	if under == nil || site.Line < 1 || site.Line > len(lines) || l.quoted[site] {
		return
	}
	// A secret may start well before the lines that are shown. If taking it out joins lines, their numbers would be wrong.
	const context = 100
	from, to := max(0, site.Line-1-around), min(len(lines), site.Line+around)
	start := max(0, from-context)
	window := span(lines, start, to+context)
	clean := strings.Split(redact.Message(redact.Code(strings.Join(window, "\n"))), "\n")
	if len(clean) != len(window) {
		return
	}
	shown, indent := clean[from-start:to-start], quotedBytes
	for _, line := range shown {
		if text := strings.TrimSpace(line); text != "" {
			indent = min(indent, strings.Index(line, text))
		}
	}
	var text strings.Builder
	for i, line := range shown {
		if strings.TrimSpace(line) != "" {
			fmt.Fprintf(&text, "%d: %s\n", from+i+1, md.Clip(strings.TrimRight(line[indent:], " \t\r"), quotedBytes))
		}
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
		if text += l.ownersOnce(p.owners); len(p.owners) == 0 && l.aim == aimOwner {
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
