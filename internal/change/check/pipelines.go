package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/md"
)

// pipelines compares two versions of what moves and shows data: schedulers' jobs, SQL scripts
// and queries, and LookML. Their users are all in files that are read, so a loss breaks only if one still has the name.
type pipelines struct {
	was, now     map[string]*graph.Entity
	before, next map[string][]graph.Edge // the edges of each entity: those that it starts, and those that feed it
	gaps         []graph.Gap             // the names that newly mean nothing
}

func comparePipelines(g *graph.Graph, pairs []*pair) *pipelines {
	c := &pipelines{was: map[string]*graph.Entity{}, now: map[string]*graph.Entity{}, before: map[string][]graph.Edge{}, next: map[string][]graph.Edge{}}
	for _, p := range pairs {
		if p.untouched || p.kind() != pipelineKind && p.kind() != sqlKind {
			continue
		}
		indexPipeline(p.was, c.was, c.before)
		indexPipeline(p.now, c.now, c.next)
		old := map[[2]string]bool{}
		for _, gap := range g.GapsOf(p.origin) {
			old[[2]string{gap.Subject, gap.Name}] = true
		}
		for _, gap := range p.Gaps {
			if gap.Code == graph.GapUnresolved && c.now[gap.Subject] != nil && !old[[2]string{gap.Subject, gap.Name}] {
				c.gaps = append(c.gaps, gap)
			}
		}
	}
	return c
}

func indexPipeline(r graph.Records, entities map[string]*graph.Entity, edges map[string][]graph.Edge) {
	for i := range r.Entities {
		// The tables of SQL files are compared as a schema.
		if e := &r.Entities[i]; e.Source != "" && !isParty(e) && (e.Source != sqlKind || e.Type == graph.KindJob || e.Type == graph.KindQuery) {
			entities[e.URN] = merged(entities[e.URN], e)
		}
	}
	for _, e := range r.Edges {
		if e.Type == graph.EdgeFeeds {
			edges[e.Target] = append(edges[e.Target], e)
		} else {
			edges[e.Source] = append(edges[e.Source], e)
		}
	}
}

// merged prefers the record that defines an entity to one that only says more of it, such as its schedule.
func merged(a, b *graph.Entity) *graph.Entity {
	if a != nil && b.Type == "" {
		return a
	}
	return b
}

func (c *pipelines) removed() (entities []graph.Entity) {
	for _, urn := range sortedKeys(c.was) {
		if e := c.was[urn]; e.Type != "" && (c.now[urn] == nil || c.now[urn].Type == "") {
			entities = append(entities, *e)
		}
	}
	return entities
}

// whole returns the view of a field, the table of a column, or the DAG of a task.
func whole(e *graph.Entity, edges []graph.Edge) string {
	if e.Type == graph.KindColumn {
		return tableOf(e.URN)
	}
	for _, edge := range edges {
		if edge.Type == graph.EdgePartOf && e.Properties.Get("job_type") == "task" {
			return edge.Target
		}
	}
	return ""
}

func noun(e *graph.Entity) string {
	switch {
	case e.Properties.Get("field_type") != "":
		return "field"
	case e.Properties.Get("job_type") == "dag":
		return "DAG"
	case e.Type == graph.KindSemanticModel:
		return "view"
	}
	return md.Brief(cmp.Or(e.Properties.Get("job_type"), e.Type, graph.KindJob), 20)
}

