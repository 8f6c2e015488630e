package query

import (
	"context"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
)

var sceneParams = []Param{
	urnParam,
	{Name: "depth", Kind: Integer, Default: 2, most: impact.MaxDepth, least: 1},
	{Name: "direction", Default: "both", Enum: []string{"both", "downstream", "upstream"}},
	{Name: "expand", Kind: List}, // the keys of what to show beyond the depth
	asOfParam,
}

// Read asks the question whose answer has the type T, and returns that answer as JSON
// would carry it, with the graph that it was worked out from.
func Read[T Impact | Assembled | *check.Report](ctx context.Context, e *Engine, args map[string]any) (body T, v describe.View, err error) {
	q := questionOf("impact")
	switch any(body).(type) {
	case Assembled:
		q = questionOf("assemble")
	case *check.Report:
		q = questionOf("check_changes")
	}
	body, err = show(ctx, e, q.Params, args, func(c *call) (T, error) {
		r, err := q.answer(c)
		if v = c.View; err != nil {
			return body, err
		}
		body, ok := r.body().(T)
		if !ok {
			return body, fail(InvalidArgument, "a path is not shown here; leave out to")
		}
		return body, nil
	})
	return body, v, err
}

// Scene is an entity in the graph that questions are answered from, for a page or picture to show.
type Scene struct {
	describe.View
	Subject   graph.ID
	Depth     int
	Direction string // upstream, downstream or both
	Expand    []string
	Notes     []string
	// ReadFile reads a file of an imported repository.
	ReadFile func(graph.Site) ([]byte, error)
}

// Latest returns the graph that questions are answered from.
func (e *Engine) Latest(ctx context.Context) (describe.View, error) {
	return show(ctx, e, nil, nil, func(c *call) (describe.View, error) { return c.View, nil })
}

// Look finds an entity as any question does. It takes urn, depth, direction, expand and as_of.
func (e *Engine) Look(ctx context.Context, args map[string]any) (Scene, error) {
	return show(ctx, e, sceneParams, args, func(c *call) (Scene, error) {
		id, err := c.resolve(c.args.text("urn"))
		if err != nil {
			return Scene{}, err
		}
		c.noteChangedFiles(id)
		return Scene{c.View, id, c.args.integer("depth"), c.args.text("direction"), c.args.list("expand"), c.notes, c.snapshot.ReadFile}, nil
	})
}

// show asks a question with these parameters, and returns what read makes of the call.
func show[T any](ctx context.Context, e *Engine, params []Param, args map[string]any, read func(*call) (T, error)) (shown T, err error) {
	_, err = e.Ask(ctx, Question{Params: params, answer: func(c *call) (result, error) {
		var err error
		shown, err = read(c)
		return nil, err
	}}, args)
	return shown, err
}

// questionOf finds a question by its command or its tool.
func questionOf(name string) Question {
	return Questions[slices.IndexFunc(Questions, func(q Question) bool { return q.Command == name || q.Tool == name })]
}
