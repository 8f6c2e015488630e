package datahub

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jobs"
	"github.com/sextant/sextant/ingest/internal/naming"
)

var (
	// platforms gives dbt's word for each platform that has another.
	platforms = map[string]string{"mssql": "sqlserver", "mariadb": "mysql", "unity-catalog": "databricks", "presto-on-hive": "hive"}
	brokers   = []string{"kafka", "pubsub", "pulsar", "kinesis"}
	// stores gives the start of a path on each, as OpenLineage spells it.
	stores = map[string]string{"s3": "s3://", "gcs": "gs://", "hdfs": "hdfs://", "abs": "abfss://", "file": "file:/", "dbfs": "dbfs:/"}
	// reporting are the tools whose datasets are views and extracts of their own, which no SQL names.
	reporting = strings.Fields("tableau looker powerbi powerbi-report-server metabase superset preset mode sigma qlik-sense redash grafana hex quicksight thoughtspot omni")

	kinds = map[string]string{
		"dataset": graph.KindTable, "chart": graph.KindChart, "dashboard": graph.KindDashboard, "dataFlow": graph.KindJob, "dataJob": graph.KindJob,
		"corpuser": graph.KindPerson, "corpGroup": graph.KindTeam, "glossaryTerm": "term", "domain": "domain",
	}
	unescape = strings.NewReplacer("%2C", ",", "%28", "(", "%29", ")")
)

// isKept reports whether entities of one of DataHub's types are.
func isKept(kind string) bool { return kinds[kind] != "" }

// splitURN takes apart "urn:li:KIND:ID" or "urn:li:KIND:(PART,...)".
func splitURN(urn string) (kind string, parts []string, ok bool) {
	rest, isURN := strings.CutPrefix(urn, "urn:li:")
	kind, id, _ := strings.Cut(rest, ":")
	if !isURN || kind == "" || id == "" {
		return "", nil, false
	}
	if id[0] != '(' || id[len(id)-1] != ')' {
		return kind, []string{id}, true
	}
	depth, start := 0, 1
	for i := 1; i < len(id)-1; i++ {
		switch c := id[i]; {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, id[start:i]), i+1
		}
	}
	return kind, append(parts, id[start:len(id)-1]), true
}

// identity is what a URN of DataHub's is here. Its urn is empty if it is nothing.
type identity struct {
	urn, kind, name string
	platform        string
	flow            string // the URN of a task's pipeline
}

// identify depends on the URN alone, so that a reference and a description agree whichever comes first.
func identify(urn string) identity {
	kind, parts, _ := splitURN(urn)
	if !isKept(kind) {
		return identity{}
	}
	last := text(parts[len(parts)-1])
	id := identity{kind: kinds[kind], name: last}
	switch {
	case last == "":
	case kind == "dataset" && len(parts) >= 3:
		return dataset(strings.TrimPrefix(parts[0], "urn:li:dataPlatform:"), text(strings.Join(parts[1:len(parts)-1], ",")), last)
	case kind == "dataFlow" && len(parts) == 3:
		id.name = text(parts[1])
		id.urn = jobs.URN(inEnvironment(naming.Safe(strings.ToLower(parts[0])), last), id.name)
	case kind == "dataJob" && len(parts) == 2 && strings.HasPrefix(parts[0], "urn:li:dataFlow:"):
		if flow := identify(parts[0]); flow.urn != "" {
			id.urn, id.name, id.flow = flow.urn+"."+naming.Safe(last), flow.name+"."+last, flow.urn
		}
	case (kind == "chart" || kind == "dashboard") && len(parts) == 2:
		id.urn = kind + ":" + naming.Safe(strings.ToLower(parts[0])+"/"+last)
	case len(parts) == 1 && !strings.HasPrefix(kind, "data") && kind != "chart" && kind != "dashboard":
		if kind == "corpuser" && strings.Contains(last, "@") {
			id.name = strings.TrimPrefix(last, "users.") // Power BI's prefix
		}
		if id.urn = naming.Mint(id.kind, id.name); strings.HasSuffix(id.urn, ":") {
			id.urn += naming.Safe(last)
		}
	}
	return id
}

// dataset names a table as dbt and OpenLineage do. A platform instance is the first part of its name, and so keeps it apart.
func dataset(platform, name, environment string) identity {
	platform = strings.ReplaceAll(naming.Safe(strings.ToLower(platform)), "/", "_")
	platform = cmp.Or(platforms[platform], platform)
	parts, place := strings.Split(name, "."), inEnvironment(platform, environment)
	id := identity{kind: graph.KindDataset, name: name, platform: platform}
	switch {
	case strings.Trim(name, ".") == "" || platform == "":
	case slices.Contains(brokers, platform):
		if id.kind, id.urn = graph.KindTopic, "topic:"+naming.Safe(name); place != platform {
			id.urn = "topic:" + place + "/" + naming.Safe(name)
		}
	case stores[place] != "":
		id.urn = "dataset:" + stores[place] + naming.Safe(strings.Trim(name, "/"))
	case stores[platform] != "" || slices.Contains(reporting, platform):
		id.urn = "dataset:" + place + "/" + naming.Safe(name)
	case place == "dbt" && naming.IsDBT(name) && slices.Contains([]string{graph.KindSemanticModel, graph.KindMetric}, parts[0]):
		id.kind, id.name, id.urn = parts[0], parts[len(parts)-1], name
	case place == "dbt": // a model is the table that it builds, on whichever platform
		id.kind, id.name, id.urn = graph.KindTable, parts[len(parts)-1], graph.TableURN("", parts[max(0, len(parts)-3):]...)
	default:
		if id.kind, id.name, id.urn = graph.KindTable, parts[len(parts)-1], graph.TableURN(platform, parts...); place != platform {
			// With no slash it has no shorter names, which go on meaning production's table.
			id.urn = strings.Replace(id.urn, platform+"/", place+":", 1)
		}
	}
	return id
}

// inEnvironment returns a platform as it is for production, and with the environment's name for any other.
func inEnvironment(platform, environment string) string {
	if environment = naming.Slug(environment); environment == "prod" || environment == "prd" || environment == "production" {
		return platform
	}
	return platform + "-" + environment
}

// text decodes a part of a URN, and puts it on one line.
func text(part string) string {
	if strings.Contains(part, "%") {
		part = unescape.Replace(part)
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, part))
}

// columnName returns the dotted name in a field's path, whose second version
// has types between the names: "[version=2.0].[type=struct].a.[type=int].b".
func columnName(path string) string {
	if !strings.HasPrefix(path, "[version=") {
		return text(path)
	}
	var names []string
	for path != "" {
		end := "."
		if path[0] == '[' {
			end = "]."
		}
		step, rest, _ := strings.Cut(path, end)
		if path = rest; end == "." {
			names = append(names, step)
		}
	}
	return text(strings.Join(names, "."))
}
