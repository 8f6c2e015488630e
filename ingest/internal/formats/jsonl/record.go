package jsonl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/intern"
)

const (
	maxURN   = 4096 // the length of the longest URN or alias, in bytes
	partSize = 4096 // records
)

// fieldsOf lists the fields of each kind of record, besides kind and remove.
var fieldsOf = map[string][]string{
	"entity":   {"urn", "type", "name", "description", "source", "aliases", "properties"},
	"edge":     {"source_urn", "target_urn", "type", "properties"},
	"document": {"entity_urn", "title", "body", "source", "source_id", "properties"},
}

// decoder collects records. Nothing in its result refers to a line's memory,
// and text that repeats is kept once.
type decoder struct {
	// The finished parts are joined at the end, since growing one list would copy it again and again.
	written, removed []graph.Records

	part       graph.Batch // the ends of its edges still refer to their lines
	texts      *intern.Table
	properties map[string]graph.Properties

	sites []graph.Located

	line   int
	fields []field // of the current line
	err    error   // its first fault
}

type field struct {
	key   string
	value gjson.Result
}

func (d *decoder) locate(to *graph.Records, subject, target string) {
	if to == &d.part.Records && d.line <= maxLocated {
		d.sites = append(d.sites, graph.Located{Subject: subject, Target: target, Site: graph.Site{Line: d.line}})
	}
}

// add decodes a line that is known to be a JSON object.
func (d *decoder) add(line string) error {
	d.fields, d.err = d.fields[:0], nil
	gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
		d.fields = append(d.fields, field{strings.ToLower(key.Str), value})
		return true
	})
	kind := strings.ToLower(strings.TrimSpace(d.text("kind")))
	if err := cmp.Or(d.err, d.checkFields(kind)); err != nil {
		return err
	}
	to, remove := &d.part.Records, d.get("remove")
	if remove.Type == gjson.True {
		to = &d.part.Remove
	} else if remove.Type != gjson.False && remove.Type != gjson.Null {
		return fmt.Errorf(`"remove" is %.40s, want true or false`, remove.Raw)
	}
	switch kind {
	case "entity":
		to.Entities = append(to.Entities, graph.Entity{
			URN: d.shared(d.name("urn")), Type: d.shared(respelled(d.plain("type", d.text("type")), entityTypes)), Name: d.own("name"),
			Description: d.own("description"), Source: d.shared(d.text("source")), Aliases: d.aliases(), Properties: d.object(),
		})
		d.locate(to, to.Entities[len(to.Entities)-1].URN, "")
	case "edge":
		to.Edges = append(to.Edges, graph.Edge{
			Source: d.name("source_urn"), Target: d.name("target_urn"), Type: d.shared(respelled(d.name("type"), edgeTypes)), Properties: d.object(),
		})
		d.locate(to, to.Edges[len(to.Edges)-1].Source, to.Edges[len(to.Edges)-1].Target)
	default:
		doc := graph.Document{
			Entity: d.shared(d.name("entity_urn")), Title: d.own("title"), Body: d.own("body"),
			Source: d.shared(d.text("source")), SourceID: d.own("source_id"), Properties: d.object(),
		}
		if doc.Title == "" && doc.Body == "" && doc.SourceID == "" {
			d.fail(errors.New(`the document has no "title" and no "body"`))
		}
		to.Documents = append(to.Documents, doc)
	}
	if d.part.Len()+d.part.Remove.Len() == partSize {
		d.finishPart()
	}
	return d.err
}

// finishPart looks up the ends of a part's edges together, which is much faster than one by one.
func (d *decoder) finishPart() {
	for _, edges := range [][]graph.Edge{d.part.Edges, d.part.Remove.Edges} {
		end := func(i int) *string { return [2]*string{&edges[i/2].Source, &edges[i/2].Target}[i%2] }
		for i, number := range d.texts.AddAll(2*len(edges), func(i int) string { return *end(i) }, strings.Clone) {
			*end(i) = d.texts.Text(number)
		}
	}
	d.written, d.removed = append(d.written, d.part.Records), append(d.removed, d.part.Remove)
	d.part = graph.Batch{}
}

