// Package contract compares two versions of what a caller relies on, an MCP
// server's tools or an API's operations, and judges each difference. What is
// sent may widen and what comes back may narrow; the opposite breaks. The
// comparisons read no file and open no connection, and two spellings of one
// contract give no change.
package contract

import (
	"cmp"
	"slices"
	"strings"
)

// Verdict says what a change does to a caller of the earlier version.
type Verdict uint8

// The verdicts, the mildest first.
const (
	Safe     Verdict = iota
	Unjudged         // it may break, and the two versions do not tell
	Breaks
)

func (v Verdict) String() string { return [...]string{"safe", "unjudged", "breaks"}[v] }

// Side is the part of a call that a change is in.
type Side uint8

// The sides of a call.
const (
	Whole  Side = iota // the tool or operation itself
	Input              // arguments, parameters, a request's body
	Output             // a result, a response
)

// The kinds of change to a tool. Users' allow-lists name them, so they stay as
// they are. A parameter is an input at any depth, and a field is an output.
const (
	ToolRemoved        = "tool-removed"
	ToolRenamed        = "tool-renamed"
	ToolAdded          = "tool-added"
	ToolWrites         = "tool-writes" // it was read-only, or is newly destructive
	HintChanged        = "hint-changed"
	DescriptionChanged = "description-changed"
	TitleChanged       = "title-changed" // which is shown to people, not to a model
	DefaultChanged     = "default-changed"
	OutputAdded        = "output-added"
	OutputRemoved      = "output-removed"

	ParameterRemoved  = "parameter-removed"
	ParameterRenamed  = "parameter-renamed"
	ParameterAdded    = "parameter-added"
	ParameterRequired = "parameter-required" // whether it is new or was optional
	ParameterOptional = "parameter-optional"
	ParameterRetyped  = "parameter-retyped"
	ParameterNarrowed = "parameter-narrowed"
	ParameterWidened  = "parameter-widened"
	ParameterChanged  = "parameter-changed" // in a way that cannot be judged

	FieldRemoved  = "field-removed"
	FieldRenamed  = "field-renamed"
	FieldAdded    = "field-added"
	FieldRequired = "field-required"
	FieldOptional = "field-optional"
	FieldRetyped  = "field-retyped"
	FieldNarrowed = "field-narrowed"
	FieldWidened  = "field-widened"
	FieldChanged  = "field-changed"
)

// Change is one difference between two versions.
type Change struct {
	// Subject is a tool's bare name or an operation's URN: the earlier one, unless it is new.
	Subject string
	Side    Side
	// Path names the parameter or field, as in "edits[].oldText". It is empty
	// if the change is to the subject, or to a whole side.
	Path string
	// NewName is set by a rename: to the new Path, or else to the new Subject.
	NewName string
	Kind    string
	Verdict Verdict
	// Text is one line of Markdown that goes on from the subject, and names the path.
	Text string
	// Was and Now are the whole texts of a changed description, as plain text.
	Was, Now string
}

// String is the text, and the verdict if that is a break.
func (c Change) String() string {
	if c.Verdict == Breaks {
		return c.Text + " (breaking)"
	}
	return c.Text
}

// Parameter returns the top-level argument that a change of the input is in, or "".
func (c Change) Parameter() string {
	if c.Side != Input {
		return ""
	}
	if i := strings.IndexAny(c.Path, ".["); i >= 0 {
		return c.Path[:i]
	}
	return c.Path
}

// sorted orders changes by subject, and each subject's the gravest first.
func sorted(changes []Change) []Change {
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(a.Subject, b.Subject), cmp.Compare(b.Verdict, a.Verdict), cmp.Compare(a.Side, b.Side),
			strings.Compare(a.Path, b.Path), strings.Compare(a.Text, b.Text))
	})
	return slices.Compact(changes)
}
