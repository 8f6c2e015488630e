package picture

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
)

// A picture is bounded, whatever the graph.
const (
	maxNodes = 100
	maxEdges = 400
	// foldAbove is the most new neighbours of an entity that are shown one by one, and how
	// many more each opening of a group shows. As the picture fills, half as many are.
	foldAbove = 14
	// fewGroups is how many types of one crowd have a group of their own.
	fewGroups = 4
)

// side is one way out of an entity.
type side struct {
	id        graph.ID
	direction graph.Direction
}

// drawing is a lineage in the making.
type drawing struct {
	describe.View
	Lineage
	trace
	depth      int
	directions []graph.Direction
	asked      map[string]int // how often each key was given
	ids        []graph.ID     // of the nodes; None for a group
	index      map[graph.ID]int
	ways       map[graph.ID]graph.Direction // which way from the focus each was reached
	folded     map[side]bool                // all that lies there is drawn, or in a group
	crowds     []crowdAt
}

// crowdAt is the neighbours on one side that are to go into groups.
type crowdAt struct {
	side
	ids []graph.ID
}

func (s *drawing) key(at side) string {
	return describe.Directions[at.direction] + ":" + s.Entity(at.id).URN
}

func (s *drawing) add(id graph.ID, n Node) int {
	s.ids, s.Nodes = append(s.ids, id), append(s.Nodes, n)
	return len(s.Nodes) - 1
}

func (s *drawing) draw(id graph.ID, way graph.Direction) {
	s.ways[id] = way
	s.index[id] = s.add(id, Node{Card: s.Card(id), Key: s.Entity(id).URN})
}

// undrawn lists the neighbours on one side that are not in the picture, columns and tests aside.
func (s *drawing) undrawn(at side) (ids []graph.ID) {
	for other := range s.Neighbors(at.id, at.direction) {
		if _, drawn := s.index[other]; !drawn && !impact.IsPart(s.Type(other)) {
			ids = append(ids, other)
		}
	}
	ids = append(ids, slices.DeleteFunc(slices.Clone(s.jumps[at]), func(id graph.ID) bool { _, drawn := s.index[id]; return drawn })...)
	slices.Sort(ids)
	return slices.Compact(ids)
}

// grow draws outwards, a step at a time in both directions, so that the nearest get the room.
// What was asked for by key may take more.
func (s *drawing) grow(focus graph.ID) {
	s.draw(focus, graph.Sideways)
	var level []side
	for _, d := range s.directions {
		level = append(level, side{focus, d})
	}
	s.walk(level, 0)
	for i := 0; i < len(s.crowds); i++ { // what comes out of a group may have crowds of its own
		s.fold(s.crowds[i])
	}
}

func (s *drawing) walk(level []side, distance int) {
	for ; len(level) > 0; distance++ {
		var next []side
		for _, at := range level {
			for _, id := range s.choose(at, distance) {
				s.draw(id, at.direction)
				next = append(next, side{id, at.direction})
			}
		}
		level = next
	}
}

// choose picks the neighbours on one side to draw, and sets the rest of a crowd aside.
func (s *drawing) choose(at side, distance int) []graph.ID {
	ids, asked := s.undrawn(at), s.asked[s.key(at)] > 0
	whole := asked || distance < s.depth
	if !whole {
		ids = slices.DeleteFunc(ids, func(id graph.ID) bool { return s.lights[id] != Traced })
	}
	if s.Column != "" && distance > 0 && !asked {
		ids = slices.DeleteFunc(ids, func(id graph.ID) bool { return s.buries(id, at.direction) })
	}
	few, room := foldAbove/2, maxNodes-len(s.Nodes)-fewGroups*len(s.crowds)
	if distance == 0 || len(s.Nodes) < maxNodes/4 {
		few = foldAbove
	}
	if asked {
		few, room = foldAbove, room+maxNodes/2
	}
	if len(ids) == 0 || room < min(few, len(ids)) {
		s.Full = s.Full || len(ids) > 0
		return nil
	}
	if len(ids) <= few {
		return s.Sorted(ids)
	}
	// Of a crowd, those on a column's path and those in trouble stay in sight.
	chosen := s.First(ids, few/2, s.interest)
	if whole {
		s.folded[at] = true
		s.crowds = append(s.crowds, crowdAt{at, s.undrawn(at)})
	}
	return chosen
}

// buries reports whether an entity would only hide a column's path. What a change
// may break is worth its room, and so is what fails, but not each table that is joined.
func (s *drawing) buries(id graph.ID, way graph.Direction) bool {
	return s.lights[id] != Traced && (s.lights[id] == Unlit || way == graph.Upstream) && !s.fails(id)
}

func (s *drawing) fails(id graph.ID) bool {
	found := s.Problems(id)
	return len(found) > 0 && found[0].Severity < impact.Skipped
}

// interest ranks the members of a crowd, the lowest first.
func (s *drawing) interest(id graph.ID) int {
	rank := int(Traced-s.lights[id]) * 10_000
	if found := s.Problems(id); len(found) > 0 && found[0].Severity < impact.Skipped {
		return rank + int(found[0].Severity)
	}
	return rank + 9_999 - min(s.Degree(id), 9_000)
}

// fold makes groups, by type, of a crowd's members that were not drawn some other way.
func (s *drawing) fold(c crowdAt) {
	byType := map[string][]graph.ID{}
	for _, id := range c.ids {
		if _, drawn := s.index[id]; !drawn {
			byType[s.Type(id)] = append(byType[s.Type(id)], id)
		}
	}
	types := slices.SortedFunc(maps.Keys(byType), func(a, b string) int { return cmp.Or(len(byType[b])-len(byType[a]), cmp.Compare(a, b)) })
	if len(types) > fewGroups {
		for _, typ := range types[fewGroups-1:] {
			byType[""] = append(byType[""], byType[typ]...)
		}
		types = append(types[:fewGroups-1], "")
	}
	for _, typ := range types {
		ids, group := byType[typ], Node{Card: describe.Card{Type: typ}, Key: typ + "s:" + s.key(c.side)}
		wanted := min(len(ids), s.asked[group.Key]*foldAbove)
		opened := min(wanted, max(0, 2*maxNodes-len(s.Nodes)))
		if s.Full = s.Full || opened < wanted; len(ids)-opened == 1 {
			opened++ // a group of one would take as much room
		}
		var level []side
		for _, id := range s.First(ids, opened, s.interest) {
			if _, drawn := s.index[id]; !drawn {
				s.draw(id, c.direction)
				level = append(level, side{id, c.direction})
			}
		}
		s.walk(level, impact.MaxDepth)
		for _, id := range ids {
			if _, drawn := s.index[id]; !drawn {
				group.Count, group.Light = group.Count+1, max(group.Light, s.lights[id])
				if s.fails(id) {
					group.Troubled++
				}
			}
		}
		if group.Count == 0 {
			continue
		}
		flow := Flow{From: s.index[c.id], To: s.add(graph.None, group), Light: group.Light}
		if c.direction == graph.Upstream {
			flow.From, flow.To = flow.To, flow.From
		}
		s.Edges = append(s.Edges, flow)
	}
}
