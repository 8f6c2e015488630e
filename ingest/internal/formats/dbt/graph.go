package dbt

import (
	"cmp"

	"github.com/sextant/sextant/ingest/internal/jinja"
)

// graph is the variable through which macros look at the project's nodes. As in dbt, it is empty until all are known.
func (r *rendering) graph() *jinja.Dict {
	if r.nodeGraph != nil {
		return r.nodeGraph
	}
	nodes, sources, exposures := &jinja.Dict{}, &jinja.Dict{}, &jinja.Dict{}
	r.variable, r.nodeGraph = true, jinja.NewDict("nodes", nodes, "sources", sources, "exposures", exposures)
	if r.project == nil {
		return r.nodeGraph
	}
	for _, n := range r.order {
		switch {
		case n.disabled || r.nodes[n.id] == nil:
		case n.Kind == "source":
			sources.Set(n.id, r.nodeValue(n))
		case n.Kind == "exposure":
			exposures.Set(n.id, r.nodeValue(n))
		case n.entityType() == "table" || n.Kind == "test" || n.Kind == "analysis":
			nodes.Set(n.id, r.nodeValue(n))
		}
	}
	return r.nodeGraph
}

// nodeValue is a node as a macro sees it.
func (r *rendering) nodeValue(n *node) object {
	return func(name string) jinja.Value {
		switch name {
		case "name":
			return n.Name
		case "unique_id":
			return n.id
		case "resource_type":
			return n.Kind
		case "package_name":
			return n.Package
		case "source_name":
			return n.SourceName
		case "description":
			return n.Description
		case "original_file_path":
			return n.Path
		case "database":
			return n.Database
		case "schema":
			return n.Schema
		case "alias", "identifier":
			return cmp.Or(n.Identifier, n.Alias, n.Name)
		case "relation_name":
			return r.relationOf(n).String()
		case "version":
			if n.Version == "" {
				return nil
			}
			return string(n.Version)
		case "depends_on":
			return jinja.NewDict("nodes", jinja.NewList(n.DependsOn.Nodes...))
		case "config":
			return r.configOfNode(n)
		case "tags", "meta":
			return r.configOfNode(n).Get(name)
		case "get":
			return jinja.Func(func(a jinja.Args) jinja.Value {
				if v := r.nodeValue(n)(a.Text(0, "")); v != nil {
					return v
				}
				return a.Get(1, "", nil)
			})
		}
		switch {
		case n.code == nil:
		case name == "path":
			return n.code.file.below
		case name == "fqn":
			return jinja.NewList(n.code.fqn...)
		case name == "columns":
			return documentedColumns(n)
		}
		return r.Unknown("a node's " + name)
	}
}

// configOfNode returns a copy of a node's config, parts of which it shares with other nodes.
func (r *rendering) configOfNode(n *node) *jinja.Dict {
	config := jinja.NewDict("meta", &jinja.Dict{}, "tags", &jinja.List{}, "enabled", true)
	if n != nil && n.code != nil {
		config = config.With(n.code.config)
	}
	copied, _ := r.Copy(config).(*jinja.Dict)
	return copied
}

func documentedColumns(n *node) *jinja.Dict {
	columns := &jinja.Dict{}
	for _, e := range n.code.patch.columns() {
		if column, ok := written(e.Node).(*jinja.Dict); ok {
			columns.Set(e.Get("name").Text(), jinja.NewDict("meta", &jinja.Dict{}, "tags", &jinja.List{}).With(column))
		}
	}
	return columns
}
