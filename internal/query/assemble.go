package query

import (
	"cmp"
	"math"
	"slices"

	"github.com/sextant/sextant/assemble/gather"
	"github.com/sextant/sextant/assemble/gather/locate"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

const maxSeeds = 50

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

func askAssemble(c *call) (result, error) {
	task := gather.Task{Query: c.args.text("query"), Intent: c.args.text("intent"), Change: c.args.text("change"), Depth: c.args.integer("depth"), Budget: c.budget(), Callable: c.callable}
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
	s := &sources{call: c, repositories: map[string]*locate.Repository{}}
	found, err := gather.Find(c.ctx, c.Graph, s, task)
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
	case len(about) == 0 && found.Whole:
		return slices.DeleteFunc(s.WholeGaps(), func(g impact.Gap) bool { return g.Code != graph.GapNoRuns }), nil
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
	if s.Type(found.Seeds[0]) == graph.KindAlert { // no unread file bears on what to do about it
		return gaps, nil
	}
	recorded, err := s.Touching(s.ctx, s.current, s.searched, about)
	return append(gaps, impact.Summarize(slices.DeleteFunc(recorded, func(g graph.Gap) bool { return g.Code == graph.GapColumnLineage }))...), err
}

// noteMentions counts the files that have the name of what is to be built on.
func (s *sources) noteMentions(found *gather.Context) error {
	if s.change != nil || len(found.Seeds) == 0 || s.args.text("intent") != "build" {
		return nil
	}
	files, err := impact.Mentions(s.ctx, s.current, s.Graph, found.Seeds[0])
	if len(files) > 0 {
		s.note("the name %s is in %s; impact lists them.", s.Label(found.Seeds[0]), md.Count(len(files), "file"))
	}
	return err
}
