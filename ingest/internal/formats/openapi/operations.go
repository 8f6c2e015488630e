package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/redact"
)

var methods = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"}

// operation is a method of a path or webhook.
type operation struct {
	place
	item   place // which holds the parameters that its methods share
	method string
}

// addOperations writes the operations of a map of paths or webhooks.
func (r *description) addOperations(items place, webhook bool) {
	if items = r.resolved(items); items.Node != nil && !items.Is(tree.Map) && !items.Is(tree.Null) {
		r.err = cmp.Or(r.err, reader.In(items.file, reader.Errorf(items.Line, `want a map from each path to its methods, such as "/orders:"`)))
	}
	for route, node := range items.Members() {
		if strings.HasPrefix(route, "x-") {
			continue
		}
		for _, op := range r.operationsOf(place{node, items.file}) {
			r.addOperation(op, redact.Text(route), webhook)
		}
	}
}

func (r *description) operationsOf(item place) (ops []operation) {
	holders := []place{item}
	if item.reference() != "" {
		holders = append(holders, r.resolved(item))
	}
	for _, holder := range holders {
		add := func(method string, node *tree.Node) {
			ops = append(ops, operation{r.resolved(place{node, holder.file}), holder, strings.ToUpper(method)})
		}
		for method, node := range holder.Members() {
			if slices.Contains(methods, strings.ToLower(method)) {
				add(method, node)
			}
		}
		for method, node := range holder.Get("additionalOperations").Members() {
			add(method, node)
		}
	}
	return ops
}

func (r *description) addOperation(op operation, route string, webhook bool) {
	call, id := op.method+" "+route, op.Get("operationId").Text()
	urn := r.mint("operation", cmp.Or(id, op.method+"/"+strings.TrimPrefix(route, "/")))
	values := map[string]any{
		graph.KeyMethod: op.method, graph.KeyPath: route, graph.KeyTags: op.Get("tags").Texts(), graph.KeyDeprecated: flag(op.Get("deprecated")),
		graph.KeyParameters: r.parameterNames(op), graph.KeyBody: r.bodyFields(op), graph.KeyContract: withProseApart(r.contractOf(op, false)),
	}
	if webhook {
		values[graph.KeyWebhook] = true
	}
	texts := slices.Compact([]string{op.Get("summary").Prose(), op.Get("description").Prose()})
	r.records.Entities = append(r.records.Entities, graph.Entity{
		URN: urn, Type: graph.KindOperation, Name: cmp.Or(id, call), Source: Source, Aliases: []string{call},
		Description: strings.TrimSpace(strings.Join(texts, "\n\n")), Properties: graph.NewProperties(values),
	})
	r.define(urn, op.place)
	r.link(r.api, graph.EdgeContains, urn)
	r.link(r.api, graph.EdgeDependsOn, urn)
	w := usage{r, uses{}, map[*tree.Node]bool{}}
	w.operation(op)
	r.linkAll(urn, graph.EdgeUses, w.found)
}

func (r *description) parameters(op operation) (all []place) {
	for _, holder := range []place{op.item, op.place} {
		for _, node := range holder.Get("parameters").Items() {
			all = append(all, r.resolved(place{node, holder.file}))
		}
	}
	return all
}

func (r *description) parameterNames(op operation) (names []string) {
	seen := map[string]bool{"": true}
	for _, p := range r.parameters(op) {
		if name := p.Get("name").Text(); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

// bodyFields lists the fields of a request body whose schema has no name.
func (r *description) bodyFields(op operation) []string {
	for _, media := range r.resolved(op.get("requestBody")).Get("content").Members() {
		if list := fields(media.Get("schema")); list != nil {
			return list
		}
	}
	return nil
}

// usage finds the schemas that one operation uses.
type usage struct {
	*description
	found uses
	seen  map[*tree.Node]bool
}

func (u usage) operation(op operation) {
	if u.seen[op.Node] { // a callback can lead back to its operation
		return
	}
	u.seen[op.Node] = true
	for _, p := range u.parameters(op) {
		u.carrier(p)
	}
	u.carrier(op.get("requestBody"))
	u.each(op.get("responses"), u.carrier)
	u.each(op.get("callbacks"), func(callback place) {
		u.each(callback, func(item place) {
			for _, inner := range u.operationsOf(item) {
				u.operation(inner)
			}
		})
	})
}

// carrier enters a parameter, body, response, header or media type.
func (u usage) carrier(p place) {
	if p = u.resolved(p); p.Node == nil || u.seen[p.Node] {
		return
	}
	u.seen[p.Node] = true
	for _, key := range []string{"schema", "itemSchema", "items"} {
		u.gather(p.get(key), u.found)
	}
	for _, key := range []string{"content", "headers", "encoding"} {
		u.each(p.get(key), u.carrier)
	}
}

func (u usage) each(members place, visit func(place)) {
	members = u.resolved(members)
	for _, node := range members.Members() {
		visit(place{node, members.file})
	}
}
