package monitoring

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/redact"
)

// labels are those of an alert, or those that a query selects by.
type labels map[string]string

// The labels that name something, each list from the surest.
var (
	entityLabels   = []string{"entity", "urn"}
	tableLabels    = []string{"table", "table_name", "relname", "dbt_model"}
	schemaLabels   = []string{"schema", "schemaname", "table_schema", "dataset"}
	databaseLabels = []string{"database", "datname"}
	jobLabels      = []string{"dag_id", "dag", "cronjob", "job_name", "pipeline"}
	topicLabels    = []string{"topic"}
	serviceLabels  = []string{"exported_service", "service_name", "service", "app", "application", "app_kubernetes_io_name"}
	workloadLabels = []string{"deployment", "statefulset", "daemonset", "container", "pod"}
	scrapeLabels   = []string{"exported_job", "job"}

	namingLabels = slices.Concat(entityLabels, tableLabels, schemaLabels, databaseLabels, jobLabels, topicLabels, serviceLabels, workloadLabels, scrapeLabels)
)

// reportsOnOthers reports whether a service's metrics tell of other things than itself.
func reportsOnOthers(service string) bool {
	return slices.ContainsFunc([]string{"kube-state-metrics", "kubelet", "cadvisor", "exporter", "pushgateway", "blackbox"}, func(word string) bool { return strings.Contains(service, word) })
}

var labelSpelling = strings.NewReplacer(".", "_", "/", "_")

// add takes the members of some maps, other than those that are filled in when an alert fires.
func (l labels) add(nodes ...*tree.Node) {
	for _, n := range nodes {
		for key, value := range n.Members() {
			if !strings.Contains(value.Text(), "{{") {
				l[labelSpelling.Replace(key)] = redact.Named(key, value.Text())
			}
		}
	}
}

func (l labels) first(keys ...string) string {
	for _, key := range keys {
		if l[key] != "" {
			return l[key]
		}
	}
	return ""
}

// naming returns the labels that may name something.
func (l labels) naming() labels {
	kept := maps.Clone(l)
	maps.DeleteFunc(kept, func(key, value string) bool { return value == "" || !slices.Contains(namingLabels, key) })
	return kept
}

var (
	comment  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*#.*$`) })
	selector = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(?:"[^"]*"|'[^']*'|[^{}"'])*\}`) })
	equality = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w.]+)"?\s*=(~?)\s*(?:"([^"]*)"|'([^']*)')`) })
)

