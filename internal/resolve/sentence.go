package resolve

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

const (
	wordsRead = 300 // of a sentence
	// LongestName is the most words that a name may have in a sentence.
	LongestName  = 5
	mostMeanings = 3 // of a name that still leaves no doubt
)

// Words divides the start of a sentence into words, keeping qualified names and code spans whole.
func Words(text string) []string { return queryWord.FindAllString(text, wordsRead) }

var queryWord = regexp.MustCompile("`[^`\\n]+`|" + `[\pL\pN_](?:[\pL\pN_.:#/\\-]*[\pL\pN_])?`)

// InSentence lists the entities that a sentence leaves no doubt about: those
// written as code is, such as stg_orders, and those called by name and type,
// such as "the orders model". A search would weigh them like any other word.
func (n Names) InSentence(text string) (ids []graph.ID) {
	words := Words(text)
	for i, word := range words {
		var found []graph.ID
		switch {
		case strings.ContainsAny(word, "`_.:#/"):
			found = n.asCode(strings.Trim(word, "`"))
		case strings.EqualFold(word, "the"):
			found = n.byNameAndType(words[i+1:])
		}
		if len(found) <= mostMeanings {
			ids = append(ids, found...)
		}
	}
	return ids
}

// asCode reads an identifier. A column counts only if it is named with its table, which comes too.
func (n Names) asCode(word string) []graph.ID {
	found := n.Candidates(word)
	if tables := n.KeepType(found, graph.KindTable); len(tables) > 0 {
		return tables
	}
	if wholes := slices.DeleteFunc(found, func(id graph.ID) bool { return n.Type(id) == graph.KindColumn }); len(wholes) > 0 {
		return wholes
	}
	if columns := n.byDot(strings.Replace(word, "#", ".", 1)); len(columns) == 1 && n.Parent(columns[0]) != graph.None {
		return append(columns, n.Parent(columns[0]))
	}
	return nil
}

// byNameAndType reads words that start with a name, with spaces for its underscores, and then its type.
func (n Names) byNameAndType(words []string) []graph.ID {
	for size := min(LongestName, len(words)-1); size > 0; size-- {
		typ := Type(strings.ToLower(words[size]))
		for _, separator := range []string{"_", " ", "-"} {
			if found := n.KeepType(n.Named(strings.Join(words[:size], separator)), typ); len(found) > 0 && !impact.IsPart(typ) {
				return found
			}
		}
	}
	return nil
}
