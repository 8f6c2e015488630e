package query

import (
	"maps"
	"slices"
	"strconv"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
)

// listing is one page of a ranked list of entities, which offset moves through.
type listing struct {
	view
	offset int
	ids    []graph.ID // from the offset on, as many as could be shown
	beyond map[string]int
	items  []*assemble.Item
	room   int // bytes that are still worth writing
}

func (c *call) listing(all []graph.ID, rank func(graph.ID) int) *listing {
	l := &listing{view: c.view, offset: c.args.integer("offset"), beyond: c.CountTypes(all), room: c.mostBytes()}
	ordered := c.First(all, l.offset+c.mostLines(), rank)
	for _, id := range ordered {
		l.beyond[c.Type(id)]--
	}
	l.ids = ordered[min(l.offset, len(ordered)):]
	return l
}

// add offers the next entities of the list, up to a total of n. Each needs the
// one before, so that what is shown has no gaps for an offset to miss.
func (l *listing) add(p *assemble.Page, n int, line func(graph.ID) (section, text string)) {
	for len(l.items) < min(n, len(l.ids)) {
		if l.room < 0 {
			for _, id := range l.ids[len(l.items):] {
				l.beyond[l.Type(id)]++
			}
			l.ids = l.ids[:len(l.items)]
			return
		}
		id := l.ids[len(l.items)]
		section, text := line(id)
		l.room -= len(text)
		l.items = append(l.items, p.Add(assemble.Item{Section: section, Text: text, Kind: l.Type(id), Needs: l.last()}))
	}
}

func (l *listing) last() []*assemble.Item { return l.items[max(0, len(l.items)-1):] }

// describe offers the descriptions, which are shown only if every entity is.
func (l *listing) describe(p *assemble.Page) {
	for i := 0; i < len(l.items) && l.room >= 0; i++ {
		text := l.Brief(l.ids[i])
		l.room -= len(text)
		p.Add(assemble.Item{Extends: l.items[i], Text: text, Needs: l.last()})
	}
}

// next says how to get the rest of the list.
func (l *listing) next() string {
	more := slices.ContainsFunc(slices.Collect(maps.Values(l.beyond)), func(n int) bool { return n > 0 })
	return nextPage(l.offset, l.items, more)
}

// nextPage gives the offset that follows the items shown. There may be more beyond the items.
func nextPage(offset int, items []*assemble.Item, more bool) string {
	shown := 0
	for shown < len(items) && items[shown].Whole() {
		shown++
	}
	switch {
	case shown == 0 || shown == len(items) && !more:
		return "Raise token_budget."
	default:
		return "For more, repeat with offset=" + strconv.Itoa(offset+shown) + "."
	}
}

// pageNote says that a page does not start at the beginning.
func pageNote(offset, total int) []string {
	switch {
	case offset == 0:
		return nil
	case offset >= total:
		return []string{"Offset " + strconv.Itoa(offset) + " is past the end of the list."}
	default:
		return []string{"Listed from offset " + strconv.Itoa(offset) + "."}
	}
}

// span is items[from:to], as far as there are any.
func span[T any](items []T, from, to int) []T {
	return items[min(from, len(items)):min(max(from, to), len(items))]
}
