package history

import (
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/contract"
)

// contracts words what changed for the callers of a tool or an operation, or for
// the users of a schema. It returns the fields and properties that need no more words.
func (d *describer) contracts(was, now *graph.Entity) (told []string) {
	a, b := was.Properties.Get(contract.Property), now.Properties.Get(contract.Property)
	switch {
	case now.Type == graph.KindTool || now.Properties.Get(graph.KeyInputSchema) != "":
		d.judged(now.URN, contract.OneTool(contract.ToolOf(was), contract.ToolOf(now)))
		return []string{"description", "title", "input_schema", "output_schema", "annotations"}
	case a == b || a == "" || b == "":
	case now.Type == graph.KindSchema:
		// Whether it breaks depends on the way it travels, which each operation decides.
		for _, text := range contract.Schema(a, b) {
			d.add(now.URN, Shape, text)
		}
		return []string{"fields", "required"}
	default:
		d.judged(now.URN, contract.API([]graph.Entity{*was}, []graph.Entity{*now}))
		return []string{"parameters", "body", "deprecated"}
	}
	return nil
}

func (d *describer) judged(urn string, changes []contract.Change) {
	for _, c := range changes {
		e := Entry{URN: urn, Kind: Shape, Text: c.String()}
		switch {
		case c.Kind == contract.DescriptionChanged, c.Kind == contract.TitleChanged:
			e.Kind, e.Diff, e.Texts = Detail, ShortDiff(c.Was, c.Now), &Rewrite{c.Was, c.Now}
		case c.Verdict == contract.Safe:
			e.Kind = Addition
		}
		d.entries = append(d.entries, e)
	}
}
