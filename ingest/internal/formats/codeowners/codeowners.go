// Package codeowners reads the CODEOWNERS files of GitHub and GitLab, and gives
// owners to what the repository's other files define.
package codeowners

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/redact"
)

const (
	source   = "codeowners"
	fileName = "CODEOWNERS"

	maxBytes     = 3 << 20 // GitHub's limit
	maxWildcards = 12
)

// Format is a CODEOWNERS file.
var Format = reader.Format{
	Name:      source,
	Version:   2,
	Rank:      graph.RankOwners,
	Title:     fileName,
	Recognize: func(name string, _ []byte) bool { return strings.EqualFold(path.Base(name), fileName) },
	Read:      read,
	Inference: &reader.Inference{Prepare: prepare, Concerned: concerned},
}

// folders are where the file may be, besides the root. Of two, the host reads the earlier.
var folders = []string{".github", ".", "docs", ".gitlab"}

func read(in *reader.Input) (reader.Extract, error) {
	text, err := reader.ReadText(in, maxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	root, folder := path.Dir(in.Name), path.Base(path.Dir(in.Place(in.Name)))
	if slices.Contains(folders, folder) {
		root = path.Join(root, "..") // which is outside FS if only this file was named
	} else {
		folder = "."
	}
	exists := func(elem ...string) bool {
		_, err := fs.Stat(in.FS, path.Join(root, path.Join(elem...)))
		return err == nil
	}
	for _, earlier := range folders[:slices.Index(folders, folder)] {
		if in.Watch(path.Join(root, earlier, fileName)); exists(earlier, fileName) && !in.Named {
			in.Warnf("it is not used, because %s comes first", path.Join(earlier, fileName))
			return reader.Extract{}, nil
		}
	}
	gitLab := folder == ".gitlab" || folder != ".github" && exists(".gitlab-ci.yml") && !exists(".github")
	sections := parse(string(text), gitLab, in.Warnf)
	if len(sections) == 1 && len(sections[0].rules) == 0 {
		return reader.Extract{}, reader.Unusable(`it holds no rules, such as "/models/ @shop/analytics"`)
	}
	r := repository{Rules: redact.Text(string(text)), GitLab: gitLab, File: path.Join(folder, path.Base(in.Name))}
	r.findProjects(in, root)
	return reader.Extract{Rules: reader.JSON(r)}, nil
}

type writer struct {
	batch  graph.Batch
	g      *graph.Graph
	owners map[string]string // URNs, by what the file calls them and by themselves
	linked map[[2]string]bool
}

func (w *writer) link(urns []string, section string, r rule) {
	properties := graph.NewProperties(map[string]any{"source": source, "section": section})
	for _, name := range r.owners {
		owner := w.owner(name)
		for _, urn := range urns {
			if pair := [2]string{urn, owner}; !w.linked[pair] {
				w.linked[pair] = true
				w.batch.Edges = append(w.batch.Edges, graph.Edge{Source: urn, Target: owner, Type: graph.EdgeOwnedBy, Properties: properties})
			}
		}
	}
}

// owner returns the URN of an owner, whom it describes the first time.
func (w *writer) owner(name string) string {
	if urn := w.owners[name]; urn != "" {
		return urn
	}
	e, values := graph.Entity{URN: naming.Owner(name), Name: naming.Handle(name), Source: source}, map[string]any{"handle": name}
	switch {
	case name[0] != '@':
		e.URN, values = cmp.Or(w.described("person:"+strings.ToLower(name)), e.URN), map[string]any{graph.KeyEmail: name}
	case strings.Contains(name, "/"): // Backstage may have made a namespace of the organisation
		e.URN = cmp.Or(w.described(naming.Party("team", name[1:])), e.URN)
	default: // a GitLab group looks like a user
		e.URN = cmp.Or(w.described(naming.Mint(graph.KindPerson, name)), w.described(naming.Mint(graph.KindTeam, name)), e.URN)
	}
	if w.owners[e.URN] == "" {
		e.Type, _, _ = strings.Cut(e.URN, ":")
		e.Properties = graph.NewProperties(values)
		w.batch.Entities = append(w.batch.Entities, e)
	}
	w.owners[name], w.owners[e.URN] = e.URN, e.URN
	return e.URN
}

// described returns a URN if another origin describes it, and otherwise "".
func (w *writer) described(urn string) string {
	if slices.ContainsFunc(w.g.Assertions(w.g.Lookup(urn)), func(a graph.Assertion) bool { return a.Source != source }) {
		return urn
	}
	return ""
}
