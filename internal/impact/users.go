package impact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	fewCopies   = 4 // of the evidence for one use
	reasonBytes = 200
)

// Reliance is how an entity depends on what changes.
type Reliance string

// The kinds of reliance, the closest first.
const (
	Direct   Reliance = "direct"   // it names the very thing that changes
	Possible Reliance = "possible" // it uses the whole, and which parts is not known
	Indirect Reliance = "indirect" // it comes after one of the others
	Mention  Reliance = "mention"  // a file has its name, and no reader resolved what that means
)

// Rank orders the kinds of reliance, the closest first.
func (r Reliance) Rank() int { return slices.Index([]Reliance{Direct, Possible, Indirect, Mention}, r) }

// Use is an entity that one change reaches.
type Use struct {
	ID       graph.ID
	Reliance Reliance
	Reason   string     // Markdown; may be empty
	Path     []graph.ID // what lies between the change and the entity
}

// Users lists what uses an entity as a whole. The consumers of an operation's API may use it.
func Users(g *graph.Graph, id graph.ID) []Use {
	v := View{Graph: g}
	var users []Use
	for _, user := range v.Dependents(id) {
		if g.Type(id) != graph.KindOperation || g.Type(user) != graph.KindAPI {
			users = append(users, v.use(id, user))
			continue
		}
		for _, consumer := range v.Dependents(user) {
			if g.Type(consumer) != graph.KindOperation && len(g.Between(id, consumer)) == 0 {
				users = append(users, Use{consumer, Possible, "uses the API; which operations is not recorded", []graph.ID{user}})
			}
		}
	}
	return users
}

// usersOfColumns lists the entities that have an edge from some column of a table, except those that skip accepts.
func (v View) usersOfColumns(table graph.ID, skip func(graph.ID) bool) (users []Use) {
	var ids []graph.ID
	for _, column := range v.Columns(table) {
		for other := range v.Neighbors(column, graph.Downstream) {
			if user := v.Whole(other); user != table && !skip(user) {
				ids = append(ids, user)
			}
		}
	}
	for _, id := range v.Sorted(ids) {
		users = append(users, Use{ID: id, Reliance: Direct})
	}
	return users
}

// ParameterUsers divides the users of a tool or operation into those that a
// change to one parameter reaches and those that it spares. The change hits
// those that pass the parameter or, if it becomes required, those that ever leave it out.
func ParameterUsers(g *graph.Graph, id graph.ID, parameter string, required bool) (hit []Use, spared []graph.ID) {
	for _, use := range Users(g, id) {
		if tooluse.OnlyPermits(g, use.ID) { // it passes nothing
			continue
		}
		var reached []Use
		for _, u := range tooluse.Copies(g, use.ID, id) {
			if r, ok := byParameter(use, u, parameter, required); ok {
				reached = append(reached, r)
			}
		}
		if len(reached) == 0 {
			spared = append(spared, use.ID)
		} else {
			hit = append(hit, slices.MinFunc(reached, func(a, b Use) int { return a.Reliance.Rank() - b.Reliance.Rank() }))
		}
	}
	return hit, spared
}

// byParameter reports whether and how a change to a parameter reaches a user, going by one piece of evidence.
func byParameter(use Use, u tooluse.Use, parameter string, required bool) (_ Use, reached bool) {
	passes, does, doesNot := slices.Contains(u.Arguments, parameter), "passes ", "does not pass "
	if u.Evidence == tooluse.Declared {
		does, doesNot, use.Reason = "mentions ", "does not mention ", evidence(u)
	}
	switch {
	case use.Reliance == Possible && u.Evidence == "":
	case u.Arguments == nil:
		use.Reliance, use.Reason = Possible, clauses("which arguments it passes is not known", use.Reason)
	case required && passes && u.Calls > 0 && u.Evidence == tooluse.Observed && !slices.Contains(u.Always, parameter):
		use.Reason = clauses("does not always pass "+quoted(parameter), use.Reason)
	case passes == required:
		return use, false
	case passes:
		use.Reliance, use.Reason = Direct, clauses(does+quoted(parameter), use.Reason)
	default:
		use.Reliance, use.Reason = Direct, clauses(doesNot+quoted(parameter), use.Reason)
	}
	return use, true
}

