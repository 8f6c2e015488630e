package openlineage

import (
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
)

// job is what a job's memory comes to.
type job struct {
	*memory
	result          failure // its Status is set for a success too
	finished        moment
	inputs, outputs []string // references to the lists that count
}

func jobOf(m *memory) job {
	j := job{memory: m}
	success, succeeded := m.Notes[keySuccess]
	failed, hasFailed := m.Notes[keyFailure]
	j.finished = max(success.At, failed.At)
	_, started := m.Notes[keyStarted]
	switch running := m.Notes[keyRunning]; {
	case running.At > j.finished && running.Ref != m.Notes[keyFailedRun].Ref && noted[jobType](m, keyType).continuous():
		// It has been restarted, and will never complete.
		j.result.Status, j.finished = "running", 0
	case hasFailed && failed.At > success.At:
		j.result = noted[failure](m, keyFailure)
	case succeeded:
		j.result.Status = "success"
	case started:
		j.result.Status = "running"
	}
	j.chooseDatasets()
	return j
}

// chooseDatasets keeps those of the last run that completed, and those of
// later ones, which may not have got as far as naming them all.
func (j *job) chooseDatasets() {
	settled := j.Notes[keySettled]
	runs := []string{noted[string](j.memory, keySettled)}
	all := slices.Concat(j.Inputs, j.Outputs)
	if !slices.ContainsFunc(all, func(e entry) bool { return e.Run == runs[0] }) {
		// It named none, or its START has yet to arrive: the run before it stands.
		if all = slices.DeleteFunc(all, func(e entry) bool { return e.At > settled.At }); len(all) > 0 {
			runs[0] = slices.MaxFunc(all, entry.compare).Run
		}
	}
	if j.Notes[keyFailedRun].At > settled.At {
		runs = append(runs, noted[string](j.memory, keyFailedRun))
	}
	counted := func(list []entry) (refs []string) {
		for _, e := range list {
			if e.At > settled.At || slices.Contains(runs, e.Run) {
				refs = append(refs, e.Ref)
			}
		}
		slices.Sort(refs)
		return slices.Compact(refs)
	}
	j.inputs, j.outputs = counted(j.Inputs), counted(j.Outputs)
}

func (j job) reads() (urns []string) {
	for _, ref := range j.inputs {
		urns = append(urns, decode[[]string](j.memory, ref)...)
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

func (j job) writes() map[string][]flow {
	all := map[string][]flow{}
	for _, ref := range j.outputs {
		for _, o := range decode[[]output](j.memory, ref) {
			all[o.URN] = distinctFlows(append(all[o.URN], o.Flows...))
		}
	}
	return all
}

// isNode reports whether the job is dbt's for one model, test or statement.
// Such a job is no entity: a model is its table, as it is in dbt's artifacts.
func (j job) isNode() bool {
	if !noted[bool](j.memory, keyDBT) {
		return false
	}
	kind := noted[jobType](j.memory, keyType).Kind
	return kind != "job" && (kind != "" || len(j.inputs)+len(j.outputs) > 0)
}

func (j job) records(urn string) graph.Records {
	name := noted[string](j.memory, keyName)
	if name == "" || j.isNode() {
		return graph.Records{}
	}
	var r records
	t := noted[jobType](j.memory, keyType)
	values := map[string]any{
		graph.KeyStatus: j.result.Status, graph.KeyStatusMessage: j.result.Message, "integration": t.Integration, "job_type": t.Kind,
		graph.KeySQL: noted[string](j.memory, keySQL), "url": noted[string](j.memory, keyURL),
	}
	if t.Processing == "streaming" {
		values["streaming"] = true
	}
	r.describe(graph.Entity{URN: urn, Type: graph.KindJob, Name: name}, j.memory, values)
	for _, input := range j.reads() {
		r.link(urn, graph.EdgeReads, input, nil)
	}
	for _, output := range slices.Sorted(maps.Keys(j.writes())) {
		r.link(urn, graph.EdgeWrites, output, nil)
	}
	if parent := noted[string](j.memory, keyParent); parent != "" {
		r.link(urn, graph.EdgePartOf, parent, nil)
	}
	return r.Records
}

// writer is what a job has to say of a dataset that it writes. The dataset
// asserts it, so that an edge that two jobs report lasts while either does.
type writer struct {
	Flows []flow `json:",omitempty"`
	// These are set by a dbt model, and Reads by a dataset's own lineage facet too.
	Reads  []string `json:",omitempty"`
	SQL    string   `json:",omitempty"`
	Result failure  `json:",omitzero"`
}

func (f *fold) job(urn string) {
	was, now := jobOf(f.before[urn]), jobOf(f.after[urn])
	same := was.result == now.result && slices.Equal(was.inputs, now.inputs) && slices.Equal(was.outputs, now.outputs) && sameNotes(was.memory, now.memory)
	if !same {
		f.replace(was.records(urn), now.records(urn))
	}
	isNode := now.isNode()
	if !same || isNode {
		f.tellOutputs(urn, was, now, isNode)
	}
	last := now.finished
	if last == 0 {
		last = now.Notes[keyStarted].At
	}
	f.state(urn, "last_run", last.String())
	f.state(urn, "last_success", now.Notes[keySuccess].At.String())
	f.rows(urn)
}

func (f *fold) tellOutputs(urn string, was, now job, isNode bool) {
	for output := range was.writes() {
		delete(f.memory(output).Notes, keyWriter+urn)
		delete(f.memory(output).Notes, keyBuilt+urn)
	}
	for output, flows := range now.writes() {
		w, at := writer{Flows: flows}, moment(0)
		if isNode {
			w.Reads, w.SQL = now.reads(), noted[string](now.memory, keySQL)
			if now.result.Status != "running" {
				w.Result, at = now.result, now.finished
			}
			f.memory(output).set(keyBuilt+urn, now.Notes[keySuccess].At, value{})
		}
		if isNode || len(flows) > 0 {
			f.memory(output).set(keyWriter+urn, at, newValue(w))
		}
	}
}
