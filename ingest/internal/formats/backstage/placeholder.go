package backstage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/openapi"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// maxFilled is the size of the largest file that stands for a value other than a definition.
const maxFilled = 1 << 20

// placeholder returns the kind and target of a value such as {$text: ./file}.
func placeholder(n *tree.Node) (kind string, target *tree.Node) {
	if n.Is(tree.Map) && len(n.Keys) == 1 && slices.Contains([]string{"$text", "$json", "$yaml", "$openapi", "$asyncapi"}, n.Keys[0]) {
		return n.Keys[0], n.Values[0]
	}
	return "", nil
}

// filled returns a value with its placeholders, other than a definition's,
// replaced. As in Backstage, those in a file that was filled in are not.
func (r *catalogFile) filled(n *tree.Node) *tree.Node {
	if kind, target := placeholder(n); kind != "" {
		return r.load(kind, target)
	}
	if n == nil || len(n.Values) == 0 {
		return n
	}
	whole := *n
	whole.Values = slices.Clone(n.Values)
	for i, child := range n.Values {
		if n.Is(tree.List) || !strings.EqualFold(n.Keys[i], "definition") {
			whole.Values[i] = r.filled(child)
		}
	}
	return &whole
}

func (r *catalogFile) load(kind string, target *tree.Node) *tree.Node {
	name, err := tree.Locate(r.in, r.in.Name, target.Text())
	if err != nil {
		r.leaveOut(target, "%s %v", kind, err)
		return nil
	}
	text, err := r.in.ReadFile(name, maxFilled)
	if r.err = cmp.Or(r.err, err); kind == "$text" {
		return &tree.Node{Kind: tree.String, Line: target.Line, Value: string(text)}
	}
	docs, err := tree.Parse(text)
	r.err = cmp.Or(r.err, reader.In(name, err))
	return append(docs, nil)[0]
}

// define adds the operations and schemas of an API whose definition is OpenAPI.
func (r *catalogFile) define(api *graph.Entity, definition *tree.Node) {
	if kind, target := placeholder(definition); kind != "" {
		r.defineByFile(api, kind, target)
		return
	}
	doc := definition
	if definition.Is(tree.String) && mentionsOpenAPI(definition.Value) {
		docs, err := tree.Parse([]byte(definition.Value))
		if err != nil && api.Properties.Get("type") == "openapi" {
			r.leaveOut(definition, "the definition cannot be read: at its line %s", strings.TrimPrefix(err.Error(), ":"))
		}
		doc = append(docs, nil)[0]
	}
	if openapi.Version(doc) == "" {
		return
	}
	records, err := openapi.Describe(r.in, r.in.Name, doc, api.URN)
	if err != nil {
		r.leaveOut(definition, "the definition cannot be read: %v", err)
		return
	}
	api.Description = cmp.Or(api.Description, records.Entities[0].Description)
	r.records.Entities = append(r.records.Entities, records.Entities[1:]...)
	r.records.Edges = append(r.records.Edges, records.Edges...)
	r.records.Gaps = append(r.records.Gaps, records.Gaps...)
	for _, l := range records.Sites[1:] { // the first is the API's own
		if doc != definition && l.Path == r.in.Name { // its lines count from the start of the text
			l.Line += definition.Line
		}
		r.records.Sites = append(r.records.Sites, l)
	}
}

// defineByFile makes the API one entity with the one that its file describes.
func (r *catalogFile) defineByFile(api *graph.Entity, kind string, target *tree.Node) {
	name, err := tree.Locate(r.in, r.in.Name, target.Text())
	if err != nil {
		r.leaveOut(target, "%s %v", kind, err)
		if name != "" {
			r.in.Include(name, openapi.Source) // takes away what it gave before it was deleted
		}
		return
	}
	if !tree.MayHold(name) && api.Properties.Get("type") != "openapi" {
		return
	}
	doc, err := tree.Open(r.in, name)
	switch declared := openapi.Version(doc) != ""; {
	case declared && !openapi.CutShort(doc):
		api.Aliases = append(api.Aliases, openapi.URN(r.in, name, doc))
		r.in.Include(name, openapi.Source)
	case api.Properties.Get("type") != "openapi":
	case declared || !doc.Is(tree.Map): // a half-written file must not split the API in two
		r.err = cmp.Or(r.err, err, reader.Errorf(target.Line, "the definition %s is empty or cut short", target.Text()))
	default:
		r.leaveOut(target, `the definition %s has no "openapi" or "swagger" version, so it is left out`, target.Text())
	}
}

func mentionsOpenAPI(text string) bool {
	return strings.Contains(text, "openapi") || strings.Contains(text, "swagger")
}
