package graph

import (
	"cmp"
	"encoding/json"
	"slices"
)

// GapCode says what kind of thing was not read or not understood.
type GapCode string

// The gaps that an import records.
const (
	GapUnreadKind    GapCode = "unread_kind"    // files of a kind that has no reader; Name is the kind, such as "Terraform"
	GapUnreadFile    GapCode = "unread_file"    // a file that is damaged, half-written or too large
	GapStatement     GapCode = "statement"      // a statement that was not understood
	GapColumnLineage GapCode = "column_lineage" // which columns the subject reads is not all known
	GapStaleArtifact GapCode = "stale_artifact" // a built file is older than its sources
	GapUnresolved    GapCode = "unresolved"     // a file refers to something that is not there; Name is what it calls it
	GapUnusedAspect  GapCode = "unused_aspect"  // a connector sent a kind of metadata that is not kept; Name is the kind
)

// The gaps that follow from what a graph lacks. They are worked out when a question is asked.
const (
	GapNoRuns      GapCode = "no_run_results"
	GapNoBI        GapCode = "no_bi_source"
	GapNoColumns   GapCode = "no_columns"
	GapNotImported GapCode = "not_imported" // the question came from a repository that was never imported
	GapNoHistory   GapCode = "no_git_history"
)

// Gap is something that an origin left unread. An answer that a gap could
// change must say so, and may not claim that nothing else exists.
type Gap struct {
	Code GapCode `json:"code"`
	// Name is the kind of file, the macro or the reference that the gap is about, if there is one.
	Name string `json:"name,omitempty"`
	// Subject names the entity whose facts are incomplete, if that is known.
	Subject string `json:"subject,omitempty"`
	// Message says what was not read, and why.
	Message string `json:"message"`
	// Contract is set if what was left unread may define something that others rely on, such as a table or an API.
	Contract bool `json:"contract,omitempty"`
	// Sites are the files or statements that were left unread.
	Sites []Site `json:"sites,omitempty"`
	// More counts the files that Sites leaves out, as it does of a language with very many.
	More int `json:"more,omitempty"`
	// Origin is set by [Graph.Gaps].
	Origin string `json:"-"`
}

// Count returns the number of files or statements that the gap stands for.
func (g Gap) Count() int { return max(1, len(g.Sites)+g.More) }

// Gaps lists the gaps of all origins, by origin.
func (g *Graph) Gaps() (all []Gap) {
	for _, origin := range g.OriginsWith(gapsKey) {
		all = append(all, g.GapsOf(origin)...)
	}
	return all
}

// GapsOf lists the gaps that an origin recorded.
func (g *Graph) GapsOf(origin string) (gaps []Gap) {
	if text := g.OriginState(origin, gapsKey); text != "" {
		if err := json.Unmarshal([]byte(text), &gaps); err != nil {
			gaps = []Gap{{Code: GapUnreadFile, Message: "the list of what " + origin + " left unread is damaged; import it again"}}
		}
	}
	for i := range gaps {
		gaps[i].Origin = origin
	}
	return gaps
}

func encodeGaps(gaps []Gap) string {
	if len(gaps) == 0 {
		return ""
	}
	gaps = slices.Clone(gaps)
	slices.SortStableFunc(gaps, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Message, b.Message))
	})
	text, _ := json.Marshal(gaps) // strings and numbers always marshal
	return string(text)
}
