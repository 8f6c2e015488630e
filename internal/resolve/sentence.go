package resolve

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

const (
	wordsRead = 300 // of a sentence
	// LongestName is the most words that a name may have in a sentence.
	LongestName  = 5
	mostMeanings = 3 // of a name that still leaves no doubt
)

// Words divides the start of a sentence into words, keeping qualified names and code spans whole.
func Words(text string) []string { return queryWord.FindAllString(text, wordsRead) }

var queryWord = lazyregexp.New("`[^`\\n]+`|" + `[\pL\pN_](?:[\pL\pN_.:#/\\-]*[\pL\pN_])?`)

// InSentence lists the entities that a sentence leaves no doubt about: those
// written as code is, such as stg_orders, and those called by name and type,
// such as "the orders model". A search would weigh them like any other word.
func (n Names) InSentence(text string) (ids []graph.ID) {
	words := Words(text)
	for i, word := range words {
		var found []graph.ID
		switch {
		case i > 0 && len(n.ofType(words[i-1], word)) > 0:
			found = n.ofType(words[i-1], word)
		case strings.ContainsAny(word, "`.:#/-") || IsCompound(word):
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

// IsCompound reports whether a word joins several as only code does: order_id, orderId.
func IsCompound(word string) bool { return compound.MatchString(word) }

var compound = lazyregexp.New(`[\pL\pN]_+[\pL\pN]|\p{Ll}\p{Lu}`)

// ofType reads a name that comes after its type, such as "RPC Charge".
func (n Names) ofType(typ, name string) []graph.ID {
	typ = Type(strings.ToLower(typ))
	if impact.IsPart(typ) || n.Counts().Types[typ] == 0 {
		return nil
	}
	name = strings.Trim(name, "`")
	ids := n.KeepType(n.Named(name), typ)
	if len(ids) == 0 && typ == graph.KindOperation { // an RPC's name starts with its service's
		for id := range n.OfType(typ) {
			if strings.HasSuffix(n.Entity(id).Name, "/"+name) && !strings.Contains(n.Entity(id).Name, " ") {
				ids = append(ids, id)
			}
		}
	}
	return n.Sorted(ids)
}

// asCode reads an identifier. A column counts only if it is named with its table, which comes too.
func (n Names) asCode(word string) []graph.ID {
	found := n.Candidates(word)
	if len(found) == 0 && !strings.ContainsAny(word, ".#") {
		found = n.InAnyStyle(word)
	}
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
		for _, separator := range []string{"_", " ", "-"} {
			if found := n.ofType(words[size], strings.Join(words[:size], separator)); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}
