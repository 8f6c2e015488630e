package naming

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
)

// Clues returns words of which one is among the [Endings] of any entity whose
// coming or going can change what a written name means.
func Clues(text string) []string {
	_, untyped, _ := strings.Cut(text, ":")
	table, _, _ := strings.Cut(text, "#")
	_, untypedTable, _ := strings.Cut(table, ":")
	clues := append(strings.FieldsFunc(text, divides), text, untyped, table, untypedTable) // whole, as a slug has them
	for i, clue := range clues {
		clues[i] = squeeze(clue)
	}
	return slices.DeleteFunc(clues, func(clue string) bool { return clue == "" })
}

// Endings returns the last part of each name of an entity, which every shorter
// form and other spelling of that name has too.
func Endings(g *graph.Graph, id graph.ID) (endings []string) {
	add := func(e *graph.Entity) {
		for _, name := range append([]string{graph.PlainName(e.URN), e.Name}, e.Aliases...) {
			name = strings.TrimRightFunc(name, func(r rune) bool { return !inWord(r) })
			endings = append(endings, squeeze(name[strings.LastIndexFunc(name, divides)+1:]))
		}
	}
	if e := g.Entity(id); e != nil {
		add(e)
	}
	for _, a := range g.Assertions(id) {
		if a.Entity != g.Entity(id) {
			add(a.Entity)
		}
	}
	return endings
}

func divides(r rune) bool { return strings.ContainsRune(":./#@", r) }

func squeeze(text string) string { return strings.Join(words(text), "") }
