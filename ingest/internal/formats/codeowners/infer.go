package codeowners

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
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

// placed returns the rules of an origin, and whether it has any.
func placed(origin, rules string) (r repository, ok bool) {
	ok = json.Unmarshal([]byte(rules), &r) == nil
	r.place(origin)
	return r, ok
}

func prepare(g *graph.Graph) func(*reader.Extract) {
	return func(x *reader.Extract) {
		if r, ok := placed(x.Origin, x.Rules); ok {
			x.Records = owners(g, parse(r.Rules, r.GitLab, func(string, ...any) {}), r.definitions(g, x.Origin)).Records
		}
	}
}

func concerned(c reader.Change) func(origin, rules string) bool {
	if len(c.Moved) == 0 {
		return nil
	}
	return func(origin, rules string) bool {
		r, ok := placed(origin, rules)
		return ok && r.concerns(c)
	}
}

// concerns reports whether what has moved is an owner that the rules may name,
// or changes what the files define. It spares most writes a pass over the graph.
func (r *repository) concerns(s reader.Change) bool {
	clues := sync.OnceValue(func() map[string]bool {
		all := map[string]bool{}
		for word := range strings.FieldsSeq(strings.ReplaceAll(r.Rules, ",", " ")) {
			for _, clue := range naming.Clues(word) {
				all[clue] = true
			}
		}
		return all
	})
	defined := [2]map[[2]string]bool{{}, {}} // files and URNs, before and now
	for i, g := range []*graph.Graph{s.Before, s.Graph} {
		for _, id := range s.Moved {
			switch typ := g.Type(id); {
			case typ == "team" || typ == "person":
				if slices.ContainsFunc(naming.Endings(g, id), func(ending string) bool { return clues()[ending] }) {
					return true
				}
			case typ != "" && !slices.Contains(unowned, typ):
				for _, a := range g.Assertions(id) {
					if file, inside := r.locate(g, id, a); inside && !slices.Contains(defining, a.Source) {
						return true // it may have gained or lost another owner
					} else if inside {
						defined[i][[2]string{file, a.URN}] = true
					}
				}
			}
		}
	}
	return !maps.Equal(defined[0], defined[1])
}

// Of lists the owners that an origin's rules give to a file of a repository, as a site names it.
func Of(g *graph.Graph, origin, rules, repository, file string) (urns []string) {
	r, ok := placed(origin, rules)
	if !ok || strings.TrimPrefix(r.Prefix, "git:") != repository+"/" {
		return nil
	}
	for _, e := range owners(g, parse(r.Rules, r.GitLab, func(string, ...any) {}), map[string][]string{file: {file}}).Edges {
		urns = append(urns, e.Target)
	}
	return urns
}
