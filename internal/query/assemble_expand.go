package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
)

const (
	// hubDegree is the number of edges past which sharing a neighbour says nothing.
	hubDegree = 60
	// minCrowd is how many entities of one type, direction and distance always get in.
	minCrowd = 12
	// minValue is the least that an entity must be worth for its crowd to get in whole.
	minValue = 0.25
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
	n := a.around(a.seeds, a.args.integer("depth"), nil, a.isHub)
	a.lineage = n
	crowds := map[crowd][]graph.ID{}
	for _, reach := range []*graph.Reach{n.up, n.down, n.all} {
		for distance, level := range reach.Levels[1:] {
			for _, id := range level {
				if direction, by := n.place(id); by == reach {
					key := crowd{a.Type(id), direction, distance + 1}
					crowds[key] = append(crowds[key], id)
				}
			}
		}
	}
	known := a.byID()
	words := strings.Fields(strings.ToLower(a.args.text("query")))
	words = slices.DeleteFunc(words[:min(len(words), 32)], func(w string) bool { return len(w) < 4 })
	for key, ids := range crowds {
		value, room := a.intent.value(key.typ, key.direction, key.distance), max(minCrowd, a.budget()/200)
		if value < minValue {
			room /= 4
		} else if len(ids) > room {
			value *= 0.8
		}
		_, reach := n.place(ids[0])
		rank := func(id graph.ID) int { return -a.prominence(id, words, len(ids) <= maxWordMatched) }
		best := a.first(ids, room, rank)
		for i, id := range best {
			c := known[id]
			if c == nil {
				c = &candidate{id: id}
				a.candidates = append(a.candidates, c)
			}
			c.direction, c.distance, c.via = key.direction, key.distance, reach.Via(id)
			c.score = max(c.score, value*(1-0.1*float64(i)/float64(room)))
		}
		for _, id := range ids {
			if known[id] == nil {
				a.crowded[key.typ]++
			}
		}
		for _, id := range best {
			if known[id] == nil {
				a.crowded[key.typ]--
			}
		}
	}
}

// isHub reports whether an entity has very many neighbours, columns and tests aside.
func (v view) isHub(id graph.ID) bool {
	if v.Degree(id) <= hubDegree {
		return false
	}
	n := 0
	for other := range v.Neighbors(id, graph.AnyWay) {
		if !isPart(v.Type(other)) {
			if n++; n > hubDegree {
				return true
			}
		}
	}
	return false
}

func (a *assembly) byID() map[graph.ID]*candidate {
	known := make(map[graph.ID]*candidate, len(a.candidates))
	for _, c := range a.candidates {
		known[c.id] = c
	}
	return known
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

// trouble is a problem at or upstream of a seed.
type trouble struct {
	problem
	path []graph.ID // from the entity in trouble down to the seed
}

// findTroubles looks for problems all the way upstream, whatever the depth,
// since the cause of a stale dashboard is seldom next to it.
func (a *assembly) findTroubles() {
	reach := a.Walk(graph.Walk{From: a.seeds, Direction: graph.Upstream, Depth: maxDepth,
		Step: func(from, to graph.ID) bool { return a.Type(to) != "column" || a.Type(from) == "column" }})
	var found []problem
	for _, id := range slices.Concat(reach.Levels...) {
		found = append(found, a.problems(id)...)
	}
	// Of two alike, the one further upstream is more likely the cause.
	slices.SortStableFunc(found, func(x, y problem) int {
		return cmp.Or(int(x.severity-y.severity), reach.Distance(y.entity)-reach.Distance(x.entity), a.Compare(x.entity, y.entity))
	})
	if most := max(minCrowd, a.budget()/200); len(found) > most {
		a.crowded["problem"], found = len(found)-most, found[:most]
	}
	known := a.byID()
	for _, p := range found {
		path := reach.Path(p.entity)
		slices.Reverse(path)
		a.troubles = append(a.troubles, trouble{p, path})
		for i, id := range path[:len(path)-1] {
			c := known[id]
			if c == nil {
				c = &candidate{id: id}
				known[id], a.candidates = c, append(a.candidates, c)
				if a.lineage.all.Distance(id) > 0 || a.lineage.up.Distance(id) > 0 || a.lineage.down.Distance(id) > 0 {
					a.crowded[a.Type(id)]--
				}
			}
			c.direction, c.distance, c.via = graph.Upstream, len(path)-1-i, path[i+1]
			if i == 0 {
				c.score = max(c.score, 0.99-0.02*float64(p.severity))
			} else { // it shows how the problem reaches the seed
				c.score = max(c.score, essential)
			}
		}
	}
}

// passageQuery is the query with the worst problem's message, which is often
// what a runbook is indexed by.
func (a *assembly) passageQuery() string {
	query := a.args.text("query")
	if len(a.troubles) > 0 {
		t := a.troubles[0]
		message := a.Entity(cmp.Or(t.test, t.entity)).Properties.Get(t.check + "_message")
		query += " " + strings.ToValidUTF8(message[:min(len(message), briefBytes)], "")
	}
	return query
}
