package openapi

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/redact"
)

// object is a part of a contract. Its members that are empty are left out.
type object map[string]any

func (o object) set(key string, value any) {
	switch v := value.(type) {
	case nil:
	case object:
		if len(v) > 0 {
			o[key] = v
		}
	default:
		o[key] = value
	}
}

// contractOf writes what a caller of an operation relies on, as an operation of
// OpenAPI 3.1 whatever the file's version. It has no examples, and
// its only references are the URNs of schemas.
func (r *description) contractOf(op operation, callback bool) object {
	contract := object{"responses": r.responses(op)}
	contract.set("deprecated", flag(op.Get("deprecated")))
	var parameters []object
	for _, p := range r.effectiveParameters(op) {
		if in := p.Get("in").Text(); in != "body" && in != "formData" {
			parameters = append(parameters, r.parameter(p))
		}
	}
	if parameters != nil {
		contract["parameters"] = parameters
	}
	contract.set("requestBody", r.requestBody(op))
	if !callback {
		for _, holder := range []place{op.item, op.place} {
			if len(holder.Get("servers").Items()) > 0 {
				contract["x-base-paths"] = basePaths(holder.Node)
				delete(contract, "x-hosts")
				if hosts := hostsOf(holder.Node); hosts != nil {
					contract["x-hosts"] = hosts
				}
			}
		}
		contract.set("security", r.security(op))
		contract.set("x-callbacks", r.callbacks(op))
	}
	return contract
}

// effectiveParameters sorts an operation's parameters, which override those of its path.
func (r *description) effectiveParameters(op operation) []place {
	key := func(p place) string { return p.Get("in").Text() + " " + parameterName(p) }
	all := slices.DeleteFunc(r.parameters(op), func(p place) bool { return p.Get("in") == nil })
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b place) int { return strings.Compare(key(a), key(b)) })
	return slices.CompactFunc(all, func(a, b place) bool { return key(a) == key(b) })
}

func parameterName(p place) string {
	if p.Get("in").Text() == "header" {
		return strings.ToLower(p.Get("name").Text())
	}
	return p.Get("name").Text()
}

// collectionStyles are OpenAPI 3's words for the collectionFormat of 2.0.
var collectionStyles = map[string]string{"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}

func (r *description) parameter(p place) object {
	in := p.Get("in").Text()
	parameter := r.header(p)
	parameter["name"], parameter["in"] = parameterName(p), in
	r.describe(parameter, p)
	usual := "simple"
	if in == "query" || in == "cookie" {
		usual = "form"
	}
	collection := p.Get("collectionFormat").Text()
	style := cmp.Or(p.Get("style").Text(), collectionStyles[collection], usual)
	explode := flag(p.Get("explode")) != nil || p.Get("explode") == nil && style == "form"
	if p.Get("type").Text() == "array" { // 2.0
		explode = collection == "multi"
	}
	if style != usual {
		parameter["style"] = style
	}
	// A single value is written alike either way.
	kinds := slices.Concat(p.Get("type").Texts(), r.resolved(p.get("schema")).Get("type").Texts())
	if explode != (style == "form") && style != "deepObject" && (slices.Contains(kinds, "array") || slices.Contains(kinds, "object")) {
		parameter["explode"] = explode
	}
	if in == "path" {
		parameter["required"] = true
	}
	return parameter
}

// header writes what a header and a parameter have in common.
func (r *description) header(p place) object {
	header, schema := object{}, p.get("schema")
	for _, media := range p.Get("content").Members() {
		schema = r.resolved(place{media, p.file}).get("schema")
	}
	if schema.Node == nil { // in 2.0 it is its own schema
		schema = p
	}
	header["schema"] = r.shape(schema, p.Get("name").Text())
	header.set("required", flag(p.Get("required")))
	header.set("deprecated", flag(p.Get(graph.KeyDeprecated)))
	return header
}

func (r *description) requestBody(op operation) object {
	body, declared := object{}, r.resolved(op.get("requestBody"))
	body.set("required", flag(declared.Get("required")))
	body.set("content", r.content(declared))
	fields, required := object{}, []string{}
	for _, p := range r.effectiveParameters(op) {
		switch name := p.Get("name").Text(); p.Get("in").Text() {
		case "body":
			body.set("required", flag(p.Get("required")))
			body["content"] = r.underEach(op, "consumes", "application/json", r.shape(p.get("schema"), ""))
		case "formData":
			fields[name] = r.shape(p, name)
			if r.describe(fields[name], p); flag(p.Get("required")) != nil {
				required, body["required"] = append(required, name), true
			}
		}
	}
	if len(fields) > 0 {
		body["content"] = r.underEach(op, "consumes", "application/x-www-form-urlencoded", object{"type": "object", "properties": fields, "required": required})
	}
	return body
}

func (r *description) responses(op operation) object {
	responses, listed := object{}, r.resolved(op.get("responses"))
	for status, node := range listed.Members() {
		if strings.HasPrefix(status, "x-") {
			continue
		}
		response, headers, declared := object{}, object{}, r.resolved(place{node, listed.file})
		response.set("content", r.content(declared))
		if schema := declared.get("schema"); schema.Node != nil {
			response["content"] = r.underEach(op, "produces", "application/json", r.shape(schema, ""))
		}
		for name, header := range declared.Get("headers").Members() {
			headers[strings.ToLower(name)] = r.header(r.resolved(place{header, declared.file}))
		}
		response.set("headers", headers)
		responses[strings.ReplaceAll(status, "x", "X")] = response
	}
	return responses
}

func (r *description) content(holder place) object {
	content := object{}
	for name, node := range holder.Get("content").Members() {
		media, carried := r.resolved(place{node, holder.file}), object{}
		if items := media.get("itemSchema"); items.Node != nil {
			carried["schema"] = object{"type": "array", "items": r.shape(items, "")}
		} else {
			carried.set("schema", r.shape(media.get("schema"), ""))
		}
		content[mediaType(name)] = carried
	}
	return content
}

// underEach writes a schema of 2.0 as the content of each media type that its operation consumes or produces.
func (r *description) underEach(op operation, key, usual string, schema any) object {
	names := cmp.Or(op.Get(key), r.root.Get(key)).Texts()
	if names == nil {
		names = []string{usual}
	}
	content := object{}
	for _, name := range names {
		content[mediaType(name)] = object{"schema": schema}
	}
	return content
}

func mediaType(name string) string {
	return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(name, " ", "")), ";charset=utf-8")
}

