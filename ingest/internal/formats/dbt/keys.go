package dbt

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// layoutKeys are the keys of a config that lay a table out by its columns.
var layoutKeys = []string{"cluster_by", "partition_by", "sort", "dist", "indexes"}

// layoutKeysOf has the adapters that are known to heed only some of them.
var layoutKeysOf = map[string][]string{
	"postgres": {"indexes"}, "redshift": {"sort", "dist"}, "snowflake": {"cluster_by"}, "bigquery": {"cluster_by", "partition_by"},
	"databricks": {"partition_by"}, "spark": {"partition_by"}, "duckdb": {}, "trino": {}, "athena": {},
}

// columnKeys gives the keys of a node's config whose values name its columns, and whether dbt is certain to use each.
func (c *codebase) columnKeys(n *node) map[string]bool {
	how, config := n.Config.Materialized, n.code.config
	if how == "view" || how == "ephemeral" {
		return nil
	}
	strategy := known(config.Get("incremental_strategy"))
	merges := how == "incremental" && slices.Contains([]string{"", "merge", "delete+insert"}, strategy)
	keys := map[string]bool{
		"unique_key": merges || how == "snapshot", "merge_update_columns": merges && strategy == "merge", "event_time": false,
		"updated_at": how == "snapshot", "check_cols": how == "snapshot" && known(config.Get("strategy")) == "check",
	}
	heeded, listed := layoutKeysOf[c.target.kind]
	for _, key := range layoutKeys {
		keys[key] = !listed || slices.Contains(heeded, key)
	}
	return keys
}

// expressionsIn lists the SQL in such a value: a text, a list, a partition's field or an index's columns.
func expressionsIn(v jinja.Value) (all []string) {
	for _, item := range itemsOf(v) {
		if d, ok := item.(*jinja.Dict); ok {
			all = slices.Concat(all, expressionsIn(d.Get("field")), expressionsIn(d.Get("columns")), expressionsIn(d.Get("sql")))
		} else if text := known(item); text != "" {
			all = append(all, text)
		}
	}
	return all
}

// reviewConfig notes the columns that a model's config needs and its SQL does not give, and the names that it only may need.
func (p *project) reviewConfig(r *resource) {
	config := r.code.config
	doubtful := slices.Concat(expressionsIn(config.Get("pre_hook")), expressionsIn(config.Get("post_hook")))
	for key, used := range p.source.columnKeys(r.node) {
		for _, expression := range expressionsIn(config.Get(key)) {
			if doubtful = append(doubtful, expression); used && !r.lineage.Open && r.compiled != nil && r.compiled.doubt.reason == "" {
				p.needColumns(r, expression)
			}
		}
	}
	r.code.review.Configured = namesIn(strings.Join(doubtful, "\n"))
}

func (p *project) needColumns(r *resource, expression string) {
	var own sqlparse.Relation
	for _, out := range r.lineage.Columns {
		own.Columns = append(own.Columns, out.Name)
	}
	l, err := sqlparse.Trace("select "+expression+"\nfrom t", p.dialect, func(sqlparse.Name) sqlparse.Relation { return own })
	if err != nil {
		return
	}
	for _, m := range l.Missing {
		// Some values are keywords, and dbt and the warehouse add columns of their own.
		name := strings.ToLower(m.Column)
		if !slices.Contains([]string{"all", "auto", "even", "none"}, name) && !strings.HasPrefix(name, "dbt_") && !strings.HasPrefix(name, "_partition") &&
			(r.Kind != "snapshot" || r.code.config.Get("snapshot_meta_column_names") == nil) {
			r.missing = append(r.missing, graph.ColumnURN(r.urn, name))
		}
	}
}
