package reader

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
)

// Extract is all that a reader found. An empty Origin is the file's own. Of a
// site, an empty Path is the input, and the Repository is filled in.
type Extract struct {
	graph.Batch
	// References are the names that the linker resolves. See [Extract.Refer].
	References []Reference
	// Rules is what [Inference.Prepare] needs besides the records. It is stored, so it must hold no secret.
	Rules string
	// LookedUp is set by an inference to the names that it looked for in the graph, which the origin then waits for.
	LookedUp []string
	// Repository is set by package ingest, as a site names it. A name means its own repository's entity first.
	Repository string

	numbers map[Reference]int
}

// Reference is a name whose meaning depends on what else is in the graph.
type Reference struct {
	Text string `json:"text"`
	Role Role   `json:"role,omitempty"`
	Line int    `json:"line,omitempty"` // where it is first written
}

// Role says how a reference is resolved.
type Role string

// The roles of a reference.
const (
	Any      Role = ""         // anything; a bare name that nothing has is taken for a table's
	Subject  Role = "subject"  // the file describes it, so it need not exist
	Owner    Role = "owner"    // a team or a person
	Optional Role = "optional" // the records that hold it count only while something has the name
)

// blank, and a reference's index, stand in a record for its URN. No name has a control character.
const blank = "\x01"

// Refer returns what to write in a record or a site in place of the URN that a name will have.
func (x *Extract) Refer(r Reference) string {
	key := Reference{Text: r.Text, Role: r.Role}
	if x.numbers == nil {
		x.numbers = map[Reference]int{}
	}
	if _, seen := x.numbers[key]; !seen {
		x.numbers[key], x.References = len(x.References), append(x.References, r)
	}
	return blank + strconv.Itoa(x.numbers[key])
}

// Referred returns the index of the reference that a name stands for, if it came from [Extract.Refer].
func Referred(name string) (index int, ok bool) {
	text, ok := strings.CutPrefix(name, blank)
	if !ok {
		return 0, false
	}
	index, err := strconv.Atoi(text)
	return index, err == nil && index >= 0
}

// Define says where an entity is defined.
func (x *Extract) Define(urn, file string, line int) { x.Locate(urn, "", file, line) }

// Locate says where the edges from one entity to another are written.
func (x *Extract) Locate(source, target, file string, line int) {
	x.Sites = append(x.Sites, graph.Located{Subject: source, Target: target, Site: graph.Site{Path: file, Line: line}})
}

// Gap notes something at a line that was left unread. One that is like an earlier gap adds a site to it.
func (x *Extract) Gap(gap graph.Gap, file string, line int) {
	const recent = 16 // so that many gaps do not cost their square
	site := graph.Site{Path: file, Line: line}
	for i := max(0, len(x.Gaps)-recent); i < len(x.Gaps); i++ {
		if g := &x.Gaps[i]; g.Code == gap.Code && g.Name == gap.Name && g.Subject == gap.Subject && g.Message == gap.Message {
			g.Sites = append(g.Sites, site)
			return
		}
	}
	gap.Sites = []graph.Site{site}
	x.Gaps = append(x.Gaps, gap)
}

// Inference is for facts that follow from a file and the rest of the graph
// together, such as what a document is about. The linker applies it to each
// extract, and again to the stored facts when the graph has changed.
type Inference struct {
	// Prepare returns a function that replaces, in an extract whose references
	// are resolved, whatever it inferred before with what follows in g.
	Prepare func(g *graph.Graph) func(x *Extract)
	// Concerned, if set, is for changes that no name tells of. It returns a test
	// of the origins that a change concerns, or nil if it concerns none.
	Concerned func(c Change) func(origin, rules string) bool
}

// Change is a step from one version of a graph to another.
type Change struct {
	Before, Graph *graph.Graph
	// Changed are the entities, of either version, that differ in any way.
	Changed []graph.ID
	// Moved are those of them that have come, gone, been renamed or are now defined elsewhere.
	Moved []graph.ID
}

// Renamed reports whether an entity has come, gone or taken another URN.
func (c Change) Renamed(id graph.ID) bool {
	was, is := c.Before.Entity(id), c.Graph.Entity(id)
	return was == nil || is == nil || was.URN != is.URN || c.Before.Placeholder(id) != c.Graph.Placeholder(id)
}

// Asserted returns what an origin asserts.
func Asserted(g *graph.Graph, origin string) (all graph.Records) {
	for _, facts := range g.Asserted(origin) {
		all.Entities = append(all.Entities, facts.Entities...)
		all.Edges = append(all.Edges, facts.Edges...)
		all.Documents = append(all.Documents, facts.Documents...)
	}
	return all
}

// JSON writes a value, which must hold only what JSON can, on one line.
func JSON(v any) string {
	var text strings.Builder
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false) // which would respell the records' properties
	_ = e.Encode(v)
	return strings.TrimSuffix(text.String(), "\n")
}
