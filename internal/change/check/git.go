package check

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/awaited"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/checkout"
	"github.com/sextant/sextant/internal/workspace/git"
)

// WorkingTree is a checkout that is to be compared with a commit.
type WorkingTree struct {
	Source  checkout.Source
	Current *catalog.Snapshot // has the checkout laid over it
	// Base is a revision as [git.Base] takes it; "" is the merge base with the default branch.
	Base string
	// Under narrows the check to some files and folders, by their paths in the repository.
	Under []string
}

// Check reads the base from git and judges what has changed since. A [git.BaseError] says why there is no base.
func (w WorkingTree) Check(ctx context.Context) (*Report, error) {
	repository, _ := w.Current.Checkout()
	commit, name, err := git.Base(ctx, repository.Root, w.Base)
	if err != nil {
		return nil, err
	}
	var absent int
	if w.Current, absent, err = checkout.Filled(ctx, w.Source, w.Current); err != nil {
		return nil, err
	}
	base, changed, err := checkout.At(ctx, w.Source, w.Current, commit)
	if err != nil {
		return nil, err
	}
	d := difference{repository: repository.Name, before: base.Graph, after: w.Current.Graph, under: w.Under}
	d.changed = slices.DeleteFunc(slices.Sorted(slices.Values(changed)), func(file string) bool { return !d.covers(file) })
	files := changedFiles{
		repository: repository.Name, paths: d.changed,
		was: side{gaps: d.before.Gaps(), lines: d.linesIn(d.before), read: func(file string) ([]byte, error) {
			return git.Output(ctx, repository.Root, "cat-file", "blob", commit+":"+file)
		}},
		now: side{gaps: d.after.Gaps(), lines: d.linesIn(d.after), read: func(file string) ([]byte, error) {
			return w.Current.ReadFile(graph.Site{Repository: repository.Name, Path: file})
		}},
	}
	lists, unread := files.savedLists()
	unread = append(unread, files.unread()...)
	pairs := d.pairs()
	unread = append(unread, d.passedOver(files)...)

	imported := slices.Contains(repository.Under, ".")
	j := &judge{ctx: ctx, before: d.before, text: w.Current, repository: repository.Name, wholeRepository: imported && absent == 0}
	j.searched = func(name string) bool {
		return name == repository.Name || slices.ContainsFunc(w.Current.Repositories(), func(r catalog.Repository) bool { return r.Name == name })
	}
	for _, file := range d.changed {
		if strings.EqualFold(path.Ext(file), ".sql") {
			j.edited = append(j.edited, graph.Site{Repository: repository.Name, Path: file})
		}
	}
	for _, p := range lists {
		j.before = j.before.With(time.Time{}, graph.Batch{Origin: p.origin, Records: p.was, Sites: p.Sites})
	}
	report := j.compare(append(pairs, lists...))
	j.unreadFiles(unread)
	j.judgeDDL(files)
	report.Repository, report.Base = repository.Name, name+" ("+commit[:9]+")"
	if report, err = j.finish(report); !imported {
		report.Gaps = append(report.Gaps, impact.Gap{Code: graph.GapNotImported, Count: 1,
			Message: "Only " + codes(repository.Under, 5) + " of this repository was imported, and checked. `sextant check` reads all of it."})
	}
	if absent > 0 {
		report.Gaps = append(report.Gaps, impact.Gap{Code: graph.GapNotImported, Count: absent,
			Message: "This sparse checkout lacks " + md.Count(absent, "source file") + ", which may hold more readers. `git sparse-checkout disable` brings in all files."})
	}
	return report, err
}

// difference is a repository in two graphs.
type difference struct {
	repository    string
	before, after *graph.Graph
	under         []string
	changed       []string // sorted
}

func (d difference) covers(file string) bool { return len(d.under) == 0 || within(file, d.under) }

func (d difference) linesIn(g *graph.Graph) func(file string) []int {
	return func(file string) (lines []int) {
		for l := range g.SitesIn(file) {
			if l.Repository == d.repository {
				lines = append(lines, l.Line)
			}
		}
		return lines
	}
}

// within reports whether a path is one of some others, or lies in one.
func within(file string, tops []string) bool {
	return slices.ContainsFunc(tops, func(top string) bool { return top == "." || strings.HasPrefix(file+"/", top+"/") })
}

// inputs lists the files that an origin of the repository was read from, the main one first.
func (d difference) inputs(g *graph.Graph, origin string) []string {
	if repository, paths := ingest.Inputs(g, origin); strings.TrimPrefix(repository, "git:") == d.repository {
		return paths
	}
	return nil
}

