package gather

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

const (
	// hubDegree is the number of edges past which sharing a neighbour says nothing.
	hubDegree = 60
	// minCrowd is how many entities of one type, direction and distance always get in.
	minCrowd = 12
	// maxWordMatched bounds the crowds whose names are compared with the query.
	maxWordMatched = 2000
)

// crowd is the entities that are equally placed around the seeds.
type crowd struct {
	typ       string
	direction graph.Direction
	distance  int
}

// expand walks from the seeds and scores what it reaches. Of a large crowd only
// the best few get in, and at a lower score, so that a hub cannot flood the answer.
func (a *assembly) expand() {
	n := a.Around(a.seeds, a.task.Depth, nil, a.isHub)
	crowds := map[crowd][]graph.ID{}
	for _, reach := range []*graph.Reach{n.Up, n.Down, n.All} {
		for distance, level := range reach.Levels[1:] {
			for _, id := range level {
				if direction, by := n.Place(id); by == reach {
					key := crowd{a.Type(id), direction, distance + 1}
					crowds[key] = append(crowds[key], id)
				}
			}
		}
	}
	words := strings.Fields(strings.ToLower(a.task.Query))
	words = slices.DeleteFunc(words[:min(len(words), 32)], func(w string) bool { return len(w) < 4 })
	valued := a.valued()
	debugs := a.debugs()
	a.crowdedOut = map[graph.ID]bool{}
	for key, ids := range crowds {
		value, room := valued.value(key.typ, key.direction, key.distance), max(minCrowd, a.task.Budget/200)
		if len(ids) > room {
			value *= 0.8
		}
		relevant := value >= a.leastValue()
		if !relevant { // a few are kept, to show what was considered
			room = minCrowd / 4
		}
		_, reach := n.Place(ids[0])
		rank := func(id graph.ID) int { return -a.prominence(id, words, len(ids) <= maxWordMatched) }
		for i, id := range a.First(ids, room, rank) {
			c := a.candidate(id)
			c.direction, c.distance, c.via = key.direction, key.distance, reach.Via(id)
			c.raise(value-0.1*max(0, value-a.leastValue())*float64(i)/float64(room), byPlace)
		}
		for _, id := range ids {
			if relevant && a.known[id] == nil {
				if a.crowded[key.typ]++; debugs {
					a.crowdedOut[id] = true
				}
			}
		}
	}
}

// isHub reports whether an entity has very many neighbours, columns and tests aside.
func (a *assembly) isHub(id graph.ID) bool {
	if a.Degree(id) <= hubDegree {
		return false
	}
	n := 0
	for other := range a.Neighbors(id, graph.AnyWay) {
		if !impact.IsPart(a.Type(other)) {
			if n++; n > hubDegree {
				return true
			}
		}
	}
	return false
}

// prominence orders a crowd: by the query's words in the name, then by how connected an entity is.
func (a *assembly) prominence(id graph.ID, words []string, matchWords bool) int {
	score := min(a.Degree(id), 99)
	if matchWords {
		name := strings.ToLower(a.Entity(id).Name)
		for _, w := range words {
			if strings.Contains(name, w) {
				score += 100
			}
		}
	}
	return score
}
