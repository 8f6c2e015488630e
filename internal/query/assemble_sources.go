package query

import (
	"context"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble/gather"
	"github.com/sextant/sextant/assemble/gather/locate"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/git"
	"github.com/sextant/sextant/search"
)

// sources gives a gathering what a call can find out.
type sources struct {
	*call
	change       *impactResult // once one has been followed
	degraded     bool          // a search has said so
	repositories map[string]*locate.Repository
}

// Search does not say how it respelled the query, since that would pass a look-alike off as what was asked for.
func (s *sources) Search(q search.Query) (search.Results, error) {
	results, err := s.catalog.SearchIn(s.ctx, s.current, q)
	if results.Degraded != "" && !s.degraded {
		s.degraded = true
		s.note("%s", md.Line(results.Degraded))
	}
	return results, err
}

func (s *sources) Passages(text string, urns []string) ([]search.Passage, error) {
	return s.catalog.PassagesIn(s.ctx, s.current, text, urns)
}

func (s *sources) Mentions(ctx context.Context, word string) ([]graph.Site, error) {
	return s.current.Mentions(ctx, word)
}

func (s *sources) ReadFile(site graph.Site) ([]byte, error) { return s.current.ReadFile(site) }

func (s *sources) Paths(ctx context.Context) ([]graph.Site, error) { return s.current.Paths(ctx) }

func (s *sources) FileOwners(file graph.Site) []string {
	return ingest.Owners(s.Graph, file.Repository, file.Path)
}

// Source names the repository that a fact is from or, if it is from none, its origin.
func (s *sources) Source(stamp *graph.Stamp) string {
	if r, ok := s.snapshot.RepositoryOf(stamp.Origin); ok && r.Commit != "" {
		return s.repository(r.Name)
	}
	return s.Provenance(stamp)
}

// digested is a repository's paths and commits, as they were in one state of it.
type digested struct {
	root, commit string
	files        int
	*locate.Repository
}

// Repository reads a repository's commits once for each HEAD. Without them its definitions are only ranked less well.
func (s *sources) Repository(name string) *locate.Repository {
	if known, ok := s.repositories[name]; ok {
		return known
	}
	r, imported := s.current.Repository(name)
	if s.repositories[name] = nil; !imported {
		return nil
	}
	kept, _ := s.digested.Load(name)
	d, _ := kept.(*digested)
	if d == nil || d.root != r.Root || d.commit != r.Commit || r.Commit == "" && d.files != r.Files {
		files, err := s.current.Paths(s.ctx)
		var paths []string
		for _, f := range files {
			if f.Repository == name {
				paths = append(paths, f.Path)
			}
		}
		var changes []git.Change
		if r.Root != "" && r.Commit != "" {
			changes, _ = git.Changes(s.ctx, r.Root, locate.Commits) // a partial clone gives some
		}
		if d = (&digested{r.Root, r.Commit, r.Files, locate.NewRepository(paths, changes)}); err == nil && s.ctx.Err() == nil {
			s.digested.Store(name, d)
		}
	}
	s.repositories[name] = d.Repository
	return d.Repository
}

func (s *sources) Troubled(kind string, most int) ([]graph.ID, int) {
	return s.troubled(most, func(k class) bool { return k.worst != impact.Skipped && (kind == "" || k.typ == kind) })
}

func (s *sources) Follow(plan gather.Plan) (*gather.Change, error) {
	r, summary, err := s.reachOf(plan)
	if err != nil {
		return nil, err
	}
	change := &gather.Change{Summary: []string{summary}}
	if s.change = &r; len(r.files) > 0 {
		change.Summary = append(change.Summary, r.filesLine())
	}
	if len(r.affected) == 0 {
		change.Summary = append(change.Summary, r.nothingDepends())
	} else {
		change.Summary = append(change.Summary, r.tellLine(r.reach.OwnersToTell(r.affected)))
	}
	entities, tests := r.apartFromTests()
	if len(tests) > 0 {
		change.Summary = append(change.Summary, "Not listed: "+s.TestSummary(tests)+".")
	}
	change.Beyond = s.CountTypes(entities)
	rank := func(id graph.ID) int { return r.reach.Use(id).Reliance.Rank()<<16 + r.rank(id) }
	for _, id := range s.First(entities, plan.Most, rank) {
		line, reliance := r.line(id, s.Label, fewSteps), r.reach.Use(id).Reliance
		if r.change != nil {
			line = "- " + relianceTitles[reliance] + ": " + strings.TrimPrefix(line, "- ")
		}
		change.Reached = append(change.Reached, gather.Reached{ID: id, Distance: r.reach.Distance(id), Direct: reliance == impact.Direct, Line: line, Sites: r.reach.Sites(id)})
		change.Beyond[s.Type(id)]--
	}
	files := r.listedFiles()
	for _, f := range span(files, 0, plan.Most) {
		change.Files = append(change.Files, r.fileLine(f))
	}
	change.Beyond[fileType] += len(files) - len(change.Files)
	return change, nil
}

// reachOf follows a plan as impact would, and sums up the result in a line.
func (s *sources) reachOf(plan gather.Plan) (r impactResult, summary string, err error) {
	id, depth := plan.Subjects[0], impact.MaxDepth
	if plan.Verb == gather.Reading {
		depth = 1
	}
	if s.Type(id) == graph.KindSchema && plan.Parameter != "" {
		r, err = s.impactOfField(plan.Subjects, plan.Parameter, depth)
		return r, "By a change to the field " + quoted(plan.Parameter) + ": " + md.Count(len(r.affected), "entity") + " may be affected.", err
	}
	narrow := (plan.Verb == gather.Removing || plan.Verb == gather.Renaming) && s.Type(id) != graph.KindBackend
	var reaches []*impact.Reach
	var labels []string
	change := &oneChange{title: string(plan.Verb)}
	for _, subject := range plan.Subjects {
		if labels = append(labels, s.Label(subject)); !narrow {
			reaches = append(reaches, s.AnyChange(subject, graph.Downstream, depth, false))
			continue
		}
		_, uses, err := s.usesOf(subject, plan.Parameter, change)
		if err != nil {
			return r, "", err
		}
		reaches = append(reaches, s.OneChange(subject, uses, depth))
	}
	if r = s.impactOf(id, reaches[0]); len(reaches) > 1 {
		r = s.impactOf(id, s.Union(reaches...))
	}
	if narrow {
		r.change = change
	}
	if err := r.investigate(); err != nil {
		return r, "", err
	}
	subjects := md.List(labels, len(labels))
	switch {
	case s.Type(id) == graph.KindBackend && plan.Verb != gather.Reading:
		r.affected = slices.DeleteFunc(slices.Clone(r.affected), func(id graph.ID) bool { return s.Type(id) == graph.KindTool })
		return r, r.upgradeHint(), nil
	case narrow:
		return r, "By " + change.title + " " + subjects + ". " + r.verdict(), nil
	case plan.Verb == gather.Reading:
		return r, "Direct users of " + subjects + ": " + md.Number(len(r.affected)) + ". impact follows them further.", nil
	}
	return r, "By any change to " + subjects + ": " + md.Count(len(r.affected), "entity") + " may be affected.", nil
}
