package dbt

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lineage"
	"github.com/sextant/sextant/internal/text/redact"
)

// write adds each resource's entity, columns, lineage and states to the batch.
func (p *project) write() {
	var columns, feeds int
	for _, r := range p.resources {
		columns, feeds = columns+len(r.columns), feeds+len(r.feeds)
	}
	p.linked, p.plain = nil, map[columnFacts]graph.Properties{}
	p.batch.Edges = slices.Grow(p.batch.Edges, columns+feeds)
	for _, r := range p.resources {
		p.noteGap(r)
		p.locate(r)
		p.batch.Edges, r.feeds = append(p.batch.Edges, r.feeds...), nil
	}
	p.batch.Entities = slices.Grow(p.batch.Entities, columns+len(p.resources))
	for some := range slices.Chunk(p.resources, atOnce) {
		entities, values := make([]graph.Entity, len(some)), make([]map[string]any, len(some))
		inParallel(len(some), func(i int) { entities[i], values[i] = p.entity(some[i]), p.properties(some[i]) })
		for i, r := range some {
			lineage.Describe(values[i], r.lineage, p.urnOf)
			if len(r.missing) > 0 {
				inSQL, _ := values[i][graph.KeyMissingColumns].([]string)
				values[i][graph.KeyMissingColumns] = sortedSet(append(inSQL, r.missing...))
			}
			p.writeReview(r)
			p.writeStatus(r, values[i])
			p.writeFreshness(r, values[i])
		}
		inParallel(len(some), func(i int) { entities[i].Properties = graph.NewProperties(values[i]) })
		for i, r := range some {
			p.batch.Entities = append(p.batch.Entities, entities[i])
			p.writeColumns(r)
			r.RawCode, r.compiledSQL, r.columns, r.lineage = "", "", nil, nil // so that a large project is not held twice
		}
	}
}

// entity returns a resource's record, without its properties.
func (p *project) entity(r *resource) graph.Entity {
	e := graph.Entity{URN: r.urn, Type: r.entityType(), Name: r.name, Source: source, Aliases: r.previous.urns}
	for _, n := range r.nodes {
		e.Description = cmp.Or(e.Description, p.kept.prose(n.Description))
		e.Aliases = append(e.Aliases, n.id)
		if n.Version != "" && n.Version == n.LatestVersion { // which is what another project's ref means
			e.Aliases = append(e.Aliases, n.Kind+"."+n.Package+"."+n.Name)
		}
		if ext := path.Ext(n.Path); ext != "" && ext != ".yml" && ext != ".yaml" && n.Kind != "macro" { // a file of its own
			e.Aliases = append(e.Aliases, n.file(), p.pathOf(n))
		}
	}
	if r.Kind == "test" && r.name != r.Name { // OpenLineage events know it by its whole name
		e.Aliases = append(e.Aliases, "test:"+strings.Map(urnRune, p.name+"."+r.Name))
	}
	e.Description = cmp.Or(e.Description, prose(p.catalog.table(r).Metadata.Comment))
	slices.Sort(e.Aliases)
	e.Aliases = slices.Compact(e.Aliases)
	return e
}

func (p *project) properties(r *resource) map[string]any {
	values := map[string]any{graph.KeyResourceType: r.Kind, "relation": r.relation, graph.KeyProject: p.name}
	if r.isStub() { // the rest would be dbt's defaults, and could hide what its own project says
		values[graph.KeyProject] = r.Package
		return values
	}
	var tags []loose
	for _, n := range r.nodes {
		tags = append(tags, n.Tags, n.Config.Tags)
	}
	values[graph.KeyTags], values[graph.KeyMeta] = mergeTags(tags), mergeMeta(r.metas())
	values[graph.KeyPath], values[graph.KeySQL], values[graph.KeyCompiledSQL] = p.pathOf(r.node), p.sql(r.node), r.compiledSQL
	values["url"] = redact.Message(r.URL)
	if r.Label != r.name {
		values["label"] = r.Label
	}
	if r.Package != p.name {
		values["package"] = r.Package
	}
	if r.code != nil && r.code.assumed {
		delete(values, "relation")
	}
	if r.disabled {
		values[graph.KeyDisabled] = true
	}
	switch r.Kind {
	case "model", "seed", "snapshot":
		values[graph.KeyMaterialized], values["version"], values["deprecation_date"] = r.Config.Materialized, r.Version, r.Deprecation
		if access := cmp.Or(r.Access, r.Config.Access); access != "protected" { // which is dbt's default
			values[graph.KeyAccess] = access
		}
		if r.Config.Contract.get("enforced").Bool() {
			values[graph.KeyContract] = true
		}
		values["custom_database"], values["custom_schema"] = redact.Code(string(r.Unrendered.Database)), redact.Code(string(r.Unrendered.Schema))
		if r.Language != "sql" {
			values[graph.KeyLanguage] = r.Language
		}
	case "source":
		values["loader"] = r.Loader
	case "test", "unit_test":
		r.testProperties(values)
	case "exposure":
		values["exposure_type"], values["maturity"] = r.Type, r.Maturity
	case "metric":
		values[graph.KeyExpression] = p.expression(r.node)
	}
	return values
}

// sql returns a node's code as its author wrote it. That of a generic test is dbt's own.
func (p *project) sql(n *node) string {
	if n.Test.Name != "" {
		return ""
	}
	return p.kept.prose(n.RawCode)
}

// pathOf returns where a node's file is, from the project's folder.
func (p *project) pathOf(n *node) string {
	if n.code != nil {
		relative, _ := filepath.Rel(p.source.root.dir, n.code.file.name) // both start at the top of the file system
		return filepath.ToSlash(relative)
	}
	if n.Package == p.name || n.Path == "" || strings.HasPrefix(n.file(), "dbt_packages/") {
		return n.file()
	}
	return path.Join("dbt_packages", n.Package, n.file())
}

// metas lists the places where a resource has meta, the most particular first.
func (r *resource) metas() []loose {
	var all []loose
	for _, n := range r.nodes {
		all = append(all, n.Meta, n.Config.Meta, n.SourceMeta)
	}
	return all
}

func mergeTags(lists []loose) []string {
	var tags []string
	for _, list := range lists {
		for _, tag := range list.items() {
			tags = append(tags, tag.String())
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// mergeMeta joins objects, of which the earlier wins, and takes out their secrets.
func mergeMeta(objects []loose) map[string]any {
	merged := map[string]any{}
	for _, object := range slices.Backward(objects) {
		for key, value := range gjson.Parse(string(object)).Map() {
			merged[key] = redact.Value(key, value)
		}
	}
	return merged
}

// prose tidies text that someone wrote, so that a checkout with other line endings is no change.
func prose(s string) string {
	return redact.Code(strings.TrimSpace(strings.ReplaceAll(s, "\r\n", "\n")))
}
