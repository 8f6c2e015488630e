package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// judgeGoneColumns makes one finding of a column that went and all its copies that went with it.
func (t *tables) judgeGoneColumns(j *judge) {
	gone, namers := sortedKeys(t.goneColumns), t.namers()
	copies := map[string][]string{}
	for _, urn := range gone {
		root, _ := t.lostWith(urn)
		copies[root] = append(copies[root], urn)
	}
	successors := t.successors()
	for _, root := range sortedKeys(copies) {
		f := Finding{Kind: "column-removed", Change: "column removed", Verdict: Safe}
		if next := successors[t.goneColumns[root]]; next != nil {
			f.Kind, f.Change = "column-renamed", "column renamed to "+md.Code(next.Name)
			t.successorColumns[next.URN] = true
		}
		if n := len(copies[root]) - 1; n > 0 {
			f.Change += ", and so in " + md.Count(n, "table") + " downstream"
		}
		var users []impact.Use
		var tables []*node
		for _, urn := range copies[root] {
			users, tables = append(users, t.columnUsers(j, urn, namers[urn])...), append(tables, t.was.nodes[tableOf(urn)])
			if urn != root {
				f.rest = append(f.rest, j.after.Lookup(urn))
			}
		}
		if reaches(users, impact.Direct) {
			f.Verdict = Breaking
		} else if reaches(users, impact.Possible) {
			f.Verdict = Risky
		}
		t.addLoss(j, f, j.after.Lookup(root), users, tables...)
	}
}

// lostWith follows a column that went to the first that it was a copy of and
// that went too. The path holds the tables after that one's, up to its own.
func (t *tables) lostWith(urn string) (root string, path []string) {
	for {
		source := ""
		for _, e := range t.was.inputs[urn] {
			if t.goneColumns[e.Source] != nil && graph.Transform(e.Properties.Get(graph.KeyTransform)) == graph.TransformCopied && (source == "" || e.Source < source) {
				source = e.Source
			}
		}
		if source == "" || slices.Contains(path, tableOf(urn)) {
			return urn, path
		}
		urn, path = source, slices.Insert(path, 0, tableOf(urn))
	}
}

func (t *tables) successors() map[*graph.Entity]*graph.Entity {
	var removed, added []*graph.Entity
	inputs := func(v *version, columns []*graph.Entity) map[string][]string {
		sources := map[string][]string{}
		for _, c := range columns {
			for _, e := range v.inputs[c.URN] {
				sources[c.URN] = append(sources[c.URN], e.Source)
			}
		}
		return sources
	}
	seen := map[string]bool{}
	for _, urn := range sortedKeys(t.goneColumns) {
		removed = append(removed, t.goneColumns[urn])
		if table := tableOf(urn); !seen[table] {
			seen[table], added = true, append(added, newColumns(t.was.nodes[table], t.now.nodes[table])...)
		}
	}
	next, _ := history.Successors(removed, added, inputs(t.was, removed), inputs(t.now, added))
	return next
}

func newColumns(was, now *node) (added []*graph.Entity) {
	for _, urn := range sortedKeys(now.columns) {
		if now.has(urn) && !was.has(urn) {
			added = append(added, now.columns[urn])
		}
	}
	return added
}

// newlyMissing lists the columns that a node names and that do not exist, unless that was so before.
func (t *tables) newlyMissing(now *node) (urns []string) {
	var before []string
	if was := t.was.nodes[now.URN]; was != nil {
		for _, urn := range was.Properties.List(graph.KeyMissingColumns) {
			before = append(before, t.homes.of(urn))
		}
	}
	for _, urn := range now.Properties.List(graph.KeyMissingColumns) {
		if urn = t.homes.of(urn); !slices.Contains(before, urn) {
			urns = append(urns, urn)
		}
	}
	return urns
}

// namers finds, for each column that went, the proposal's own nodes that still name it.
func (t *tables) namers() map[string][]*node {
	namers, byName := map[string][]*node{}, map[string][]string{}
	for _, urn := range sortedKeys(t.goneColumns) {
		byName[lastPart(urn)] = append(byName[lastPart(urn)], urn)
	}
	for _, now := range t.now.order {
		missing := t.newlyMissing(now)
		for _, urn := range missing {
			causes := slices.DeleteFunc(slices.Clone(byName[lastPart(urn)]), func(gone string) bool { return !slices.Contains(missing, gone) })
			if len(causes) == 0 { // it was looked for in a subquery, which is what an ephemeral model becomes
				causes = slices.DeleteFunc(slices.Clone(byName[lastPart(urn)]), func(gone string) bool {
					return !t.now.descendsFrom(now.URN, tableOf(gone), map[string]bool{})
				})
			}
			for _, gone := range causes {
				namers[gone], t.failing[now.URN+" "+urn] = append(namers[gone], now), true
			}
		}
		// SQL that fails for a reason with no name in it, as a union does whose branches differ in width.
		if len(missing) == 0 && t.newlyFails(now) {
			for _, urn := range sortedKeys(t.goneColumns) {
				if tableOf(urn) != now.URN && slices.Contains(t.now.parents[now.URN], tableOf(urn)) {
					namers[urn], t.failing[now.URN] = append(namers[urn], now), true
				}
			}
		}
	}
	return namers
}

