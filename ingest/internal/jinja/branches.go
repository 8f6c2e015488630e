package jinja

import (
	"cmp"
	"slices"
)

// Branch is a part of an if or a for, as it is written.
type Branch struct {
	Text string
	In   *Macro // nil in the template itself
}

// visit is what a renderer knows of a branch that it has come to.
type visit struct {
	order int
	in    *Macro
	taken bool
}

// branch reads the rest of a tag, and then up to one of some tags. It keeps the text between them.
func (p *parser) branch(written *Branch, ends ...string) (body []statement, end string) {
	from := p.closeTag().end
	body, end = p.statements(ends...)
	written.Text = p.src[from:p.tokens[p.at-2].start]
	return body, end
}

// choose notes which of two branches is taken, and returns first.
func (r *Renderer) choose(pair *[2]Branch, first bool) bool {
	if r.branches == nil {
		r.branches = map[*Branch]visit{}
	}
	for i := range pair {
		taken := first == (i == 0)
		if was, seen := r.branches[&pair[i]]; pair[i].Text != "" && (!seen || taken && !was.taken) {
			r.branches[&pair[i]] = visit{len(r.branches), r.macro, taken}
		}
	}
	return first
}

// Skipped lists the branches that the renderer came to and never took, in that order.
func (r *Renderer) Skipped() (all []Branch) {
	var skipped []*Branch
	for b, v := range r.branches {
		if !v.taken {
			skipped = append(skipped, b)
		}
	}
	slices.SortFunc(skipped, func(a, b *Branch) int { return cmp.Compare(r.branches[a].order, r.branches[b].order) })
	for _, b := range skipped {
		all = append(all, Branch{b.Text, r.branches[b].in})
	}
	return all
}
