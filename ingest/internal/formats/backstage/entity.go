package backstage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/redact"
)

// sharedTypes gives, by the last word of a resource's own type, the type that other importers use for it.
var sharedTypes = map[string]string{
	"table": "table", "view": "table", "dataset": "table", "topic": "topic", "database": "database", "db": "database",
	"dashboard": "dashboard", "job": "job", "dag": "job", "pipeline": "job", "skill": "skill",
}

func (r *catalogFile) addEntity(self ref, line int, metadata, spec *tree.Node) {
	name, profile := metadata.Field("name").Text(), spec.Field("profile")
	e := graph.Entity{
		URN: self.urn(), Type: self.typ(), Name: name, Description: metadata.Field("description").Prose(), Source: source,
		Aliases: []string{self.String()}, Properties: properties(metadata, spec),
	}
	if self.namespace == "default" {
		e.Aliases = append(e.Aliases, naming.Safe(self.kind+":"+self.name))
	}
	annotation := func(key string) string { return metadata.Field("annotations").Field(key).Text() }
	switch self.kind {
	case "group":
		e.Name = cmp.Or(profile.Field("displayName").Prose(), name)
		if slug := annotation("github.com/team-slug"); slug != "" {
			e.Aliases = append(e.Aliases, naming.Mint(graph.KindTeam, path.Base(slug)))
		}
	case "user":
		e.Name = cmp.Or(profile.Field("displayName").Prose(), name)
		for _, other := range []string{profile.Field("email").Text(), annotation("github.com/user-login")} {
			if other != "" {
				e.Aliases = append(e.Aliases, naming.Mint(graph.KindPerson, other))
			}
		}
	case "resource", "airesource":
		share(&e, self, naming.Key(spec.Field("type").Text()))
	case "api":
		r.define(&e, spec.Field("definition"))
	}
	if same := annotation("sextant/urn"); same != "" {
		if !strings.Contains(same, ":") {
			same = naming.Table(same)
		}
		e.Aliases = append(e.Aliases, e.URN)
		e.URN, e.Type, e.Name = same, "", ""
	}
	r.records.Entities = append(r.records.Entities, e)
	r.records.Define(e.URN, "", line)
	r.relate(self, spec)
}

// share files a resource under the URN that other importers would give it, where it joins theirs.
func share(e *graph.Entity, self ref, ownType string) {
	typ := sharedTypes[ownType[strings.LastIndexByte(ownType, '_')+1:]]
	switch {
	case naming.IsDBT(e.Name):
		e.Aliases = append(e.Aliases, e.URN)
		e.URN, e.Type = e.Name, ""
	case typ == "table", ownType == "dbt_model", typ == "database" && strings.Contains(e.Name, "."):
		e.Aliases = append(e.Aliases, e.URN)
		e.URN, e.Type = naming.Table(e.Name), "table"
	case typ != "":
		e.Aliases = append(e.Aliases, e.URN)
		e.URN, e.Type = typ+strings.TrimPrefix(e.URN, self.kind), typ
	}
}

// properties holds all that is not a relation, a name or a definition.
func properties(metadata, spec *tree.Node) graph.Properties {
	values := map[string]any{}
	for key, value := range spec.Members() {
		isRelation := slices.ContainsFunc(relations, func(r relation) bool { return strings.EqualFold(r.field, key) })
		// A template's form and steps are a program, not a description.
		if key = naming.Key(key); !isRelation && !slices.Contains([]string{"definition", "profile", "parameters", "steps", "output"}, key) {
			values[key] = value.Property(key)
		}
	}
	var links []string
	for _, link := range metadata.Field("links").Items() {
		links = append(links, redact.Text(link.Field("url").Text()))
	}
	for _, key := range []string{"title", "labels", "annotations"} {
		values[key] = metadata.Field(key).Property(key)
	}
	values[graph.KeyTags], values["links"] = metadata.Field("tags").Texts(), links
	values[graph.KeyEmail] = spec.Field("profile").Field("email").Text()
	return graph.NewProperties(values)
}