func (t *tables) newlyFails(now *node) bool {
	was := t.was.nodes[now.URN]
	return now.fails() && (was == nil || !was.fails())
}

// columnUsers lists who would miss one column that went.
func (t *tables) columnUsers(j *judge, urn string, namers []*node) []impact.Use {
	g, table, name := j.after, t.now.nodes[tableOf(urn)], md.Code(t.goneColumns[urn].Name)
	users := impact.ColumnUsers(g, g.Lookup(urn), func(reader graph.ID) bool {
		// The project's own SQL has been read against the new columns, which settles it.
		// A field that a struct lacks is never called missing, since the list of fields may be old.
		own := t.own(j, reader)
		return t.isDBT && !strings.Contains(t.goneColumns[urn].Name, ".") && own != nil && own.Type == graph.KindTable && (own.is[graph.KeyColumnLineage] != "" || own.fails())
	})
	for _, n := range namers {
		use := impact.Use{ID: g.Lookup(n.URN), Reliance: impact.Direct, Reason: "names " + name}
		if t.failing[n.URN] {
			use.Reason = md.Line(n.is[graph.KeyLineageUnknown])
		} else if t.missesOnlyInConfig(n) {
			use.Reason = "its config names " + name
		}
		users = append(users, use)
	}
	users = slices.Concat(users, t.snapshotsOf(j, urn), t.possibleNamers(j, urn))
	_, tables := t.lostWith(urn)
	var path []graph.ID
	for _, table := range tables {
		path = append(path, g.Lookup(table))
	}
	for i := range users {
		users[i].Path = slices.Concat(path, users[i].Path)
	}
	itself := impact.Use{ID: g.Lookup(table.URN), Reliance: impact.Indirect, Reason: "loses its copy of " + name, Path: path[:max(0, len(path)-1)]}
	switch {
	case table.is[graph.KeyContract] != "" && table.columns[urn] != nil:
		itself.Reliance, itself.Reason = impact.Direct, "its enforced contract still has "+name
	case table.is[graph.KeyContract] != "":
		itself.Reliance, itself.Reason = impact.Possible, "its enforced contract promised "+name
	case table.is[graph.KeyMaterialized] == "incremental":
		itself.Reliance, itself.Reason = impact.Possible, "it is incremental, so it needs on_schema_change or a full refresh"
	case len(path) == 0:
		return users
	}
	return append(users, itself)
}

// snapshotsOf finds the snapshots that had a column by *. Their columns are the catalog's, which cannot show the loss.
func (t *tables) snapshotsOf(j *judge, urn string) (users []impact.Use) {
	for _, n := range t.now.order {
		if n.is[graph.KeyResourceType] == "snapshot" &&
			slices.ContainsFunc(t.was.inputs[n.URN+"#"+lastPart(urn)], func(e graph.Edge) bool { return e.Source == urn }) {
			users = append(users, impact.Use{ID: j.after.Lookup(n.URN), Reliance: impact.Possible, Reason: "a snapshot that records it, and may have it as a key"})
		}
	}
	return users
}

// judgeFailure reports a node that would fail for a reason that no column's loss explains.
func (t *tables) judgeFailure(j *judge, now *node) {
	var names []string
	hint, missing := "", t.newlyMissing(now)
	for _, urn := range missing {
		if name := md.Code(lastPart(urn)); !t.failing[now.URN+" "+urn] && !slices.Contains(names, name) {
			names = append(names, name)
			if table := t.now.nodes[tableOf(urn)]; table != nil && table.is[graph.KeyResourceType] == "source" {
				hint = " (if the source has gained it, run `dbt docs generate`)"
			}
		}
	}
	f := Finding{Kind: "sql-fails", Verdict: Breaking}
	switch {
	case len(names) > 0 && t.missesOnlyInConfig(now):
		f.Change = "its config names " + md.List(names, 5) + ", which its SQL does not give"
	case len(names) > 0:
		f.Change = "it names " + md.List(names, 5) + ", which its tables do not have" + hint
	case len(missing) == 0 && !t.failing[now.URN] && t.newlyFails(now):
		f.Change = "its SQL would fail: " + md.Line(now.is[graph.KeyLineageUnknown])
	case len(missing) > 0 || t.failing[now.URN] || t.untouched[now.URN]:
		return
	default:
		var broken bool
		if f, broken = t.alreadyBroken(now); !broken {
			return
		}
		// The stored graph may have been imported after the edit that made the fault, so it excuses none that is certain.
		if !t.rewritten[now.URN] && (!j.againstStored || f.Verdict != Breaking) {
			f.Verdict, f.InBase = Safe, true
			j.add(f, j.after.Lookup(now.URN), nil)
			return
		}
	}
	id := j.after.Lookup(now.URN)
	j.add(f, id, impact.Users(j.after, id))
}

