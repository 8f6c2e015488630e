package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/awaited"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// What application code adds to the judging of tables: its models define them, and its files are their readers.

const (
	// queriesEnding ends the origin of the tables and columns that a source file uses.
	queriesEnding = "#queries"
	// migrationKind is what a gap calls a migration of Django, Alembic or Rails.
	migrationKind = "ORM migration"
	// These are the properties in which the readers of models say what they could not work out, and what a join table stores.
	keyUnknownType, keyUnreadFields, keyRelation = "type_in_code", "unread_fields", "relation"
)

// linkCode returns the proposed graph with each source file linked to it. The proposal's own
// files were linked to a graph without what it removes, so they have no edge to that even if they still name it.
func (j *judge) linkCode(pairs []*pair, comparisons []comparison) *graph.Graph {
	var batches []graph.Batch
	for _, p := range pairs {
		for _, s := range p.States {
			if s.Key == awaited.Key && strings.HasSuffix(p.origin, queriesEnding) {
				batches = append(batches, graph.Batch{Origin: p.origin, Partial: true, States: []graph.State{graph.StateFor("", s.Key, s.Value)}})
			}
		}
	}
	if len(batches) == 0 {
		return j.after
	}
	former := graph.Batch{Origin: "renamed by the proposal"}
	for _, c := range comparisons {
		if t, ok := c.(*tables); ok {
			for _, r := range t.renamedInCode() {
				former.Entities = append(former.Entities, *r.was)
			}
			for _, r := range t.lostRelations() {
				former.Entities = append(former.Entities, *r.declared.Entity)
			}
		}
	}
	g := j.after.With(time.Time{}, append(batches, former)...)
	return g.With(time.Time{}, slices.DeleteFunc(ingest.Relink(j.before, g), func(b graph.Batch) bool { return !strings.HasSuffix(b.Origin, queriesEnding) })...)
}

// codeName is a name in code, of a table or column that stays, which the proposal takes away.
type codeName struct {
	was        *graph.Entity
	key        string // graph.KeyModels or graph.KeyFields
	name, next string
}

func (t *tables) renamedInCode() (lost []codeName) {
	compare := func(was, now *graph.Entity, key string) {
		before, after := was.Properties.List(key), now.Properties.List(key)
		if i := slices.IndexFunc(before, func(name string) bool { return !slices.Contains(after, name) && name != "pk" }); i >= 0 {
			lost = append(lost, codeName{was: was, key: key, name: before[i]})
			if k := slices.IndexFunc(after, func(name string) bool { return !slices.Contains(before, name) }); k >= 0 {
				lost[len(lost)-1].next = after[k]
			}
		}
	}
	for _, was := range t.was.order {
		if now := t.now.nodes[was.URN]; now != nil && was.Source == ormKind {
			compare(was.Entity, now.Entity, graph.KeyModels)
			for _, urn := range sortedKeys(was.columns) {
				if now.columns[urn] != nil {
					compare(was.columns[urn], now.columns[urn], graph.KeyFields)
				}
			}
		}
	}
	return lost
}

// judgeCodeNames judges the models and fields that have another name, while the database keeps its own.
func (t *tables) judgeCodeNames(j *judge) {
	t.judgeUnknowns(j)
	fold := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	for _, r := range t.renamedInCode() {
		id, noun := j.after.Lookup(r.was.URN), strings.TrimSuffix(r.key, "s")
		f := Finding{Kind: noun + "-removed", Change: "its " + noun + " " + md.Code(r.name) + " is removed"}
		if r.next != "" {
			f.Kind, f.Change = noun+"-renamed", "its "+noun+" "+md.Code(r.name)+" is renamed to "+md.Code(r.next)
		}
		users := slices.DeleteFunc(impact.Users(j.after, id), func(u impact.Use) bool {
			return !slices.ContainsFunc(j.after.Between(id, u.ID), func(l graph.Link) bool {
				return slices.ContainsFunc(l.Properties.List(r.key), func(name string) bool { return name == r.name || r.key == graph.KeyModels && name == fold(r.name) })
			})
		})
		var mentions []Affected
		if fold(r.name) != fold(r.was.Name) { // else every query of the table has the word
			mentions = j.mentionsWith(r.name, impact.Names(j.after, impact.View{Graph: j.after}.Whole(id)))
		}
		if f.Verdict = lossTo(users); f.Verdict == Safe && (isNamed(mentions) || !j.wholeRepository) {
			f.Verdict = Risky
		}
		j.addMentioned(f, id, users, mentions)
	}
}