func (c *pipelines) judge(j *judge) {
	parts, broken := map[string][]string{}, map[graph.ID]bool{}
	var gone []graph.Entity
	for _, e := range c.removed() {
		if w := whole(&e, c.before[e.URN]); c.was[w] != nil && c.now[w] == nil {
			parts[w] = append(parts[w], e.URN)
		} else {
			gone = append(gone, e)
		}
	}
	for _, e := range gone {
		c.judgeGone(j, &e, parts[e.URN], broken)
	}
	for _, urn := range sortedKeys(c.now) {
		now, id := c.now[urn], j.after.Lookup(urn)
		if w := whole(now, c.next[urn]); c.was[urn] != nil {
			c.judgeChange(j, c.was[urn], now, id)
		} else if w == "" || c.was[w] != nil {
			j.add(Finding{Kind: findingKind(now, "added"), Change: noun(now) + " added", Verdict: Safe}, id, nil)
		}
		c.judgeInputs(j, now, id)
	}
	for _, gap := range c.gaps {
		if id := j.after.Lookup(gap.Subject); !broken[id] {
			j.add(Finding{Kind: "missing-reference", Change: md.Brief(gap.Message, 300), Verdict: Breaking}, id, relying(impact.Users(j.after, id)))
		}
	}
}

func findingKind(e *graph.Entity, what string) string {
	if e.Type == graph.KindJob || e.Type == "" {
		return "job-" + what
	}
	return strings.ToLower(noun(e)) + "-" + what
}

// judgeGone judges the loss of an entity and its parts. It marks the users that it reports as broken.
func (c *pipelines) judgeGone(j *judge, e *graph.Entity, parts []string, broken map[graph.ID]bool) {
	f, id := Finding{Kind: findingKind(e, "removed"), Change: noun(e) + " removed", Verdict: Safe}, j.after.Lookup(e.URN)
	var users []impact.Use
	for _, urn := range append(parts, e.URN) {
		if part := j.after.Lookup(urn); j.after.Type(part) == graph.KindColumn {
			users = append(users, impact.FieldUsers(j.after, part)...)
		} else {
			users = append(users, impact.Users(j.after, part)...)
		}
		users = append(users, c.unfilled(j, urn)...)
	}
	users = slices.DeleteFunc(users, func(u impact.Use) bool { return j.gone[u.ID] })
	for i, u := range users {
		if broken[u.ID] = true; e.Type == graph.KindJob && j.after.Type(u.ID) == graph.KindTable { // its query still names the DAG
			users[i].Reliance, users[i].Reason = impact.Possible, "nothing is known to fill it now"
		}
	}
	if f.Verdict = lossTo(users); f.Verdict == Safe && e.Source == lookMLSource && e.Type != graph.KindTable && !strings.HasPrefix(e.URN, "table:") {
		f.Verdict, f.Change = Risky, f.Change+"; Looks and dashboards that are saved in Looker may use it"
	}
	j.add(f, id, users)
}

// unfilled lists the tables that a job wrote, and that no job writes now.
func (c *pipelines) unfilled(j *judge, job string) (users []impact.Use) {
	for _, e := range c.before[job] {
		table := j.after.Lookup(e.Target)
		if e.Type != graph.EdgeWrites || table == graph.None || j.gone[table] {
			continue
		}
		if !slices.ContainsFunc(j.after.Links(table), func(l graph.Link) bool {
			return l.Type == graph.EdgeWrites && !j.gone[l.Other] && j.after.Entity(l.Other).Source != sqlKind
		}) && (c.was[job].Source != sqlKind || !slices.ContainsFunc(j.after.Links(table), func(l graph.Link) bool { return l.Type == graph.EdgeWrites })) {
			users = append(users, impact.Use{ID: table, Reliance: impact.Possible, Reason: "nothing is known to fill it now"})
		}
	}
	return users
}

