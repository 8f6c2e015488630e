package dbt

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	configCall   = regexp.MustCompile(`(?s)\{\{-?\s*config\s*\(.*?\)\s*-?\}\}`)
	relationCall = regexp.MustCompile(`\{\{-?\s*(ref|source)\s*\(\s*["'](\w+)["']\s*(?:,\s*["'](\w+)["']\s*)?\)\s*-?\}\}`)
)

// render compiles a model's file without dbt, and lists the nodes that it reads. That is possible only if
// its Jinja is no more than comments, the config that the manifest has, and ref and source calls that give tables.
func (p *project) render(n *node, code string) (sql string, parents []string, ok bool) {
	config := func(code string) []string {
		return strings.Fields(strings.Join(configCall.FindAllString(jinjaComment.ReplaceAllString(code, ""), -1), " "))
	}
	ok = n.Kind == "model" && n.Language != "python" && slices.Equal(config(code), config(n.RawCode))
	sql = configCall.ReplaceAllString(jinjaComment.ReplaceAllString(code, ""), "")
	sql = relationCall.ReplaceAllStringFunc(sql, func(call string) string {
		m := relationCall.FindStringSubmatch(call)
		ids := []string{"source." + n.Package + "." + m[2] + "." + m[3]}
		if m[1] == "ref" {
			name := n.Package + "." + m[2]
			if m[3] != "" {
				name = m[2] + "." + m[3]
			}
			ids = []string{"model." + name, "seed." + name, "snapshot." + name}
		}
		for _, id := range ids {
			if parent := p.nodes[id]; parent != nil && parent.isRelation() && parent.RelationName != "" {
				parents = append(parents, id)
				return parent.RelationName
			}
		}
		return call
	})
	return sql, parents, ok && !strings.Contains(sql, "{{") && !strings.Contains(sql, "{%")
}

// rewrite gives a model the code in its file, in place of the manifest's. If
// that cannot be rendered, the model has no compiled SQL, and so no known lineage.
func (p *project) rewrite(r *resource, code string) {
	sql, parents, ok := p.render(r.node, code)
	r.RawCode, r.compiledSQL, r.previous.sameSQL = strings.TrimSpace(code), "", false
	if ok {
		r.compiledSQL, r.DependsOn.Nodes = prose(strings.TrimSpace(sql)), parents
		delete(p.manifest.ParentMap, r.id)
	}
}

// hasMoved reports whether a model's file lies among some new ones, in another folder.
func hasMoved(file string, added []string) bool {
	return slices.ContainsFunc(added, func(name string) bool { return path.Base(name) == path.Base(file) })
}