// judgeUnknowns deals with the columns whose type or name is made by code that was not followed, and so cannot be compared.
func (t *tables) judgeUnknowns(j *judge) {
	spelled := func(c *graph.Entity) string {
		return cmp.Or(c.Properties.Get(keyUnknownType), c.Properties.Get(graph.KeyDataType))
	}
	for _, table := range t.was.order {
		later := t.now.nodes[table.URN]
		if later == nil || table.Source != ormKind {
			continue
		}
		for _, urn := range sortedKeys(table.columns) {
			switch was, now := table.columns[urn], later.columns[urn]; {
			case now == nil:
				if slices.ContainsFunc(was.Properties.List(graph.KeyFields), func(field string) bool { return slices.Contains(later.Properties.List(keyUnreadFields), field) }) {
					delete(t.goneColumns, urn) // its gap is reported instead
				}
			case was.Properties.Get(keyUnknownType)+now.Properties.Get(keyUnknownType) != "" && spelled(was) != spelled(now) && spelled(was) != "" && spelled(now) != "":
				id := j.after.Lookup(urn)
				change := "type changed from " + md.Code(spelled(was)) + " to " + md.Code(spelled(now)) + "; whether the database stores them alike is not known"
				j.add(Finding{Kind: "column-retyped", Change: change, Verdict: Risky}, id, relying(impact.ColumnUsers(j.after, id, nil)))
			}
		}
	}
}

// placeInModels puts each finding in the file of the model, where the migrations that made the table would otherwise stand for what is gone.
func (t *tables) placeInModels(j *judge, findings []Finding) {
	for i, f := range findings {
		if id := j.after.Lookup(f.URN); j.gone[id] {
			if site, ok := t.siteInModels(j, id); ok {
				findings[i].Sites = []graph.Site{site}
			}
		}
	}
}

// siteInModels finds the model that has an entity's table now, or else the place where the entity was.
func (t *tables) siteInModels(j *judge, id graph.ID) (graph.Site, bool) {
	urn := j.after.Entity(id).URN
	for _, in := range []struct {
		g   *graph.Graph
		urn string
	}{{j.after, tableOf(urn)}, {j.before, urn}} {
		for _, p := range t.pairs {
			for l := range in.g.SitesOf(p.origin) {
				if l.Target == "" && in.g.Lookup(l.Subject) == in.g.Lookup(in.urn) {
					return l.Site, true
				}
			}
		}
	}
	return graph.Site{}, false
}

// hasCode reports whether the application that uses some tables is in sight, so that their readers can be known.
func (j *judge) hasCode(tables ...*node) bool {
	return j.wholeRepository && !slices.ContainsFunc(tables, func(n *node) bool {
		id := j.before.Lookup(n.URN)
		view := impact.View{Graph: j.before}
		return n.Source != ormKind && len(view.KeepType(view.Dependents(id), graph.KindFile)) == 0
	})
}

// inserters lists the source files that add rows to a table and do not give one of its columns.
func inserters(g *graph.Graph, table, column graph.ID) (users []impact.Use) {
	for _, l := range g.Links(table) {
		if g.Type(l.Other) == graph.KindFile && slices.Contains(l.Properties.List(graph.KeyAccess), "inserts") && len(g.Between(l.Other, column)) == 0 {
			users = append(users, impact.Use{ID: l.Other, Reliance: impact.Direct, Reason: "adds rows, and does not name the column"})
		}
	}
	return users
}

// onceEach keeps the graver of the two findings that one change gives when both a model and a migration make it.
func onceEach(findings []Finding) (kept []Finding) {
	first := map[[3]string]int{}
	for _, f := range findings {
		key := [3]string{f.URN, f.Part, strings.Replace(f.Kind, "-renamed", "-removed", 1)}
		switch i, repeated := first[key]; {
		case !repeated || !strings.HasPrefix(f.URN, "table:"):
			first[key], kept = len(kept), append(kept, f)
		case f.Verdict.rank() < kept[i].Verdict.rank():
			kept[i] = f
		}
	}
	return kept
}
