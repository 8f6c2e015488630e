package markdown

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/frontmatter"
)

var (
	ourKey = regexp.MustCompile(`(?im)^(entity|entities|(entity_)?urns?|tables?)\s*:`)

	// Other tools use the last two kinds of key too, so those attach only to what is known.
	sureKeys  = []string{"entity", "entities", "urn", "urns", "entity_urn", "entity_urns", "table", "tables"}
	looseKeys = []string{"about", "applies_to", "related", "model", "models"}
	typedKeys = []string{"table", "service", "api", "job", "topic", "dashboard", "metric", "tool"}
)

// splitFrontMatter returns a file's front matter, if it has any, and the rest.
func splitFrontMatter(text string, warnf func(string, ...any)) (front *tree.Node, body string, err error) {
	data, body := frontmatter.Split(text)
	docs, err := tree.Parse([]byte(data))
	switch e, _ := errors.AsType[*reader.Error](err); {
	case err != nil && (e == nil || ourKey.MatchString(data)):
		return nil, "", err
	case err != nil:
		warnf("line %d: the front matter is left out: %v", e.Line, e.Err)
	case len(docs) > 0 && !docs[0].Is(tree.Map): // text between two rules
		return nil, text, nil
	}
	return append(docs, nil)[0], body, nil
}

// declaredIn lists the entities that front matter names.
func declaredIn(front *tree.Node, in *reader.Input) (references []reader.Reference) {
	for key, value := range front.Members() {
		key = naming.Key(key)
		sure, typ := slices.Contains(sureKeys, key), strings.TrimSuffix(key, "s")
		typed := slices.Contains(typedKeys, typ)
		if !sure && !typed && !slices.Contains(looseKeys, key) {
			continue
		}
		for _, item := range value.Items() {
			if sure && item.Is(tree.Map) {
				in.Warnf(`line %d: %s holds a map, want names; write "table:orders" with no space after the colon`, item.Line, key)
			}
			if !item.Is(tree.String) {
				continue
			}
			for name := range strings.FieldsFuncSeq(item.Prose(), func(r rune) bool { return r == ',' || r < ' ' }) {
				if name = strings.TrimSpace(name); name == "" {
					continue
				}
				if typed {
					name = naming.Mint(typ, name)
				}
				r := reader.Reference{Text: name, Line: item.Line}
				if !sure {
					r.Role = reader.Optional
				}
				references = append(references, r)
			}
		}
	}
	return references
}
