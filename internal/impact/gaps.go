package impact

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// Gap is one reason why an answer may be incomplete.
type Gap struct {
	Code  graph.GapCode `json:"code"`
	Count int           `json:"count"`
	// Message is a line of Markdown that ends with the remedy.
	Message string `json:"message"`
}

// mostSearched bounds the entities whose names are looked for in unread files. Past it, every unread file counts.
const mostSearched = 200

const importRuns = " Import dbt's run_results.json and sources.json, or OpenLineage events."

// NotImported is the gap of a question that was asked in a repository that was never imported.
func NotImported(repository string) Gap {
	return Gap{graph.GapNotImported, 1, "This repository, " + quoted(repository) + ", was never imported, so its files are not searched. Run `sextant ingest .` in it."}
}

// NoColumns is the gap of a question about a column of a table whose own definition was never imported.
func NoColumns(g *graph.Graph, table graph.ID) Gap {
	return Gap{graph.GapNoColumns, 1, "The columns of " + md.Code(g.Entity(table).URN) + " are not known. Import its schema, or dbt's catalog.json."}
}

// NoBI returns a gap if the graph has no dashboard, so that none could be found to read a table.
func NoBI(g *graph.Graph) []Gap {
	if types := g.Counts().Types; types[graph.KindTable] == 0 || types[graph.KindExposure] > 0 {
		return nil
	}
	for id := range g.OfType(graph.KindDashboard) {
		// One of Grafana's that runs no SQL only charts metrics.
		if e := g.Entity(id); e.Source != "grafana" || e.Properties.Get(graph.KeyColumnLineage)+e.Properties.Get(graph.KeyLineageUnknown) != "" {
			return nil
		}
	}
	return []Gap{{graph.GapNoBI, 1, "No dashboard or other BI source is imported. If you have any, declare them as dbt exposures or in JSON Lines."}}
}

// NoRuns returns a gap if some of the jobs and tables among ids could be failing or stale with nothing recorded.
func (v View) NoRuns(ids []graph.ID) []Gap {
	var total, recorded, unrun, fresh int
	for _, id := range ids {
		if typ := v.Type(id); typ != graph.KindJob && typ != graph.KindTable || v.IsEphemeral(id) {
			continue
		}
		p := v.Entity(id).Properties
		hasRun, hasFreshness := v.Reported(id, graph.KeyStatus).Get(graph.KeyStatus) != "", p.Get(graph.KeyFreshness) != ""
		if total++; hasFreshness {
			fresh++
		}
		if hasRun || hasFreshness {
			recorded++
		} else if v.Type(id) == graph.KindJob || p.Get(graph.KeyMaterialized) != "" {
			unrun++
		}
	}
	text := fmt.Sprintf("%s of %s tables and jobs have a recorded run", md.Number(recorded), md.Number(total))
	if fresh == 0 {
		text += ", and none has a freshness result"
	}
	switch {
	case total > 0 && (recorded == 0 || unrun > 0):
		return []Gap{{graph.GapNoRuns, total - recorded, text + "." + importRuns}}
	case total == 0 && !slices.ContainsFunc(ids, func(id graph.ID) bool {
		return v.Entity(id).Properties.Get(graph.KeyStatus) != "" || len(v.FiringAlerts(id)) > 0
	}):
		return []Gap{{graph.GapNoRuns, len(ids), "No run, status or alert is recorded for any of them. Send alerts to POST /v1/alerts, or import run results."}}
	}
	return nil
}

// Gaps lists what was left unread that could change a reach. Searched reports
// whether the words of a repository's files are among the texts.
func (r *Reach) Gaps(ctx context.Context, texts Texts, searched func(repository string) bool) ([]Gap, error) {
	v, downstream := r.v, r.direction == graph.Downstream
	recorded, err := v.Touching(ctx, texts, searched, slices.Concat(r.Starts, r.Reached))
	if err != nil {
		return nil, err
	}
	ofColumn := slices.ContainsFunc(r.Starts, func(id graph.ID) bool { return v.Type(id) == graph.KindColumn })
	recorded = slices.DeleteFunc(recorded, func(g graph.Gap) bool {
		// The walk finds for itself where column lineage is missing. What a file refers to lies upstream of it.
		return g.Code == graph.GapColumnLineage || g.Code == graph.GapUnresolved && downstream && !v.isNamed(r.Starts, g.Name)
	})
	gaps := Summarize(recorded)
	if n := r.untraced(); ofColumn && n > 0 {
		gaps = append(gaps, Gap{graph.GapColumnLineage, n, "Column lineage is unknown for " + md.Count(n, "entity") + ", counted as if the whole table changed. Check them by hand."})
	}
	for _, id := range r.Starts {
		if table := v.Parent(id); v.Type(id) == graph.KindColumn && table != graph.None && v.Placeholder(table) {
			gaps = append(gaps, NoColumns(v.Graph, table))
			break
		}
	}
	switch {
	case downstream && slices.ContainsFunc(r.Starts, v.IsData):
		if slices.ContainsFunc(r.Starts, v.inLiveDatabase) {
			gaps = append(gaps, Gap{graph.GapUnreadKind, 1, "A database's functions and triggers are not imported. Search them for the name."})
		}
		gaps = append(gaps, NoBI(v.Graph)...)
	case !downstream:
		gaps = append(gaps, v.Undescribed(r.Reached)...)
	}
	return gaps, nil
}

