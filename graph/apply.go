package graph

import "slices"

// heldEntity is a record, with room for the list of a name that only one origin describes.
type heldEntity struct {
	Entity
	alone [1]Assertion
}

func (e *Editor) add(f Facts) {
	stamp := new(f.Stamp)
	subjects := make([]uint32, 0, f.Len())
	for i, number := range e.g.names.internEntities(f.Entities) {
		id, held := e.placed(ID(number)), e.records.next()
		held.Entity, held.alone[0] = f.Entities[i], Assertion{&held.Entity, stamp}
		if s := e.own(id); len(s.facts) == 0 {
			s.facts = held.alone[:]
		} else {
			s.facts = append(s.facts, held.alone[0])
		}
		for _, name := range claims(&held.Entity) {
			r := e.rare(e.named(name))
			r.claimants = append(r.claimants, id)
		}
		subjects = append(subjects, uint32(id))
	}
	subjects = e.addEdges(f.Edges, stamp, subjects)
	for _, document := range f.Documents {
		id := e.named(document.Entity)
		r := e.rare(id)
		r.documents = append(r.documents, Attachment{&document, stamp})
		subjects = append(subjects, uint32(id))
	}
	e.g.names.addSubjects(f.Origin, subjects)
	e.count(f.Origin, f.Len())
}

// remove passes once over each list, however many of its items go.
func (e *Editor) remove(f Facts) {
	e.removeEntities(f)
	e.removeEdges(f)
	e.removeDocuments(f)
	e.count(f.Origin, -f.Len())
}

func (e *Editor) removeEntities(f Facts) {
	withdrawn := map[ID]map[ID]int{} // by name, then by claimant
	for _, entity := range f.Entities {
		id := e.named(entity.URN)
		s := e.own(id)
		s.facts = slices.DeleteFunc(s.facts, func(a Assertion) bool { return a.Stamp.Origin == f.Origin })
		for _, name := range claims(&entity) {
			claimed := e.named(name)
			if withdrawn[claimed] == nil {
				withdrawn[claimed] = map[ID]int{}
			}
			withdrawn[claimed][id]++
		}
	}
	for claimed, times := range withdrawn {
		r := e.rare(claimed)
		r.claimants = slices.DeleteFunc(r.claimants, func(id ID) bool {
			if times[id] == 0 {
				return false
			}
			times[id]--
			return true
		})
	}
}

func (e *Editor) removeDocuments(f Facts) {
	gone, holders := make(map[Document]bool, len(f.Documents)), map[ID]bool{}
	for _, document := range f.Documents {
		gone[document], holders[e.named(document.Entity)] = true, true
	}
	for id := range holders {
		r := e.rare(id)
		r.documents = slices.DeleteFunc(r.documents, func(a Attachment) bool { return a.Stamp.Origin == f.Origin && gone[*a.Document] })
	}
}

func (e *Editor) count(origin string, facts int) {
	number := int(e.g.names.origins.Add(origin))
	e.g.origins.Set(number, max(0, e.g.origins.Get(number)+facts))
}

// claims lists the other names that an entity's record says it goes by. An
// alias has its shorter forms too, as it would have as the URN of a merged record.
func claims(e *Entity) []string {
	names := looserNames(e.URN)
	for _, alias := range e.Aliases {
		names = append(append(names, alias), looserNames(alias)...)
	}
	return names
}
