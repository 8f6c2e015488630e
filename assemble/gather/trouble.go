package gather

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
)

// troubleWords are all that a question about the whole graph's health is made of.
var troubleWords = keywords.Stems("what which anything everything something things else right now currently today moment list show tell " +
	"failing failed failures broken stale firing wrong down stuck problems " +
	"alerts jobs dags pipelines tables models services dashboards tests")

// asksWhatIsWrong reports whether the query asks about trouble and has no subject, as in "what is failing right now?".
func (a *assembly) asksWhatIsWrong() bool {
	return a.aim == aimTrouble && !slices.ContainsFunc(keywords.Stems(a.task.Query), func(stem string) bool { return !slices.Contains(troubleWords, stem) })
}

// seedTroubled takes the entities that have the worst problems: those of the kind asked for, if any has one.
func (a *assembly) seedTroubled() {
	worst, total := a.sources.Troubled(a.wantedKind, namedSeeds)
	if total == 0 && a.wantedKind != "" {
		worst, total = a.sources.Troubled("", namedSeeds)
	}
	for _, id := range worst {
		a.addSeed(id)
	}
	a.crowded["problem"], a.context.Whole, a.wantedKind = total-len(worst), true, ""
}

// providersOf returns the services behind an API, or else the entity itself. It is a service that fails.
func (a *assembly) providersOf(id graph.ID) (ids []graph.ID) {
	for other, typ := range a.Neighbors(id, graph.Upstream) {
		if typ == graph.EdgeProvides && a.Type(id) == graph.KindAPI {
			ids = append(ids, other)
		}
	}
	if len(ids) == 0 {
		return []graph.ID{id}
	}
	return a.Sorted(ids)
}