func (d difference) touches(paths []string) bool {
	return slices.ContainsFunc(paths, func(input string) bool {
		_, found := slices.BinarySearch(d.changed, input)
		next, _ := slices.BinarySearch(d.changed, input+"/")
		return found || next < len(d.changed) && strings.HasPrefix(d.changed[next], input+"/")
	})
}

func origins(graphs ...*graph.Graph) (all []string) {
	for _, g := range graphs {
		all = append(all, g.Origins()...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// pairs returns the origins whose files have changed. With them come the other SQL files,
// since all are one schema, and the dbt projects, whose artifacts git does not know.
func (d difference) pairs() (pairs []*pair) {
	var schema []*pair
	for _, origin := range origins(d.before, d.after) {
		inputs := slices.Concat(d.inputs(d.after, origin), d.inputs(d.before, origin))
		touched := d.touches(inputs)
		if len(inputs) == 0 || !touched && len(d.changed) == 0 && !strings.HasPrefix(origin, dbtKind+":") || unreadable(d.before, origin) || unreadable(d.after, origin) {
			continue
		}
		p := &pair{Part: Part{Path: inputs[0], Origin: origin}, origin: origin, now: asserted(d.after, origin), untouched: !touched}
		isSchema := p.kind() == sqlKind || p.kind() == ormKind
		if p.was = asserted(d.before, origin); !touched && !isSchema && (p.kind() != dbtKind || !d.covers(inputs[0])) && !p.followsOthers() {
			continue
		}
		p.Sites, p.Gaps = slices.Collect(d.after.SitesOf(origin)), d.after.GapsOf(origin)
		p.edited = d.editedOf(origin, inputs)
		if isSchema {
			schema = append(schema, p)
		} else {
			p.States, pairs = append(dbtStates(d.after, p.now), graph.StateFor(origin, awaited.Key, d.after.OriginState(origin, awaited.Key))), append(pairs, p)
		}
	}
	if slices.ContainsFunc(schema, func(p *pair) bool { return !p.untouched }) {
		return append(pairs, schema...)
	}
	return pairs
}

// editedOf lists the changed files that an origin was read from. An input may also be a folder, of which only files with facts count.
func (d difference) editedOf(origin string, inputs []string) []string {
	if !d.touches(inputs) {
		return nil
	}
	read := map[string]bool{}
	for _, input := range inputs {
		read[input] = true
	}
	for l := range d.after.SitesOf(origin) {
		read[l.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(d.changed), func(file string) bool { return !read[file] })
}

// unreadable reports whether an origin's file could not be read, so that its facts are those of some other version.
func unreadable(g *graph.Graph, origin string) bool {
	return slices.ContainsFunc(g.GapsOf(origin), func(gap graph.Gap) bool { return gap.Code == graph.GapUnreadFile })
}

// dbtStates returns the states that a dbt project is judged by.
func dbtStates(g *graph.Graph, r graph.Records) (states []graph.State) {
	for _, e := range r.Entities {
		if e.Source == dbtKind && e.Type != graph.KindColumn {
			states = append(states, graph.State{URN: e.URN, Key: graph.ReviewKey, Value: g.State(g.Lookup(e.URN), graph.ReviewKey)})
		}
		if e.Properties.Get(graph.KeyResourceType) == "seed" {
			for _, key := range []string{"seed_checksum", "seed_read"} {
				states = append(states, graph.State{URN: e.URN, Key: key, Value: g.State(g.Lookup(e.URN), key)})
			}
		}
	}
	return states
}

func (d difference) gap(file, reason string) Gap {
	return Gap{Subject: file, Reason: reason, Sites: []graph.Site{{Repository: d.repository, Path: file, Line: 1}}}
}

// passedOver lists the changed files whose names say that they may define a contract, and of which no reader said anything.
func (d difference) passedOver(files changedFiles) (gaps []Gap) {
	suspects := slices.DeleteFunc(slices.Clone(d.changed), func(file string) bool {
		return !ingest.Defines(file) || isNotOwn(file) || impact.ClassOf(file) == impact.ClassTest
	})
	for _, g := range []*graph.Graph{d.after, d.before} {
		for _, origin := range g.Origins() {
			if len(suspects) == 0 {
				return nil
			}
			inputs := d.inputs(g, origin)
			suspects = slices.DeleteFunc(suspects, func(file string) bool { return within(file, inputs) })
		}
	}
	before, after := files.byFile(files.was), files.byFile(files.now)
	for _, file := range suspects {
		if len(before[file])+len(after[file]) == 0 {
			gaps = append(gaps, d.gap(file, "it has changed and may define a contract, but nothing was read from it"))
		}
	}
	return gaps
}
