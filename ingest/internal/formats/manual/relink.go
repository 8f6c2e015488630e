package manual

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// reference is a name whose meaning depends on what else is in the graph.
type reference struct {
	Text    string `json:"text"`
	Owner   bool   `json:"owner,omitempty"`
	Subject bool   `json:"subject,omitempty"` // the file describes it
	URN     string `json:"urn"`               // what it last meant
}

// blank, and a reference's index, stand in a draft for its URN. No name has a control character.
const blank = "\x01"

// refer returns what stands for a reference in the draft.
func (b *builder) refer(r reference, line int) string {
	if _, seen := b.indexes[r]; !seen {
		b.indexes[r] = len(b.references)
		b.references, b.lines = append(b.references, r), append(b.lines, line)
	}
	return blank + strconv.Itoa(b.indexes[r])
}

// bind gives references their URNs, and reports whether any has changed.
func bind(g *graph.Graph, origin string, references []reference, draft func() graph.Records) (changed bool) {
	// What the file made of a name before must not be taken for what the name means.
	if origin != "" && slices.ContainsFunc(references, func(r reference) bool { return r.Subject }) {
		sure := slices.DeleteFunc(slices.Clone(draft().Entities), func(e graph.Entity) bool { return strings.HasPrefix(e.URN, blank) })
		g = g.With(time.Time{}, graph.Batch{Origin: origin, Records: graph.Records{Entities: sure}})
	}
	for i, r := range references {
		urn := ""
		if r.Owner {
			urn = naming.KnownOwner(g, r.Text)
		} else {
			urn, _ = naming.Resolve(g, r.Text)
		}
		references[i].URN, changed = urn, changed || urn != r.URN
	}
	return changed
}

// fill puts the URNs of references in a draft.
func fill(draft graph.Records, references []reference) graph.Records {
	put := func(name *string) {
		if text, ok := strings.CutPrefix(*name, blank); ok {
			if i, err := strconv.Atoi(text); err == nil && uint(i) < uint(len(references)) {
				*name = references[i].URN
			}
		}
	}
	for i := range draft.Entities {
		put(&draft.Entities[i].URN)
	}
	for i := range draft.Edges {
		put(&draft.Edges[i].Source)
		put(&draft.Edges[i].Target)
	}
	for i := range draft.Documents {
		put(&draft.Documents[i].Entity)
	}
	return draft
}

// memoOf gives references a line of their own, since the draft is seldom needed.
func memoOf(references []reference, draft string) string {
	return reader.JSON(references) + "\n" + draft
}

func awaits(memo string, _ []graph.Document) (clues []string) {
	first, _, _ := strings.Cut(memo, "\n")
	var references []reference
	_ = json.Unmarshal([]byte(first), &references) // a file without any has no memo
	for _, r := range references {
		clues = append(clues, naming.Clues(r.Text)...)
	}
	return clues
}

func relink(s *reader.Stored) (graph.Batch, bool) {
	first, rest, _ := strings.Cut(s.Memo, "\n")
	var references []reference
	draft := func() (r graph.Records) {
		_ = json.Unmarshal([]byte(rest), &r) // build wrote it
		return r
	}
	if json.Unmarshal([]byte(first), &references) != nil || !bind(s.Graph, s.Origin, references, draft) || !s.Intact() {
		return graph.Batch{}, false
	}
	s.Memo = memoOf(references, rest)
	return graph.Batch{Records: fill(draft(), references)}, true
}
