package backstage

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// ref is a reference to an entity, written [kind:][namespace/]name.
type ref struct{ kind, namespace, name string }

// Looser than Backstage's rule, which an installation can change.
var validPart = lazyregexp.New(`^[\pL\pN][\pL\pN_.@+ -]*$`)

var validKind = lazyregexp.New(`^[a-z][a-z0-9_-]*$`)

// parseRef takes what the text leaves out from defaults.
func parseRef(text string, defaults ref) ref {
	r := defaults
	if kind, rest, ok := strings.Cut(text, ":"); ok {
		r.kind, text = kind, rest
	}
	if namespace, rest, ok := strings.Cut(text, "/"); ok {
		r.namespace, text = namespace, rest
	}
	r.name = text
	return r.folded()
}

func (r ref) folded() ref {
	fold := func(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
	return ref{fold(r.kind), strings.TrimPrefix(fold(r.namespace), "@"), strings.TrimPrefix(fold(r.name), "@")}
}

func (r ref) valid() bool {
	// The length is checked apart, since a counted repeat is slow to compile at every start.
	valid := func(part string) bool { return utf8.RuneCountInString(part) <= 253 && validPart.MatchString(part) }
	return valid(r.kind) && validKind.MatchString(r.kind) && valid(r.namespace) && valid(r.name)
}

func (r ref) String() string { return naming.Safe(r.kind + ":" + r.namespace + "/" + r.name) }

// typ returns the type of entity that the kind is.
func (r ref) typ() string {
	return cmp.Or(map[string]string{"component": "service", "group": "team", "user": "person"}[r.kind], naming.Safe(r.kind))
}

// urn follows from the reference alone, so that an edge needs no other file.
func (r ref) urn() string {
	if typ := r.typ(); typ == "team" || typ == "person" {
		return naming.Party(typ, r.namespace+"/"+r.name)
	}
	return r.typ() + ":" + naming.Safe(strings.TrimPrefix(r.namespace+"/"+r.name, "default/"))
}

// relation is a field of a spec that holds references.
type relation struct {
	field, kind string // kind is that of a reference which gives none
	edge        string
	reversed    bool // the edge starts at the other entity
}

var relations = []relation{
	{"owner", "group", "owned_by", false},
	{"system", "system", "part_of", false},
	{"domain", "domain", "part_of", false},
	{"subdomainOf", "domain", "part_of", false},
	{"subcomponentOf", "component", "part_of", false},
	{"providesApis", "api", "provides", false},
	{"consumesApis", "api", "consumes", false},
	{"dependsOn", "component", "depends_on", false},
	{"dependencyOf", "component", "depends_on", true},
	{"parent", "group", "member_of", false},
	{"memberOf", "group", "member_of", false},
	{"children", "group", "member_of", true},
	{"members", "user", "member_of", true},
}

// relate writes an entity's edges, whether or not their other ends exist.
func (r *catalogFile) relate(self ref, spec *tree.Node) {
	for _, rel := range relations {
		for _, item := range spec.Field(rel.field).Items() {
			other := parseRef(item.Text(), ref{kind: rel.kind, namespace: self.namespace})
			if !other.valid() {
				if item.Text() != "" || item.Is(tree.Map) {
					r.leaveOut(item, "%s %.80q is not a reference, which is [kind:][namespace/]name", rel.field, item.Prose())
				}
				continue
			}
			edge := graph.Edge{Source: self.urn(), Target: other.urn(), Type: rel.edge}
			if rel.reversed {
				edge.Source, edge.Target = edge.Target, edge.Source
			}
			if r.records.Locate(edge.Source, edge.Target, "", item.Line); !r.linked[edge] {
				r.linked[edge], r.records.Edges = true, append(r.records.Edges, edge)
			}
		}
	}
}
