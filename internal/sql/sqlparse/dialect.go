package sqlparse

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// Dialect is a family of SQL, by the name of its dbt adapter.
type Dialect string

// The dialects. Generic reads standard SQL and whatever of the others does not
// conflict with it.
const (
	Generic    Dialect = ""
	Postgres   Dialect = "postgres"
	Redshift   Dialect = "redshift"
	Snowflake  Dialect = "snowflake"
	BigQuery   Dialect = "bigquery"
	Databricks Dialect = "databricks"
	DuckDB     Dialect = "duckdb"
	MySQL      Dialect = "mysql"
	SQLite     Dialect = "sqlite"
	SQLServer  Dialect = "sqlserver"
	ClickHouse Dialect = "clickhouse"
	Trino      Dialect = "trino"
)

// DialectOf returns the dialect of a database or a dbt adapter, or Generic.
func DialectOf(name string) Dialect {
	switch d := Dialect(strings.ToLower(name)); d {
	case Postgres, Redshift, Snowflake, BigQuery, Databricks, DuckDB, MySQL, SQLite, SQLServer, ClickHouse, Trino:
		return d
	case "athena", "presto", "starburst":
		return Trino
	case "postgresql", "alloydb", "greenplum", "materialize", "risingwave", "timescaledb":
		return Postgres
	case "spark", "hive", "glue", "fabricspark":
		return Databricks
	case "mariadb", "tidb", "singlestore", "starrocks", "doris":
		return MySQL
	case "mssql", "tsql", "synapse", "fabric":
		return SQLServer
	}
	return Generic
}

func (d Dialect) in(set ...Dialect) bool { return slices.Contains(set, d) }

// databaseIsSchema reports whether a table's name has one level above it, which is called a database.
func (d Dialect) databaseIsSchema() bool { return d.in(MySQL, Databricks, ClickHouse, Generic) }

// bindsViews reports whether a view holds on to the tables and columns that it reads, rather than to their names.
func (d Dialect) bindsViews() bool { return d.in(Postgres, Redshift, Generic) }

// fold gives an unquoted name the letter case in which the database keeps it.
func (d Dialect) fold(name string) string {
	switch d {
	case Postgres, Redshift, Trino:
		return strings.ToLower(name)
	case Snowflake:
		return strings.ToUpper(name)
	}
	return name
}

// defaultSchema is where a new session puts a table with an unqualified name.
func (d Dialect) defaultSchema() string {
	switch d {
	case Postgres, Redshift, Snowflake:
		return d.fold("public")
	case SQLServer:
		return "dbo"
	case DuckDB:
		return "main"
	}
	return ""
}

// signs are what gives a dialect away in lower-case text: those that only it
// has, and then those that it shares with dialects earlier in the list.
var signs = []struct {
	dialect Dialect
	pattern *lazyregexp.Regexp
}{
	{Postgres, lazyregexp.New(`-- postgresql database dump`)},
	{MySQL, lazyregexp.New(`-- (mysql|mariadb) dump|/\*![0-9]{5}|\bengine ?= ?(innodb|myisam)|\bauto_increment\b`)},
	{ClickHouse, lazyregexp.New(`\bengine ?= ?(\w*mergetree|distributed|kafka)\b|\w (lowcardinality|nullable|datetime64|fixedstring)\(|\bon cluster\b|\barray join\b`)},
	{SQLServer, lazyregexp.New(`(?m)^go\s*$|\[dbo\]|\bdbo\.|\b(nonclustered|uniqueidentifier|datetime2)\b|varchar\]? ?\(max\)`)},
	{Redshift, lazyregexp.New(`\b(diststyle|distkey|sortkey|no schema binding|encode (az64|zstd|lzo))\b`)},
	{Snowflake, lazyregexp.New(`\btimestamp_(ltz|tz)\b|\btimestamp_ntz\(|\bnumber\(38|\b(transient|dynamic) table\b|\bsecure view\b|\(16777216\)|\buse (warehouse|role) |\blateral flatten\b|\w variant[,)\r\n]`)},
	{Trino, lazyregexp.New(`\bwith ?\(\s*(format|external_location|partitioned_by|partitioning|format_version|bucketed_by) ?=|\w (array ?\()?row ?\(\w+ (varchar|bigint|integer|double)\b|\bsecurity (definer|invoker) as\s+(select|with)\b`)},
	{Databricks, lazyregexp.New(`\busing (delta|parquet|iceberg)\b|\btblproperties\b|\buse catalog\b|\bstored as (parquet|orc|textfile)\b`)},
	{BigQuery, lazyregexp.New("\\w (int64|float64|bignumeric)\\b|\\boptions ?\\(\\s*description|`[\\w-]+\\.\\w+\\.\\w+`")},
	{DuckDB, lazyregexp.New(`\w (hugeint|ubigint|uinteger)\b|\bcreate (or replace )?macro\b|\bread_(parquet|csv_auto)\(`)},
	{SQLite, lazyregexp.New(`(?m)\bautoincrement\b|^pragma |\bwithout rowid\b|\bsqlite_sequence\b|\bcreate virtual table\b`)},
	{Postgres, lazyregexp.New(`(?m)^\\c(onnect)? |\w (bigserial|serial|jsonb|timestamptz|bytea|uuid|tsvector)[ ,)\r\n]|\b(search_path|plpgsql|pg_catalog|create extension|owner to|partition of|table only)\b|\bpublic\.\w|^comment on |\bdo \$\w*\$|\bas enum ?\(|\) ?inherits ?\(|[\w')]::[a-z]`)},
	{MySQL, lazyregexp.New("(?m)^delimiter |\\b(table|view|exists) `|\\w (unsigned|longtext|mediumtext)\\b|\\btinyint\\(1\\)")},
	{SQLServer, lazyregexp.New(`\bidentity ?\(\d|\bgetdate\(\)|\bcreate or alter\b`)},
	{SQLite, lazyregexp.New(`\b(table|view|exists) \[`)},
}

var plainText = lazyregexp.New(`(?m)--.*$|'[^'\n]*'`)

// Guess returns the dialect that the start of a script shows signs of, or
// Generic if it shows none.
func Guess(script string) Dialect {
	head := strings.ToLower(script[:min(len(script), 32<<10)])
	// Prose may mention anything; only a dump's banner counts.
	head = plainText.ReplaceAllStringFunc(head, func(s string) string {
		if strings.HasPrefix(s, "--") && strings.Contains(s, " dump") {
			return s
		}
		return "''"
	})
	for _, sign := range signs {
		if sign.pattern.MatchString(head) {
			return sign.dialect
		}
	}
	return Generic
}
