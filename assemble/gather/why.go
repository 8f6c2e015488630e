package gather

import (
	"fmt"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/text/md"
)

// why words what gave a candidate its score.
func (a *assembly) why(c *candidate) string {
	switch c.basis {
	case byName:
		if len(a.task.Seeds) > 0 {
			return "Given as a seed."
		}
		return "The task names it."
	case bySearch:
		return a.whyFound(c)
	case byTrouble:
		return fmt.Sprintf("It has a problem, %s upstream of a seed. Likely causes rank just under the seeds.", md.Count(c.distance, "step"))
	case byPath:
		return "A problem upstream reaches a seed through it."
	case byChange:
		return "The change that the task plans reaches it."
	case byKind:
		return "It is among the nearest of the kind that the task needs."
	case byRoute:
		return "The column that the task wants must pass through it."
	case byTool:
		return "A tool that fits the task."
	}
	place := md.Count(c.distance, "step") + " " + describe.Directions[c.direction] + " of a seed"
	if c.direction == graph.Sideways {
		place = md.Count(c.distance, "step") + " from a seed, off its lineage"
	}
	if c.distance == 1 && slices.Contains(a.Owners(c.via), c.id) {
		place = "Owns " + md.Code(a.Entity(c.via).Name)
	} else if c.distance > 1 {
		place += ", through " + md.Code(a.Entity(c.via).Name)
	}
	value := a.valued().value(a.Type(c.id), c.direction, c.distance)
	text := fmt.Sprintf("%s; worth %.2f to the %s intent", place, value, a.task.Intent)
	if value-c.score >= 0.005 {
		text += ", less for having rivals in that place"
	}
	return text + "."
}

func (a *assembly) whyFound(c *candidate) string {
	text := "Matches the task"
	switch {
	case c.hit == nil:
		return text + "."
	case c.seed:
		text = "Among the best matches for the task, so a seed"
	case c.hit.Via != "" && a.Lookup(c.hit.Via) != graph.None:
		text = "Next to " + md.Code(a.Entity(a.Lookup(c.hit.Via)).Name) + ", which matches the task"
	}
	for _, reason := range describe.Reasons(*c.hit) {
		text += "; " + reason
	}
	return text + "."
}
