package datahub

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lineage"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// conditions adds the columns by which a view filters, joins or groups, which DataHub's column lineage leaves out.
func (b *builder) conditions(a asset) {
	view, upstream := a.get("viewProperties"), a.get("upstreamLineage")
	if view.ViewLogic == "" || len(upstream.Flows) == 0 || !strings.EqualFold(view.Language, "SQL") {
		return
	}
	tables := map[string][]string{} // by their last name
	for _, r := range upstream.Upstreams {
		id := identify(string(r))
		tables[strings.ToLower(id.name)] = append(tables[strings.ToLower(id.name)], id.urn)
	}
	var edges []graph.Edge
	for _, step := range sqlflow.Read(sqlflow.Script{Text: view.ViewLogic, Dialect: sqlparse.DialectOf(b.platform)}).Steps {
		edges = lineage.Edges(b.urn, &sqlparse.Lineage{Conditions: step.Lineage.Conditions}, func(n sqlparse.Name) string {
			found := slices.DeleteFunc(slices.Clone(tables[strings.ToLower(n.Table)]), func(urn string) bool {
				return n.Schema != "" && !strings.HasSuffix(strings.ToLower(urn), strings.ToLower(n.Schema+"."+n.Table))
			})
			if len(found) != 1 {
				return ""
			}
			return found[0]
		})
	}
	b.Edges = append(b.Edges, edges...)
}

// mendSchemas corrects the lineage of a PostgreSQL view. The server prints a table of the schema public by its name
// alone, which DataHub takes for one in the view's own schema. Known reports whether it has described a dataset.
func (a asset) mendSchemas(urn string, known func(urn string) bool) {
	view, upstream := a.get("viewProperties"), a.get("upstreamLineage")
	if view.ViewLogic == "" || len(upstream.Upstreams) == 0 || !strings.HasPrefix(urn, "urn:li:dataset:(urn:li:dataPlatform:postgres,") {
		return
	}
	steps := strings.Split(urn[:strings.LastIndexByte(urn, ',')], ".")
	if len(steps) < 3 || steps[len(steps)-2] == "public" {
		return
	}
	database, environment := strings.Join(steps[:len(steps)-2], "."), urn[strings.LastIndexByte(urn, ','):]
	var pairs []string
	for _, step := range sqlflow.Read(sqlflow.Script{Text: view.ViewLogic, Dialect: sqlparse.Postgres}).Steps {
		for _, use := range step.Reads {
			guessed := database + "." + steps[len(steps)-2] + "." + use.Name.Table + environment
			if use.Name.Schema == "" && slices.Contains(upstream.Upstreams, ref(guessed)) && (guessed == urn || !known(guessed)) {
				pairs = append(pairs, guessed, database+".public."+use.Name.Table+environment)
			}
		}
	}
	mended := strings.NewReplacer(pairs...)
	for i, r := range upstream.Upstreams {
		upstream.Upstreams[i] = ref(mended.Replace(string(r)))
	}
	for _, f := range upstream.Flows {
		for i, from := range f.From {
			f.From[i] = mended.Replace(from)
		}
	}
}
