package openlineage

import (
	"slices"

	"github.com/tidwall/gjson"
)

// boundary is what a job reads and writes: the event's inputs and outputs, and
// the datasets that only its lineage facet names.
type boundary struct {
	inputs, outputs []object
	entries         map[[2]string]gjson.Result // of the lineage facet, by the dataset that each describes
}

func boundaryOf(event, job object) boundary {
	b := boundary{entries: map[[2]string]gjson.Result{}}
	var sources, targets []gjson.Result
	if facet := job["facets"].Get("lineage"); !deleted(facet) {
		own := nameOf(job)
		for _, entry := range facet.Get("entries").Array() {
			members := object(entry.Map())
			if name := nameOf(members); !isJob(members) {
				b.entries[name], targets = entry, append(targets, entry)
			} else if name[1] != "" && name != own {
				continue
			}
			sources = append(sources, sourcesOf(entry)...)
		}
	}
	b.inputs, b.outputs = datasetsIn(event["inputs"].Array(), sources), datasetsIn(event["outputs"].Array(), targets)
	return b
}

func nameOf(members object) [2]string {
	return [2]string{parseNamespace(members["namespace"].Str).text, members["name"].Str}
}

func isJob(members object) bool { return members["type"].Str == "JOB" }

// sourcesOf lists what feeds a target of the lineage facet, or any of its fields.
func sourcesOf(target gjson.Result) []gjson.Result {
	sources := target.Get("inputs").Array()
	for _, field := range target.Get("fields").ForEach {
		sources = append(sources, field.Get("inputs").Array()...)
	}
	return sources
}

// datasetsIn returns the datasets that an event lists, followed once by each other that it mentions.
func datasetsIn(listed, mentioned []gjson.Result) (all []object) {
	seen := map[[2]string]bool{}
	for i, item := range slices.Concat(listed, mentioned) {
		members := object(item.Map())
		if name := nameOf(members); name[1] != "" && (i < len(listed) || !seen[name] && !isJob(members)) {
			seen[name], all = true, append(all, members)
		}
	}
	return all
}

// flows reads a dataset's column lineage. What the lineage facet says of it outranks the older facet.
func (p *parser) flows(explicit, columnLineage gjson.Result) []flow {
	if flows := p.columnLineage(explicit); len(flows) > 0 {
		return flows
	}
	return p.columnLineage(columnLineage)
}

// derivation reads where a dataset comes from, in an event that has no job.
func (p *parser) derivation(facets object) writer {
	w := writer{Flows: p.flows(facets["lineage"], facets["columnLineage"])}
	if !deleted(facets["lineage"]) {
		for _, source := range datasetsIn(nil, sourcesOf(facets["lineage"])) {
			w.Reads = append(w.Reads, p.identify(source["namespace"].Str, source["name"].Str, nil))
		}
	}
	slices.Sort(w.Reads)
	w.Reads = slices.Compact(w.Reads)
	return w
}
