package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/text/md"
)

// unmetUses are the tools that skills and rules name, and that no backend lists.
type unmetUses struct {
	gone     []string            // a line for each use of a tool whose backend has others
	unlisted map[string][]string // the files that use each backend which has none
}

// add reports whether a placeholder is a tool or backend that files use, which it then accounts for.
func (m *unmetUses) add(g *graph.Graph, id graph.ID) (used bool) {
	typ, urn := g.Type(id), g.Entity(id).URN
	if typ != "tool" && typ != "backend" {
		return false
	}
	server, _, _ := strings.Cut(strings.TrimPrefix(urn, typ+":"), ":")
	listed := false
	for other := range g.Neighbors(g.Lookup("backend:"+server), graph.Downstream) {
		listed = listed || g.Type(other) == graph.KindTool && !g.Placeholder(other)
		used = used || typ == "backend" && len(tooluse.Of(g, other)) > 0
	}
	for _, u := range tooluse.Of(g, id) {
		switch {
		case u.Evidence != tooluse.Declared:
			continue
		case listed:
			m.gone = append(m.gone, fmt.Sprintf("%s: %s names %s", u.Place(), g.Entity(u.User).URN, strings.TrimPrefix(urn, "tool:")))
		default:
			m.unlisted[server] = append(m.unlisted[server], cmp.Or(u.File, g.Entity(u.User).URN))
		}
		used = true
	}
	return used
}

func (m *unmetUses) unlistedLines() (lines []string) {
	for server, files := range m.unlisted {
		slices.Sort(files)
		lines = append(lines, server+", used by "+md.List(slices.Compact(files), 2))
	}
	return lines
}
