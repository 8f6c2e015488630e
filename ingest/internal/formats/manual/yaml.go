package manual

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

var (
	// mayBeOurs spares most files from being parsed to be recognised.
	mayBeOurs = regexp.MustCompile(`(?im)^[{\s]*["']?(entities|nodes|edges|relationships|relations|documents)["']?\s*:|` +
		`^[-[][\s{]*["']?(kind|urn|name|type|from|source|source_urn)["']?\s*:`)
	// surelyOurs recognises a file that cannot be parsed, so that its fault is reported.
	surelyOurs = regexp.MustCompile(`(?ims)^(entities|edges|relationships)\s*:\s*$.*\b(urn|source_urn|from|type)"?\s*:`)
)

func recognizeYAML(head []byte) bool {
	if !mayBeOurs.Match(head) {
		return false
	}
	if len(head) == reader.HeadSize {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	docs, err := tree.Parse(head)
	if err != nil {
		return surelyOurs.Match(head)
	}
	rows, _ := rowsIn(docs)
	// Types are open, so under Sextant's own headings one familiar record is enough.
	return mostlyFamiliar(rows) || len(rows) > 0 && docs[0].Is(tree.Map) && slices.ContainsFunc(rows, row.familiar)
}

func yamlRows(text []byte) ([]row, error) {
	docs, err := tree.Parse(text)
	if err != nil {
		return nil, err
	}
	return rowsIn(docs)
}

// rowsIn returns the records that can be read, and the first fault.
func rowsIn(docs []*tree.Node) ([]row, error) {
	var l lister
	for _, doc := range docs {
		if doc.Is(tree.List) {
			l.list(doc, "")
			continue
		}
		if !slices.ContainsFunc(doc.Keys, func(key string) bool { return sections[naming.Key(key)] != "" }) {
			return l.rows, reader.Unusable(`it has no list of "entities" or "edges", and no "apiVersion" of Backstage's or "openapi" version`)
		}
		for key, value := range doc.Members() {
			switch kind := sections[naming.Key(key)]; {
			case kind != "":
				l.list(value, kind)
			case value.Is(tree.List) && !strings.HasPrefix(key, "x-"): // other values are notes and anchors
				l.fail(value, `unknown list %.40q; want "entities", "edges" or "documents"`, key)
			}
		}
	}
	return l.rows, l.err
}

type lister struct {
	rows []row
	err  error
}

func (l *lister) fail(at *tree.Node, message string, args ...any) {
	l.err = cmp.Or(l.err, reader.Errorf(at.Line, message, args...))
}

func (l *lister) list(n *tree.Node, kind string) {
	if n.Is(tree.Map) && kind == entityKind { // keyed by their names
		for name, item := range n.Members() {
			if item.Is(tree.Null) {
				item = &tree.Node{Kind: tree.Map, Line: item.Line}
			}
			if r := l.add(item, kind); r.Node != nil {
				r.Add("id", &tree.Node{Kind: tree.String, Line: item.Line, Value: name})
			}
		}
		return
	}
	for _, item := range n.Items() {
		if !item.Is(tree.Null) {
			l.add(item, kind)
		}
	}
}

func (l *lister) add(item *tree.Node, kind string) row {
	r := row{Node: &tree.Node{Kind: tree.Map, Line: item.Line}}
	switch words := strings.Fields(item.Text()); {
	case kind == edgeKind && len(words) >= 3: // a sentence
		last := len(words) - 1
		for i, text := range []string{words[0], strings.Join(words[1:last], " "), words[last]} {
			r.Add([]string{"from", "type", "to"}[i], &tree.Node{Kind: tree.String, Line: item.Line, Value: text})
		}
	case !item.Is(tree.Map):
		l.fail(item, `found %.60q, want a record such as {name: orders, type: table} or {from: a, type: reads, to: b}`, item.Prose())
		return row{}
	}
	for key, value := range item.Members() {
		if !r.Add(naming.Key(key), value) {
			l.fail(value, "the key %.60q is given twice", key)
		}
	}
	r.kind = cmp.Or(kind, kindOf(r.Node), entityKind)
	l.rows = append(l.rows, r)
	return r
}
