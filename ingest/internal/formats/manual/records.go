package manual

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// builder turns rows into records.
type builder struct {
	records reader.Extract
	err     error             // the first fault
	local   map[string]string // URNs, by what this file calls its entities; "" if several
}

func build(rows []row) (reader.Extract, error) {
	b := &builder{local: map[string]string{}}
	urns := make([]string, len(rows))
	for i, r := range rows {
		if r.kind == entityKind {
			urns[i] = b.identify(r)
		}
	}
	for i, r := range rows {
		f := &fields{row: r}
		if naming.Key(r.Get("kind").Text()) == r.kind {
			f.take("kind")
		}
		switch {
		case b.err != nil:
			return reader.Extract{}, b.err
		case r.kind == entityKind:
			b.entity(f, urns[i])
		case r.kind == edgeKind:
			b.edge(f)
		default:
			b.document(f)
		}
	}
	return b.records, b.err
}

func (b *builder) fail(at *tree.Node, message string, args ...any) {
	b.err = cmp.Or(b.err, reader.Errorf(at.Line, message, args...))
}

// fields is a row that knows which of its fields have been used.
type fields struct {
	row
	used []string
}

func (f *fields) take(keys ...string) *tree.Node {
	key, value := f.first(slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(f.used, key) }))
	f.used = append(f.used, key)
	return value
}

// rest returns the unused fields, and those of "properties".
func (f *fields) rest() graph.Properties {
	values := map[string]any{}
	own := f.Get("properties")
	if docs, err := tree.Parse([]byte(own.Text())); err == nil && len(docs) == 1 && docs[0].Is(tree.Map) { // JSON in a cell
		own = docs[0]
	}
	for key, value := range f.Members() {
		if !slices.Contains(f.used, key) && (key != "properties" || !own.Is(tree.Map)) {
			values[key] = value.Property(key)
		}
	}
	if object, ok := own.Property("").(map[string]any); ok {
		maps.Copy(values, object)
	}
	return graph.NewProperties(values)
}

func (b *builder) entity(f *fields, urn string) {
	f.take(urnKeys...)
	e := graph.Entity{
		URN: urn, Type: entityType(f.take(typeKeys...)), Name: f.take(nameKeys...).Prose(), Description: f.take(descriptionKeys...).Prose(),
		Source: cmp.Or(f.take("source").Prose(), source),
	}
	_, referred := reader.Referred(urn)
	// A name that only points at a table or tool must not replace its own.
	if f.text(urnKeys) == "" && (e.Type == "" || e.Type == graph.KindTable || e.Type == graph.KindColumn || e.Type == graph.KindTool || naming.IsDBT(urn) || referred) {
		e.Name = ""
	}
	for _, alias := range split(f.take(aliasKeys...)) {
		e.Aliases = append(e.Aliases, b.name(alias))
	}
	for _, owner := range split(f.take(ownerKeys...)) {
		b.link(urn, verbs["owned_by"], b.owner(owner), "", owner.Line)
	}
	for _, key := range f.Keys {
		if v, ok := verbs[key]; ok {
			for _, other := range split(f.take(key)) {
				b.link(urn, v, b.resolve(other, ""), "", other.Line)
			}
		}
	}
	e.Properties = f.rest()
	b.records.Define(urn, "", f.Line)
	b.records.Entities = append(b.records.Entities, e)
}

func (b *builder) edge(f *fields) {
	from, to, wording := f.take(fromKeys...), f.take(toKeys...), naming.Key(f.take(verbKeys...).Text())
	fromType, toType := entityType(f.take(fromTypeKeys...)), entityType(f.take(toTypeKeys...))
	if wording == "" && slices.Contains(f.used, "upstream") {
		wording = "feeds"
	}
	sources, targets := split(from), split(to)
	if len(sources) == 0 || len(targets) == 0 || wording == "" {
		b.fail(f.Node, `the edge needs a "from", a "to" and a "type", such as reads, writes or depends_on`)
	} else if len(sources) > 1 && len(targets) > 1 {
		b.fail(f.Node, "the edge has a list at both ends; give each source an edge of its own")
		return
	}
	v, properties := cmp.Or(verbs[wording], verb{edge: wording}), f.rest()
	end := func(n *tree.Node, typ string, isOwner bool) string {
		if isOwner && typ == "" {
			return b.owner(n)
		}
		return b.resolve(n, typ)
	}
	for _, s := range sources {
		for _, t := range targets {
			b.link(end(s, fromType, v == verbs["owns"]), v, end(t, toType, v == verbs["owned_by"] || v == verbs["member_of"]), properties, f.Line)
		}
	}
}

func (b *builder) link(from string, v verb, to string, properties graph.Properties, line int) {
	if v.reversed {
		from, to = to, from
	}
	b.records.Locate(from, to, "", line)
	b.records.Edges = append(b.records.Edges, graph.Edge{Source: from, Target: to, Type: v.edge, Properties: properties})
}

func (b *builder) document(f *fields) {
	about := split(f.take(aboutKeys...))
	d := graph.Document{
		Title: f.take("title", "name").Prose(), Body: f.take("body", "text").Prose(),
		Source: cmp.Or(f.take("source").Prose(), source), SourceID: f.take("source_id").Prose(),
	}
	if d.Properties = f.rest(); len(about) == 0 || d.Title == "" {
		b.fail(f.Node, `the document needs an "entity" and a "title"`)
	}
	for _, entity := range about {
		d.Entity = b.resolve(entity, "")
		b.records.Documents = append(b.records.Documents, d)
	}
}

// split returns the items of a list, or of a cell that holds several.
func split(n *tree.Node) (items []*tree.Node) {
	for _, item := range n.Items() {
		if item.Is(tree.Map) || item.Is(tree.List) {
			items = append(items, item)
		}
		for text := range strings.FieldsFuncSeq(item.Text(), func(r rune) bool { return strings.ContainsRune(",;|\n", r) }) {
			if strings.TrimSpace(text) != "" {
				items = append(items, &tree.Node{Kind: tree.String, Line: item.Line, Value: text})
			}
		}
	}
	return items
}