// Undescribed returns a gap if some entities are placeholders, since what lies upstream of those is not known.
func (v View) Undescribed(ids []graph.ID) []Gap {
	ids = v.Sorted(slices.DeleteFunc(slices.Clone(ids), func(id graph.ID) bool { return !v.Placeholder(id) || IsPart(v.Type(id)) }))
	if len(ids) == 0 {
		return nil
	}
	return []Gap{{graph.GapUnresolved, len(ids), "Nothing describes " + md.Count(len(ids), "entity") + " upstream, such as " + md.Code(v.Entity(ids[0]).URN) + ". Import what makes them."}}
}

// untraced counts the entities that are reached for want of column lineage.
func (r *Reach) untraced() int {
	n := len(r.Unknown)
	for id, u := range r.uses {
		if u.Reliance == Possible && r.Unknown[id] == "" {
			n++
		}
	}
	return n
}

func (v View) inLiveDatabase(id graph.ID) bool {
	return slices.ContainsFunc(v.Assertions(v.Whole(id)), func(a graph.Assertion) bool { return a.Source == "postgres" })
}

func (v View) isNamed(ids []graph.ID, name string) bool {
	return slices.ContainsFunc(ids, func(id graph.ID) bool { return strings.EqualFold(LastName(v.Entity(v.Whole(id)).Name), LastName(name)) })
}

// Touching lists the recorded gaps that bear on some entities: those about one of them, and those
// in a file that names one. A gap in a file that cannot be searched is never ruled out.
func (v View) Touching(ctx context.Context, texts Texts, searched func(repository string) bool, ids []graph.ID) (touching []graph.Gap, err error) {
	all := v.Gaps()
	if len(all) == 0 {
		return nil, nil
	}
	among, origins := map[graph.ID]bool{}, map[string]bool{}
	var names []string
	for _, id := range ids {
		if whole := v.Whole(id); !among[whole] && v.Type(whole) != graph.KindTest {
			among[whole], names = true, append(names, Names(v.Graph, whole)...)
			for _, a := range v.Assertions(whole) {
				origins[a.Stamp.Origin] = true
			}
		}
	}
	var naming map[graph.Site]int
	if len(among) <= mostSearched {
		if naming, err = firstLines(ctx, texts, names); err != nil {
			return nil, err
		}
	}
	for _, g := range all {
		switch {
		case g.Code == graph.GapUnreadKind && len(g.Sites) > 0 && !slices.ContainsFunc(g.Sites, func(s graph.Site) bool { return ClassOf(s.Path) != ClassMigration }):
			continue // a migration ran once, and uses nothing now
		case g.Code == graph.GapUnresolved && len(ids) > 0 && v.isNamed(ids[:1], g.Name):
		case g.Subject != "" && among[v.Whole(v.Lookup(g.Subject))]:
		case g.Code == graph.GapUnresolved || g.Code == graph.GapColumnLineage:
			continue
		case (g.Code == graph.GapStaleArtifact || g.Code == graph.GapUnreadFile) && origins[g.Origin]:
		case g.Code == graph.GapUnreadFile && g.Contract && len(g.Sites) > 0 && !isText(texts, g.Sites[0]):
		case len(g.Sites) > 0:
			if naming != nil && searched(g.Sites[0].Repository) {
				g = within(g, naming)
			}
			if len(g.Sites) == 0 {
				continue
			}
		case g.Subject != "":
			continue
		}
		touching = append(touching, g)
	}
	return touching, nil
}

func isText(texts Texts, file graph.Site) bool {
	_, err := texts.ReadFile(file)
	return err == nil
}

