// Package query answers each of Sextant's questions, once. MCP tools, REST
// routes and commands are all made from the table [Questions], and differ only
// in how they render an [Answer].
package query

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// Engine answers questions about one catalog. It is safe for concurrent use.
type Engine struct {
	catalog   *catalog.Catalog
	tokenizer *assemble.Tokenizer
	callable  Callable // nil: every backend's tools
	policy    check.Policy
	digests   *digests
	survey    *survey
	read      *atomic.Pointer[readCounts]
	digested  *sync.Map // by a repository's name, its *digested
}

// New returns an engine.
func New(c *catalog.Catalog, t *assemble.Tokenizer) *Engine {
	return &Engine{catalog: c, tokenizer: t, digests: new(digests), survey: new(survey), read: new(atomic.Pointer[readCounts]), digested: new(sync.Map)}
}

// Tokenizer returns what it counts tokens with, which is costly to load twice.
func (e *Engine) Tokenizer() *assemble.Tokenizer { return e.tokenizer }

// Warm does now the loading that would otherwise slow the first answer.
func (e *Engine) Warm() { e.tokenizer.Count("warm") }

// Answer is the result of a question. As JSON it is complete; as Markdown it
// keeps to the token budget.
type Answer interface {
	Markdown() string
	json.Marshaler
}

// The codes of an [Error].
const (
	InvalidArgument = "invalid_argument"
	NotFound        = "not_found"
	Ambiguous       = "ambiguous"
)

// Error is a failure that the asker can mend.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

func fail(code, format string, args ...any) error { return &Error{code, fmt.Sprintf(format, args...)} }

// Ask answers a question. It accepts arguments as loosely typed as clients send them.
func (e *Engine) Ask(ctx context.Context, q Question, args map[string]any) (Answer, error) {
	c := &call{Engine: e, ctx: ctx}
	var err error
	if c.args, c.notes, err = coerce(q.Params, args); err != nil {
		return nil, err
	}
	if c.current, err = e.catalog.Current(ctx); err != nil {
		return nil, err
	}
	if c.snapshot = c.current; q.Writes {
		c.snapshot = c.current.Stored()
	} else if checkout, imported := c.current.Checkout(); checkout.Name != "" && !imported {
		c.unimported = []impact.Gap{impact.NotImported(checkout.Name)}
		c.note("%s", c.unimported[0].Message)
	}
	if since, stale := e.catalog.Stale(); stale && !q.Writes {
		c.note("this may be stale: this server has not kept up with its database since %s.", md.Time(since))
	}
	c.view = viewOf(c.snapshot.Graph)
	if err := c.travel(); err != nil {
		return nil, err
	}
	c.respellTypes()
	r, err := q.answer(c)
	if err != nil {
		return nil, c.withinBudget(err)
	}
	return answer{r}, nil
}

// call is one asking of a question, against one revision.
type call struct {
	*Engine
	view
	ctx        context.Context
	current    *catalog.Snapshot // with the asking checkout as it is on disk
	snapshot   *catalog.Snapshot // what is asked about, which as_of makes an earlier one
	unimported []impact.Gap      // of a question from a repository that was never imported
	home       *string           // the repository that sites need not name, once that is worked out
	args       arguments
	skimPast   int      // if set, a revision that only adds more facts than this is counted, and not read
	asOf       string   // says which revision is shown, if one was asked for
	notes      []string // what the asker should know about how the answer was made
}

func (c *call) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

func (c *call) budget() int { return cmp.Or(c.args.integer("token_budget"), defaultBudget) }

// withinBudget cuts an error that long names have made longer than the budget.
func (c *call) withinBudget(err error) error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	if e.Code == NotFound && len(c.unimported) > 0 {
		e = &Error{e.Code, e.Message + "\n" + c.unimported[0].Message}
	}
	message := e.Message
	for size := len(message); len(message) > c.budget() && c.tokenizer.Count(message) > c.budget(); {
		size = size * 9 / 10
		message = md.Clip(e.Message, size)
	}
	return &Error{e.Code, message}
}

// mostBytes is likewise more text than the budget can hold of lines that name entities.
func (c *call) mostBytes() int { return c.budget() * 11 / 2 }

// pack renders a page, with the call's notes after its head.
func (c *call) pack(p *assemble.Page) assemble.Packed {
	if c.asOf != "" {
		p.Head = append(p.Head, c.asOf)
	}
	for _, note := range c.notes {
		p.Head = append(p.Head, "Note: "+note)
	}
	return c.tokenizer.Pack(p, c.budget())
}

// result is what a question found, which can be rendered either way.
type result interface {
	markdown() string
	body() any
}

type answer struct{ result result }

func (a answer) Markdown() string { return a.result.markdown() }

func (a answer) MarshalJSON() ([]byte, error) { return json.Marshal(a.result.body()) }

// view is the graph that a question is answered from.
type view struct{ describe.View }

func viewOf(g *graph.Graph) view { return view{describe.Of(g)} }

// listed makes an empty list appear in JSON as [], and not as null.
func listed[T any](items []T) []T { return append([]T{}, items...) }

func (c *call) mostLines() int { return assemble.MostLines(c.budget()) }
