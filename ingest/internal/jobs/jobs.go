// Package jobs holds what the readers of schedulers share: a job's records, the
// SQL and the dbt commands that it runs, and the links that follow from the rest of the graph.
package jobs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/pyeval"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
)

// Job is a DAG, a task or an asset.
type Job struct {
	URN, Name, Description string
	Values                 map[string]any

	ranSQL  bool
	unknown string // why the columns that its SQL uses are not all known
}

// Set is the jobs of one file.
type Set struct {
	reader.Extract
	in        *reader.Input
	scheduler string
	all       map[string]*Job
}

// NewSet returns an empty set. The scheduler's name is the entities' source, and a part of their URNs.
func NewSet(in *reader.Input, scheduler string) *Set {
	return &Set{in: in, scheduler: scheduler, all: map[string]*Job{}}
}

// URN names a scheduler's job, as an OpenLineage event does whose namespace is the scheduler's name.
func URN(scheduler, name string) string {
	return graph.KindJob + ":" + scheduler + "/" + naming.Safe(name)
}

// Add defines a job of some type, such as "task", or returns the one that has the name.
func (s *Set) Add(name, typ, file string, line int) *Job {
	j := s.Describe(name)
	j.Name, j.Values["job_type"] = name, typ
	s.Define(j.URN, file, line)
	return j
}

// Describe returns a job, which another file may define, to say more of it.
func (s *Set) Describe(name string) *Job {
	urn := URN(s.scheduler, name)
	if s.all[urn] == nil {
		s.all[urn] = &Job{URN: urn, Values: map[string]any{}}
	}
	return s.all[urn]
}

// Append adds texts to a property that is a list.
func (j *Job) Append(key string, texts ...string) {
	list, _ := j.Values[key].([]string)
	for _, text := range texts {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	j.Values[key] = list
}

// Link adds an edge that a line of a file makes.
func (s *Set) Link(source, typ, target, file string, line int) {
	if source != "" && target != "" && source != target {
		s.Edges = append(s.Edges, graph.Edge{Source: source, Target: target, Type: typ})
		s.Locate(source, target, file, line)
	}
}

// Own gives a job to those whom a setting names, with commas between.
func (s *Set) Own(j *Job, owners, file string, line int) {
	for owner := range strings.SplitSeq(owners, ",") {
		if owner = strings.TrimSpace(owner); owner != "" && !strings.EqualFold(owner, s.scheduler) { // which is Airflow's default
			s.Link(j.URN, graph.EdgeOwnedBy, s.Refer(reader.Reference{Text: owner, Role: reader.Owner, Line: line}), file, line)
		}
	}
}

// Dynamic notes something, such as "a task's id", that only running the code would tell. The job may be nil.
func (s *Set) Dynamic(j *Job, what, file string, line int) {
	gap := graph.Gap{Code: graph.GapStatement, Name: s.scheduler, Contract: true, Message: what + " is worked out when the code runs, so it was not read"}
	if j != nil {
		gap.Subject = j.URN
	}
	s.Gap(gap, file, line)
}

// Stopped notes the limit that ended the reading of a module, if one did.
func (s *Set) Stopped(p *pyeval.Interpreter) {
	if p.Stopped > 0 {
		s.Gap(graph.Gap{Code: graph.GapStatement, Name: s.scheduler, Contract: true, Message: "the code does more work than is followed, so the rest of it was not read"}, "", p.Stopped)
	}
}

// Finish returns the extract. A file that says nothing, and never did, is unusable.
func (s *Set) Finish() (reader.Extract, error) {
	for _, urn := range slices.Sorted(maps.Keys(s.all)) {
		j := s.all[urn]
		if j.ranSQL {
			sqlflow.Describe(j.Values, j.unknown)
		}
		e := graph.Entity{URN: urn, Name: j.Name, Description: strings.TrimSpace(j.Description), Source: s.scheduler, Properties: graph.NewProperties(j.Values)}
		if j.Name != "" {
			e.Type = graph.KindJob
		}
		s.Entities = append(s.Entities, e)
	}
	if s.Len()+len(s.Gaps) == 0 && s.in.Previous(s.in.Origin("")).Len() == 0 {
		return reader.Extract{}, reader.Unusable("it declares no job")
	}
	s.Rules = s.scheduler
	return s.Extract, nil
}

// Shown returns a string of a program as a property holds it.
func Shown(v *pyeval.Value) string {
	switch {
	case v.Is(pyeval.String) || v.Is(pyeval.Constant):
		return strings.ReplaceAll(v.Text, pyeval.Hole, "…")
	case !v.Is(pyeval.Object) && !v.Is(pyeval.List):
		return cmp.Or(v.Name(), "…")
	}
	var parts []string
	for i, part := range slices.Concat(v.Items, v.Values) {
		text := "…"
		if part.Is(pyeval.String) || part.Is(pyeval.Constant) {
			text = Shown(part)
		}
		if i >= len(v.Items) {
			text = v.Keys[i-len(v.Items)] + "=" + text
		}
		parts = append(parts, text)
	}
	return v.Name() + "(" + strings.Join(parts, ", ") + ")"
}

// IsTest reports whether a file's path says that it belongs to tests, whose jobs and queries never run in earnest.
func IsTest(name string) bool {
	folders := strings.Split(strings.ToLower(name), "/")
	base := folders[len(folders)-1]
	return strings.HasSuffix(base, "_test.py") || base == "conftest.py" || slices.ContainsFunc(folders[:len(folders)-1], func(folder string) bool {
		return slices.Contains([]string{"tests", "testdata", "__tests__"}, folder) || strings.HasSuffix(folder, "_tests")
	}) || folders[0] == "test"
}
