// Package graphquery runs the small JSON language of query_graph on a graph,
// through cayley's path engine.
//
// A query is a list of steps. Each turns the set of entities so far, at first
// all of them, into the next.
package graphquery

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Limits on a query.
const (
	maxSteps   = 100 // in all, nested ones included
	maxNesting = 8
	maxDepth   = 10_000
)

const example = `[{"type":"table"},{"has":{"tags":"pii"}},{"lacks":"owner"}]`

// operations are in the order in which the keys of one object are applied.
var operations = []string{"start", "out", "in", "follow", "type", "has", "lacks", "intersect", "except", "union", "count"}

// Query is a parsed list of steps.
type Query struct {
	steps []step
	// Count is set if only the number of entities is wanted.
	Count bool
}

type step struct {
	number int // of its object in the list, from 1
	op     string
	key    string   // of has and lacks; of follow, the way: out, in, downstream or upstream
	words  []string // names, types or values; none means any
	depth  int
	sub    []step
}

// Parse reads a query.
func Parse(text string) (Query, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return Query{}, fmt.Errorf("steps is not JSON (%w); an example is %s", err, example)
	}
	var p parser
	steps, err := p.list(gjson.Parse(text), 0)
	if err != nil {
		return Query{}, err
	}
	q := Query{steps: steps}
	if q.Count = steps[len(steps)-1].op == "count"; q.Count {
		q.steps = steps[:len(steps)-1]
	}
	return q, nil
}

type parser struct{ steps int }

func (p *parser) list(value gjson.Result, nesting int) (steps []step, err error) {
	if nesting > maxNesting {
		return nil, fmt.Errorf("lists of steps nest more than %d deep", maxNesting)
	}
	objects := value.Array()
	for i, object := range objects {
		if object.Str == "count" {
			object = gjson.Parse(`{"count":true}`)
		}
		parsed, err := p.object(object, nesting)
		if err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
		if n := len(parsed); n > 0 && parsed[n-1].op == "count" && (nesting > 0 || i < len(objects)-1) {
			return nil, fmt.Errorf("step %d: count can only be the very last step", i+1)
		}
		for _, s := range parsed {
			s.number = i + 1
			steps = append(steps, s)
		}
	}
	if len(steps) == 0 {
		return nil, errors.New("there are no steps; an example is " + example)
	}
	return steps, nil
}

func (p *parser) object(object gjson.Result, nesting int) (steps []step, err error) {
	if !object.IsObject() {
		return nil, errors.New("each step must be an object, as in " + example)
	}
	members := object.Map()
	if len(object.Get("@keys").Array()) > len(members) {
		return nil, errors.New("it has one key twice; give each a step of its own")
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if !slices.Contains(operations, key) && (key != "depth" || !members["follow"].Exists()) {
			return nil, fmt.Errorf("%.40q is not a step; the steps are %s, as in %s", key, strings.Join(operations, ", "), example)
		}
	}
	for _, op := range operations {
		value, ok := members[op]
		if !ok || op == "count" && value.Type == gjson.False {
			continue
		}
		s := step{op: op}
		switch op {
		case "intersect", "except", "union":
			s.sub, err = p.list(value, nesting+1)
		case "follow":
			s, err = follow(value, members["depth"])
		case "has", "lacks":
			var conditions []step
			conditions, err = having(op, value)
			if err == nil {
				steps, s = append(steps, conditions[1:]...), conditions[0]
			}
		case "count":
		default:
			s.words, err = words(value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", op, err)
		}
		steps = append(steps, s)
	}
	if p.steps += len(steps); p.steps > maxSteps {
		return nil, fmt.Errorf("a query may have %d steps at most", maxSteps)
	}
	return steps, nil
}

// words reads a value or a list of them. "*" means any, and gives none.
func words(value gjson.Result) (all []string, err error) {
	for _, item := range value.Array() {
		switch {
		case item.Str == "*":
			return nil, nil
		case item.Type == gjson.JSON:
			return nil, errors.New("it takes a value or a list of values")
		case item.Type == gjson.String:
			all = append(all, item.Str)
		default:
			all = append(all, item.Raw)
		}
	}
	if all == nil {
		return nil, errors.New(`it takes a value, a list of values, or "*" for any`)
	}
	return all, nil
}

func follow(value, depth gjson.Result) (s step, err error) {
	s = step{op: "follow", key: value.Str, depth: maxDepth}
	if depth.Exists() {
		if s.depth = int(min(depth.Int(), maxDepth)); s.depth < 1 {
			return s, errors.New("depth must be a number from 1")
		}
	}
	if s.key == "downstream" || s.key == "upstream" {
		return s, nil
	}
	for _, way := range []string{"out", "in"} {
		if types := value.Get(way); types.Exists() && len(value.Map()) == 1 {
			s.key = way
			s.words, err = words(types)
			return s, err
		}
	}
	return s, errors.New(`it takes "downstream", "upstream", {"out":TYPES} or {"in":TYPES}`)
}

func having(op string, value gjson.Result) (steps []step, err error) {
	if value.Type == gjson.String {
		return []step{{op: op, key: value.Str}}, nil
	}
	if value.IsObject() {
		value.ForEach(func(key, values gjson.Result) bool {
			s := step{op: op, key: key.Str}
			s.words, err = words(values)
			steps = append(steps, s)
			return err == nil
		})
	}
	if steps == nil {
		err = errors.New(`it takes a key, such as "owner", or keys with values, such as {"tags":"pii"}`)
	}
	return steps, err
}
