package dbt

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// addBuilt takes from the manifest the nodes whose source is not at hand: those
// of packages that are not installed, of other projects, and of kinds that only dbt reads.
// An exposure that names no file was put there by another tool, so no file's absence says that it is gone.
func (c *codebase) addBuilt() {
	for _, id := range slices.Sorted(maps.Keys(c.built.Nodes)) {
		if n := c.built.Nodes[id]; c.byName[n.Package] == nil || n.Kind == "function" || n.Kind == "exposure" && n.Path == "" && c.nodes[id] == nil {
			if parents, ok := c.built.ParentMap[id]; ok {
				n.DependsOn.Nodes = parents
			}
			c.add(n)
		}
	}
}

// adoptCompiled gives a node the manifest's compiled SQL, if its file, its macros and the models inside it are as they were then.
func (c *codebase) adoptCompiled() {
	current := map[string]bool{}
	var isCurrent func(id string) bool
	isCurrent = func(id string) bool {
		if is, seen := current[id]; seen {
			return is
		}
		current[id] = true // for a cycle
		n, was := c.nodes[id], c.built.Nodes[id]
		is := n != nil && was != nil && (n.code == nil || n.Test.Name != "" || was.wasBuiltFrom(n))
		if is && n.code != nil {
			is = !slices.ContainsFunc(n.code.macros, func(use macroUse) bool { return !isCurrent(use.id) }) &&
				!slices.ContainsFunc(was.DependsOn.Macros, func(id string) bool { return c.built.Nodes[id] != nil && !isCurrent(id) }) &&
				!slices.ContainsFunc(n.DependsOn.Nodes, func(id string) bool {
					parent, built := c.nodes[id], c.built.Nodes[id]
					return parent == nil || built == nil || parent.isRelation() != built.isRelation() ||
						folded(parent.sqlName()) != folded(built.sqlName()) || !parent.isRelation() && !isCurrent(id)
				})
		}
		current[id] = is
		return is
	}
	for _, n := range c.order {
		if was := c.built.Nodes[n.id]; n.code != nil && was != nil && was.CompiledCode != "" && isCurrent(n.id) {
			n.CompiledCode = was.CompiledCode
		}
	}
}

// wasBuiltFrom reports whether a node of a manifest had the code that the source has now.
func (n *node) wasBuiltFrom(now *node) bool {
	trimmed := strings.TrimSpace(now.RawCode)
	if n.RawCode != "" {
		return trimmed == strings.TrimSpace(strings.ReplaceAll(n.RawCode, "\r\n", "\n"))
	}
	// dbt's versions differ in whether they trim a file, and a checkout may have other line endings.
	return slices.ContainsFunc([]string{now.RawCode, trimmed, strings.ReplaceAll(trimmed, "\n", "\r\n")}, func(form string) bool {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(form))) == n.Checksum.get("checksum").Str
	})
}
