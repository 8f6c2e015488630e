package manual

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// maxName is the length of the longest name, in bytes.
const maxName = 4096

// identify returns the URN of an entity, and notes what the file calls it.
func (b *builder) identify(r row) string {
	_, typeNode := r.first(typeKeys)
	key, id := r.first(urnKeys)
	_, name := r.first(nameKeys)
	if id == nil && name == nil {
		b.fail(r.Node, `the entity has no "name" and no "urn"`)
		return ""
	}
	text, typ := b.name(cmp.Or(id, name)), entityType(typeNode)
	if name != nil && strings.Trim(text, "0123456789") == "" { // a row's number
		text = b.name(name)
	}
	if typ == "" && !strings.ContainsAny(text, ":.") && len(r.Keys) == 1 || typ == "" && strings.EqualFold(text, "total") {
		b.fail(r.Node, `%.60q has no "type"; give it one, or remove it if it is no entity`, text)
	}
	var urn string
	switch prefix, rest, typed := strings.Cut(text, ":"); {
	case typed && (key == "urn" || key == "entity_urn") && (typ != "tool" || strings.Contains(rest, ":") || prefix == "tool"):
		urn = text
	case typ != "" && (!isURN(text) || prefix == typ):
		urn = naming.Mint(typ, text)
	default:
		urn = b.records.Refer(reader.Reference{Text: text, Role: reader.Subject, Line: r.Line})
	}
	for _, called := range []string{strings.ToLower(id.Text()), strings.ToLower(name.Text())} {
		if other, taken := b.local[called]; taken && other != urn {
			b.local[called] = ""
		} else {
			b.local[called] = urn
		}
	}
	return urn
}

func entityType(n *tree.Node) string {
	typ := naming.Key(n.Text())
	if typ == entityKind {
		return ""
	}
	return cmp.Or(map[string]string{"view": "table", "group": "team", "user": "person"}[typ], typ)
}

// name returns text that identifies something.
func (b *builder) name(n *tree.Node) string {
	text := n.Prose()
	switch {
	case text == "":
		b.fail(n, `found a list or a map, want a name; write "service:shop" with no space after the colon`)
	case len(text) > maxName || strings.ContainsFunc(text, unicode.IsControl):
		b.fail(n, "%.60q is not a name: it has a control character, or more than %d bytes", text, maxName)
	}
	return text
}

// resolve returns the URN for a name, which may be known to be of a type.
func (b *builder) resolve(n *tree.Node, typ string) string {
	text := b.name(n)
	if typ != "" && !isURN(text) {
		text = naming.Mint(typ, text)
	}
	if urn := b.local[strings.ToLower(text)]; urn != "" {
		return urn
	}
	return b.records.Refer(reader.Reference{Text: text, Line: n.Line})
}

func (b *builder) owner(n *tree.Node) string {
	text := b.name(n)
	if urn := b.local[strings.ToLower(text)]; strings.HasPrefix(urn, "team:") || strings.HasPrefix(urn, "person:") {
		return urn
	}
	return b.records.Refer(reader.Reference{Text: text, Role: reader.Owner, Line: n.Line})
}
