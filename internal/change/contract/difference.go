package contract

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/md"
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
	origin        *difference // as first found, for all the paths that lead to it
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

// judged makes a change of a difference, given what to call the whole value and a part of it.
func (d difference) judged(side Side, whole, part string) Change {
	c := Change{Side: side, Path: strings.TrimPrefix(d.path, "."), NewName: strings.TrimPrefix(d.newPath, "."),
		Kind: d.how.kind(side), Verdict: d.how.verdict(side), Was: d.was, Now: d.now}
	if c.Text = whole + " " + d.words; c.Path != "" {
		c.Text = part + md.Code(md.Clip(c.Path, 200)) + " " + d.words
	}
	return c
}

func rename(from, to string) difference {
	return difference{how: renamed, path: "." + from, newPath: "." + to, words: "removed and " + show(to) + " added in its place, so probably renamed"}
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