// result returns all the records that were added.
func (d *decoder) result() graph.Batch {
	d.finishPart()
	return graph.Batch{Records: joined(d.written), Remove: joined(d.removed)}
}

func joined(parts []graph.Records) graph.Records {
	entities, edges, documents := make([][]graph.Entity, len(parts)), make([][]graph.Edge, len(parts)), make([][]graph.Document, len(parts))
	for i, part := range parts {
		entities[i], edges[i], documents[i] = part.Entities, part.Edges, part.Documents
	}
	return graph.Records{Entities: slices.Concat(entities...), Edges: slices.Concat(edges...), Documents: slices.Concat(documents...)}
}

func (d *decoder) checkFields(kind string) error {
	known, ok := fieldsOf[kind]
	if kind == "" {
		return errors.New(`the record has no "kind"; want "entity", "edge" or "document"`)
	} else if !ok {
		return fmt.Errorf(`unknown kind %.40q; want "entity", "edge" or "document"`, kind)
	}
	for i, f := range d.fields {
		if f.key != "kind" && f.key != "remove" && !slices.Contains(known, f.key) {
			return fmt.Errorf(`unknown field %.40q; the fields of this %s are %s, and your own go inside "properties"`,
				f.key, kind, strings.Join(known, ", "))
		}
		if slices.ContainsFunc(d.fields[:i], func(earlier field) bool { return earlier.key == f.key }) {
			return fmt.Errorf("the field %q is given twice", f.key)
		}
	}
	return nil
}

func (d *decoder) fail(err error) { d.err = cmp.Or(d.err, err) }

func (d *decoder) get(key string) gjson.Result {
	for i := range d.fields {
		if d.fields[i].key == key {
			return d.fields[i].value
		}
	}
	return gjson.Result{}
}

// text returns a field that is a string, or "" if it is absent or null.
func (d *decoder) text(key string) string {
	v := d.get(key)
	if v.Type == gjson.Number && key == "source_id" {
		return v.Raw
	}
	if v.Type != gjson.String && v.Type != gjson.Null {
		d.fail(fmt.Errorf("%q is %.40s, want a string", key, v.Raw))
	}
	return v.Str
}

func (d *decoder) own(key string) string { return strings.Clone(d.text(key)) }

func (d *decoder) shared(s string) string {
	number := d.texts.Find(s)
	if number == 0 {
		number = d.texts.Add(strings.Clone(s))
	}
	return d.texts.Text(number)
}

// name returns a required field that identifies something.
func (d *decoder) name(key string) string {
	s := d.plain(key, d.text(key))
	if s == "" {
		d.fail(fmt.Errorf("the required field %q is missing or empty", key))
	}
	return s
}

// plain returns an identifier without the space around it.
func (d *decoder) plain(key, s string) string {
	if strings.ContainsFunc(s, unicode.IsControl) {
		d.fail(fmt.Errorf("%q has a control character: %.80q", key, s))
	} else if len(s) > maxURN {
		d.fail(fmt.Errorf("%q is %d bytes long, want at most %d", key, len(s), maxURN))
	}
	return strings.TrimSpace(s)
}

func (d *decoder) aliases() []string {
	var aliases []string
	for _, v := range d.get("aliases").Array() {
		if v.Type != gjson.String {
			d.fail(fmt.Errorf(`"aliases" holds %.40s, want a list of strings`, v.Raw))
		}
		aliases = append(aliases, d.shared(d.plain("aliases", v.Str)))
	}
	return aliases
}

func (d *decoder) object() graph.Properties {
	const mostRemembered = 1 << 12 // properties that repeat at all are few
	raw := d.get("properties").Raw
	p, ok := d.properties[raw]
	if ok || raw == "" {
		return p
	}
	d.fail(p.UnmarshalJSON([]byte(raw)))
	if len(d.properties) == mostRemembered {
		clear(d.properties)
	}
	d.properties[strings.Clone(raw)] = p
	return p
}
