// Package manual reads the YAML and CSV in which people write down what no tool
// emits: entities, edges and documents, under the headings that they would choose.
//
// A repository holds many other files of both kinds. One that was only found
// there is read if its headings and its values both look like Sextant's.
package manual

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

const source = "manual"

// Format is hand-written YAML or CSV.
var Format = reader.Format{
	Name:       source,
	Strict:     true,
	Version:    1,
	Rank:       graph.RankWritten,
	Contract:   true,
	Title:      "YAML and CSV of entities (name, type) or edges (from, type, to)",
	Extensions: []string{".yaml", ".yml", ".csv", ".tsv"},
	Recognize:  recognize,
	Read:       read,
}

func recognize(name string, head []byte) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml", ".json":
		return recognizeYAML(head)
	case ".csv", ".tsv", ".txt":
		return recognizeCSV(head)
	default:
		return name == "" && (recognizeYAML(head) || recognizeCSV(head))
	}
}

func read(in *reader.Input) (reader.Extract, error) {
	text, err := reader.ReadText(in, tree.MaxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	rowsOf := csvRows
	if tree.MayHold(in.Name) && (in.Name != "" || recognizeYAML(text[:min(len(text), reader.HeadSize)])) {
		rowsOf = yamlRows
	}
	rows, err := rowsOf(text)
	if err != nil {
		return reader.Extract{}, err
	}
	if len(rows) == 0 {
		return reader.Extract{}, reader.Unusable("it holds no records, so nothing was changed")
	}
	return build(rows)
}

// The kinds of record.
const (
	entityKind   = "entity"
	edgeKind     = "edge"
	documentKind = "document"
)

// row is a record as it was written: a map whose keys have been through [naming.Key].
type row struct {
	*tree.Node
	kind string
}

// kindOf returns the kind of record that has these keys, or "".
func kindOf(fields *tree.Node) string {
	has := func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return fields.Get(name) != nil })
	}
	switch stated := naming.Key(fields.Get("kind").Text()); {
	case stated == entityKind || stated == edgeKind || stated == documentKind:
		return stated
	case has(fromKeys) && has(toKeys) && fields.Get("urn") == nil:
		return edgeKind
	case has(bodyKeys) && has(aboutKeys):
		return documentKind
	case has(urnKeys) || has(nameKeys):
		return entityKind
	}
	return ""
}

// first returns the first of some keys that has a value, and that value.
func (r row) first(keys []string) (string, *tree.Node) {
	for _, key := range keys {
		if v := r.Get(key); v.Text() != "" || v != nil && len(v.Values) > 0 {
			return key, v
		}
	}
	return "", nil
}

func (r row) text(keys []string) string {
	_, v := r.first(keys)
	return v.Text()
}

// familiar reports whether a row's values are such as only a file meant for Sextant has.
func (r row) familiar() bool {
	switch r.kind {
	case edgeKind:
		_, known := verbs[naming.Key(r.text(verbKeys))]
		return known || r.Get("source_urn") != nil || isURN(r.text(fromKeys)) && isURN(r.text(toKeys)) ||
			r.Get("upstream") != nil && r.Get("downstream") != nil
	case documentKind:
		return r.Get("entity_urn") != nil || isURN(r.text(aboutKeys))
	default:
		return r.text([]string{"urn"}) != "" && urnShape.MatchString(r.text(urnKeys)) || isURN(r.text(urnKeys)) ||
			r.text(nameKeys) != "" && slices.Contains(entityTypes, naming.Key(r.text(typeKeys)))
	}
}

func isURN(text string) bool {
	typ, _, _ := strings.Cut(text, ":")
	return urnShape.MatchString(text) && slices.Contains(entityTypes, strings.ToLower(typ))
}

// mostlyFamiliar reports whether at least half of some rows are familiar.
func mostlyFamiliar(rows []row) bool {
	n := 0
	for _, r := range rows {
		if r.familiar() {
			n++
		}
	}
	return n > 0 && 2*n >= len(rows)
}
