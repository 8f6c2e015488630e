package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// briefBytes is how much of a description goes with an entity in a list.
const briefBytes = 200

// view is a graph with the readings and wordings that all answers share.
type view struct{ impact.View }

func viewOf(g *graph.Graph) view { return view{impact.View{Graph: g}} }

func (v view) urn(id graph.ID) string { return md.Code(v.Entity(id).URN) }

func (v view) list(ids []graph.ID, few int) string {
	urns := make([]string, len(ids))
	for i, id := range ids[:min(few, len(ids))] {
		urns[i] = v.urn(id)
	}
	return md.List(urns, few)
}

// mention names an entity by its URN, followed by whatever of its name, type
// and condition the URN does not give away, and by any other remarks.
func (v view) mention(id graph.ID, remarks ...string) string {
	e := v.Entity(id)
	var extra []string
	if !strings.Contains(e.URN, e.Name) && !strings.Contains(letters(e.URN), letters(e.Name)) {
		extra = append(extra, `"`+md.Brief(e.Name, 80)+`"`)
	}
	if !strings.Contains(e.URN, e.Type+":") && (e.Type != "column" || !strings.Contains(e.URN, "#")) {
		extra = append(extra, md.Brief(e.Type, 40))
	}
	if v.Placeholder(id) {
		extra = append(extra, "placeholder")
	}
	extra = append(append(extra, v.condition(id)), remarks...)
	if extra = slices.DeleteFunc(extra, func(s string) bool { return s == "" }); len(extra) == 0 {
		return v.urn(id)
	}
	return v.urn(id) + " (" + strings.Join(extra, ", ") + ")"
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' || r == '.' {
			return -1
		}
		return r
	}, strings.ToLower(s))
}

// brief returns the start of an entity's description, to go on from its mention.
func (v view) brief(id graph.ID) string {
	if text := v.description(id, briefBytes); text != "" {
		return ": " + text
	}
	return ""
}

// label is the shortest way to point at an entity that stays unambiguous.
func (v view) label(id graph.ID) string {
	e := v.Entity(id)
	if parent := v.Parent(id); e.Type == "column" && parent != graph.None {
		return v.label(parent) + "#" + md.Brief(e.Name, 80)
	}
	if found := v.candidates(e.Name); len(e.Name) <= 80 &&
		(slices.Equal(found, []graph.ID{id}) || slices.Equal(v.KeepType(found, "table"), []graph.ID{id})) {
		return md.Line(e.Name)
	}
	return v.urn(id)
}

// statement words the edges that join two entities, each written as given, with
// the true source first. It says nothing if no edge joins them.
func (v view) statement(a graph.ID, aText string, b graph.ID, bText string) string {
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
				evidence = v.useText(user, tool)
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

// contact names an owner with the way to reach it.
func (v view) contact(id graph.ID, remarks ...string) string {
	return v.mention(id, append(remarks, v.address(id))...)
}

func (v view) address(id graph.ID) string {
	p := v.Entity(id).Properties
	return md.Brief(cmp.Or(p.Get("channel"), p.Get("slack"), p.Get("email")), 80)
}

func (v view) countTypes(ids []graph.ID) map[string]int {
	counts := map[string]int{}
	for start, end := 0, 0; start < len(ids); start = end { // neighbours come in runs of one type
		typ := v.Type(ids[start])
		for end < len(ids) && v.Type(ids[end]) == typ {
			end++
		}
		counts[typ] += end - start
	}
	return counts
}

// entityJSON is how JSON answers name an entity.
type entityJSON struct {
	URN         string `json:"urn"`
	Type        string `json:"type"`
	Name        string `json:"name"`
	Placeholder bool   `json:"placeholder,omitempty"`
}

func (v view) entityJSON(id graph.ID) entityJSON {
	e := v.Entity(id)
	return entityJSON{e.URN, e.Type, e.Name, v.Placeholder(id)}
}

// listed makes an empty list appear in JSON as [], and not as null.
func listed[T any](items []T) []T { return append([]T{}, items...) }
