// Package check says what a proposed state of tools, APIs, dbt projects and SQL
// schemas would break. It works in three steps, which need not share a machine:
// a [Proposal] is read from files and backends, [Judge] compares it with a graph,
// and the [Report] is decided by a [Policy] and rendered. Nothing is stored.
package check

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

// judge is one comparison.
type judge struct {
	ctx    context.Context //nolint:containedctx // it lasts for one call
	before *graph.Graph
	// after is the graph as proposed, but with all that the proposal removes
	// still in it, so that whatever has an edge to such an entity still relies on it.
	after    *graph.Graph
	text     impact.Texts // the files as they are now
	searched func(repository string) bool
	// wholeRepository is set if text has all the files of the repository that is checked.
	wholeRepository bool
	// withoutText is set if it has none of them, as on a server.
	withoutText bool
	// againstStored is set if the base is the stored graph, and neither a commit nor a folder.
	againstStored bool
	repository    string // the one that is checked, if git gave the base

	// modelsChanged is set if an ORM's tables have changed, which accounts for its new migrations.
	modelsChanged bool
	gone          map[graph.ID]bool
	edited        []graph.Site // the changed SQL files, with no line, if they are known
	resolved      []graph.Site
	losses        []graph.ID // the subjects whose readers matter
	findings      []Finding
	unreadKinds   []impact.Gap // of the changed files; each has its remedy
	err           error
}

// comparison is two versions of something that can be judged.
type comparison interface {
	// removed lists the entities that the proposal takes away.
	removed() []graph.Entity
	judge(*judge)
}

// Judge compares a proposal with the state in a graph. If the proposal was read
// on this machine, its folders are searched for the names of what is lost.
func Judge(ctx context.Context, g *graph.Graph, p *Proposal) (*Report, error) {
	j := &judge{ctx: ctx, before: g, text: p.read, searched: p.read.has, resolved: p.ownFiles(), withoutText: len(p.read) == 0, againstStored: len(p.base) == 0}
	report := j.compare(j.pair(p))
	j.unreadFiles(slices.Concat(p.Gaps, p.unread()))
	if len(p.read) == 1 && len(p.base) > 0 {
		j.judgeDDL(p.read[0].changedSince(p.base[0]))
	}
	if len(report.Compared) == 0 && len(j.findings) == 0 {
		j.cannotJudge("the proposal", "it holds no dbt project, SQL schema, OpenAPI description or list of tools")
	}
	report.Notes = p.Notes
	return j.finish(report)
}

// removedOrigin keeps in [judge.after] what the proposal takes away.
const removedOrigin = "removed by the proposal"

// compare judges each pair, and begins the report.
func (j *judge) compare(pairs []*pair) *Report {
	comparisons := j.comparisons(pairs)
	batches := []graph.Batch{{Origin: removedOrigin}}
	for _, c := range comparisons {
		batches[0].Entities = append(batches[0].Entities, c.removed()...)
	}
	report := &Report{Compared: []string{}}
	for _, pair := range pairs {
		batches = append(batches, graph.Batch{Origin: pair.origin, Records: pair.now, Sites: pair.Sites, Gaps: pair.Gaps})
		for _, file := range pair.compared() {
			if !slices.Contains(report.Compared, file) {
				report.Compared = append(report.Compared, file)
			}
		}
	}
	j.after, j.gone, j.resolved = j.before.With(time.Time{}, batches...), map[graph.ID]bool{}, append(j.resolved, resolvedSites(pairs)...)
	j.after = j.linkCode(pairs, comparisons)
	for _, e := range batches[0].Entities {
		j.gone[j.after.Lookup(e.URN)] = true
	}
	for _, c := range comparisons {
		c.judge(j)
	}
	if slices.ContainsFunc(pairs, func(p *pair) bool { return p.kind() == ormKind }) {
		j.findings = onceEach(j.findings)
	}
	return report
}

// finish puts the findings into the report, with the gaps that could hide more readers.
func (j *judge) finish(report *Report) (*Report, error) {
	slices.SortStableFunc(j.findings, func(a, b Finding) int {
		return cmp.Or(a.Verdict.rank()-b.Verdict.rank(), cmp.Compare(a.URN, b.URN), cmp.Compare(a.Part, b.Part), cmp.Compare(a.Kind, b.Kind))
	})
	report.Findings, report.Gaps = append([]Finding{}, j.findings...), j.gaps()
	report.Decide(Policy{})
	return report, j.err
}

// comparisons prepares the comparison of each pair. All SQL files are one
// schema, so that a table can move from one to another.
func (j *judge) comparisons(pairs []*pair) (all []comparison) {
	var models, schemas []*pair
	moved := movedAPIs(pairs)
	for _, p := range pairs {
		switch p.kind() {
		case dbtKind:
			all = append(all, compareTables(j.before, p))
		case sqlKind:
			schemas = append(schemas, p)
		case ormKind:
			models = append(models, p)
		case toolsKind:
			all = append(all, compareTools(p))
		case apiKind:
			all = append(all, compareAPIs(p, moved))
		}
	}
	for _, schema := range [][]*pair{models, schemas} { // apart, since a model changes before its migration is written
		if len(schema) > 0 {
			all = append(all, compareTables(j.before, schema...))
		}
	}
	all = append(all, compareToolSources(pairs)...)
	return append(all, comparePipelines(j.before, pairs), j.compareInterfaces(pairs))
}

