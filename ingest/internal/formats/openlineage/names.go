package openlineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/redact"
)

// platforms gives dbt's word for each scheme that has another, and marks the
// bare namespaces that are a platform.
var platforms = map[string]string{
	"postgres": "postgres", "postgresql": "postgres", "mysql": "mysql", "mariadb": "mysql", "mssql": "sqlserver", "sqlserver": "sqlserver",
	"bigquery": "bigquery", "snowflake": "snowflake", "redshift": "redshift", "duckdb": "duckdb", "sqlite": "sqlite", "hive": "hive", "spark": "spark",
	"databricks": "databricks", "unitycatalog": "databricks", "unity-catalog": "databricks", "awsathena": "athena", "fabric-warehouse": "fabric",
}

var (
	stores = []string{"file", "s3", "s3a", "s3n", "gs", "gcs", "hdfs", "dbfs", "abfs", "abfss", "wasb", "wasbs", "ftp", "sftp", "http", "https",
		"oci", "oss", "adl", "r2", "box", "filenet", "mssharepoint", "inmemory"}
	brokers  = []string{"kafka", "pubsub", "pulsar", "kinesis"}
	hadoopS3 = strings.NewReplacer("s3a://", "s3://", "s3n://", "s3://")
	// hostless are the platforms whose address is a file or a catalogue, which several spellings may reach.
	hostless = []string{"duckdb", "sqlite", "hive", "spark", "bigquery"}
)

// namespace is a dataset's or job's namespace, without login or parameters.
type namespace struct {
	text, scheme string
	host         string // with its port
	path         string // what follows the host
	bare         bool   // it is a word, not a URI
}

// instanceName finds the property that picks one of the SQL Servers on a host, as host\instance does.
var instanceName = lazyregexp.New(`(?i);instanceName=(\w+)`)

