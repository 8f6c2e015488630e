package graph

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/cayleygraph/quad"
)

// Each kind of term has its own prefix, so that no URN, edge type or property
// can pass for another.
const (
	scheme         = "sextant:"
	entityPrefix   = scheme + "entity/"
	edgePrefix     = scheme + "edge/"
	fieldPrefix    = scheme + "field/"
	propertyPrefix = scheme + "property/"
)

// absolute matches the start of a valid absolute IRI.
var absolute = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(/?([^/]|$)|//[\w.-]*(:\d*)?([/#]|$))`)

// EntityIRI returns the node of an entity in [Graph.QuadStore]: its URN,
// percent-encoded, and under "sextant:entity/" if it is not an absolute IRI.
func EntityIRI(urn string) quad.IRI {
	iri := escapeIRI(urn)
	if strings.HasPrefix(iri, scheme) || !absolute.MatchString(iri) {
		iri = entityPrefix + iri
	}
	return quad.IRI(iri)
}

// EdgeIRI returns the predicate of the edges of a type.
func EdgeIRI(edgeType string) quad.IRI { return predicate{edgePrefix, edgeType}.iri() }

// FieldIRI returns the predicate of an entity's "type", "name", "description",
// "source" or "alias".
func FieldIRI(field string) quad.IRI { return predicate{fieldPrefix, field}.iri() }

// PropertyIRI returns the predicate of an entity's property.
func PropertyIRI(key string) quad.IRI { return predicate{propertyPrefix, key}.iri() }

func (p predicate) iri() quad.IRI { return quad.IRI(p.prefix + escapeIRI(p.name)) }

// parseIRI undoes the functions above. An entity's prefix is entityPrefix,
// whether or not it is written.
func parseIRI(iri quad.IRI) (prefix, name string, ok bool) {
	for _, prefix := range [...]string{edgePrefix, fieldPrefix, propertyPrefix} {
		if rest, found := strings.CutPrefix(string(iri), prefix); found {
			name, err := url.PathUnescape(rest)
			return prefix, name, err == nil
		}
	}
	name, err := url.PathUnescape(strings.TrimPrefix(string(iri), entityPrefix))
	return entityPrefix, name, err == nil
}

// escapeIRI leaves a path and one fragment readable, which net/url cannot.
func escapeIRI(s string) string {
	escaped := make([]byte, 0, len(s))
	fragment := strings.IndexByte(s, '#')
	for i, c := range []byte(s) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || i == fragment ||
			strings.IndexByte("-._~:/@!$&'()*+,;=", c) >= 0 {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return string(escaped)
}
