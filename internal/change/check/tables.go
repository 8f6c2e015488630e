package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

// tables compares two versions of a dbt project or of a SQL schema. A dbt
// project holds its own readers, so a change breaks only if one would fail. A
// schema's readers are applications, so any loss from a table breaks unless their code is in sight.
type tables struct {
	before   *graph.Graph
	was, now *version // both under the earlier URNs
	isDBT    bool
	isORM    bool
	dialect  sqlparse.Dialect
	homes    homes
	pairs    []*pair
	renamed  map[string]string // by earlier URN, the URN of a model whose table has another name now
	states   map[[2]string]string
	names    map[string]bool // of the tables of both, without their schemas

	goneTables       []*node
	goneColumns      map[string]*graph.Entity
	successorColumns map[string]bool          // the new names of the columns that were renamed
	untouched        map[string]bool          // what a SQL file that has not changed defines
	rewritten        map[string]bool          // the tables whose own SQL has changed
	altered          map[string]*graph.Entity // see [alterations]
	failing          map[string]bool          // what is reported as naming something that does not exist
}

func compareTables(g *graph.Graph, pairs ...*pair) *tables {
	t := &tables{
		before: g, pairs: pairs, untouched: map[string]bool{}, isDBT: pairs[0].kind() == dbtKind, isORM: pairs[0].kind() == ormKind,
		renamed: map[string]string{}, states: map[[2]string]string{}, names: map[string]bool{},
		goneColumns: map[string]*graph.Entity{}, successorColumns: map[string]bool{}, rewritten: map[string]bool{}, failing: map[string]bool{},
	}
	var was, now graph.Records
	for _, p := range pairs {
		was.Entities, was.Edges = append(was.Entities, p.was.Entities...), append(was.Edges, p.was.Edges...)
		now.Entities = append(now.Entities, p.now.Entities...)
	}
	t.homes = findHomes(was.Entities, now.Entities)
	for _, p := range pairs {
		for _, e := range p.now.Entities {
			if p.untouched && !t.isDBT {
				t.untouched[e.URN] = true
			}
		}
		p.now, p.Sites = t.homes.move(p.now), t.homes.moveSites(p.Sites)
		now.Edges = append(now.Edges, p.now.Edges...)
		for _, s := range p.States {
			t.states[[2]string{t.homes.of(s.URN), s.Key}] = s.Value
		}
	}
	was.Entities, now.Entities = withEdits(pairs)
	t.was, t.now, t.altered = newVersion(was), newVersion(now), alterations(pairs)
	for urn, home := range t.homes {
		t.names[lastPart(urn)] = true
		if strings.HasPrefix(home, "table:") && (lastPart(urn) != lastPart(home) || !strings.HasPrefix(urn, "table:") || urn != home && t.movedTo(home) != "") {
			t.renamed[home] = urn
		}
	}
	for _, n := range t.was.order {
		if platform := platformOf(n.URN); n.Type == graph.KindTable && platform != "" {
			t.dialect = sqlparse.DialectOf(platform)
		}
		t.names[lastPart(n.URN)] = true
		t.states[[2]string{n.URN, "was"}] = g.State(g.Lookup(n.URN), "seed_checksum")
	}
	t.readReviews()
	for _, was := range t.was.order {
		switch now := t.now.nodes[was.URN]; {
		case was.Type != graph.KindTable || was.disabled() && !t.staysDisabled(was.URN):
		case now == nil || now.disabled() && !was.disabled():
			t.goneTables = append(t.goneTables, was)
		default:
			t.rewritten[was.URN] = t.logicDiffers(was, now)
			t.findGoneColumns(was, now)
		}
	}
	return t
}

var placesItself = lazyregexp.New(`\b(schema|database)\s*=`)

// movedTo words where a model's config now puts it, if that has changed. Its URN cannot tell, since that follows the target too.
func (t *tables) movedTo(urn string) string {
	was, now := t.was.nodes[urn], t.now.nodes[urn]
	// What a model's own file sets is recorded as the target rendered it.
	if was == nil || now == nil || was.is[graph.KeySQL] == now.is[graph.KeySQL] && placesItself.MatchString(now.is[graph.KeySQL]) {
		return ""
	}
	for _, level := range []string{"database", "schema"} {
		if to := now.is["custom_"+level]; to != was.is["custom_"+level] && to == "" {
			return "the target's " + level
		} else if to != was.is["custom_"+level] {
			return "the custom " + level + " " + md.Code(md.Brief(to, 120))
		}
	}
	return ""
}

