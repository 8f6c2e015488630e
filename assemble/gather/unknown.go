package gather

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

const (
	fewUnknown = 3  // names that are reported
	fewHolders = 12 // files that are shown for each
)

// notAName matches the words that are written like names, and are a language's or a tool's own.
var notAName = lazyregexp.New(`(Error|Exception|Warning)$|^\d|^[A-Z]{2,}s$`)

// kindAfter matches what makes a name of the word before it, which may otherwise be English: "the pay-later service".
var kindAfter = lazyregexp.New(`^ (?i:mcp )?(server|service|topic|job|tool|skill|agent|alert|dag)\b`)

// productName matches words such as BigQuery, which a question may well have without being about them.
var productName = lazyregexp.New(`^[A-Z][a-z]*[A-Z][A-Za-z]?(?:[a-z]*|[A-Z]*)$`)

// findUnknown reports the names in the query that the graph lacks, and finds the files that have them.
func (a *assembly) findUnknown() error {
	names := span(a.namesInQuery(), 0, mostIdentifiers)
	for _, name := range names {
		if len(a.unknown) == fewUnknown || slices.Contains(a.unknown, name) || len(a.names().InAnyStyle(name)) > 0 {
			continue
		}
		if found, err := a.seedByLastName(name); err != nil {
			return err
		} else if found || productName.MatchString(name) && !slices.Contains(a.clues.Alerts, name) && len(names)+len(a.seeds) > 1 {
			continue
		}
		if a.seedMessages(name) {
			continue
		}
		if cut := strings.LastIndexAny(name, ".#"); cut > 0 {
			if tables := a.KeepType(a.names().Candidates(name[:cut]), graph.KindTable); len(tables) == 1 {
				a.note("%s has no known column %s.", a.Label(tables[0]), describe.Quoted(name[cut+1:]))
				a.addSeed(tables[0])
				a.noSuchColumn = len(a.Columns(tables[0])) > 0
				if a.unknown = append(a.unknown, name); a.isQuestion() && a.aim != aimTrouble {
					a.aim = aimFacts // which lists the columns that it does have
				}
				continue
			}
		}
		files, err := impact.Search(a.ctx, a.sources, []string{impact.LastName(name)}, nil)
		if err != nil {
			return err
		}
		switch {
		case len(files) == 0:
			a.note("nothing is named %s, in the graph or in any file that was searched.", describe.Quoted(name))
		case !a.isQuestion() && len(a.seeds) > 0:
			continue
		default:
			a.note("nothing in the graph is named %s. The name is in %s, which impact lists.", describe.Quoted(name), md.Count(len(files), "file"))
			files = slices.DeleteFunc(files, func(f impact.File) bool { return f.Class.Apart() })
			slices.SortStableFunc(files, func(x, y impact.File) int {
				return cmpbool.FalseFirst(describe.HoldsSettings(x.Path), describe.HoldsSettings(y.Path))
			})
			most := fewHolders
			if !a.isQuestion() {
				most = fewUnknown
			}
			a.holders = append(a.holders, span(files, 0, most)...)
		}
		a.unknown = append(a.unknown, name)
	}
	return nil
}

// seedByLastName takes the entities whose URNs or names end in a name, as an RPC's ends in its method's.
func (a *assembly) seedByLastName(name string) (found bool, _ error) {
	matches, err := a.search(search.Query{Text: name, Mode: "keyword"})
	for _, m := range matches {
		e := a.Entity(m.id)
		if keywords.Squashed(impact.LastName(e.URN)) == keywords.Squashed(name) || keywords.Squashed(impact.LastName(e.Name)) == keywords.Squashed(name) {
			if found = true; len(a.seeds) < namedSeeds {
				a.addSeed(m.id)
			}
		}
	}
	return found, err
}

// seedMessages takes the messages that have a field of some name: those that the query names too, or else all if they are few.
func (a *assembly) seedMessages(name string) (found bool) {
	messages, field := a.names().MessageField(name)
	if named := slices.DeleteFunc(slices.Clone(messages), func(id graph.ID) bool { return !a.spells(id) }); len(named) > 0 {
		messages = named
	}
	if len(messages) > 0 && len(messages) <= fewSubjects && (a.isQuestion() || len(a.seeds) == 0) {
		for _, id := range messages {
			a.addSeed(id)
		}
		a.field = field
	}
	return len(messages) > 0
}

// rpcName matches Service/Method.
var rpcName = lazyregexp.New(`^(\w+\.)*[A-Z]\w*[a-z][A-Z]\w*/[A-Z]\w+$`)

// isOfTable reports whether a word is written as a column of a table that the graph has.
func (a *assembly) isOfTable(word string) bool {
	cut := strings.LastIndexAny(word, ".#")
	return cut > 0 && len(a.KeepType(a.names().Candidates(word[:cut]), graph.KindTable)) == 1
}

// isCalledTable reports whether a question about a change or about readers names nothing but "the WORD table".
func (a *assembly) isCalledTable(word string) bool {
	return len(a.seeds) == 0 && (a.aim == aimChange || a.aim == aimReaders) && strings.Contains(a.task.Query, "the "+word+" table")
}

// namesInQuery lists the words that can only be meant as names. A stack trace or a diff is full of such words,
// so there only the names that an error or an alert singles out count.
func (a *assembly) namesInQuery() []string {
	names := slices.Clone(a.clues.Alerts)
	for _, name := range a.clues.Missing {
		names = append(names, impact.LastName(name))
	}
	if len(names)+len(a.places) > 0 {
		return names
	}
	for _, word := range resolve.Words(a.task.Query) {
		name, marked := strings.Trim(word, "`"), word[0] == '`'
		_, after, _ := strings.Cut(a.task.Query, word)
		isKey, isCode := strings.HasPrefix(after, "="), strings.ContainsAny(name, " /(=") && !rpcName.MatchString(name)
		isName := marked || resolve.IsCompound(name) || strings.Contains(name, "-") && kindAfter.MatchString(after) ||
			a.isOfTable(name) && !strings.HasPrefix(after, "(") || a.isCalledTable(name)
		if isName && !isKey && !isCode && !notAName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

// doubts reports whether the best matches may only look like a name that the graph lacks.
func (a *assembly) doubts(matches []match) bool {
	return slices.ContainsFunc(a.unknown, func(name string) bool {
		return slices.Contains(a.clues.Alerts, name) || a.isQuestion() && (a.aim != aimFacts || !productName.MatchString(name)) ||
			slices.ContainsFunc(span(matches, 0, searchedSeeds), func(m match) bool { return looksLike(name, a.Entity(m.id).Name) })
	})
}

// resembles reports whether an entity's name is like one that the graph lacks.
func (a *assembly) resembles(id graph.ID) bool {
	return slices.ContainsFunc(a.unknown, func(name string) bool { return looksLike(name, a.Entity(id).Name) })
}

// looksLike reports whether a name has at least half of an unknown name's words, or their starts.
func looksLike(unknown, name string) bool {
	const start = 4
	parts, others, shared := keywords.Stems(unknown), keywords.Stems(name), 0
	for _, part := range parts {
		if slices.ContainsFunc(others, func(other string) bool { return keywords.Clip(other, start) == keywords.Clip(part, start) }) {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(parts)
}
