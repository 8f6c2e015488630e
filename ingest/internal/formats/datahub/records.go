package datahub

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/internal/text/redact"
)

// maxPairs bounds the edges that one flow makes. Past it, the lineage of its table stands in.
const maxPairs = 10_000

// builder makes the records of one asset.
type builder struct {
	*graph.Records
	identity
	names map[string]string // URNs here, by DataHub's
}

// addTo adds an asset's records, of which the first entity is its own.
func (a asset) addTo(r *graph.Records, urn string) {
	if len(a) == 0 || a.get("status").Removed {
		return
	}
	b := builder{r, identify(urn), map[string]string{}}
	b.Entities = append(b.Entities, b.entity(a, urn))
	b.link(b.flow, graph.EdgeContains, b.urn)
	b.columns(a)
	for _, name := range aspectOrder {
		if s := a[name]; s != nil {
			b.relations(s, name)
		}
	}
	b.conditions(a)
}

func (a asset) hasSchema() bool { return a["schemaMetadata"] != nil }

var none = new(aspect)

func (a asset) get(name string) *aspect { return cmp.Or(a[name], none) }

func (b *builder) entity(a asset, urn string) graph.Entity {
	e := graph.Entity{URN: b.urn, Type: b.kind, Name: b.name, Source: Source, Aliases: []string{text(urn)}}
	var url, email, slack string
	var tags []string
	for _, name := range aspectOrder {
		s := a.get(name)
		// SQL and other sources know a table, a topic or a task by the name in its URN.
		if b.kind != graph.KindTable && b.kind != graph.KindTopic && b.flow == "" {
			e.Name = cmp.Or(text(s.DisplayName), text(s.Name), e.Name)
		}
		if b.kind != graph.KindPerson { // whose title is a job's
			e.Name = cmp.Or(text(s.Title), e.Name)
		}
		e.Description = cmp.Or(strings.TrimSpace(s.Description), s.Definition, e.Description)
		url, email, slack, tags = cmp.Or(s.URL, s.ChartURL, s.BoardURL, url), cmp.Or(s.Email, email), cmp.Or(s.Slack, slack), append(tags, tagNames(s.Tags)...)
	}
	if b.kind == graph.KindPerson && strings.Contains(email, "@") {
		e.Aliases = append(e.Aliases, naming.Mint(graph.KindPerson, text(email)))
	}
	if _, instance, _ := splitURN(a.get("dataPlatformInstance").Instance); b.kind == graph.KindTopic && len(instance) == 2 {
		if name, ok := strings.CutPrefix(b.urn, "topic:"+instance[1]+"."); ok { // it joins that topic, unless another cluster has one too
			e.Name, e.Aliases = name, append(e.Aliases, "topic:"+name)
		}
	}
	values := map[string]any{
		"url": redact.URL(url), "subtype": strings.Join(a.get("subTypes").TypeNames, ", "),
		graph.KeyTags: tags, graph.KeyEmail: email, graph.KeySlack: slack, graph.KeySQL: sqlflow.Text(a.get("viewProperties").ViewLogic),
	}
	if a.get("deprecation").Deprecated {
		values[graph.KeyDeprecated] = true
	}
	e.Properties = graph.NewProperties(values)
	return e
}

func tagNames(tags refs) (names []string) {
	for _, tag := range tags {
		names = append(names, text(strings.TrimPrefix(string(tag), "urn:li:tag:")))
	}
	return names
}

func (b *builder) link(source, typ, target string) {
	if source != "" && target != "" && source != target {
		b.Edges = append(b.Edges, graph.Edge{Source: source, Target: target, Type: typ})
	}
}

// linkAll adds an edge from an entity to each that some lists name.
func (b *builder) linkAll(source, typ string, lists ...refs) {
	for _, list := range lists {
		for _, r := range list {
			b.link(source, typ, b.named(string(r)))
		}
	}
}

// named returns the URN here of an entity or a column, or "".
func (b *builder) named(urn string) string {
	if !strings.HasPrefix(urn, "urn:li:schemaField:") {
		if _, seen := b.names[urn]; !seen {
			b.names[urn] = identify(urn).urn
		}
		return b.names[urn]
	}
	_, parts, _ := splitURN(urn)
	if len(parts) < 2 || !strings.HasPrefix(parts[0], "urn:li:dataset:") {
		return ""
	}
	if table, column := b.named(parts[0]), columnName(strings.Join(parts[1:], ",")); table != "" && column != "" {
		return graph.ColumnURN(table, column)
	}
	return ""
}

func (b *builder) columns(a asset) {
	edited, seen := map[string]field{}, map[string]bool{}
	for _, f := range a.get("editableSchemaMetadata").Edited {
		edited[columnName(f.Path)] = f
	}
	for _, f := range a.get("schemaMetadata").Fields {
		name := columnName(f.Path)
		urn, more := graph.ColumnURN(b.urn, name), edited[name]
		if name == "" || seen[urn] { // each member of a union has a path
			continue
		}
		seen[urn] = true
		if strings.HasSuffix(f.Path, "]."+f.Type) { // Avro's fields may have their name for a type
			f.Type = ""
		}
		values := map[string]any{graph.KeyDataType: f.Type, graph.KeyPosition: len(seen)}
		if f.Nullable { // many connectors leave it false without knowing
			values[graph.KeyNullable] = true
		}
		if tags := tagNames(slices.Concat(f.Tags.Tags, more.Tags.Tags)); tags != nil {
			values[graph.KeyTags] = tags
		}
		b.Entities = append(b.Entities, graph.Entity{
			URN: urn, Type: graph.KindColumn, Name: name, Description: cmp.Or(more.Description, f.Description), Source: Source, Properties: graph.NewProperties(values),
		})
		b.link(b.urn, graph.EdgeContains, urn)
		b.linkAll(urn, graph.EdgeTaggedWith, f.Terms.Terms, more.Terms.Terms)
	}
}

func (b *builder) relations(s *aspect, name string) {
	b.linkAll(b.urn, graph.EdgeDependsOn, s.Upstreams, s.Charts, s.ChartEdges, s.Dashboards, s.After, s.AfterEdges)
	b.linkAll(b.urn, graph.EdgeReads, s.Inputs, s.InputEdges, s.Datasets, s.DataEdges, s.Reads, s.ReadEdges)
	b.linkAll(b.urn, graph.EdgeWrites, s.Writes, s.WriteEdges)
	b.linkAll(b.urn, graph.EdgeOwnedBy, s.Owners)
	b.linkAll(b.urn, graph.EdgeTaggedWith, s.Terms)
	b.linkAll(b.urn, graph.EdgeMemberOf, s.Domains, s.DomainLinks)
	if name == "groupMembership" {
		b.linkAll(b.urn, graph.EdgeMemberOf, s.Groups)
	}
	for _, r := range s.ReadFields {
		b.link(b.named(string(r)), graph.EdgeFeeds, b.urn)
	}
	for _, f := range s.Fields {
		if f.URN != "" {
			b.link(b.named(f.URN), graph.EdgeFeeds, b.urn)
		}
	}
	for _, key := range s.ForeignKeys {
		b.link(b.urn, graph.EdgeReferences, b.named(key.Dataset))
		for i := range min(len(key.From), len(key.To)) {
			b.link(b.named(key.From[i]), graph.EdgeReferences, b.named(key.To[i]))
		}
	}
	for _, f := range s.Flows {
		if len(f.From)*len(f.To) > maxPairs {
			continue
		}
		for _, to := range f.To {
			target := b.named(to)
			for _, from := range f.From {
				b.link(b.named(from), graph.EdgeFeeds, target)
			}
		}
	}
}
