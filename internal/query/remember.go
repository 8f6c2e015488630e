package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/text/redact"
)

const (
	// noteSource is the source of the documents that remember writes.
	noteSource = "note"
	// keyWrittenWith names the token that a note was written with, since many people share a client's name.
	keyWrittenWith = "written_with"
)

type callerKey struct{}

// WithCaller names who is asking, as the author of a note that names none.
func WithCaller(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, callerKey{}, name)
}

type remembered struct {
	call     *call
	URN      string   `json:"urn"`
	Title    string   `json:"title"`
	Action   string   `json:"action"` // saved, corrected, unchanged or deleted
	Revision int64    `json:"revision"`
	Notes    []string `json:"notes,omitempty"`
}

// askRemember writes a note with no origin, which no import can take away.
func askRemember(c *call) (result, error) {
	id, err := c.resolve(c.args.text("urn"))
	if err != nil {
		return nil, err
	}
	caller, _ := c.ctx.Value(callerKey{}).(string)
	author, token := cmp.Or(c.args.text("author"), caller, "unknown"), ""
	if who := access.From(c.ctx); who != access.Local {
		token = who.Name
	}
	note := graph.Document{Entity: c.LastingName(id), Source: noteSource,
		Title: md.Line(redact.Text(c.args.text("title"))), Body: redact.Text(c.args.text("body")),
		Properties: graph.NewProperties(map[string]any{"author": author, keyWrittenWith: token, "time": md.Time(time.Now())})}
	if note.Body != c.args.text("body") {
		c.note("what looked like a secret was taken out of it.")
	}
	r := remembered{call: c, URN: c.Entity(id).URN, Title: note.Title, Notes: c.notes}
	var refusal error
	outcomes, err := c.catalog.Update(c.ctx, func(s *catalog.Snapshot) ([]ingest.Import, error) {
		var b graph.Batch
		b, r.Action, refusal = planNote(s.Graph, note, c.args["delete"] == true)
		return []ingest.Import{{Batch: b}}, refusal
	})
	if err != nil {
		return nil, cmp.Or(refusal, err)
	}
	r.Revision = outcomes[0].Revision
	return r, nil
}

// sameWriter reports whether two notes are one person's.
func sameWriter(a, b graph.Document) bool {
	return strings.EqualFold(a.Properties.Get(graph.KeyAuthor), b.Properties.Get(graph.KeyAuthor)) && a.Properties.Get(keyWrittenWith) == b.Properties.Get(keyWrittenWith)
}

// planNote replaces the writer's own note of the same title, under whichever of the
// entity's names it was written. Another person's stays, unless it is the only one and is to be removed.
func planNote(g *graph.Graph, note graph.Document, remove bool) (b graph.Batch, action string, err error) {
	var others []string
	var namesakes []graph.Document
	for _, d := range g.Documents(g.Lookup(note.Entity)) {
		switch {
		case d.Source != noteSource || d.Stamp.Origin != graph.Direct:
		case !strings.EqualFold(d.Title, note.Title):
			others = append(others, quoted(d.Title))
		case sameWriter(*d.Document, note):
			b.Remove.Documents = append(b.Remove.Documents, *d.Document)
		default:
			namesakes = append(namesakes, *d.Document)
		}
	}
	earlier := b.Remove.Documents
	if len(namesakes) > 0 { // a title alone identifies a document that has no ID
		note.SourceID = strings.ToLower(note.Properties.Get(graph.KeyAuthor) + "/" + note.Properties.Get(keyWrittenWith) + "/" + note.Title)
	}
	switch {
	case remove && len(earlier) == 0 && len(namesakes) == 1:
		b.Remove.Documents = namesakes
		return b, "deleted", nil
	case remove && len(earlier) == 0 && len(namesakes) > 1:
		return b, "", fail(Ambiguous, "%d people have a note titled %s; pass the author of the one to delete", len(namesakes), quoted(note.Title))
	case remove && len(earlier) == 0:
		return b, "", fail(NotFound, "%s has no note titled %s. Its notes: %s", md.Code(graph.PlainName(note.Entity)), quoted(note.Title), cmp.Or(md.List(others, 5), "none"))
	case remove:
		return b, "deleted", nil
	case slices.ContainsFunc(earlier, func(d graph.Document) bool { return d.Body == note.Body }):
		return graph.Batch{}, "unchanged", nil
	}
	b.Documents = []graph.Document{note}
	if len(earlier) > 0 {
		return b, "corrected", nil
	}
	return b, "saved", nil
}

func (r remembered) markdown() string {
	head := []string{fmt.Sprintf("# Note %s on %s: %s, at revision %d", quoted(r.Title), md.Code(r.URN), r.Action, r.Revision)}
	if r.Action == "saved" {
		head = append(head, "The same title corrects it, and with delete=true removes it.")
	}
	return r.call.pack(&assemble.Page{Head: head}).Text
}

func (r remembered) body() any { return r }
