package codeowners

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/format"
)

// repository is all that owners are worked out from, other than the graph.
type repository struct {
	Rules  string `json:"rules"`
	GitLab bool   `json:"gitlab"`
	File   string `json:"file"` // the path of the rules in it
	// Prefix begins the origin of each of its files, if their origins are paths.
	// It is not kept, since a server has other names for a client's origins.
	Prefix string `json:"-"`
	IsPath bool   `json:"-"`
	// Projects has the folder of each dbt project that is known to be in it.
	Projects map[string]string `json:"projects"`
	// AtRoot is set if any other project is taken to be at its root.
	AtRoot bool `json:"at_root"`
}

// place works out the prefix from the origin of the rules.
func (r *repository) place(origin string) {
	r.Prefix, r.IsPath = strings.CutSuffix(filepath.ToSlash(origin), r.File)
}

// owners gives owners to what each file defines.
func owners(g *graph.Graph, sections []*section, files map[string][]string) graph.Batch {
	w := writer{g: g, owners: map[string]string{}, linked: map[[2]string]bool{}}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		for _, s := range sections {
			w.link(files[file], s.name, s.match(file))
		}
	}
	return w.batch
}

func relink(s *format.Stored) (graph.Batch, bool) {
	var r repository
	if json.Unmarshal([]byte(s.Memo), &r) != nil {
		return graph.Batch{}, false
	}
	r.place(s.Origin)
	matters := func(g *graph.Graph, id graph.ID) bool {
		if g.Entity(id) == nil || g.Type(id) == "column" || g.Type(id) == "test" {
			return false
		}
		return g.Type(id) == "team" || g.Type(id) == "person" || slices.ContainsFunc(g.Assertions(id), func(a graph.Assertion) bool {
			_, inside := r.locate(a)
			return inside
		})
	}
	if !slices.ContainsFunc(s.Moved, func(id graph.ID) bool { return matters(s.Before, id) || matters(s.Graph, id) }) || !s.Intact() {
		return graph.Batch{}, false
	}
	return owners(s.Graph, parse(r.Rules, r.GitLab, func(string, ...any) {}), r.definitions(s.Graph, s.Origin)), true
}
