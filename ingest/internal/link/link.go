// Package link is the one linker. It resolves the names that extracts refer to,
// applies their readers' inferences, and does both again for a stored origin
// when something that it waits for comes or goes. So it does not matter what
// was imported first. It reads no file.
package link

import (
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Needed reports whether an extract's facts depend on the graph.
func Needed(f *reader.Format, x *reader.Extract) bool {
	return len(x.References) > 0 || f.Inference != nil
}

// Linked is an extract whose references are resolved.
type Linked struct {
	Batch    graph.Batch
	Warnings []string
}

// Link links some extracts of one format, which may refer to each other.
func Link(g *graph.Graph, f *reader.Format, extracts []*reader.Extract) []Linked {
	infer := prepare(f, g)
	if f.Inference == nil { // the entities of a format that infers are writings about things, which no name means
		for _, x := range extracts {
			g = g.With(time.Time{}, certain(x.Origin, x.Entities))
		}
	}
	linked := make([]Linked, len(extracts))
	for i, x := range extracts {
		m := memo{Format: f.Name, Repository: x.Repository, Rules: x.Rules}
		if len(x.References) > 0 {
			m.draft = reader.JSON(draft{x.Records, x.Sites, x.Gaps})
			for _, r := range x.References {
				m.References = append(m.References, binding{Reference: r})
			}
			bind(g, m.Repository, m.References)
			linked[i].Warnings = doubts(m.References)
			fill(x, m.References)
		}
		if infer(x); x.Origin != "" {
			x.States = append(x.States, m.after(f, x))
		}
		linked[i].Batch = x.Batch
	}
	return linked
}

func prepare(f *reader.Format, g *graph.Graph) func(*reader.Extract) {
	if f.Inference == nil {
		return func(*reader.Extract) {}
	}
	return f.Inference.Prepare(g)
}

// certain returns a batch of the entities whose URN is no reference. What a
// file made of a name before must not be taken for what the name means.
func certain(origin string, entities []graph.Entity) graph.Batch {
	entities = slices.DeleteFunc(slices.Clone(entities), func(e graph.Entity) bool {
		_, referred := reader.Referred(e.URN)
		return referred
	})
	return graph.Batch{Origin: origin, Records: graph.Records{Entities: entities}}
}
