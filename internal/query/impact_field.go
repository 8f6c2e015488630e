package query

import (
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

// impactOfField follows a change to a field of some messages. Which fields a message's users read is
// not known, so each of them may break, and the files that have the field's name say where to look.
func (c *call) impactOfField(messages []graph.ID, field string, depth int) (impactResult, error) {
	var reaches []*impact.Reach
	for _, id := range messages {
		users := impact.Users(c.Graph, id)
		for i := range users {
			users[i].Reliance = impact.Possible
		}
		reaches = append(reaches, c.OneChange(id, users, depth))
	}
	r := c.impactOf(graph.None, c.Union(reaches...))
	r.name, r.field = field, field
	c.note("%s is a field of %s. What uses the whole message may use it; the files that name it are listed too.", quoted(field), c.List(messages, 4))
	err := r.investigate()
	return r, err
}