func (t *tables) findGoneColumns(was, now *node) {
	for urn, c := range was.columns {
		// Without a list of all its columns, one that is not mentioned may only have lost its documentation.
		if was.has(urn) && !now.has(urn) && now.closed() && (was.closed() || t.rewritten[was.URN]) {
			t.goneColumns[urn] = c
		}
	}
}

func (t *tables) removed() (entities []graph.Entity) {
	for _, c := range t.goneColumns {
		entities = append(entities, *c)
	}
	for _, n := range t.was.order {
		if n.isRoutine() && t.now.nodes[n.URN] == nil {
			entities = append(entities, *n.Entity)
		}
	}
	for _, n := range slices.Concat(t.goneTables, t.goneMacros()) {
		entities = append(entities, *n.Entity)
		for _, c := range n.columns {
			entities = append(entities, *c)
		}
	}
	return entities
}

func (t *tables) judge(j *judge) {
	earlier := len(j.findings)
	defer func() { j.modelsChanged = j.modelsChanged || t.isORM && len(j.findings) > earlier }()
	if t.isORM {
		defer func() { t.placeInModels(j, j.findings[earlier:]) }()
	}
	defer func() { t.softenDisabled(j, j.findings[earlier:]) }()
	t.judgeCodeNames(j)
	t.judgeRelations(j)
	t.judgeGoneColumns(j)
	t.judgeKeys(j)
	t.judgeMacros(j)
	t.judgeRoutines(j)
	successors, goneIDs := map[*node]bool{}, map[string]bool{}
	for _, was := range t.goneTables {
		next := t.successor(was)
		successors[next] = true
		t.judgeGoneTable(j, was, next)
		for _, id := range uniqueIDs(was.Entity) {
			goneIDs[id] = was.isModel()
		}
	}
	for _, now := range t.now.order {
		if slices.ContainsFunc(t.now.parents[now.URN], func(id string) bool { return goneIDs[id] }) {
			continue // it is among the users of the model that went
		}
		t.judgeFailure(j, now)
		t.judgeReview(j, now)
		switch was := t.was.nodes[now.URN]; {
		case now.Type != graph.KindTable || now.disabled() && !t.staysDisabled(now.URN) || successors[now]:
		case was == nil && now.onlyAltered():
			t.judgeAltered(j, now)
		case was == nil || was.disabled() && !now.disabled():
			j.add(Finding{Kind: "table-added", Change: t.noun(now) + " added", Verdict: Safe}, j.after.Lookup(now.URN), nil)
		default:
			t.judgeMove(j, now)
			t.judgeLogic(j, was, now)
			t.judgeColumns(j, was, now)
			t.judgeAltered(j, now)
		}
	}
}

func (t *tables) noun(n *node) string {
	if t.isDBT {
		return md.Brief(n.is[graph.KeyResourceType], 20)
	} else if n.is[graph.KeyMaterialized] != "" {
		return "view"
	}
	return "table"
}

