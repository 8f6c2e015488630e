package sqlparse

import (
	"cmp"
	"slices"
	"strings"
)

// A node is a step on the way from the tables to the result. Steps are shared,
// never copied, so a CTE costs the same however often it is used.
type node struct {
	kind   nodeKind
	inputs []*node
	source Source    // of a leaf
	text   string    // the expression that computes, or the reason for a doubt
	role   Transform // of a condition; empty if it only gathers others

	dataType string    // of a column, if it is known
	fields   *relation // of a struct, or of the structs in an array, if any are known
	row      bool      // it is a whole row of a table

	unnamed bool  // the database chooses its name
	fatal   bool  // of a doubt: the database would refuse the query
	starred bool  // a star gives it
	named   bool  // the query names it
	visit   int   // the last walk that came by
	under   int   // the last walk that came by under an EXISTS
	roles   uint8 // the roles in which the walk for conditions came by
}

type nodeKind uint8

const (
	leaf      nodeKind = iota // a column of a table
	merged                    // any one of its inputs, unchanged
	computed                  // a function of its inputs
	doubtful                  // its inputs, and perhaps more
	condition                 // what decides on rows
	existence                 // EXISTS: a value made of what decides on rows
)

func doubt(reason string, inputs ...*node) *node {
	return &node{kind: doubtful, text: reason, inputs: inputs}
}

// refusal is a doubt for which the database would refuse the query.
func refusal(reason string, inputs ...*node) *node {
	return &node{kind: doubtful, text: reason, inputs: inputs, fatal: true}
}

func decide(role Transform, inputs ...*node) *node {
	return &node{kind: condition, role: role, inputs: inputs}
}

func (r *resolver) lineage(result *relation) *Lineage {
	l := &Lineage{Missing: r.missingColumns(), Ungrouped: r.ungrouped}
	for _, use := range r.reads {
		l.Reads = append(l.Reads, use.Name)
	}
	for _, use := range r.named {
		l.Named = append(l.Named, use.Source)
	}
	l.uses = slices.Concat(l.Named, r.expanded)
	l.Columns = slices.Grow(l.Columns, len(result.columns))
	used := make(map[Source]bool, len(result.columns))
	for _, c := range result.columns {
		out := r.output(c.name, c.node)
		out.Unnamed = r.unnamed[c.key]
		for _, in := range out.Inputs {
			used[in.Source] = true
		}
		l.Columns, l.Unknown = append(l.Columns, out), cmp.Or(l.Unknown, out.Unknown)
	}
	if rest := result.rest; rest != nil {
		l.Open, l.Unknown = true, cmp.Or(l.Unknown, rest.reason)
		l.beyond = func(name string) Output {
			r.steps = 0
			return r.output(name, rest.column(name))
		}
	}
	r.conditions(l, decide("", append(result.nodes(), result.rows)...), used)
	return l
}

// output walks from a column of the result to the tables.
func (r *resolver) output(name string, start *node) Output {
	out := Output{Name: name}
	index := map[Source]int{}
	// walk visits what start reaches. With no expression it stops at the
	// nodes that compute, and returns them.
	walk := func(start *node, expression *string) (steps []*node) {
		type stop struct {
			*node
			inExists bool // so conditions are inputs too
		}
		for stack := []stop{{start, false}}; len(stack) > 0; {
			n := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; n.under == r.visit || !n.inExists && (n.visit == r.visit || n.kind == condition) {
				continue
			}
			if n.visit = r.visit; n.inExists {
				n.under = r.visit
			}
			switch {
			case n.kind == computed && expression == nil:
				steps = append(steps, n.node)
				continue
			case n.kind == doubtful:
				out.Unknown = cmp.Or(out.Unknown, n.text)
			case n.kind == leaf:
				in := Input{Source: n.source, Transform: Renamed}
				if expression != nil {
					in.Transform, in.Expression = Computed, *expression
				} else if strings.EqualFold(name, in.Column) {
					in.Transform = Copied
				}
				if i, ok := index[n.source]; ok {
					out.Inputs[i] = in
				} else {
					index[n.source], out.Inputs = len(out.Inputs), append(out.Inputs, in)
				}
			}
			r.spend(len(n.inputs))
			for i := len(n.inputs) - 1; i >= 0; i-- {
				stack = append(stack, stop{n.inputs[i], n.inExists || n.kind == existence})
			}
		}
		return steps
	}
	r.visit++
	steps := walk(start, nil)
	r.visit++
	for _, step := range steps {
		expression := r.display(step.text)
		walk(step, &expression)
	}
	return out
}

// display puts an expression on one line, without its comments.
func (r *resolver) display(text string) string {
	var b strings.Builder
	l, end := newLexer(text, r.dialect), 0
	for t := l.next(); t.kind != tokEnd && b.Len() <= 4*MaxExpression; t = l.next() {
		if t.pos > end {
			b.WriteByte(' ')
		}
		b.WriteString(text[t.pos:t.end])
		end = t.end
	}
	return abridge(b.String(), MaxExpression)
}

var roleBits = map[Transform]uint8{"": 1, Filter: 2, Join: 4, Group: 8}

// conditions finds the columns that are reached through a condition and are not used otherwise.
func (r *resolver) conditions(l *Lineage, start *node, used map[Source]bool) {
	type step struct {
		*node
		as Transform
	}
	r.visit++
	for queue := []step{{start, ""}}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if s.kind == doubtful {
			l.Unknown = cmp.Or(l.Unknown, s.text)
			l.Fails = l.Fails || s.fatal && s.text == l.Unknown
		}
		if s.kind == leaf && s.as != "" && !used[s.source] {
			used[s.source] = true
			l.Conditions = append(l.Conditions, Input{Source: s.source, Transform: s.as})
		}
		as := cmp.Or(s.role, s.as)
		bit := roleBits[as]
		for _, in := range s.inputs {
			if in.visit != r.visit {
				in.visit, in.roles = r.visit, 0
			}
			if in.roles&bit == 0 {
				in.roles |= bit
				queue = append(queue, step{in, as})
			}
		}
	}
}
