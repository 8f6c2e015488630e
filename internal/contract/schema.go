package contract

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/md"
	"github.com/sextant/sextant/internal/toolschema"
)

// The limits on one comparison of schemas, whose references can multiply.
const (
	maxSteps       = 200_000
	maxDifferences = 500
)

// how is a way in which schemas differ. It is the second word of a kind.
type how string

const (
	removed   how = "removed"
	renamed   how = "renamed"
	added     how = "added"
	demanded  how = "demanded" // added, and required
	required  how = "required"
	optional  how = "optional"
	retyped   how = "retyped"
	narrowed  how = "narrowed"
	widened   how = "widened"
	opened    how = "opened" // an object may now have other members
	changed   how = "changed"
	described how = "described"
	defaulted how = "defaulted"
)

// verdict judges a difference by the direction in which values travel.
func (h how) verdict(side Side) Verdict {
	switch h {
	case removed, renamed, retyped:
		return Breaks
	case demanded, required, narrowed:
		if side == Input {
			return Breaks
		}
	case optional, widened:
		if side == Output {
			return Breaks
		}
	case changed:
		return Unjudged
	}
	return Safe
}

func (h how) kind(side Side) string {
	switch {
	case h == described:
		return DescriptionChanged
	case h == defaulted:
		return DefaultChanged
	case h == opened:
		h = widened
	case h == demanded && side == Input:
		h = required
	case h == demanded:
		h = added
	}
	if side == Input {
		return "parameter-" + string(h)
	}
	return "field-" + string(h)
}

// difference is a change below some schema, before it is judged.
type difference struct {
	how           how
	path, newPath string // each step opens with "." or "["
	words         string // go on from the name of what changed
	was, now      string
}

func one(h how, words string) []difference { return []difference{{how: h, words: words}} }

// below returns differences as seen from one step further out.
func below(step string, differences []difference) []difference {
	moved := slices.Clone(differences)
	for i := range moved {
		if moved[i].path = step + moved[i].path; moved[i].newPath != "" {
			moved[i].newPath = step + moved[i].newPath
		}
	}
	return moved
}

// schemas compares the JSON Schemas of a tool's arguments, or of its result.
func schemas(side Side, was, now []byte) (changes []Change) {
	if bytes.Equal(was, now) {
		return nil
	}
	parse := func(text []byte) *toolschema.Schema {
		s := *toolschema.Parse(string(text))
		if len(s.Types) == 0 { // MCP allows nothing else
			s.Types = []string{"object"}
		}
		return &s
	}
	c := comparer{side: side, known: map[[2]*toolschema.Schema][]difference{}}
	differences := c.values(parse(was), parse(now))
	if c.steps > maxSteps {
		differences = append(differences, one(changed, "is too intricate to be compared in full")...)
	}
	for _, d := range differences {
		changes = append(changes, d.judged(side))
	}
	return changes
}

func (d difference) judged(side Side) Change {
	c := Change{Side: side, Path: strings.TrimPrefix(d.path, "."), NewName: strings.TrimPrefix(d.newPath, "."),
		Kind: d.how.kind(side), Verdict: d.how.verdict(side), Was: d.was, Now: d.now}
	name := map[Side]string{Input: "input", Output: "output"}[side]
	if c.Path != "" {
		name = map[Side]string{Input: "parameter ", Output: "output field "}[side] + md.Code(md.Clip(c.Path, 200))
	}
	c.Text = name + " " + d.words
	return c
}

// comparer compares each pair of schemas once, which also ends a circle of references.
type comparer struct {
	side  Side
	known map[[2]*toolschema.Schema][]difference
	steps int
}

// anything stands for a schema that is absent.
var anything = &toolschema.Schema{}

func (c *comparer) values(was, now *toolschema.Schema) []difference {
	was, now = cmp.Or(was, anything), cmp.Or(now, anything)
	pair := [2]*toolschema.Schema{was, now}
	differences, seen := c.known[pair]
	if c.steps++; seen || was == now || c.steps > maxSteps {
		return differences
	}
	c.known[pair] = nil
	differences = c.unions(c.formsOf(was), c.formsOf(now))
	if a, b := description(was), description(now); !sameWords(a, b) {
		differences = append(differences, difference{how: described, words: "has its description " + happened(a, b), was: a, now: b})
	}
	if a, b := canonical(defaultOf(was)), canonical(defaultOf(now)); a != b && c.side == Input {
		differences = append(differences, one(defaulted, "has its default "+transition(a, b))...)
	}
	if len(differences) > maxDifferences {
		slices.SortStableFunc(differences, func(a, b difference) int { return cmp.Compare(b.how.verdict(c.side), a.how.verdict(c.side)) })
		differences, c.steps = differences[:maxDifferences], maxSteps+1
	}
	c.known[pair] = differences
	return differences
}

// description is a schema's own, or else those of its branches: generators put it in either place.
func description(s *toolschema.Schema) string {
	if s.Description != "" {
		return s.Description
	}
	var texts []string
	for _, b := range s.Branches() {
		texts = append(texts, b.Description)
	}
	slices.Sort(texts)
	return strings.TrimSpace(strings.Join(slices.Compact(texts), "\n"))
}

func defaultOf(s *toolschema.Schema) string {
	value := s.Default
	for _, b := range s.Branches() {
		value = cmp.Or(value, b.Default)
	}
	return value
}

func transition(was, now string) string {
	switch {
	case was == "":
		return "set to " + show(now)
	case now == "":
		return "removed, which was " + show(was)
	}
	return "changed from " + show(was) + " to " + show(now)
}

func show(value string) string { return md.Code(md.Brief(value, 120)) }