// selectors returns the labels that each selector of a PromQL or LogQL query sets to
// a fixed name. A pattern that only lists names, such as "cart|checkout", gives one for each.
func selectors(query string) (all []labels) {
	for _, text := range selector().FindAllString(comment().ReplaceAllString(query, ""), -1) {
		fixed, listed := labels{}, labels{}
		for _, m := range equality().FindAllStringSubmatch(text, -1) {
			key, value := labelSpelling.Replace(m[1]), redact.Text(m[3]+m[4])
			if m[2] != "" {
				value = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.Trim(value, "^$()"), ".*/"), ".*"), "-")
			}
			switch {
			case strings.ContainsAny(value, `$*+?[](){}\`):
			case strings.Contains(value, "|"):
				listed[key] = value
			default:
				fixed[key] = value
			}
		}
		fixed, listed = fixed.naming(), listed.naming()
		for _, key := range slices.Sorted(maps.Keys(listed)) {
			for name := range strings.SplitSeq(listed[key], "|") {
				one := maps.Clone(fixed)
				one[key] = name
				all = append(all, one)
			}
		}
		if len(listed) == 0 && len(fixed) > 0 {
			all = append(all, fixed)
		}
	}
	return all
}

// matcher finds the entities that labels name. It invents none.
type matcher struct {
	g *graph.Graph
	// hosts files the services under their other host names.
	hosts func() map[string][]graph.ID
}

func newMatcher(g *graph.Graph) matcher {
	return matcher{g, sync.OnceValue(func() map[string][]graph.ID {
		hosts := map[string][]graph.ID{}
		for id := range g.OfType(graph.KindService) {
			for _, host := range g.Entity(id).Properties.List(graph.KeyHosts) {
				hosts[strings.ToLower(host)] = append(hosts[strings.ToLower(host)], id)
			}
		}
		return hosts
	})}
}

// match returns what some labels are about. A name that several entities have means the one of a repository, or none.
func (m matcher) match(l labels, repository string) (found []graph.ID) {
	take := func(ids []graph.ID) bool {
		if ids = naming.Nearest(m.g, repository, ids); len(ids) == 1 {
			found = append(found, ids[0])
		}
		return len(ids) == 1
	}
	if name := l.first(entityLabels...); name != "" {
		if urn, known := naming.Resolve(m.g, name); known && m.g.Lookup(urn) != graph.None {
			return []graph.ID{m.g.Lookup(urn)}
		}
	}
	if table := l.first(tableLabels...); table != "" {
		if !slices.ContainsFunc(tableNames(l, table), func(name string) bool { return take(m.meant(name)) }) {
			// A table that was described without its schema may be in any.
			take(slices.DeleteFunc(m.meant(naming.Table(table)), func(id graph.ID) bool { return strings.Contains(graph.PlainName(m.g.Entity(id).URN), ".") }))
		}
	}
	_ = slices.ContainsFunc(jobLabels, func(key string) bool { return take(m.named(graph.KindJob, l[key])) })
	take(m.named(graph.KindTopic, l.first(topicLabels...)))

	keys := slices.Concat(serviceLabels, workloadLabels)
	if len(found) == 0 { // else the job is only what measured it
		keys = append(keys, scrapeLabels...)
	}
	ofAnother := len(found) > 0 || l.first(slices.Concat(workloadLabels, jobLabels, tableLabels, topicLabels)...) != ""
	for _, key := range keys {
		name := strings.ToLower(l[key][strings.LastIndexByte(l[key], '/')+1:]) // OpenTelemetry's job is "namespace/service"
		if key == "pod" {
			name = podSuffix().ReplaceAllString(name, "")
		}
		if name == "" || ofAnother && reportsOnOthers(name) && (!slices.Contains(workloadLabels, key) || len(found) > 0) {
			continue
		}
		if take(m.named(graph.KindService, name)) || take(m.hosts()[name]) || key == "job" && take(m.named(graph.KindJob, name)) {
			break
		}
	}
	return found
}

// podSuffix is what Kubernetes adds to a workload's name to name its pod.
var podSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(-[bcdf-hj-np-tv-z2-9]{6,10})?-[bcdf-hj-np-tv-z2-9]{5}$|-\d+$`)
})

// tableNames lists the names to try for a table, the fullest first.
func tableNames(l labels, table string) []string {
	schema, database := l.first(schemaLabels...), l.first(databaseLabels...)
	switch {
	case schema != "" && database != "":
		return []string{naming.Table(database + "." + schema + "." + table), naming.Table(schema + "." + table)}
	case schema != "":
		return []string{naming.Table(schema + "." + table)}
	case database != "":
		return []string{naming.Table(database + "." + table), naming.Table(table)}
	}
	return []string{naming.Table(table)}
}

// meant lists the described entities that a name may mean.
func (m matcher) meant(name string) []graph.ID {
	if id := m.g.Lookup(name); id != graph.None && !m.g.Placeholder(id) {
		return []graph.ID{id}
	}
	return m.g.Claimants(name)
}

func (m matcher) named(kind, name string) []graph.ID {
	if name == "" {
		return nil
	}
	if ids := m.meant(kind + ":" + naming.Safe(name)); len(ids) > 0 {
		return ids
	}
	return slices.DeleteFunc(naming.Named(m.g, name), func(id graph.ID) bool { return m.g.Type(id) != kind })
}
