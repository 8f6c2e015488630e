package query

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble/gather"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

const maxSeeds = 50

const (
	// A change is recent if it is among so many revisions and within so long of the latest.
	recentRevisions = 1000
	recentTime      = 14 * day
	// bulkLoad is the size past which a revision that only adds is a first import, and no suspect.
	bulkLoad = 2000
)

// Callable says which tools this process can run: those whose URN starts with
// one of the prefixes, and that are allowed.
type Callable func() (prefixes []string, allowed func(urn string) bool)

// WithTools returns an engine whose assembled answers offer callable tools.
func (e *Engine) WithTools(callable Callable) *Engine {
	with := *e
	with.callable = callable
	return &with
}

// Assembled is the answer of assemble_context.
type Assembled struct {
	Text      string       `json:"text"`
	Tokens    int          `json:"tokens"`
	Truncated bool         `json:"truncated"`
	Entities  []Scored     `json:"entities"`
	Gaps      []impact.Gap `json:"gaps"`
	Notes     []string     `json:"notes,omitempty"`

	// Layout and Budget show how the text came to be.
	Layout *gather.Layout `json:"-"`
	Budget int            `json:"-"`
}

// Scored is an entity in an assembled text.
type Scored struct {
	describe.Ref
	Score float64      `json:"score"`
	Sites []graph.Site `json:"sites"`
}

func (a Assembled) markdown() string { return a.Text }

func (a Assembled) body() any { return a }

// sources gives a gathering what a call can find out.
type sources struct {
	*call
	change *impactResult // once one has been followed
}

func askAssemble(c *call) (result, error) {
	task := gather.Task{Query: c.args.text("query"), Intent: c.args.text("intent"), Depth: c.args.integer("depth"), Budget: c.budget(), Callable: c.callable}
	refs := c.args.list("seed_urns")
	if len(refs) > maxSeeds {
		return nil, fail(InvalidArgument, "seed_urns has %d entities, and the limit is %d", len(refs), maxSeeds)
	}
	for _, ref := range refs {
		id, err := c.resolve(ref)
		if err != nil {
			return nil, err
		}
		task.Seeds = append(task.Seeds, id)
	}
	s := &sources{call: c}
	found, err := gather.Find(c.Graph, s, task)
	if err != nil {
		return nil, err
	}
	c.notes = append(c.notes, found.Notes...)
	c.noteChangedFiles(found.Seeds...)
	gaps, err := s.gaps(found)
	if err = cmp.Or(err, s.noteMentions(found)); err != nil {
		return nil, err
	}
	a := Assembled{Gaps: c.allGaps(gaps), Entities: []Scored{}, Notes: c.notes, Budget: c.budget()}
	lines := make([]graph.Gap, len(a.Gaps))
	for i, g := range a.Gaps {
		lines[i] = graph.Gap{Code: g.Code, Message: gapText(g)}
	}
	a.Layout = found.Lay(s, lines)
	packed := c.pack(a.Layout.Page)
	a.Text, a.Tokens, a.Truncated = packed.Text, packed.Tokens, packed.Truncated
	for _, r := range a.Layout.Ranked() {
		if r.Shown {
			a.Entities = append(a.Entities, Scored{c.RefTo(r.ID), math.Round(r.Score*1e6) / 1e6, listed(r.Sites)})
		}
	}
	return a, nil
}

// gaps finds what was not read that bears on a task.
func (s *sources) gaps(found *gather.Context) (gaps []impact.Gap, err error) {
	about := found.Seeds
	switch {
	case len(about) == 0:
		return nil, nil
	case s.change != nil:
		return s.change.gaps, nil
	case found.Upstream != nil:
		if about = found.Upstream; !found.Troubled {
			gaps = append(s.NoRuns(about), s.Undescribed(about)...)
		}
	case s.args.text("intent") == "build" && s.IsData(about[0]):
		gaps = impact.NoBI(s.Graph)
	}
	recorded, err := s.Touching(s.ctx, s.current, s.searched, about)
	return append(gaps, impact.Summarize(slices.DeleteFunc(recorded, func(g graph.Gap) bool { return g.Code == graph.GapColumnLineage }))...), err
}