// Following returns users with what lies within some steps downstream of those
// that are direct or possible, the closest first. More reports whether anything lies beyond.
func Following(g *graph.Graph, start graph.ID, users []Use, steps int) (all []Use, more bool) {
	v := View{Graph: g}
	ofData := v.IsData(start)
	all = slices.Clone(users)
	slices.SortStableFunc(all, func(a, b Use) int { return a.Reliance.Rank() - b.Reliance.Rank() })
	seen, own := map[graph.ID]bool{start: true}, g.Parent(start)
	all = slices.DeleteFunc(all, func(u Use) bool {
		repeated := seen[u.ID]
		seen[u.ID] = true
		return repeated
	})
	// What is certain goes first, so that a guess is never the path to something certain.
	for _, reliance := range []Reliance{Direct, Possible} {
		paths := map[graph.ID][]graph.ID{}
		walk := graph.Walk{Direction: graph.Downstream, Depth: steps, Step: func(from, to graph.ID) bool {
			return to != start && to != own && !IsPart(g.Type(to)) && (!ofData || !v.strays(from, to))
		}}
		for _, u := range all {
			// A semantic model's metrics and a job's tables have edges of their own to the columns that they use.
			inPart := g.Type(start) == graph.KindColumn && reliance == Direct && (g.Type(u.ID) == graph.KindSemanticModel || g.Type(u.ID) == graph.KindJob)
			if u.Reliance == reliance && u.ID != own && !inPart && !IsParty(g.Type(u.ID)) && g.Type(u.ID) != graph.KindPolicy {
				walk.From, paths[u.ID] = append(walk.From, u.ID), u.Path
			}
		}
		reach := g.Walk(walk)
		more = more || reach.Deeper
		for _, level := range reach.Levels[min(1, len(reach.Levels)):] {
			for _, id := range level {
				via := reach.Via(id)
				if paths[id] = append(slices.Clip(paths[via]), via); !seen[id] {
					seen[id], all = true, append(all, Use{ID: id, Reliance: Indirect, Path: paths[id]})
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b Use) int {
		return cmp.Or(a.Reliance.Rank()-b.Reliance.Rank(), cmpbool.FalseFirst(g.Type(a.ID) == graph.KindTest, g.Type(b.ID) == graph.KindTest),
			len(a.Path)-len(b.Path), g.Compare(a.ID, b.ID))
	})
	return all, more
}

// Dependents lists, by URN, what a change to an entity reaches in one step, its columns aside.
func (v View) Dependents(id graph.ID) (ids []graph.ID) {
	for other := range v.Neighbors(id, graph.Downstream) {
		if v.Type(other) != graph.KindColumn {
			ids = append(ids, other)
		}
	}
	return v.Sorted(ids)
}

// use says how surely one entity uses another, and how that is known.
func (v View) use(id, user graph.ID) Use {
	use, copies := Use{ID: user, Reliance: Direct}, tooluse.Copies(v.Graph, user, id)
	for _, u := range copies[:min(len(copies), fewCopies)] {
		use.Reason = clauses(use.Reason, evidence(u))
	}
	links := v.Between(id, user)
	guessed := len(links) > 0 && !slices.ContainsFunc(links, func(l graph.Link) bool { return !l.Inferred() })
	if v.Type(user) == graph.KindFile && len(links) > 0 {
		if guessed {
			return Use{ID: user, Reliance: Possible, Reason: links[0].Properties.Get(graph.KeyEvidence)}
		}
		return Use{ID: user, Reliance: Direct, Reason: strings.Join(links[0].Properties.List(graph.KeyAccess), ", ")}
	} else if guessed {
		use.Reason = clauses(use.Reason, "inferred")
	}
	// A wildcard names no one tool, and a server on a database no one table.
	if !slices.ContainsFunc(copies, func(u tooluse.Use) bool { return u.Pattern == "" }) || guessed && v.IsData(id) && v.Serves(user) {
		use.Reliance = Possible
	}
	return use
}

func evidence(u tooluse.Use) (text string) {
	if u.File != "" {
		text = md.Code(u.Place())
	}
	if u.Pattern != "" {
		text = clauses(text, "as "+quoted(u.Pattern))
	}
	if u.Calls > 0 {
		text = clauses(text, md.Count(int(u.Calls), "call")+", the last at "+md.Time(u.LastUsed))
	}
	return text
}

func clauses(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + ", " + b
}

func quoted(name string) string { return md.Code(md.Clip(name, 120)) }
