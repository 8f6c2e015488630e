package jobs

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// keyBy is the property of an edge that the inference made, and says how.
const keyBy = "by"

// Inference links jobs to what other files define: the dbt models that they select or wait for,
// and the same jobs as OpenLineage events report them under another namespace.
var Inference = &reader.Inference{
	Prepare: func(g *graph.Graph) func(*reader.Extract) {
		models := sync.OnceValue(func() project { return projectOf(g) })
		return func(x *reader.Extract) {
			x.Edges = slices.DeleteFunc(x.Edges, func(e graph.Edge) bool { return e.Properties.Get(keyBy) != "" })
			x.Gaps = slices.DeleteFunc(x.Gaps, func(gap graph.Gap) bool { return gap.Code == graph.GapUnresolved && gap.Name == keyDBT })
			for i := range x.Entities {
				if e := &x.Entities[i]; e.Type == graph.KindJob {
					e.Aliases, x.LookedUp = reported(g, e), append(x.LookedUp, e.Name)
					linkModels(x, e, models)
				}
			}
			if x.Rules == "dagster" {
				linkAssets(x, g, models)
			}
		}
	},
	Concerned: func(c reader.Change) func(origin, rules string) bool {
		isModel := func(e *graph.Entity) bool {
			return e != nil && e.Type == graph.KindTable && e.Source == graph.SourceDBT
		}
		if !slices.ContainsFunc(c.Changed, func(id graph.ID) bool { return isModel(c.Before.Entity(id)) || isModel(c.Graph.Entity(id)) }) {
			return nil
		}
		return func(origin, rules string) bool {
			return rules == "dagster" || slices.ContainsFunc(reader.Asserted(c.Graph, origin).Entities, func(e graph.Entity) bool { return e.Properties.Get(keyDBT) != "" })
		}
	},
}

// reported returns the URN under which the job's scheduler reports its runs, if it does so under one other namespace.
// Several are several deployments, which stay apart.
func reported(g *graph.Graph, job *graph.Entity) (urns []string) {
	for _, id := range g.Named(job.Name) {
		for _, a := range g.Assertions(id) {
			if a.Source == "openlineage" && a.Type == graph.KindJob && a.Name == job.Name && strings.EqualFold(a.Properties.Get("integration"), job.Source) {
				urns = append(urns, a.URN)
			}
		}
	}
	if len(urns) != 1 || urns[0] == job.URN {
		return nil
	}
	return urns
}

func linkModels(x *reader.Extract, job *graph.Entity, models func() project) {
	for _, text := range job.Properties.List(keyDBT) {
		c, by := parseCommand(text), graph.NewProperties(map[string]any{keyBy: "dbt " + text})
		built := models().built(c)
		for _, n := range built {
			x.Edges = append(x.Edges, graph.Edge{Source: job.URN, Target: n.urn, Type: graph.EdgeWrites, Properties: by})
		}
		if len(built) == 0 && len(c.Select) > 0 {
			gap := graph.Gap{Code: graph.GapUnresolved, Name: keyDBT, Subject: job.URN, Message: job.Name + " runs `dbt " + text + "`, which selects no model that has been imported"}
			if i := slices.IndexFunc(x.Sites, func(l graph.Located) bool { return l.Subject == job.URN && l.Target == "" }); i >= 0 {
				gap.Sites = []graph.Site{x.Sites[i].Site}
			}
			x.Gaps = append(x.Gaps, gap)
		}
	}
}

// linkAssets follows Dagster's rule that a dbt model is the asset whose key ends in its name, and that an asset fills the dbt source that has its key.
func linkAssets(x *reader.Extract, g *graph.Graph, models func() project) {
	by, prefix := graph.NewProperties(map[string]any{keyBy: "asset key"}), URN("dagster", "")
	only := func(job, edge string, accepts func(node) bool) {
		if found := slices.DeleteFunc(slices.Clone(models().nodes), func(n node) bool { return !accepts(n) }); len(found) == 1 {
			x.Edges = append(x.Edges, graph.Edge{Source: job, Target: found[0].urn, Type: edge, Properties: by})
		}
	}
	for _, e := range x.Edges {
		if key, isAsset := strings.CutPrefix(e.Target, prefix); isAsset && e.Type == graph.EdgeDependsOn && len(g.Named(path.Base(key))) > 0 {
			only(e.Source, graph.EdgeReads, func(n node) bool { return n.kind != "source" && n.name == path.Base(key) })
		}
	}
	for _, e := range x.Entities {
		if dotted := strings.ReplaceAll(e.Name, "/", "."); dotted != e.Name {
			only(e.URN, graph.EdgeWrites, func(n node) bool {
				return n.kind == "source" && (n.unique == dotted || strings.HasSuffix(strings.ToLower(graph.PlainName(n.urn)), "/"+strings.ToLower(dotted)))
			})
		}
	}
}
