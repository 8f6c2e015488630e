package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
)

// owners writes each team and person once.
type owners struct {
	*project
	known map[string]string // URNs, by URN and by the slug of each name and address of a group
}

// linkOwners links resources to their group, their owner and their meta.owner.
func (p *project) linkOwners() {
	o := owners{p, map[string]string{}}
	for _, id := range slices.Sorted(maps.Keys(p.manifest.Groups)) {
		o.group(p.manifest.Groups[id])
	}
	for _, r := range p.resources {
		if r.isTest() || r.isStub() { // a test is its table's, and a stub its own project's
			continue
		}
		declared := r.Owner.items()
		for _, meta := range r.metas() {
			if found := slices.Concat(meta.get("owner").Array(), meta.get("owners").Array()); len(found) > 0 {
				declared = append(declared, found...)
				break
			}
		}
		for _, owner := range declared {
			if urn := o.owner(owner); urn != "" {
				p.link(r.urn, graph.EdgeOwnedBy, urn)
			}
		}
		if name := naming.Slug(r.group()); name != "" {
			p.link(r.urn, graph.EdgeOwnedBy, o.add("team", name, r.group(), "", nil))
		}
	}
}

func (o owners) group(g node) {
	contact, email := g.Owner.get("name").String(), firstOf(g.Owner.get("email"))
	urn := o.add("team", naming.Slug(g.Name), g.Name, prose(g.Description), map[string]any{
		"contact": contact, graph.KeyEmail: email, graph.KeySlack: g.Owner.get("slack").String(),
	})
	if naming.IsFullName(contact) {
		contact, email = "", "" // a person, who may own other things in their own right
	}
	for _, name := range []string{g.Name, contact, email} {
		if key := naming.Slug(name); key != "" && o.known[key] == "" {
			o.known[key] = urn
		}
	}
}

// owner returns the URN of an owner given as text or as a name and an address, or "".
func (o owners) owner(v gjson.Result) string {
	name, email := strings.TrimSpace(cmp.Or(v.Str, v.Get("name").Str)), firstOf(v.Get("email"))
	if strings.Index(name, "@") > 0 && !strings.Contains(name, " ") {
		email, name = cmp.Or(email, name), ""
	}
	if typ, id, _ := strings.Cut(name, ":"); (typ == "team" || typ == "person") && naming.Slug(id) != "" {
		return o.add(typ, naming.Slug(id), strings.TrimSpace(id), "", map[string]any{graph.KeyEmail: email})
	}
	mailbox, _, _ := strings.Cut(email, "@")
	label := cmp.Or(naming.Handle(name), mailbox)
	isPerson := name == "" || naming.IsFullName(name) || name[0] == '@' && !strings.Contains(name, "/")
	switch group := cmp.Or(o.known[naming.Slug(name)], o.known[naming.Slug(email)]); {
	case group != "" || naming.Slug(label) == "":
		return group
	case isPerson && !naming.SuggestsTeam(label):
		return o.add("person", cmp.Or(strings.Map(urnRune, strings.ToLower(email)), naming.Slug(name)), cmp.Or(name, email), "", map[string]any{graph.KeyEmail: email})
	default:
		return o.add("team", naming.Slug(label), label, "", map[string]any{graph.KeyEmail: email})
	}
}

func (o owners) add(typ, id, name, description string, values map[string]any) string {
	urn := typ + ":" + id
	if o.known[urn] == "" {
		o.known[urn] = urn
		o.batch.Entities = append(o.batch.Entities, graph.Entity{
			URN: urn, Type: typ, Name: name, Description: description, Source: source, Properties: graph.NewProperties(values),
		})
	}
	return urn
}

// firstOf returns a string, or the first of a list of them.
func firstOf(v gjson.Result) string { return strings.TrimSpace(cmp.Or(v.Str, v.Get("0").Str)) }
