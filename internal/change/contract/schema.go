package contract

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/backend/toolschema"
)

// The limits on one comparison of schemas, whose references can multiply.
const (
	maxSteps = 200_000
	maxPaths = 12 // by which one difference is told
)

// schemas compares the JSON Schemas of a tool's arguments, or of its result.
func schemas(side Side, was, now []byte) (changes []Change) {
	if bytes.Equal(was, now) {
		return nil
	}
	parse := func(text []byte) *toolschema.Schema {
		s := toolschema.Parse(string(text))
		if len(s.Types) == 0 { // MCP allows nothing else
			s.Types = []string{"object"}
		}
		return s
	}
	whole, part := "input", "parameter "
	if side == Output {
		whole, part = "output", "output field "
	}
	c := comparer{side: side}
	for _, d := range c.all(parse(was), parse(now)) {
		changes = append(changes, d.judged(side, whole, part))
	}
	return changes
}

// comparer compares each pair of schemas once, which also ends a circle of references.
type comparer struct {
	side Side
	// oneWay leaves out the members that are marked as travelling only the other way.
	oneWay bool
	known  map[[2]*toolschema.Schema][]difference
	steps  int
}

// anything stands for a schema that is absent.
var anything = &toolschema.Schema{}

func (c *comparer) all(was, now *toolschema.Schema) []difference {
	c.known = map[[2]*toolschema.Schema][]difference{}
	differences := c.values(was, now)
	if c.steps > maxSteps {
		differences = append(differences, one(changed, "is too intricate to be compared in full")...)
	}
	return differences
}

func (c *comparer) values(was, now *toolschema.Schema) []difference {
	was, now = cmp.Or(was, anything), cmp.Or(now, anything)
	pair := [2]*toolschema.Schema{was, now}
	differences, seen := c.known[pair]
	if c.steps++; seen || was == now || c.steps > maxSteps {
		return differences
	}
	c.known[pair] = nil
	differences = append(c.unions(c.formsOf(was), c.formsOf(now)), c.discriminators(was.Discriminator, now.Discriminator)...)
	if a, b := description(was), description(now); !sameWords(a, b) {
		differences = append(differences, difference{how: described, words: "has its description " + happened(a, b), was: a, now: b})
	}
	if a, b := canonical(defaultOf(was)), canonical(defaultOf(now)); a != b && c.side == Input {
		differences = append(differences, one(defaulted, "has its default "+transition(a, b))...)
	}
	c.known[pair] = shortest(differences)
	return c.known[pair]
}

// shortest keeps the first few paths to each difference.
func shortest(differences []difference) (kept []difference) {
	slices.SortStableFunc(differences, func(a, b difference) int { return cmp.Compare(len(a.path), len(b.path)) })
	paths := map[*difference]int{}
	for _, d := range differences {
		if d.origin == nil {
			d.origin = new(d)
		}
		if paths[d.origin]++; paths[d.origin] <= maxPaths {
			kept = append(kept, d)
		}
	}
	return kept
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