// within narrows a gap to some files, each given with a line. A gap that counts
// more files than it lists stands for all that end as the listed ones do.
func within(g graph.Gap, files map[graph.Site]int) graph.Gap {
	var sites []graph.Site
	if g.More == 0 {
		sites = slices.DeleteFunc(g.Sites, func(s graph.Site) bool { return files[fileOf(s)] == 0 })
	} else {
		for file, line := range files {
			if slices.ContainsFunc(g.Sites, func(s graph.Site) bool {
				return s.Repository == file.Repository && path.Ext(s.Path) == path.Ext(file.Path)
			}) {
				file.Line = line
				sites = append(sites, file)
			}
		}
		slices.SortFunc(sites, graph.Site.Compare)
	}
	g.Sites, g.More = sites, 0
	return g
}

// gapWords says, for each code, what is counted, what became of it and what to do.
var gapWords = map[graph.GapCode]struct{ noun, state, remedy string }{
	graph.GapUnreadKind:    {"file", "with no reader", "Read them yourself, or describe them in JSON Lines."},
	graph.GapUnreadFile:    {"file", "that could not be read", "Mend them; `sextant doctor` gives the reasons."},
	graph.GapStatement:     {"statement", "not understood", "Read them yourself."},
	graph.GapColumnLineage: {"model", "with unknown column lineage", "`sextant doctor` gives the reasons."},
	graph.GapStaleArtifact: {"file", "newer than what was built from them", "Build again, as with `dbt compile`."},
	graph.GapUnusedAspect:  {"aspect", "from DataHub not used", "What they say is in no answer."},
	graph.GapUnresolved:    {"reference", "to something that is not imported", "Import it, or correct the name."},
}

// Summarize words recorded gaps, a line for each code.
func Summarize(recorded []graph.Gap) (gaps []Gap) {
	byCode := map[graph.GapCode][]graph.Gap{}
	for _, g := range recorded {
		byCode[g.Code] = append(byCode[g.Code], g)
	}
	for _, code := range slices.Sorted(maps.Keys(byCode)) {
		group, count, kinds := byCode[code], 0, map[string]int{}
		for _, g := range group {
			count += g.Count()
			kinds[g.Name] += g.Count()
		}
		w, known := gapWords[code]
		if !known {
			w.noun, w.state, w.remedy = "gap", "of the kind "+quoted(string(code)), "`sextant doctor` lists them."
		}
		example := md.Brief(strings.TrimSuffix(group[0].Message, "."), reasonBytes)
		if code == graph.GapUnreadKind || code == graph.GapUnusedAspect {
			names := slices.Sorted(maps.Keys(kinds))
			slices.SortStableFunc(names, func(a, b string) int { return kinds[b] - kinds[a] })
			example = md.Brief(md.List(names, 5), 120)
		}
		if sites := group[0].Sites; len(sites) > 0 && !strings.Contains(group[0].Message, sites[0].Path) {
			first := max(0, slices.IndexFunc(sites, func(s graph.Site) bool { return ClassOf(s.Path) == ClassCode }))
			example += ", as in " + md.Code(md.Clip(sites[first].String(), reasonBytes))
		}
		gaps = append(gaps, Gap{code, count, md.Count(count, w.noun) + " " + w.state + " (" + example + "). " + w.remedy})
	}
	return gaps
}

// GapsIn words the gaps that lie in some files.
func GapsIn(g *graph.Graph, files []File) []Gap {
	among := map[graph.Site]int{}
	for _, f := range files {
		among[fileOf(f.Site)] = f.Line
	}
	var in []graph.Gap
	for _, gap := range g.Gaps() {
		if gap = within(gap, among); len(gap.Sites) > 0 {
			in = append(in, gap)
		}
	}
	return Summarize(in)
}

// WholeGaps words all that a graph is known to leave out.
func (v View) WholeGaps() []Gap {
	gaps := append(Summarize(v.Gaps()), NoBI(v.Graph)...)
	if types := v.Counts().Types; types[graph.KindTable]+types[graph.KindJob] > 0 && !v.HasRuns() {
		gaps = append(gaps, Gap{graph.GapNoRuns, types[graph.KindTable] + types[graph.KindJob], "No run or freshness result is recorded." + importRuns})
	}
	return gaps
}

// HasRuns reports whether any job or table has a status or a freshness result.
func (v View) HasRuns() bool {
	for id := range v.OfType(graph.KindJob, graph.KindTable) {
		if p := v.Entity(id).Properties; p.Get(graph.KeyStatus) != "" || p.Get(graph.KeyFreshness) != "" {
			return true
		}
	}
	return false
}
