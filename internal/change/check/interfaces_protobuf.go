package check

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

// successor returns the one new entity that is like a lost one in all but its name.
func (c *interfaces) successor(was *graph.Entity, alike func(*graph.Entity) bool) (found *graph.Entity) {
	for _, e := range c.added(was.Source, was.Type) {
		if alike(e) && found != nil && found.URN != e.URN {
			return nil
		} else if alike(e) {
			found = e
		}
	}
	if found != nil {
		c.successors[graph.PlainName(found.URN)] = true
	}
	return found
}

// renamedType returns a message's successor, which has the same fields.
func (c *interfaces) renamedType(was *graph.Entity) *graph.Entity {
	return c.successor(was, func(e *graph.Entity) bool { return slices.Equal(apishape.Of(e).Names(), apishape.Of(was).Names()) })
}

// sameType reports whether two types are one, or a message before and after it was renamed.
func (c *interfaces) sameType(was, now string) bool {
	return was == now || slices.ContainsFunc(c.edits, func(e edit) bool {
		name, isSchema := strings.CutPrefix(e.was.URN, graph.KindSchema+":")
		if !isSchema || e.now != nil || !strings.Contains(was, name) {
			return false
		}
		next := c.renamedType(e.was)
		return next != nil && strings.Replace(was, name, strings.TrimPrefix(next.URN, graph.KindSchema+":"), 1) == now
	})
}

// callers lists the users of an operation. What implements it is hit for certain only if its successor is left without code.
func (j *judge) callers(op graph.ID, renamed bool) []impact.Use {
	users := slices.DeleteFunc(impact.Users(j.after, op), func(u impact.Use) bool { return !j.relies(u.ID) })
	for i, u := range users {
		if j.implements(u.ID, op) {
			if users[i].Reason = "implements it"; !renamed {
				users[i].Reliance = impact.Possible
			}
		}
	}
	return users
}

func (j *judge) implements(file, op graph.ID) bool {
	return slices.ContainsFunc(j.after.Between(op, file), func(l graph.Link) bool { return l.Properties.Get(graph.KeyRole) == apishape.Implements })
}

// relies is false for what is gone too, and for what only watches.
func (j *judge) relies(id graph.ID) bool {
	return j.after.Type(id) != graph.KindAlert && j.after.Type(id) != graph.KindDashboard &&
		(!j.gone[id] || slices.ContainsFunc(j.after.Assertions(id), func(a graph.Assertion) bool { return a.Stamp.Origin != removedOrigin }))
}

func (c *interfaces) judgeRPC(j *judge, e edit, id graph.ID) {
	was := apishape.Of(e.was).Fields
	same := func(other *graph.Entity) bool {
		return slices.EqualFunc(was, apishape.Of(other).Fields, func(a, b apishape.Field) bool { return c.sameType(a.Type, b.Type) })
	}
	if e.now != nil {
		for i, now := range apishape.Of(e.now).Fields {
			if i < len(was) && !c.sameType(was[i].Type, now.Type) {
				change := "its " + now.Name + " changed from " + md.Code(was[i].Type) + " to " + md.Code(now.Type)
				j.addAt(e, Finding{Kind: "rpc-" + now.Name + "-changed", Change: change, Verdict: Breaking}, id, j.callers(id, true), nil)
			}
		}
		return
	}
	f, next := Finding{Kind: "rpc-removed", Change: "RPC removed"}, c.successor(e.was, same)
	if next != nil {
		f.Kind, f.Change = "rpc-renamed", "RPC renamed to "+md.Code(next.Name)
	}
	users := j.callers(id, next != nil)
	if next != nil && impact.LastName(next.Name) == impact.LastName(e.was.Name) { // its service was renamed, and those who followed call the new one
		users = slices.DeleteFunc(users, func(u impact.Use) bool { return len(j.after.Between(u.ID, j.after.Lookup(next.URN))) > 0 })
	}
	var files []Affected
	if lost(&f, next != nil, users, nil); f.Verdict != Safe {
		method := impact.LastName(e.was.Name)
		for _, u := range j.usages(lazyregexp.New(`(?i)\b`+anySpelling(method)+`\s*\(`), method) {
			a := u.affected(impact.Mention)
			a.Aside = u.Class != impact.ClassCode
			if !slices.ContainsFunc(users, func(user impact.Use) bool { return j.after.Entity(user.ID).Name == u.Path }) {
				files = append(files, a)
			}
		}
	}
	j.addAt(e, f, id, users, files)
}

// sameOnWire are the types that can be read as each other, though a value may be cut.
var sameOnWire = [][]string{{"int32", "uint32", "int64", "uint64", "bool"}, {"sint32", "sint64"}, {"fixed32", "sfixed32"}, {"fixed64", "sfixed64"}, {"string", "bytes"}}

func isReserved(s apishape.Shape, number int) bool {
	return slices.ContainsFunc(s.Reserved, func(r [2]int) bool { return r[0] <= number && number <= r[1] })
}