func parseNamespace(text string) namespace {
	text = strings.TrimPrefix(strings.TrimSpace(text), "jdbc:")
	scheme, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		if at := strings.LastIndex(text, "@"); at >= 0 && strings.ContainsAny(text[:at], ":/") { // oracle:thin:user/password@host
			scheme, _, _ = strings.Cut(text, ":")
			return parseNamespace(scheme + "://" + strings.TrimLeft(text[at+1:], "/"))
		}
		n := namespace{text: text, scheme: strings.ToLower(text), bare: true}
		if strings.HasPrefix(text, "arn:aws:glue:") {
			n.scheme, n.bare = "glue", false
		} else if strings.HasPrefix(text, "/") || strings.HasPrefix(text, "file:") || strings.HasPrefix(text, "dbfs:") {
			n.scheme, n.bare = "file", false
		}
		return n
	}
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+")
	if i := strings.IndexAny(rest, "?;"); i >= 0 && strings.Contains(rest[i:], "=") && !strings.Contains(rest[i:i+strings.Index(rest[i:], "=")], "@") {
		instance := instanceName.FindStringSubmatch(rest[i:])
		if rest = rest[:i]; instance != nil && !strings.Contains(rest, ":") { // a port decides, if there is one
			rest += `\` + instance[1]
		}
	}
	// A password may hold a slash, but an @ in a path with no colon before it is no login.
	if at := strings.LastIndex(rest, "@"); at >= 0 && (strings.Contains(rest[:at], ":") || !strings.Contains(rest[:at], "/") && !redact.ContainerFirst(scheme)) {
		rest = rest[at+1:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	rest = strings.TrimRight(rest, "/")
	host, path, _ := strings.Cut(rest, "/")
	return namespace{text: scheme + "://" + rest, scheme: scheme, host: host, path: path}
}

// namer gives URNs to what events name.
type namer struct{ mapped map[string]string }

// mapping returns what the config puts in a namespace's place. The longest pattern wins.
func (n namer) mapping(ns namespace) (to namespace, ok bool) {
	best := ""
	for pattern := range n.mapped {
		prefix, open := strings.CutSuffix(strings.ToLower(pattern), "*")
		if text := strings.ToLower(ns.text); text == strings.TrimRight(prefix, "/") || open && strings.HasPrefix(text, prefix) {
			if cmp.Or(len(pattern)-len(best), strings.Compare(pattern, best)) > 0 {
				best = pattern
			}
		}
	}
	if best == "" || n.mapped[best] == "" {
		return ns, false
	}
	return parseNamespace(n.mapped[best]), true
}

func (n namer) job(space, name string) string {
	ns, _ := n.mapping(parseNamespace(space))
	return "job:" + naming.Safe(strings.TrimPrefix(ns.text+"/"+name, "/"))
}

// dataset is a dataset's place in the graph.
type dataset struct {
	urn string
	// name is empty for a path, which takes the name of any table that it proves to be.
	name string
	// original is its namespace and name as they were sent.
	original string
	// vague is set if the namespace does not say what holds it.
	vague bool
}

func (n namer) dataset(space, name string) dataset {
	sent := parseNamespace(space)
	ns, mapped := n.mapping(sent)
	if strings.Contains(name, "://") {
		name = parseNamespace(name).text
	}
	d := dataset{original: naming.Safe(sent.text + "/" + strings.TrimPrefix(name, "/"))}
	platform, known := platforms[ns.scheme]
	switch {
	case slices.Contains(brokers, ns.scheme):
		d.name = name
		d.urn = "topic:" + naming.Safe(strings.TrimPrefix(name, "topic:"))
	case slices.Contains(brokers, sent.scheme):
		d.name = name
		d.urn = "topic:" + naming.Safe(ns.text+"/"+name)
	case ns.scheme == "glue":
		d.urn, d.name = table("glue", strings.Split(strings.TrimPrefix(name, "table/"), "/"))
	case ns.scheme == "azurekusto":
		d.urn, d.name = table(ns.scheme, strings.Split(name, "/"))
	case ns.scheme == "azurecosmos":
		d.urn, d.name = table(ns.scheme, []string{strings.TrimPrefix(ns.path, "dbs/"), strings.TrimPrefix(name, "colls/")})
	case slices.Contains(stores, ns.scheme) || !known && strings.Contains(name, "/"):
		return dataset{urn: pathURN(ns, name)}
	default:
		parts := splitName(name)
		if len(parts) == 2 && ns.path != "" && slices.Contains([]string{"postgres", "redshift", "snowflake", "sqlserver"}, platform) {
			parts = slices.Insert(parts, 0, ns.path)
		} else if platform == "sqlserver" && len(parts) == 3 && ns.path != "" && !strings.EqualFold(ns.path, parts[0]) {
			ns.host += `\` + ns.path // OpenLineage's Java client writes the instance as a path
		}
		d.urn, d.name = table(cmp.Or(platform, strings.ReplaceAll(naming.Safe(ns.scheme), "/", "_")), parts)
		if ns.host != "" && !slices.Contains(hostless, platform) {
			d.urn = naming.OnServer(d.urn, cmp.Or(platform, ns.scheme), ns.host)
		}
		d.vague = ns.bare && !known && !mapped
	}
	return d
}

// catalogued names the table that a symlink leads to. Spark gives its own
// catalogue's tables the warehouse folder as their namespace.
func (n namer) catalogued(space, name string) dataset {
	d := n.dataset(space, name)
	if d.name == "" && !strings.Contains(name, "/") {
		d.urn, d.name = table("spark", splitName(name))
	}
	return d
}

func table(platform string, parts []string) (urn, name string) {
	return graph.TableURN(platform, parts...), parts[len(parts)-1]
}

func pathURN(ns namespace, name string) string {
	name = strings.Trim(name, "/")
	if strings.Contains(name, "://") {
		return "dataset:" + naming.Safe(name)
	}
	place := hadoopS3.Replace(ns.text)
	if place == "file" {
		place = "file:"
	}
	return "dataset:" + naming.Safe(place+"/"+withoutPartitions(name))
}

// splitName cuts a name at the dots that are not escaped or quoted.
func splitName(name string) (parts []string) {
	var part strings.Builder
	var escaped, quoted bool
	for _, r := range name {
		switch {
		case escaped:
			part.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		case r == '"':
			quoted = !quoted
		case r == '`':
		case r == '.' && !quoted:
			parts = append(parts, part.String())
			part.Reset()
		default:
			part.WriteRune(r)
		}
	}
	return append(parts, part.String())
}
