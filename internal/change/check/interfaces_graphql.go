package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/words"
)

// fieldsNow returns the fields of a type in a file, with those that other files have gained, since a type can be extended.
func (c *interfaces) fieldsNow(e edit) (fields []apishape.Field) {
	name := graph.PlainName(e.was.URN)
	if e.now != nil {
		fields = apishape.Of(e.now).Fields
	}
	for _, p := range c.pairs {
		now := interfacesIn(p.now)[name]
		if now == nil || p == e.pair {
			continue
		}
		had := apishape.Of(cmp.Or(interfacesIn(p.was)[name], &graph.Entity{})).Fields
		fields = append(fields, slices.DeleteFunc(apishape.Of(now).Fields, func(f apishape.Field) bool { return fieldNamed(had, f.Name) != nil })...)
	}
	return fields
}

// selecting lists the files whose queries ask a type for a "field" or a "field(argument)", and not for another.
func (j *judge) selecting(typ graph.ID, part, without string) (users []impact.Use) {
	for _, l := range j.after.Links(typ) {
		if asked := l.Properties.List(graph.KeyFields); slices.Contains(asked, part) && !slices.Contains(asked, without) {
			users = append(users, impact.Use{ID: l.Other, Reliance: impact.Direct})
		}
	}
	slices.SortFunc(users, func(a, b impact.Use) int { return j.after.Compare(a.ID, b.ID) })
	return users
}

// addSelected records a finding about a field, and keeps of each query's lines those that name it.
func (j *judge) addSelected(e edit, f Finding, id graph.ID, users []impact.Use, files []Affected) {
	j.addAt(e, f, id, users, files)
	field, _, _ := strings.Cut(f.Part, "(")
	for i, a := range j.findings[len(j.findings)-1].Affected {
		if named := slices.DeleteFunc(slices.Clone(a.Sites), func(s graph.Site) bool { return !j.lineHas(s, field) }); len(named) > 0 && a.Type == graph.KindFile {
			j.findings[len(j.findings)-1].Affected[i].Sites = named
		}
	}
}

func (j *judge) lineHas(site graph.Site, word string) bool {
	text, _ := j.text.ReadFile(site) // one that is not on this machine keeps all its lines
	return slices.Contains(words.Lines(text, word), site.Line)
}

// stricter reports whether a type differs from another only by being non-null in more places.
func stricter(a, than string) bool {
	for _, r := range a {
		if rest, ok := strings.CutPrefix(than, string(r)); ok {
			than = rest
		} else if r != '!' {
			return false
		}
	}
	return than == ""
}

func (c *interfaces) judgeType(j *judge, e edit, id graph.ID) {
	was, now := apishape.Of(e.was), c.fieldsNow(e)
	fresh := slices.DeleteFunc(slices.Clone(now), func(f apishape.Field) bool { return fieldNamed(was.Fields, f.Name) != nil })
	for _, a := range was.Fields {
		b := fieldNamed(now, a.Name)
		if b != nil && b.Type == a.Type {
			judgeArguments(j, e, id, a, *b)
			continue
		}
		f, users, files := Finding{Part: a.Name}, j.selecting(id, a.Name, ""), []Affected(nil)
		if was.Kind != apishape.Object { // what is sent is put together in code
			files = j.fieldUsages(id, a.Name, was.Kind == apishape.Enum)
		}
		next := fieldWhere(fresh, func(n apishape.Field) bool { return n.Type == a.Type && len(n.Arguments) == len(a.Arguments) })
		switch {
		case b == nil && next != nil:
			f.Kind, f.Change = "field-renamed", "field "+md.Code(a.Name)+" renamed to "+md.Code(next.Name)
			renamed := next.Name
			fresh = slices.DeleteFunc(fresh, func(n apishape.Field) bool { return n.Name == renamed })
			lost(&f, was.Kind == apishape.Object || !j.withoutText, users, files)
		case b == nil:
			f.Kind, f.Change = "field-removed", "field "+md.Code(a.Name)+" removed"
			lost(&f, false, users, files)
		default:
			f.Kind, f.Change = "field-retyped", "the type of "+md.Code(a.Name)+" changed from "+md.Code(a.Type)+" to "+md.Code(b.Type)
			if was.Kind == apishape.Object && stricter(b.Type, a.Type) || was.Kind == apishape.Input && stricter(a.Type, b.Type) {
				f.Verdict, users, files = Safe, nil, nil
			} else {
				lost(&f, false, users, files)
			}
			judgeArguments(j, e, id, a, *b)
		}
		j.addSelected(e, f, id, users, files)
	}
	for _, b := range fresh {
		f, users := Finding{Kind: "field-added", Part: b.Name, Change: "field " + md.Code(b.Name) + " added", Verdict: Safe}, []impact.Use(nil)
		if b.Required {
			f.Kind, f.Change, f.Verdict, users = "field-required", "required "+f.Change, Breaking, j.carrying(id)
		}
		j.addAt(e, f, id, users, nil)
	}
}

func judgeArguments(j *judge, e edit, id graph.ID, was, now apishape.Field) {
	part := func(argument apishape.Field) string { return was.Name + "(" + argument.Name + ")" }
	for _, a := range was.Arguments {
		f, users := Finding{Part: part(a), Kind: "argument-removed", Change: "argument " + md.Code(part(a)) + " removed"}, j.selecting(id, part(a), "")
		b := fieldNamed(now.Arguments, a.Name)
		if b != nil && stricter(a.Type, b.Type) {
			continue
		} else if b != nil {
			f.Kind, f.Change = "argument-retyped", "the type of "+md.Code(part(a))+" changed from "+md.Code(a.Type)+" to "+md.Code(b.Type)
		}
		lost(&f, b == nil && len(now.Arguments) == len(was.Arguments), users, nil)
		j.addSelected(e, f, id, users, nil)
	}
	for _, b := range now.Arguments {
		if a := fieldNamed(was.Arguments, b.Name); b.Required && (a == nil || !a.Required) {
			f, users := Finding{Part: part(b), Kind: "argument-required", Change: "argument " + md.Code(part(b)) + " is now required"}, j.selecting(id, was.Name, part(b))
			lost(&f, a == nil && len(now.Arguments) == len(was.Arguments), users, nil)
			j.addSelected(e, f, id, users, nil)
		}
	}
}