// successor returns the one new table that has the columns, or else the SQL, of one that is gone.
func (t *tables) successor(was *node) *node {
	shape := func(n *node) []string {
		var names []string
		for urn := range n.columns {
			if n.has(urn) {
				names = append(names, lastPart(urn))
			}
		}
		slices.Sort(names)
		return names
	}
	var found []*node
	for _, now := range t.now.order {
		if now.Type == graph.KindTable && t.was.nodes[now.URN] == nil &&
			(was.closed() && slices.Equal(shape(was), shape(now)) || was.is[graph.KeySQL] != "" && was.is[graph.KeySQL] == now.is[graph.KeySQL]) {
			found = append(found, now)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

func (t *tables) judgeGoneTable(j *judge, was, next *node) {
	f, id := Finding{Kind: "table-removed", Change: t.noun(was) + " removed", Verdict: Safe}, j.after.Lookup(was.URN)
	if next != nil {
		f.Kind, f.Change = "table-renamed", t.noun(was)+" renamed to "+md.Code(next.Name)
	}
	if kind := was.is[graph.KeyResourceType]; kind == "source" || kind == "model" && !was.isModel() {
		f.Change += " from the project, which leaves its table as it is"
		j.add(f, id, nil)
		return
	}
	users := tableUsers(j.after, id)
	f.Verdict = lossTo(users)
	t.addLoss(j, f, id, users, was)
}

// judgeMove judges a model whose table gets another name, or none. What uses ref follows it.
func (t *tables) judgeMove(j *judge, now *node) {
	urn := t.renamed[now.URN]
	if urn == "" {
		return
	}
	f, id := Finding{Kind: "table-renamed", Change: "its table is now named " + md.Code(lastPart(urn)), Verdict: Safe}, j.after.Lookup(now.URN)
	if now.is[graph.KeyMaterialized] == "ephemeral" {
		f.Kind, f.Change = "table-removed", "now ephemeral, so it has no table"
	} else if lastPart(urn) == lastPart(now.URN) {
		f.Kind, f.Change = "table-moved", "its table moves to "+t.movedTo(now.URN)
	}
	users := slices.DeleteFunc(tableUsers(j.after, id), func(u impact.Use) bool {
		own := t.own(j, u.ID)
		return own != nil && own.is[graph.KeyResourceType] != "exposure"
	})
	f.Verdict = lossTo(users)
	t.addLoss(j, f, id, users, t.was.nodes[now.URN])
}

// addLoss records that a table or column has lost its name. The finding has the verdict that its known users
// give, and is safe only if other readers can be ruled out too. The tables are those that had the name.
func (t *tables) addLoss(j *judge, f Finding, id graph.ID, users []impact.Use, tables ...*node) {
	mentions := j.mentions(id, f.rest...)
	named := isNamed(mentions)
	unknown := func(why string) { f.Verdict, f.Change = Unjudged, f.Change+"; "+why }
	switch {
	case !t.isDBT && f.Verdict != Breaking && j.hasCode(tables...):
		if named {
			unknown("files that Sextant cannot resolve still name it")
		} else if f.Verdict == Safe && strings.HasSuffix(f.Kind, "-removed") && tables[0].is[graph.KeyMaterialized] == "" {
			f.Verdict, f.Change = Risky, f.Change+"; no code uses it any more, but its data would be lost"
		}
	case !t.isDBT:
		// A view holds no data, so its loss is safe once no file of the repository wants it.
		views := !slices.ContainsFunc(tables, func(n *node) bool { return n.is[graph.KeyMaterialized] == "" })
		if f.Verdict != Safe || named || !views || !j.wholeRepository {
			f.Verdict = Breaking
		}
	case f.Verdict == Breaking:
	case slices.ContainsFunc(users, func(u impact.Use) bool { return u.Reliance == impact.Possible && !t.settles(j, u.ID) }):
		unknown("whether all its table's readers do without it is not known")
	case slices.ContainsFunc(tables, (*node).isPromised):
		unknown("the model is public or has a contract, so it may have readers that were not imported")
	case named:
		unknown("files that Sextant cannot resolve still name it")
	case f.Verdict == Safe && slices.ContainsFunc(tables, t.isLeaf):
		f.Verdict, f.Change = Risky, f.Change+"; no imported model or dashboard reads its table, so who does is not known"
	}
	j.addMentioned(f, id, users, mentions)
}

// settles reports whether an entity that may be affected is one of the project's own tables, whose SQL
// was read, or a server on the database, which runs whatever SQL it is given.
func (t *tables) settles(j *judge, id graph.ID) bool {
	own := t.own(j, id)
	return j.after.Type(id) == graph.KindBackend || j.after.Type(id) == graph.KindTool || own != nil && own.Type == graph.KindTable && own.is[graph.KeyLineageUnknown] == ""
}

// isLeaf reports whether a model is built for nothing that is known, tests aside.
func (t *tables) isLeaf(n *node) bool {
	for other := range t.before.Neighbors(t.before.Lookup(n.URN), graph.Downstream) {
		if !impact.IsPart(t.before.Type(other)) {
			return false
		}
	}
	return n.is[graph.KeyMaterialized] != "ephemeral" && n.is[graph.KeyAccess] != "private"
}

// lossTo judges the loss of a table's name by those who still use it.
func lossTo(users []impact.Use) Verdict {
	switch {
	case reaches(users, impact.Direct):
		return Breaking
	case len(users) > 0:
		return Risky
	}
	return Safe
}

// tableUsers adds to a table's users those that have an edge only with a column, as SQL that names it without ref has.
func tableUsers(g *graph.Graph, table graph.ID) []impact.Use {
	users := impact.Users(g, table)
	for _, column := range g.Columns(table) {
		users = append(users, impact.Users(g, column)...)
		for other := range g.Neighbors(column, graph.Downstream) {
			if reader := g.Parent(other); g.Type(other) == graph.KindColumn && reader != graph.None && reader != table {
				users = append(users, impact.Use{ID: reader, Reliance: impact.Direct})
			}
		}
	}
	return users
}

// own returns the proposed node that an entity is, if it is one.
func (t *tables) own(j *judge, id graph.ID) *node {
	for _, a := range j.after.Assertions(id) {
		if n := t.now.nodes[a.URN]; n != nil {
			return n
		}
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
