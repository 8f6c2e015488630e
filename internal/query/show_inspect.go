package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// Inspection is an answer of assemble_context, with how it came to be.
type Inspection struct {
	assemble.Packed
	Budget int
	// Parts are the text divided at its headings. Their tokens add up to the whole's.
	Parts  []Part
	Ranked []Ranked // the best first
	// Omitted are the texts that did not fit, the most worthy first. LeftOut counts
	// them by kind, together with what was never written out.
	Omitted []Omission
	LeftOut map[string]int
}

// Part is a stretch of an answer.
type Part struct {
	Title, Text string
	Tokens      int
}

// Ranked is an entity that was considered for an answer.
type Ranked struct {
	Card
	Score       float64
	Seed, Shown bool
	Why         string // Markdown
}

// Omission is a text that did not fit, or not whole.
type Omission struct {
	Kind, Text string
	Tokens     int
	Cut        bool
}

// Inspect answers as assemble_context does.
func (e *Engine) Inspect(ctx context.Context, args map[string]any) (*Inspection, error) {
	return show(ctx, e, paramsOf("assemble"), args, func(c *call) (*Inspection, error) {
		r, err := askAssemble(c)
		if err != nil {
			return nil, err
		}
		a := r.(assembled)
		in := &Inspection{Packed: a.Packed, Budget: c.budget(), Parts: c.parts(a.Text)}
		for _, cand := range a.layout.candidates {
			in.Ranked = append(in.Ranked, Ranked{c.card(cand.id), cand.score, cand.seed, a.layout.lines[cand.id].Shown(), a.layout.why(cand)})
		}
		var items []*assemble.Item
		items, in.LeftOut = a.layout.page.LeftOut()
		for _, it := range items {
			in.Omitted = append(in.Omitted, Omission{it.Kind, it.Text, c.tokenizer.Count(it.Text), it.Shown()})
		}
		return in, nil
	})
}

// parts divides an answer at its headings and its foot, which ingested text cannot forge.
// A token never spans a line break and the start of a word after it, so the counts add up.
func (c *call) parts(text string) []Part {
	parts := []Part{{Title: "Summary"}}
	start, end := 0, 0
	for line := range strings.Lines(text) {
		title, opens := strings.CutPrefix(strings.TrimSpace(line), "## ")
		if opens = opens && line[0] == '#'; strings.HasPrefix(line, "Truncated: ") {
			title, opens = "Closing note", true
		}
		if opens {
			parts, start = append(parts, Part{Title: title}), end
		}
		end += len(line)
		parts[len(parts)-1].Text = text[start:end]
	}
	for i := range parts {
		parts[i].Tokens = c.tokenizer.Count(parts[i].Text)
	}
	return parts
}

// why words what gave a candidate its score.
func (a *assembly) why(c *candidate) string {
	switch c.basis {
	case byName:
		if len(a.args.list("seed_urns")) > 0 {
			return "Given as a seed."
		}
		return "The task names it."
	case bySearch:
		return a.whyFound(c)
	case byTrouble:
		return fmt.Sprintf("It has a problem, %s upstream of a seed. Likely causes rank just under the seeds.", md.Count(c.distance, "step"))
	case byPath:
		return "A problem upstream reaches a seed through it."
	case byChange:
		return "The change that the task plans reaches it."
	case byTool:
		return "A tool that fits the task."
	}
	place := md.Count(c.distance, "step") + " " + directionWords[c.direction] + " of a seed"
	if c.direction == graph.Sideways {
		place = md.Count(c.distance, "step") + " from a seed, off its lineage"
	}
	if c.distance == 1 && slices.Contains(a.Owners(c.via), c.id) {
		place = "Owns " + md.Code(a.Entity(c.via).Name)
	} else if c.distance > 1 {
		place += ", through " + md.Code(a.Entity(c.via).Name)
	}
	value := a.intent.value(a.Type(c.id), c.direction, c.distance)
	text := fmt.Sprintf("%s; worth %.2f to the %s intent", place, value, a.args.text("intent"))
	if value-c.score >= 0.005 {
		text += ", less for having rivals in that place"
	}
	return text + "."
}

func (a *assembly) whyFound(c *candidate) string {
	text := "Matches the task"
	switch {
	case c.seed:
		text = "Among the best matches for the task, so a seed"
	case c.hit.Via != "" && a.Lookup(c.hit.Via) != graph.None:
		text = "Next to " + md.Code(a.Entity(a.Lookup(c.hit.Via)).Name) + ", which matches the task"
	}
	for _, reason := range c.hit.reasons() {
		text += "; " + reason
	}
	return text + "."
}
