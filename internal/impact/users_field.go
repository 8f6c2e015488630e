package impact

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// fieldsOf lists the fields of a semantic model, such as a LookML view, that a column feeds.
func (w columnWalk) fieldsOf(model, column graph.ID) []graph.ID {
	if w.Type(model) != graph.KindSemanticModel {
		return nil
	}
	return w.Sorted(slices.DeleteFunc(w.known(column), func(id graph.ID) bool { return w.Type(id) != graph.KindColumn || w.Parent(id) != model }))
}

// FieldUsers lists what fails without a field of a semantic model: the fields that are made of it, and all that shows one of them.
func FieldUsers(g *graph.Graph, field graph.ID) []Use {
	return View{Graph: g}.columnWalk([]graph.ID{field}, graph.Downstream).fieldUsers(field, nil)
}

// fieldUsers follows a field that fails. Unlike a table, a model is not built, so the failure reaches every query that needs the field.
func (w columnWalk) fieldUsers(field graph.ID, path []graph.ID) (uses []Use) {
	seen := map[graph.ID]bool{field: true}
	for queue := []graph.ID{field}; len(queue) > 0; queue = queue[1:] {
		for _, other := range w.Sorted(w.known(queue[0])) {
			if seen[other] {
				continue
			}
			if seen[other] = true; w.Type(other) == graph.KindColumn && w.Type(w.Parent(other)) == graph.KindSemanticModel {
				queue = append(queue, other)
			}
			use := Use{ID: w.Whole(other), Reliance: Direct, Reason: "uses the field " + md.Code(w.Entity(queue[0]).Name), Path: path}
			if !w.origins[queue[0]] {
				use.Path = append(slices.Clip(path), queue[0])
			}
			uses = append(uses, use)
		}
	}
	return uses
}
