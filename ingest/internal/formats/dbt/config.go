package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// sections has the keys of dbt_project.yml that configure each kind of node.
var sections = map[string][]string{
	"model": {"models"}, "analysis": {"models"}, "operation": {"models"}, "seed": {"seeds"}, "snapshot": {"snapshots"}, "source": {"sources"}, "test": {"tests", "data_tests"},
	"unit_test": {"unit_tests"}, "exposure": {"exposures"}, "metric": {"metrics"}, "semantic_model": {"semantic-models"}, "saved_query": {"saved-queries"},
}

// asWritten begins the key under which a config keeps a schema or a database before rendering.
const asWritten = "unrendered_"

// mergeConfig adds a more particular config to another, as dbt does.
func mergeConfig(into, from *jinja.Dict) {
	for name, v := range from.All() {
		key := strings.ReplaceAll(jinja.Text(name), "-", "_")
		key = cmp.Or(map[string]string{"dataset": "schema", "project": "database", "catalog": "database"}[key], key)
		switch d, isDict := v.(*jinja.Dict); {
		case key == "tags" || key == "pre_hook" || key == "post_hook":
			v = &jinja.List{Items: slices.Concat(itemsOf(into.Get(key)), itemsOf(v))}
		case isDict && (key == "meta" || key == "contract"):
			was, _ := into.Get(key).(*jinja.Dict)
			v = was.With(d)
		case key == "schema" || key == "database":
			into.Set(asWritten+key, cmp.Or(from.Get(asWritten+key), v))
		}
		into.Set(key, v)
	}
}

// configOf renders a config. At a level of dbt_project.yml, a map without a plus is a folder.
func (c *codebase) configOf(pkg *settings, n *tree.Node, isLevel bool) *jinja.Dict {
	config := &jinja.Dict{}
	for key, member := range n.Members() {
		key, plus := strings.CutPrefix(key, "+")
		switch key = strings.TrimSpace(key); {
		case isLevel && !plus && (member.Is(tree.Map) || member.Is(tree.Null)):
		case strings.HasSuffix(key, "hook"): // dbt renders a hook only when it runs it
			config.Set(key, written(member))
		default:
			config.Set(key, valueOf(member, func(s string) jinja.Value { return c.render(pkg, s) }))
			if key == "schema" || key == "database" {
				config.Set(asWritten+key, written(member))
			}
		}
	}
	return config
}

// inherit adds to a node's config what a dbt_project.yml says of it.
func (c *codebase) inherit(n *node, from *settings) {
	for _, section := range sections[n.Kind] {
		level := from.doc.Get(section)
		for i := 0; level.Is(tree.Map); i++ {
			if c.levels[level] == nil {
				c.levels[level] = c.configOf(from, level, true)
			}
			if mergeConfig(n.code.config, c.levels[level]); i == len(n.code.fqn) {
				break
			}
			level = level.Get(n.code.fqn[i])
		}
	}
}

// beginConfig gives a node the config of its package, and then that of some YAML entries.
func (c *codebase) beginConfig(n *node, entries ...entry) {
	n.code.config = &jinja.Dict{}
	c.inherit(n, n.code.file.pkg)
	for _, e := range entries {
		if e.Node == nil {
			continue
		}
		for _, key := range []string{"meta", "tags", "group", "access"} { // which were once not part of config
			if v := c.value(e.get(key)); v != nil {
				mergeConfig(n.code.config, jinja.NewDict(key, v))
			}
		}
		mergeConfig(n.code.config, c.configOf(e.file.pkg, e.Get("config"), false))
	}
}

// endConfig lets the root project have the last word on a package's node, and fills in the node from its config.
func (c *codebase) endConfig(n *node) {
	if n.code.file.pkg != c.root {
		c.inherit(n, c.root)
	}
	config := n.code.config
	get := func(key string) string { return known(config.Get(key)) }
	n.disabled = slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(get("enabled")))
	to := &n.Config
	to.Access, to.Group, to.Severity, to.Where = get("access"), get("group"), get("severity"), text(get("where"))
	to.Tags, to.Meta, to.Contract = looseOf(config.Get("tags")), looseOf(config.Get("meta")), looseOf(config.Get("contract"))
	to.Freshness, to.Database, to.Schema = looseOf(config.Get("freshness")), text(get("database")), text(get("schema"))
	to.Delimiter, _ = config.Get("delimiter").(string)
	n.Unrendered.Database, n.Unrendered.Schema = text(get(asWritten+"database")), text(get(asWritten+"schema"))
	switch {
	case n.Kind == "seed" || n.Kind == "snapshot":
		to.Materialized = n.Kind
	case n.Language == "python":
		to.Materialized = cmp.Or(get("materialized"), "table")
	case n.Kind == "model":
		to.Materialized = cmp.Or(get("materialized"), "view")
	}
	if to.Materialized != "" {
		config.Set("materialized", to.Materialized)
	}
}
