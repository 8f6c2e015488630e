package openlineage

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
)

// carrier is the subject of the state in which a batch carries a log.
const carrier = "events:"

// Carry returns a batch with no records, which holds events for [Fold] as a
// log: the memory that they alone leave of each job, dataset and owner.
func Carry(events []Event) graph.Batch {
	memories := map[string]*memory{}
	of := func(urn string) *memory {
		if memories[urn] == nil {
			memories[urn] = loadMemory("", "")
		}
		return memories[urn]
	}
	for _, e := range events {
		for _, n := range e.notes {
			m := of(n.urn)
			m.note(n.key, entry{At: e.at, Ref: m.keep(n.value)})
		}
		if e.job != "" {
			m := of(e.job)
			mention(&m.Inputs, entry{e.at, m.keep(e.inputs), e.run})
			mention(&m.Outputs, entry{e.at, m.keep(e.outputs), e.run})
		}
	}
	log := appendObject(make([]byte, 0, 4096), memories, appendPart)
	return graph.Batch{States: []graph.State{{URN: carrier, Key: "log", Value: string(log)}}}
}

// carried returns the log that a batch carries, if any, and its other states.
func carried(b graph.Batch) (log string, rest []graph.State) {
	i := slices.IndexFunc(b.States, func(s graph.State) bool { return s.URN == carrier })
	if i < 0 {
		return "", b.States
	}
	return b.States[i].Value, slices.Concat(b.States[:i], b.States[i+1:])
}

// Origins lists the origins that have a log, in no fixed order.
func Origins(g *graph.Graph) (origins []string) {
	for origin := range g.StatesOf(prefixOf(era(g))) {
		origins = append(origins, origin)
	}
	return origins
}

// HasLog reports whether events have been imported under an origin.
func HasLog(g *graph.Graph, origin string) bool { return g.StateOf(prefixOf(era(g)), origin) != "" }

// add merges events that belong to no origin, and so are never taken back.
func (f *fold) add(log string) {
	for urn, text := range parts(log) {
		sent := loadPart(text)
		f.memory(urn).join(sent)
		// While no origin speaks of a subject, its memory is all that need be kept.
		if earlier := f.g.StateOf(f.prefix+urn, "sent"); earlier != "" {
			sent.join(loadPart(earlier))
			f.keepSent(urn, sent)
		}
	}
}

func (f *fold) keepSent(urn string, m *memory) {
	f.state(f.prefix+urn, "sent", encode(m, appendPart))
}

// swap puts a log, or none, in the place of an origin's.
func (f *fold) swap(origin, log string) {
	was, now := parts(f.g.StateOf(f.prefix, origin)), parts(log)
	f.state(f.prefix, origin, log)
	for urn, text := range now {
		if text == was[urn] {
			continue
		}
		m := f.memory(urn)
		if f.g.StateOf(f.prefix+urn, "sent") == "" {
			sent := m.clone()
			maps.DeleteFunc(sent.Notes, func(key string, _ entry) bool { return isDerived(key) })
			f.keepSent(urn, sent)
		}
		m.join(loadPart(text))
	}
	// What the old log had that still counts may have displaced what another says.
	stale := map[string]*memory{}
	for urn, text := range was {
		if text != now[urn] && f.memory(urn).owes(loadPart(text), loadPart(now[urn])) {
			m := f.memory(urn)
			maps.DeleteFunc(m.Notes, func(key string, _ entry) bool { return !isDerived(key) })
			m.Inputs, m.Outputs = nil, nil
			m.join(loadPart(f.g.StateOf(f.prefix+urn, "sent")))
			m.join(loadPart(now[urn]))
			stale[urn] = m
		}
	}
	for other, log := range f.g.StatesOf(f.prefix) {
		if other == origin || len(stale) == 0 {
			continue
		}
		for urn, text := range gjson.Parse(log).ForEach {
			if m := stale[urn.Str]; m != nil {
				m.join(loadPart(text.Raw))
			}
		}
	}
}

// join merges another memory into m.
func (m *memory) join(o *memory) {
	for key, e := range o.Notes {
		m.note(key, e)
	}
	for _, e := range o.Inputs {
		mention(&m.Inputs, e)
	}
	for _, e := range o.Outputs {
		mention(&m.Outputs, e)
	}
	m.long.joined = append(m.long.joined, o.long)
}

// owes reports whether m keeps anything that was in one memory and is not in its successor.
func (m *memory) owes(was, now *memory) bool {
	for key, e := range was.Notes {
		kept, isKept := m.Notes[key]
		if again, isSaid := now.Notes[key]; isKept && kept == e && (!isSaid || again != e) {
			return true
		}
	}
	keeps := func(kept, was, now []entry) bool {
		return slices.ContainsFunc(was, func(e entry) bool { return slices.Contains(kept, e) && !slices.Contains(now, e) })
	}
	return keeps(m.Inputs, was.Inputs, now.Inputs) || keeps(m.Outputs, was.Outputs, now.Outputs)
}