// noteMentions counts the files that have a name which the graph lacks, or the name of what is to be changed.
func (s *sources) noteMentions(found *gather.Context) (err error) {
	var files []impact.File
	name := quoted(found.Unknown)
	if found.Unknown != "" {
		files, err = impact.Search(s.ctx, s.current, []string{impact.LastName(found.Unknown)}, nil)
	} else if s.change == nil && len(found.Seeds) > 0 && s.args.text("intent") == "build" {
		name = s.Label(found.Seeds[0])
		files, err = impact.Mentions(s.ctx, s.current, s.Graph, found.Seeds[0])
	}
	if len(files) > 0 {
		s.note("the name %s is in %s; impact lists them.", name, md.Count(len(files), "file"))
	}
	return err
}

func (s *sources) Search(q search.Query) (search.Results, error) {
	if len(q.Types) > 0 { // the search for seeds has noted all that is unusual
		return s.catalog.SearchIn(s.ctx, s.current, q)
	}
	results, _, err := s.find(q)
	return results, err
}

func (s *sources) Passages(text string, urns []string) ([]search.Passage, error) {
	return s.catalog.PassagesIn(s.ctx, s.current, text, urns)
}

func (s *sources) Recent(reach *graph.Reach) (events []gather.Event, _ error) {
	var changes []change
	const unread = "recent changes could not be read, so none is offered as a cause."
	if _, stale := s.catalog.Stale(); stale { // and the database may never answer
		s.note(unread)
		return nil, nil
	}
	err := s.history(func(tx *store.Tx) error {
		revisions, err := tx.Revisions(max(tx.Oldest(), s.Revision()-recentRevisions)+1, s.Revision())
		if err != nil || len(revisions) == 0 {
			return err
		}
		earliest := revisions[len(revisions)-1].Time.Add(-recentTime)
		first := revisions[0] // the files of one import share a time
		revisions = slices.DeleteFunc(revisions, func(r store.Revision) bool {
			return r.Time.Before(earliest) || r.Removed == 0 && (r.Added > bulkLoad || first.Revision == 1 && r.Time.Equal(first.Time))
		})
		changes, err = s.changesIn(tx, revisions, reach)
		return err
	})
	if errors.Is(err, store.ErrUnavailable) {
		s.note(unread)
		return nil, nil
	}
	for _, c := range changes {
		if c.Kind <= history.Addition && (c.Edge == nil || s.Leads(c.Edge.Type) != graph.Sideways) {
			events = append(events, gather.Event{URN: c.URN, Breaking: c.Kind <= history.Logic, Line: md.Time(c.Time) + " " + s.changeLine(c), Diff: diffText(c)})
		}
	}
	return events, err
}

func (s *sources) Follow(id graph.ID, verb string, most int) (_ *gather.Change, err error) {
	var r impactResult
	change := &gather.Change{}
	if verb == "" {
		r = s.impactOf(id, s.AnyChange(id, graph.Downstream, impact.MaxDepth, false))
		r.affected = slices.DeleteFunc(slices.Clone(r.affected), func(id graph.ID) bool { return s.Type(id) == graph.KindTool })
		change.Summary, err = []string{r.upgradeHint()}, r.investigate()
	} else if r, err = s.impactOfChange(id, verb, "", impact.MaxDepth); err == nil {
		change.Summary = []string{"By " + r.change.title + " " + s.Label(id) + ". " + r.verdict()}
	}
	if err != nil {
		return nil, err
	}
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
	for _, id := range s.First(entities, most, r.rank) {
		line := r.line(id, s.Label, fewSteps)
		if verb != "" {
			line = "- " + relianceTitles[r.reach.Use(id).Reliance] + ": " + strings.TrimPrefix(line, "- ")
		}
		change.Reached = append(change.Reached, gather.Reached{ID: id, Distance: r.reach.Distance(id), Line: line, Sites: r.reach.Sites(id)})
		change.Beyond[s.Type(id)]--
	}
	files := r.listedFiles()
	for _, f := range span(files, 0, most) {
		change.Files = append(change.Files, r.fileLine(f))
	}
	change.Beyond[fileType] += len(files) - len(change.Files)
	return change, nil
}
