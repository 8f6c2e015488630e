// Package describe words entities for every answer, as Markdown in which imported text is harmless
// and as the cards that JSON and the web page show.
package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

// BriefBytes is how much of a description goes with an entity in a list.
const BriefBytes = 200

// So many of each go on one line.
const (
	FewOwners    = 8
	FewUses      = 4
	fewArguments = 8
)

// View words the entities of a graph.
type View struct{ impact.View }

// Of returns the view of a graph as it is now.
func Of(g *graph.Graph) View { return View{impact.View{Graph: g}} }

// Directions has the word for each direction.
var Directions = map[graph.Direction]string{graph.Upstream: "upstream", graph.Downstream: "downstream", graph.Sideways: "related"}

// Quoted shows the asker's own text back.
func Quoted(text string) string { return md.Code(md.Clip(text, 120)) }

// Code writes an entity's URN as code.
func (v View) Code(id graph.ID) string { return md.Code(v.Entity(id).URN) }

// List writes the URNs of the first few entities, and counts the rest.
func (v View) List(ids []graph.ID, few int) string {
	urns := make([]string, len(ids))
	for i, id := range ids[:min(few, len(ids))] {
		urns[i] = v.Code(id)
	}
	return md.List(urns, few)
}

// Mention names an entity by its URN, followed by whatever of its name, type
// and condition the URN does not give away, and by any other remarks.
func (v View) Mention(id graph.ID, remarks ...string) string {
	e := v.Entity(id)
	var extra []string
	if !strings.Contains(e.URN, e.Name) && !strings.Contains(letters(e.URN), letters(e.Name)) {
		extra = append(extra, `"`+md.Brief(e.Name, 80)+`"`)
	}
	if !strings.Contains(e.URN, e.Type+":") && (e.Type != graph.KindColumn || !strings.Contains(e.URN, "#")) {
		extra = append(extra, md.Brief(e.Type, 40))
	}
	if v.Placeholder(id) {
		extra = append(extra, "placeholder")
	}
	extra = append(append(extra, v.Condition(id)), remarks...)
	if extra = slices.DeleteFunc(extra, func(s string) bool { return s == "" }); len(extra) == 0 {
		return v.Code(id)
	}
	return v.Code(id) + " (" + strings.Join(extra, ", ") + ")"
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' || r == '.' {
			return -1
		}
		return r
	}, strings.ToLower(s))
}

// Brief returns the start of an entity's description, to go on from its mention.
func (v View) Brief(id graph.ID) string {
	if text := v.Description(id, BriefBytes); text != "" {
		return ": " + text
	}
	return ""
}

// Label is the shortest way to point at an entity that stays unambiguous.
func (v View) Label(id graph.ID) string {
	e := v.Entity(id)
	if parent := v.Parent(id); e.Type == graph.KindColumn && parent != graph.None {
		return v.Label(parent) + "#" + md.Brief(e.Name, 80)
	}
	if found := resolve.In(v.Graph).Candidates(e.Name); len(e.Name) <= 80 &&
		(slices.Equal(found, []graph.ID{id}) || slices.Equal(v.KeepType(found, graph.KindTable), []graph.ID{id})) {
		return md.Line(e.Name)
	}
	return v.Code(id)
}

// Statement words the edges that join two entities, each written as given, with
// the true source first. It says nothing if no edge joins them.
func (v View) Statement(a graph.ID, aText string, b graph.ID, bText string) string {
	var clauses []string
	links := v.Between(a, b)
	for len(links) > 0 {
		outgoing := links[0].Outgoing
		var types []string
		evidence := ""
		for len(links) > 0 && links[0].Outgoing == outgoing {
			typ := md.Brief(links[0].Type, 40)
			if links[0].Inferred() {
				typ += " (inferred)"
			}
			if d := (impact.Derivation{Transform: links[0].Properties.Get(graph.KeyTransform), Expression: links[0].Properties.Get(graph.KeyExpression)}); d.Transform != "" {
				typ += " (" + d.String() + ")"
			}
			user, tool := a, b
			if !outgoing {
				user, tool = b, a
			}
			if links[0].Type == tooluse.EdgeType {
				evidence = v.UseText(user, tool)
			}
			types, links = append(types, typ), links[1:]
		}
		source, target := aText, bText
		if !outgoing {
			source, target = target, source
		}
		if evidence != "" {
			target += " (" + evidence + ")"
		}
		clauses = append(clauses, source+" "+md.List(types, 4)+" "+target)
	}
	return strings.Join(clauses, "; ")
}

// Contact names an owner with the way to reach it.
func (v View) Contact(id graph.ID, remarks ...string) string {
	return v.Mention(id, append(remarks, v.Address(id))...)
}

// Address returns an owner's channel or email address.
func (v View) Address(id graph.ID) string {
	p := v.Entity(id).Properties
	return md.Brief(cmp.Or(p.Get(graph.KeyChannel), p.Get(graph.KeySlack), p.Get(graph.KeyEmail)), 80)
}

// EmptyGraph says what to do about a graph that holds nothing.
const EmptyGraph = "The graph is empty: add to it with `sextant ingest PATH`."

// Reasons says why a hit matched, where its name and description do not.
func Reasons(h search.Hit) []string {
	var reasons []string
	if len(h.Columns) > 0 {
		reasons = append(reasons, "columns: "+md.Brief(md.List(h.Columns, 4), BriefBytes))
	}
	if h.Document != "" {
		reasons = append(reasons, `document "`+md.Brief(h.Document, 80)+`"`)
	}
	return reasons
}