// security names each scheme by what a caller sends, since its name in the file never travels.
func (r *description) security(op operation) any {
	var alternatives []object
	for _, requirement := range cmp.Or(op.Get("security"), r.root.Get("security")).Items() {
		needed := object{}
		for name, scopes := range requirement.Members() {
			scheme := r.resolved(place{cmp.Or(r.root.Get("components", "securitySchemes", name), r.root.Get("securityDefinitions", name)), r.root.file})
			words := cmp.Or(scheme.Get("scheme").Text(), scheme.Get("type").Text(), name) + " " + scheme.Get("in").Text() + " " + scheme.Get("name").Text()
			needed[strings.ToLower(strings.TrimSpace(words))] = append([]string{}, slices.Sorted(slices.Values(scopes.Texts()))...)
		}
		alternatives = append(alternatives, needed)
	}
	if alternatives == nil {
		return nil
	}
	return alternatives
}

// callbacks holds the calls that an operation makes in return, by name and method. Their addresses are the caller's.
func (r *description) callbacks(op operation) object {
	calls, listed := object{}, r.resolved(op.get("callbacks"))
	for name, node := range listed.Members() {
		callback := r.resolved(place{node, listed.file})
		for _, item := range callback.Members() {
			for _, inner := range r.operationsOf(place{item, callback.file}) {
				calls[inner.method+" "+name] = r.contractOf(inner, true)
			}
		}
	}
	return calls
}

// basePaths lists what the servers of an API, a path or an operation put before the path.
func basePaths(doc *tree.Node) []string {
	var paths []string
	for _, u := range serverURLs(doc) {
		paths = append(paths, "/"+strings.Trim(redact.Text(u.Path), "/"))
	}
	if paths == nil {
		return []string{"/" + strings.Trim(doc.Get("basePath").Prose(), "/")}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// serverURLs lists the servers of an API, a path or an operation, with their variables at their defaults.
func serverURLs(doc *tree.Node) (urls []*url.URL) {
	for _, server := range doc.Get("servers").Items() {
		address := server.Get("url").Text()
		for name, variable := range server.Get("variables").Members() {
			address = strings.ReplaceAll(address, "{"+name+"}", redact.Named(name, variable.Get("default").Text()))
		}
		if u, err := url.Parse(redact.URL(address)); err == nil {
			urls = append(urls, u)
		}
	}
	return urls
}

// hostsOf lists the hosts of the servers, each with its port if it names one.
func hostsOf(doc *tree.Node) (hosts []string) {
	names := []string{doc.Get("host").Text()}
	for _, u := range serverURLs(doc) {
		names = append(names, u.Host)
	}
	for _, name := range names {
		if name = name[strings.LastIndexByte(name, '@')+1:]; name != "" {
			hosts = append(hosts, strings.ToLower(redact.Text(name)))
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// addressOf writes where a whole API is served.
func addressOf(doc *tree.Node) object {
	address := object{"base_paths": basePaths(doc)}
	if hosts := hostsOf(doc); hosts != nil {
		address["hosts"] = hosts
	}
	return address
}