// alreadyBroken reports a model or view that fails in both versions. That is
// certain only if the columns that it wants were told from a model's own SQL, and not by a catalog, which may be old.
func (t *tables) alreadyBroken(now *node) (f Finding, broken bool) {
	f = Finding{Kind: "already-broken", Verdict: Risky}
	var names []string
	for _, urn := range now.Properties.List(graph.KeyMissingColumns) {
		names = append(names, md.Code(lastPart(urn)))
		if table := t.now.nodes[tableOf(t.homes.of(urn))]; table != nil && table.isModel() {
			f.Verdict = Breaking
		}
	}
	slices.Sort(names)
	if f.Change = "it names " + md.List(slices.Compact(names), 5) + ", which its tables do not have"; len(names) == 0 {
		f.Change = "its SQL would fail: " + md.Line(now.is[graph.KeyLineageUnknown])
	}
	f.Change += "; that is so in the base too"
	return f, !now.disabled() && (len(names) > 0 || now.fails())
}

// judgeColumns judges the columns that came or stayed.
func (t *tables) judgeColumns(j *judge, was, now *node) {
	for _, c := range newColumns(was, now) {
		switch {
		case now.is[graph.KeyContract] != "" && now.closed() && c.Properties.Get(graph.KeyDataType) == "":
			j.add(Finding{Kind: "column-added", Change: "column added that its enforced contract does not have", Verdict: Breaking}, j.after.Lookup(c.URN), nil)
		case !was.closed() || !now.closed() || now.is[graph.KeySQL] != "" && !t.rewritten[now.URN] || t.successorColumns[c.URN]:
		case t.altered[c.URN] == nil || now.is[graph.KeySQL] != "":
			t.judgeNewColumn(j, was, c)
		}
	}
	for _, urn := range sortedKeys(was.columns) {
		if !was.has(urn) || !now.has(urn) || t.altered[urn] != nil && now.is[graph.KeySQL] == "" {
			continue
		}
		t.judgeType(j, urn)
		if cmp.Or(was.columns[urn].Properties.Get(graph.KeyNullable), "true") == "true" && now.columns[urn].Properties.Get(graph.KeyNullable) == "false" {
			j.add(nowRequired, j.after.Lookup(urn), nil)
		} else if was.columns[urn].Properties.Get(graph.KeyHasDefault) != "" && isRequired(now.columns[urn]) {
			f := Finding{Kind: "column-required", Change: "column is NOT NULL and has lost its default, so an INSERT that does not give it would fail", Verdict: Risky}
			j.add(f, j.after.Lookup(urn), writers(j.after, j.after.Lookup(now.URN)))
		}
	}
}

var nowRequired = Finding{Kind: "column-required", Change: "column is now NOT NULL, so what writes nulls to it would fail", Verdict: Risky}

// judgeNewColumn judges a column that is added to a table which exists.
func (t *tables) judgeNewColumn(j *judge, table *node, c *graph.Entity) {
	id, column := j.after.Lookup(table.URN), j.after.Lookup(c.URN)
	if t.isDBT || !isRequired(c) {
		j.add(Finding{Kind: "column-added", Change: "column added", Verdict: Safe}, column, nil)
		return
	}
	f := Finding{Kind: "column-required", Change: "column added that is NOT NULL and has no default, so every INSERT that does not give it would fail", Verdict: Breaking}
	users := append(writers(j.after, id), inserters(j.after, id, column)...)
	if len(users) == 0 && !isAltered(c) && j.hasCode(table) { // code is linked to the table where it is created
		f.Verdict, f.Change = Risky, "column added that is NOT NULL and has no default; no code is known to leave it out, but the rows that exist need a value"
	}
	j.add(f, column, users)
}

// isRequired reports whether a new row must give a value for a column.
func isRequired(c *graph.Entity) bool {
	return c.Properties.Get(graph.KeyNullable) == "false" && c.Properties.Get(graph.KeyHasDefault) == ""
}

// writers lists what is known to write a table.
func writers(g *graph.Graph, table graph.ID) (users []impact.Use) {
	for other, edge := range g.Neighbors(table, graph.Upstream) {
		if edge == graph.EdgeWrites {
			users = append(users, impact.Use{ID: other, Reliance: impact.Possible, Reason: "writes the table"})
		}
	}
	return users
}
