package airflow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jobs"
	"github.com/sextant/sextant/ingest/internal/pyeval"
)

// work links a job to what a task's arguments say that it reads, writes, runs and waits for.
func (b *builder) work(j *jobs.Job, t *unit) {
	setting := t.setting()
	for i, key := range t.args.Keys {
		switch v := t.args.Values[i]; key {
		case "task_id", "doc", "doc_md", "description", "dag", "task_group", "params", "schema_fields", "render_config", "select", "models", "exclude":
		case "destination_project_dataset_table", "destination_dataset_table", "destination_table":
			b.Touches(j, graph.EdgeWrites, v, setting)
		case "source_project_dataset_table", "source_project_dataset_tables":
			b.Touches(j, graph.EdgeReads, v, setting)
		case "inlets":
			b.datasets(j, graph.EdgeReads, v)
		case "outlets":
			b.datasets(j, graph.EdgeWrites, v)
		default:
			if !b.Runs(j, commandOf(v, t.args.Get("cmds")), setting) && key == "sql" && v.Known() == "" && !v.Is(pyeval.List) {
				b.Dynamic(j, "a task's SQL", t.args.File, t.args.Line)
			}
		}
	}
	if target := t.args.Get("configuration").Get("query", "load").Get("destinationTable"); target != nil {
		b.Touches(j, graph.EdgeWrites, dottedName(t, target.Get("projectId"), target.Get("datasetId"), target.Get("tableId")), setting)
	}
	if table := t.args.Get("table_id"); table != nil && strings.HasSuffix(t.operator, "Sensor") {
		b.Touches(j, graph.EdgeReads, dottedName(t, t.args.Get("project_id"), t.args.Get("dataset_id"), table), setting)
	}
	if t.function != nil && b.calls != nil {
		b.RunsCalls(j, b.calls(t.function, t.given), setting)
	}
	b.otherDAGs(j, t)
	b.dbt(j, t)
}

func (t *unit) setting() jobs.Setting {
	s := jobs.Setting{Dialect: jobs.DialectIn(t.operator), Values: map[string]string{}}
	for _, params := range []*pyeval.Value{t.dag.args.Get("params"), t.arg("params")} {
		for i := 0; params != nil && i < len(params.Keys); i++ {
			if text := params.Values[i].Known(); text != "" {
				s.Values["params."+params.Keys[i]] = text
			}
		}
	}
	for _, folder := range t.dag.args.Get("template_searchpath").Elements() {
		var pieces []string
		for v := range folder.Walk() {
			if v.Is(pyeval.String) {
				pieces = append(pieces, v.Text)
			}
		}
		s.Folders = append(s.Folders, path.Join(pieces...))
	}
	return s
}

// commandOf makes a line of the shell of a list of words that starts dbt, or that are given to it. Anything else stays as it is.
func commandOf(v, program *pyeval.Value) *pyeval.Value {
	words := v.Items
	if v != program && slices.Equal(program.Texts(), []string{"dbt"}) {
		words = slices.Concat(program.Elements(), words)
	}
	if !v.Is(pyeval.List) || len(words) < 2 || words[0].Known() != "dbt" {
		return v
	}
	return joined(words, " ", v.File, v.Line)
}

func dottedName(t *unit, parts ...*pyeval.Value) *pyeval.Value {
	return joined(parts, ".", t.args.File, t.args.Line)
}

func joined(parts []*pyeval.Value, separator, file string, line int) *pyeval.Value {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = cmp.Or(part.Known(), pyeval.Hole)
	}
	return &pyeval.Value{Kind: pyeval.String, Text: strings.Join(texts, separator), File: file, Line: line}
}

// otherDAGs reads a sensor that waits for another DAG, or an operator that starts one.
func (b *builder) otherDAGs(j *jobs.Job, t *unit) {
	other := t.args.Get("external_dag_id", "trigger_dag_id")
	if other == nil {
		return
	}
	file, line := t.args.File, t.args.Line
	if other.Known() == "" || strings.Contains(other.Text, "{{") {
		b.Dynamic(j, "the id of another DAG", file, line)
		return
	}
	names := []string{other.Text}
	if tasks := t.args.Get("external_task_id", "external_task_ids").Texts(); len(tasks) > 0 {
		for names = nil; len(tasks) > 0; tasks = tasks[1:] {
			names = append(names, other.Text+"."+tasks[0])
		}
	}
	for _, name := range names {
		if t.args.Get("trigger_dag_id") != nil {
			b.Link(j.URN, graph.EdgeProduces, jobs.URN(source, name), file, line)
		} else if !strings.HasSuffix(t.operator, "Marker") { // which only clears the tasks that wait for this one
			b.Link(j.URN, graph.EdgeDependsOn, jobs.URN(source, name), file, line)
		}
	}
}

// dbt reads the operators of Cosmos and of airflow-dbt.
func (b *builder) dbt(j *jobs.Job, t *unit) {
	class, isDBT := strings.CutPrefix(t.operator[strings.LastIndexByte(t.operator, '.')+1:], "Dbt")
	if !isDBT {
		return
	}
	args, c := t.args, jobs.Command{}
	if class == "Dag" || class == "TaskGroup" {
		args, c.Verb = t.args.Get("render_config"), "build"
	}
	for _, verb := range []string{"Run", "Build", "Seed", "Snapshot"} {
		if strings.HasPrefix(class, verb) && !strings.HasPrefix(class, "RunOperation") {
			c.Verb = strings.ToLower(verb)
		}
	}
	c.Select, c.Exclude = jobs.Selectors(args.Get("select", "models")), jobs.Selectors(args.Get("exclude"))
	if args != nil && (!args.Is(pyeval.Object) && !args.Is(pyeval.Dict) || args.Partial || !args.Get("selector").IsNone()) {
		c.Select = jobs.Selectors(&pyeval.Value{})
	}
	if c.Verb != "" {
		b.RunsDBT(j, c, t.args.File, t.args.Line)
	}
}