// targets lists the far ends of an entity's edges of some types.
func targets(edges []graph.Edge, types ...string) (urns []string) {
	for _, e := range edges {
		if slices.Contains(types, e.Type) && e.Type == graph.EdgeFeeds {
			urns = append(urns, e.Source)
		} else if slices.Contains(types, e.Type) {
			urns = append(urns, e.Target)
		}
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

func (c *pipelines) judgeChange(j *judge, was, now *graph.Entity, id graph.ID) {
	differs := func(key string) bool { return was.Properties.Get(key) != now.Properties.Get(key) }
	shown := func(e *graph.Entity) string {
		return md.Code(md.Brief(cmp.Or(e.Properties.Get(graph.KeySchedule), "none"), 120))
	}
	if differs(graph.KeySchedule) {
		f, users := Finding{Kind: "schedule-changed", Change: "its schedule changed from " + shown(was) + " to " + shown(now), Verdict: Safe}, waiting(j.after, id)
		if len(users) > 0 || now.Properties.Get(graph.KeySchedule) == "" {
			f.Verdict = Risky
		}
		j.add(f, id, users)
	}
	if users := c.unfilled(j, now.URN); len(users) > 0 {
		j.add(Finding{Kind: "output-removed", Change: "it no longer writes " + md.Count(len(users), "table"), Verdict: Risky}, id, users)
		return
	}
	old, fresh := was.Properties.Get(graph.KeySQL), now.Properties.Get(graph.KeySQL)
	inputs := []string{graph.EdgeDependsOn, graph.EdgeReads, graph.EdgeFeeds, graph.EdgeWrites}
	f := Finding{Kind: "logic-changed", Verdict: Safe}
	switch reason := now.Properties.Get(graph.KeyLineageUnknown); {
	case sqlparse.Normalize(old, sqlparse.Generic) != sqlparse.Normalize(fresh, sqlparse.Generic):
		if f.Change, f.Diff = "its SQL changed", history.ShortDiff(old, fresh); reason != "" && now.Type != graph.KindQuery {
			f.Verdict, f.Change = Unjudged, f.Change+", and which columns it reads and gives is not known: "+md.Brief(reason, 300)
		}
	case !slices.Equal(targets(c.before[now.URN], inputs...), targets(c.next[now.URN], inputs...)):
		f.Change = "what it reads, writes or comes after changed"
	default:
		return
	}
	j.doubtSwap(&f, id)
	j.add(f, id, relying(impact.Users(j.after, id)))
}

// waiting lists the jobs of other DAGs that wait for a DAG or its tasks. A sensor looks for a run at its own time.
func waiting(g *graph.Graph, dag graph.ID) (users []impact.Use) {
	own := []graph.ID{dag}
	for other, typ := range g.Neighbors(dag, graph.Downstream) {
		if typ == graph.EdgePartOf {
			own = append(own, other)
		}
	}
	for _, id := range own {
		for other, typ := range g.Neighbors(id, graph.Downstream) {
			if typ == graph.EdgeDependsOn && g.Type(other) == graph.KindJob && !slices.Contains(own, other) {
				users = append(users, impact.Use{ID: other, Reliance: impact.Possible, Reason: "waits for it"})
			}
		}
	}
	return users
}

// judgeInputs reports a column that an entity newly names, and that a table whose columns are all known never had.
func (c *pipelines) judgeInputs(j *judge, now *graph.Entity, id graph.ID) {
	before := targets(c.before[now.URN], graph.EdgeFeeds)
	inputs := targets(c.next[now.URN], graph.EdgeFeeds)
	for _, table := range targets(c.next[now.URN], graph.EdgeWrites) { // a job's columns feed those of its tables
		before, inputs = append(before, targets(c.before[table], graph.EdgeFeeds)...), append(inputs, targets(c.next[table], graph.EdgeFeeds)...)
		for _, column := range j.after.Columns(j.after.Lookup(table)) {
			urn := graph.ColumnURN(table, j.after.Entity(column).Name)
			before, inputs = append(before, targets(c.before[urn], graph.EdgeFeeds)...), append(inputs, targets(c.next[urn], graph.EdgeFeeds)...)
		}
	}
	slices.Sort(inputs)
	for _, urn := range slices.Compact(inputs) {
		column := j.after.Lookup(urn)
		if column == graph.None || !j.after.Placeholder(column) || slices.Contains(before, urn) || j.after.Type(j.after.Parent(column)) != graph.KindTable {
			continue
		}
		if listsColumns(j.after, j.after.Parent(column)) {
			f := Finding{Kind: "missing-reference", Change: "it names " + md.Code(j.name(column)) + ", which does not exist", Verdict: Breaking}
			j.add(f, id, relying(impact.Users(j.after, id)))
		}
	}
}