func (j *judge) cannotJudge(subject, reason string) {
	j.unreadFile(Gap{Subject: subject, Reason: reason})
}

// The walk from a change's users is bounded only against cycles of great length. A
// change that is safe names few of those it reaches, since a macro can change every model.
const (
	maxSteps  = 100
	fewIfSafe = 50
)

// add records a finding about an entity, with its users and all that follows from them.
func (j *judge) add(f Finding, id graph.ID, users []impact.Use) {
	g := j.after
	if id == graph.None {
		j.cannotJudge("the proposal", "something that it names is not in the graph: "+f.Change)
		return
	}
	f.URN, f.Breaking, f.Affected = g.Entity(id).URN, f.Verdict == Breaking, []Affected{}
	f.Name, f.Sites = j.name(id), j.whereChanged(id, j.sites(id))
	users, _ = impact.Following(g, id, users, maxSteps)
	f.Total = len(users)
	for i, u := range users {
		owners := j.owners(u.ID)
		for _, owner := range owners {
			if !slices.Contains(f.Owners, owner) {
				f.Owners = append(f.Owners, owner)
			}
		}
		if f.Verdict == Safe && i >= fewIfSafe {
			continue
		}
		a := Affected{URN: g.Entity(u.ID).URN, Type: g.Type(u.ID), Reliance: u.Reliance, Reason: u.Reason, Path: []string{f.URN}, Sites: j.useSites(id, u)}
		for _, step := range append(slices.Clip(u.Path), u.ID) {
			a.Path = append(a.Path, g.Entity(step).URN)
		}
		for _, owner := range owners {
			a.Owners = append(a.Owners, owner.URN)
		}
		f.Affected = append(f.Affected, a)
	}
	j.findings = append(j.findings, f)
}

// sites says where an entity is defined. One that is gone is put where its table is now, or else where it was.
func (j *judge) sites(id graph.ID) []graph.Site {
	sites := j.after.Sites(id)
	if parent := j.after.Parent(id); len(sites) == 0 && parent != graph.None {
		sites = j.after.Sites(parent)
	}
	if was := j.before.Lookup(j.after.Entity(id).URN); len(sites) == 0 && was != graph.None {
		sites = j.before.Sites(was)
	}
	return append([]graph.Site{}, sites...)
}

// useSites says where an affected entity uses the one before it on its path.
func (j *judge) useSites(changed graph.ID, u impact.Use) []graph.Site {
	used := changed
	if len(u.Path) > 0 {
		used = u.Path[len(u.Path)-1]
	}
	sites := impact.UseSites(j.after, used, u.ID)
	if len(sites) == 0 {
		return j.sites(u.ID)
	}
	if u.Reliance == impact.Direct && j.after.Type(changed) == graph.KindColumn && j.after.Type(u.ID) != graph.KindFile {
		return j.linesNaming(j.after.Entity(changed).Name, sites)
	}
	return sites
}

// name is what people call an entity: orders#amount, or github:create_issue.
func (j *judge) name(id graph.ID) string {
	e := j.after.Entity(id)
	if table := j.after.Parent(id); e.Type == graph.KindColumn && table != graph.None {
		return j.name(table) + "#" + e.Name
	} else if name, isTool := strings.CutPrefix(e.URN, "tool:"); isTool {
		return name
	}
	return e.Name
}

// owners falls back on the earlier graph, since CODEOWNERS names them only for what it has seen.
func (j *judge) owners(id graph.ID) (owners []Owner) {
	g, ids := j.after, impact.Owners(j.after, id)
	if was := j.before.Lookup(g.Entity(id).URN); len(ids) == 0 && was != graph.None {
		g, ids = j.before, impact.Owners(j.before, was)
	}
	for _, owner := range ids {
		e := g.Entity(owner)
		owners = append(owners, Owner{e.URN, cmp.Or(e.Properties.Get(graph.KeyChannel), e.Properties.Get(graph.KeySlack), e.Properties.Get(graph.KeyEmail))})
	}
	return owners
}

// isHere reports whether a site is in the repository that is checked, as all are taken to be if that is not known.
func (j *judge) isHere(site graph.Site) bool {
	return j.repository == "" || site.Repository == j.repository
}

// relying returns users as those of a change that breaks none of them.
func relying(users []impact.Use) []impact.Use {
	users = slices.DeleteFunc(users, func(u impact.Use) bool { return u.Reliance == impact.Indirect })
	for i := range users {
		users[i].Reliance = impact.Possible
	}
	return users
}

func reaches(users []impact.Use, r impact.Reliance) bool {
	return slices.ContainsFunc(users, func(u impact.Use) bool { return u.Reliance == r })
}
