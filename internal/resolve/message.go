package resolve

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
)

// MessageField reads the name of a field of a Protobuf message or a GraphQL type, in any letter style, as
// field, Message.field or Message#field. Such a field is no entity, so it lists the messages that have it.
func (n Names) MessageField(ref string) (messages []graph.ID, field string) {
	cut := strings.LastIndexAny(ref, ".#")
	if cut > 0 {
		messages = n.KeepType(n.Candidates(ref[:cut]), graph.KindSchema)
	} else {
		messages = slices.Collect(n.OfType(graph.KindSchema))
	}
	wanted := keywords.Squashed(ref[cut+1:])
	return slices.DeleteFunc(n.Sorted(messages), func(id graph.ID) bool {
		fields := n.Entity(id).Properties.List(graph.KeyFields)
		i := slices.IndexFunc(fields, func(name string) bool { return keywords.Squashed(name) == wanted })
		if i >= 0 {
			field = fields[i]
		}
		return i < 0
	}), field
}
