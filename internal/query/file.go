package query

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// fileResult is get_context's answer for a file.
type fileResult struct {
	*call
	file           graph.Site
	owners         []string // URNs
	services       []graph.ID
	defines, names []placed
	gaps           []impact.Gap
}

// placed is an entity with the lines of one file that define or name it.
type placed struct {
	id       graph.ID
	sites    []graph.Site
	reliance impact.Reliance
}

// filesAt lists the files that a path can mean: from a repository's root, as an editor has it, or
// the end of one. Those of the asking checkout hide the others.
func (c *call) filesAt(ref string) []graph.Site {
	ref = path.Clean(strings.ReplaceAll(strings.TrimPrefix(lineSuffix.ReplaceAllString(ref, ""), fileType+":"), `\`, "/"))
	all, err := c.current.Paths(c.ctx)
	if err != nil {
		c.note("the list of files could not be read: %s", md.Line(err.Error()))
	}
	whole := []string{ref}
	for _, r := range c.current.Repositories() {
		for _, top := range []string{filepath.ToSlash(r.Root), r.Name} {
			if rest, ok := strings.CutPrefix(ref, top+"/"); ok && top != "" {
				whole = append(whole, r.Name+"\n"+rest)
			}
		}
	}
	var exact, partial []graph.Site
	for _, s := range all {
		if s.Path == ref || len(whole) > 1 && slices.Contains(whole, s.Repository+"\n"+s.Path) {
			exact = append(exact, s)
		} else if strings.HasSuffix(s.Path, "/"+ref) {
			partial = append(partial, s)
		}
	}
	if len(exact) == 0 {
		exact = partial
	}
	checkout, _ := c.current.Checkout()
	return preferred(exact, func(s graph.Site) bool { return s.Repository == checkout.Name })
}

var lineSuffix = regexp.MustCompile(`(:\d+){1,2}$`)

// preferred returns the items that are wanted or, if there is none, all of them.
func preferred[T any](items []T, wanted func(T) bool) []T {
	if len(items) < 2 {
		return items
	}
	if some := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) }); len(some) > 0 {
		return some
	}
	return items
}

// definedIn lists the entities that a file defines, their parts aside.
func (v view) definedIn(file graph.Site) (ids []graph.ID) {
	for l := range v.SitesIn(file.Path) {
		if id := v.Lookup(l.Subject); l.Repository == file.Repository && l.Target == "" && id != graph.None && !impact.IsPart(v.Type(id)) && !impact.IsParty(v.Type(id)) {
			ids = append(ids, id)
		}
	}
	return v.Sorted(ids)
}

// askAboutFile answers get_context for a path, or else returns the failure to find an entity.
func (c *call) askAboutFile(ref string, failure error) (result, error) {
	files := c.filesAt(strings.Trim(ref, "`'\" "))
	if len(files) == 0 {
		return nil, failure
	} else if len(files) > 1 {
		paths := make([]string, len(files))
		for i, f := range files {
			paths[i] = quoted(f.Repository + "/" + f.Path)
		}
		return nil, fail(Ambiguous, "%s names %s. Ask again with one of: %s", quoted(ref), md.Count(len(files), "file"), md.List(paths, c.fewInError()))
	}
	file := files[0]
	r := fileResult{call: c, file: file, owners: ingest.Owners(c.Graph, file.Repository, file.Path), gaps: impact.GapsIn(c.Graph, []impact.File{{Site: file}})}
	defined, used := map[graph.ID][]graph.Site{}, map[graph.ID][]graph.Site{}
	self := graph.None
	for _, id := range c.definedIn(file) {
		if c.Type(id) == graph.KindFile {
			self = id
			continue
		}
		defined[id] = slices.DeleteFunc(c.Sites(id), func(s graph.Site) bool { return s.Path != file.Path || s.Repository != file.Repository })
	}
	for l := range c.SitesIn(file.Path) {
		for _, end := range []string{l.Subject, l.Target} {
			id := c.Lookup(end)
			if _, own := defined[c.Whole(id)]; l.Target != "" && l.Repository == file.Repository && id != graph.None && id != self && !own && c.Type(id) != graph.KindTest {
				used[id] = append(used[id], l.Site)
			}
		}
	}
	r.defines, r.names = c.placed(defined, ""), c.placed(used, impact.Direct)
	for i, e := range r.names {
		if links := c.Between(self, e.id); len(links) > 0 && links[0].Inferred() {
			r.names[i].reliance = impact.Possible
		}
	}
	r.services = c.Folders().Services(file.Repository, file.Path)
	text, err := c.current.ReadFile(file)
	if err != nil {
		c.note("its text cannot be read on this machine, so only what the import resolved is listed.")
	}
	mentioned := impact.NamedIn(c.Graph, file, text)
	maps.DeleteFunc(mentioned, func(id graph.ID, _ []graph.Site) bool {
		_, own := defined[c.Whole(id)]
		return own || used[id] != nil
	})
	r.names = append(r.names, c.placed(mentioned, impact.Mention)...)
	return r, nil
}

func (v view) placed(sites map[graph.ID][]graph.Site, reliance impact.Reliance) (all []placed) {
	ids := slices.Collect(maps.Keys(sites))
	for _, id := range v.First(ids, len(ids), func(id graph.ID) int { return cmpbool.FalseFirst(impact.IsPart(v.Type(id)), false) }) {
		all = append(all, placed{id, slices.Compact(slices.SortedFunc(slices.Values(sites[id]), graph.Site.Compare)), reliance})
	}
	return all
}

func (r fileResult) markdown() string {
	p := &assemble.Page{Beyond: map[string]int{}, Head: []string{"# File " + md.Code(r.file.Path) + " of " + r.repository(r.file.Repository),
		fmt.Sprintf("It defines %s and names %s.", md.Count(len(r.defines), "entity"), md.Number(len(r.names)))}}
	contacts := make([]string, len(r.owners))
	for i, urn := range r.owners {
		if contacts[i] = md.Code(urn); r.Lookup(urn) != graph.None {
			contacts[i] = r.Contact(r.Lookup(urn))
		}
	}
	p.Add(assemble.Item{Text: "Owner: " + cmp.Or(md.List(contacts, describe.FewOwners), "none is recorded."), Kind: "owner"})
	if len(r.services) > 0 {
		p.Add(assemble.Item{Text: "Part of: " + r.List(r.services, describe.FewOwners), Kind: graph.KindService})
	}
	addGaps(p, r.gaps)
	all, offset := slices.Concat(r.defines, r.names), r.args.integer("offset")
	p.Head = append(p.Head, pageNote(offset, len(all))...)
	var items []*assemble.Item
	for _, e := range span(all, offset, len(all)) {
		if len(items) >= r.mostLines() {
			p.Beyond[r.Type(e.id)]++
			continue
		}
		section := map[impact.Reliance]string{"": "Defines", impact.Direct: "Uses", impact.Possible: "May use", impact.Mention: "Has the name of"}[e.reliance]
		items = append(items, p.Add(assemble.Item{Section: section, Text: "- " + r.Mention(e.id) + r.Where(e.sites), Kind: r.Type(e.id), Needs: items[max(0, len(items)-1):]}))
	}
	p.Fetch = func() string { return nextPage(offset, items, len(p.Beyond) > 0) }
	return r.pack(p).Text
}

func (r fileResult) body() any {
	type placedJSON struct {
		describe.Ref
		Reliance impact.Reliance `json:"reliance,omitempty"`
		Sites    []graph.Site    `json:"sites"`
	}
	list := func(entities []placed) []placedJSON {
		all := make([]placedJSON, len(entities))
		for i, e := range entities {
			all[i] = placedJSON{r.RefTo(e.id), e.reliance, listed(e.sites)}
		}
		return all
	}
	return struct {
		Entity  describe.Ref `json:"entity"`
		Sites   []graph.Site `json:"sites"`
		Total   int          `json:"total"`
		Owners  []string     `json:"owners"`
		Defines []placedJSON `json:"defines"`
		Names   []placedJSON `json:"names"`
		Gaps    []impact.Gap `json:"gaps"`
		Notes   []string     `json:"notes,omitempty"`
	}{describe.Ref{URN: fileType + ":" + r.file.Path, Type: fileType, Name: r.file.Path}, []graph.Site{r.file}, len(r.defines) + len(r.names),
		listed(r.owners), list(r.defines), list(r.names), r.allGaps(r.gaps), r.notes}
}
