package markdown

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

const (
	maxMentioned  = 8 // entities that one document is attached to; more would make it an inventory
	minName       = 5 // bytes
	headingWeight = 5 // mentions in the text that one in a heading is worth
)

var (
	inferred = graph.NewProperties(map[string]any{graph.KeyInferred: true})

	// A log mentions everything once, and a README describes a whole folder.
	changeLog = regexp.MustCompile(`(?i)^(change[_-]?log|changes|history|news|contributing)\b`)
	readMe    = regexp.MustCompile(`(?i)^readme\b`)

	// An agent's instructions use these, and are not about them.
	agentTypes = []string{"tool", "backend", "skill", "rule", "agent"}

	// commonWords mean something else in code as often as they mean an entity.
	commonWords = strings.Fields(`admin build cache client config context count create debug default delete docker error errors event false ` +
		`files group image index input items label model models names output public query result results schema select server service ` +
		`source sources state status string table tables target tests title types update value values version where created_at updated_at`)
)

// infer attaches a document that is its own entity to those that it mentions, unless they have it already.
func infer(to *reader.Extract, g *graph.Graph, doc graph.Document, o outline) {
	own, has := doc.Entity, map[graph.ID]bool{}
	for _, d := range to.Documents {
		has[g.Lookup(d.Entity)] = true
	}
	doc.Properties = graph.NewProperties(map[string]any{graph.KeyInferred: true, graph.KeyAuthor: doc.Properties.Get(graph.KeyAuthor)})
	for _, id := range mentioned(to, g, doc, o) {
		if !has[id] {
			doc.Entity = g.Entity(id).URN
			to.Documents = append(to.Documents, doc)
			to.Edges = append(to.Edges, graph.Edge{Source: own, Target: doc.Entity, Type: graph.EdgeDocuments, Properties: inferred})
		}
	}
}

// wordsOf weighs the words of a document that may be names.
func wordsOf(doc graph.Document, o outline) map[word]int {
	name := path.Base(doc.SourceID)
	if changeLog.MatchString(name) {
		return nil
	}
	counts := map[word]int{}
	countWords(counts, doc.Title+"\n"+strings.TrimSuffix(name, path.Ext(name)), headingWeight)
	if !readMe.MatchString(name) {
		countWords(counts, strings.Join(o.heads, "\n"), headingWeight)
		countWords(counts, doc.Body, 1)
	} else if len(o.heads) > 0 {
		countWords(counts, o.heads[0], headingWeight)
	}
	return counts
}

// mentioned lists the entities that a document names beyond doubt, the most often named first.
func mentioned(x *reader.Extract, g *graph.Graph, doc graph.Document, o outline) []graph.ID {
	weights := map[graph.ID]int{}
	for w, n := range wordsOf(doc, o) {
		if !strings.Contains(w.text, "://") {
			x.LookedUp = append(x.LookedUp, w.text)
		}
		if id := w.entity(g, x.Repository); id != graph.None && (doc.Source == source || !slices.Contains(agentTypes, g.Type(id))) {
			weights[id] += n
		}
	}
	ids := slices.SortedFunc(maps.Keys(weights), func(a, b graph.ID) int { return cmp.Or(weights[b]-weights[a], g.Compare(a, b)) })
	return ids[:min(len(ids), maxMentioned)]
}

// word is text that may be a name. It is in code if backticks enclose it and nothing else.
type word struct {
	text   string
	inCode bool
}

func countWords(counts map[word]int, text string, weight int) {
	inName := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.:/#`", r)
	}
	for field := range strings.FieldsFuncSeq(strings.ReplaceAll(text, `\_`, "_"), func(r rune) bool { return !inName(r) }) {
		field = strings.Trim(field, "_-.:/#")
		w := word{strings.Trim(field, "`"), strings.HasPrefix(field, "`") && strings.HasSuffix(field, "`")}
		if len(w.text) >= minName && (w.inCode || isIdentifier(w.text)) {
			counts[w] += weight
		}
	}
}

// isIdentifier reports whether text is spelt as no word of a sentence is.
func isIdentifier(text string) bool {
	if !strings.ContainsFunc(text[1:], func(r rune) bool { return r < 'a' || r > 'z' }) && text[0] >= 'A' && text[0] != '_' { // as most words are
		return false
	}
	return strings.ContainsAny(text, "_-.:") || strings.Contains(naming.Key(text), "_") && !strings.Contains(text, "/")
}

// entity returns the one entity that a word names, or the table of the column that it names.
func (w word) entity(g *graph.Graph, repository string) graph.ID {
	text, _, _ := strings.Cut(w.text, "#")
	if slices.Contains(commonWords, strings.ToLower(text)) || strings.Contains(text, "://") {
		return graph.None
	}
	id := lookUp(g, repository, text)
	if dot := strings.LastIndexByte(text, '.'); id == graph.None && dot > 0 {
		if table := lookUp(g, repository, text[:dot]); g.Column(table, text[dot+1:]) != graph.None {
			id = table
		}
	}
	if id == graph.None || g.Placeholder(id) || slices.Contains([]string{"team", "person", "test", "column", entityType}, g.Type(id)) {
		return graph.None
	}
	// A plain word, even in code, is too often something else to be any but these.
	if !isIdentifier(w.text) && !slices.Contains([]string{"table", "service", "job", "dashboard"}, g.Type(id)) {
		return graph.None
	}
	return id
}

func lookUp(g *graph.Graph, repository, text string) graph.ID {
	if strings.ContainsAny(text, ":./") {
		for _, name := range []string{text, "table:" + text, "table:" + strings.ToLower(text)} {
			if id := g.Lookup(name); id != graph.None && !g.Placeholder(id) {
				return id
			} else if own := naming.Nearest(g, repository, g.Claimants(name)); len(own) == 1 && len(g.Claimants(name)) > 1 {
				return own[0]
			}
		}
	}
	// dbt's semantic models and metrics are often named after their table.
	found := naming.Named(g, text)
	if slices.ContainsFunc(found, func(id graph.ID) bool { return g.Type(id) == graph.KindTable }) {
		found = slices.DeleteFunc(found, func(id graph.ID) bool { return g.Type(id) == graph.KindSemanticModel || g.Type(id) == graph.KindMetric })
	}
	if found = naming.Nearest(g, repository, found); len(found) != 1 {
		return graph.None
	}
	return found[0]
}