func fieldWhere(fields []apishape.Field, test func(apishape.Field) bool) *apishape.Field {
	if i := slices.IndexFunc(fields, test); i >= 0 {
		return &fields[i]
	}
	return nil
}

func fieldNamed(fields []apishape.Field, name string) *apishape.Field {
	return fieldWhere(fields, func(f apishape.Field) bool { return f.Name == name })
}

func (c *interfaces) judgeMessage(j *judge, e edit, id graph.ID) {
	if e.now == nil {
		c.judgeMessageGone(j, e, id)
		return
	}
	was, now := apishape.Of(e.was), apishape.Of(e.now)
	for _, a := range was.Fields {
		f, name, number := Finding{Part: a.Name, Verdict: Breaking}, md.Code(a.Name), strconv.Itoa(a.Number)
		b := cmp.Or(fieldNamed(now.Fields, a.Name), fieldWhere(now.Fields, func(b apishape.Field) bool { return b.Number == a.Number && fieldNamed(was.Fields, b.Name) == nil }))
		var users []impact.Use
		var files []Affected
		switch {
		case b == nil:
			f.Kind, f.Change, files = "field-removed", "field "+name+" removed", j.fieldUsages(id, a.Name, was.Kind == apishape.Enum)
			if j.lostInText(&f, true, nil, files); f.Verdict == Safe && !isReserved(now, a.Number) {
				f.Verdict, f.Change = Risky, f.Change+"; reserve its number, "+number+", so that no later field takes it"
			}
		case b.Number != a.Number:
			f.Kind, f.Change = "field-renumbered", "the number of "+name+" changed from "+number+" to "+strconv.Itoa(b.Number)+", so running programs and stored messages are misread"
			users = j.carrying(id)
		case !c.sameType(a.Type, b.Type):
			f.Kind, f.Change = "field-retyped", "field "+number+" changed from "+md.Code(a.Type+" "+a.Name)+" to "+md.Code(b.Type+" "+b.Name)
			users, files = j.carrying(id), j.fieldUsages(id, a.Name, false)
			if a.Name == b.Name && slices.ContainsFunc(sameOnWire, func(types []string) bool { return slices.Contains(types, a.Type) && slices.Contains(types, b.Type) }) {
				f.Verdict, f.Change, users, files = Risky, f.Change+", which is the same on the wire", relying(users), nil
			}
		case b.Name != a.Name:
			f.Kind, f.Change, files = "field-renamed", "field "+name+" renamed to "+md.Code(b.Name), j.fieldUsages(id, a.Name, was.Kind == apishape.Enum)
			j.lostInText(&f, true, nil, files)
		case b.Required != a.Required:
			f.Kind, f.Change, users = "field-required", "whether "+name+" is required has changed", j.carrying(id)
		default:
			continue
		}
		j.addAt(e, f, id, users, files)
	}
	for _, b := range now.Fields {
		f := Finding{Kind: "field-added", Part: b.Name, Change: "field " + md.Code(b.Name) + " added", Verdict: Safe}
		switch {
		case fieldWhere(was.Fields, func(a apishape.Field) bool { return a.Name == b.Name || a.Number == b.Number }) != nil:
		case isReserved(was, b.Number):
			f.Kind, f.Change, f.Verdict = "field-number-reused", f.Change+" with the number "+strconv.Itoa(b.Number)+", which was reserved", Breaking
			j.addAt(e, f, id, j.carrying(id), nil)
		case b.Required:
			f.Kind, f.Change, f.Verdict = "field-required", "required "+f.Change, Breaking
			j.addAt(e, f, id, j.carrying(id), nil)
		default:
			j.addAt(e, f, id, nil, nil)
		}
	}
}

func (c *interfaces) judgeMessageGone(j *judge, e edit, id graph.ID) {
	f, name := Finding{Kind: "message-removed", Change: "message removed"}, impact.LastName(e.was.Name)
	if next := c.renamedType(e.was); next != nil {
		f.Kind, f.Change = "message-renamed", "message renamed to "+md.Code(next.Name)
	}
	var users []impact.Use
	if len(e.others(j, id)) == 0 { // else they are those of another copy
		users = slices.DeleteFunc(impact.Users(j.after, id), func(u impact.Use) bool { return !j.relies(u.ID) })
	}
	var files []Affected
	for _, u := range j.usages(lazyregexp.New(`\b`+regexp.QuoteMeta(name)+`\b`), name) {
		switch {
		case u.Class != impact.ClassCode || !ingest.IsProgram(u.Path):
			files = append(files, u.affected(impact.Mention))
		case isOneWord(name):
			files = append(files, u.affected(impact.Possible))
		default:
			files = append(files, u.affected(impact.Direct))
		}
	}
	j.lostInText(&f, true, users, files)
	j.addAt(e, f, id, users, files)
}
