package airflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jobs"
	"github.com/sextant/sextant/ingest/internal/pyeval"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// module follows what a Python file does with Airflow's classes and decorators.
type module struct {
	builder
	python *pyeval.Interpreter
	dags   []documented
	// The DAG and the group whose with statement, or function, is being followed.
	dag   *dag
	group *unit
}

// documented is a DAG with the docstring of its function.
type documented struct {
	*dag
	doc string
}

func readPython(in *reader.Input) (reader.Extract, error) {
	m := &module{builder: builder{Set: jobs.NewSet(in, source)}}
	m.python = pyeval.New(in, pyeval.Hooks{Call: m.call, With: m.with, Shift: m.shift, Opaque: []string{"airflow", "cosmos"}})
	m.calls = m.python.Calls
	if err := m.python.Run(); err != nil {
		return reader.Extract{}, err
	}
	for _, d := range m.dags {
		m.describe(d.dag, cmp.Or(d.doc, m.python.Doc))
	}
	if len(m.dags) == 0 { // they are tasks for the DAGs of other files
		m.tasks, m.order = nil, nil
	}
	m.finish()
	if f := m.python.Uncalled(func(f *pyeval.Value) bool { return f.Mentions(func(name string) bool { return name == "DAG" }) }); f != nil && len(m.dags) == 0 {
		m.Gap(graph.Gap{Code: graph.GapStatement, Name: source, Message: "a function may make DAGs, which are read only where a DAG file calls it by name"}, "", f.Line)
	}
	m.Stopped(m.python)
	return m.Finish()
}

// unnamed is the tag of a DAG whose id is not known.
type unnamed struct{}

func (m *module) call(c *pyeval.Value) *pyeval.Value {
	if m.python.Importing() {
		return nil
	}
	name, receiver := c.Name(), c.Receiver()
	switch {
	case c.Of.Is(pyeval.Object) && m.decorated(c.Of, c):
	case name == "DAG" || name == "DbtDag" || strings.HasSuffix(name, "DAG") && c.Get("dag_id") != nil && c.Get("task_id") == nil:
		m.startDAG(c, c.Arg(0, "dag_id"), c, "")
	case name == "TaskGroup" || name == "DbtTaskGroup":
		id := c.Arg(0, "group_id").Known()
		if name == "DbtTaskGroup" && c.Arg(0, "group_id") == nil {
			id = "dbt_task_group"
		}
		// Cosmos makes a task for each model when it runs. Here the group is one task, which builds them all.
		c.Tag = m.add(&unit{id: id, args: c, operator: name, isGroup: name == "TaskGroup"}, false)
	case receiver != nil:
		return m.method(receiver, c)
	case name == "chain" || name == "chain_linear" || name == "cross_downstream":
		m.chain(c)
	case name == "Label":
		c.Tag = &label{}
	case c.Get("task_id") != nil && name != "":
		if _, function := c.Decorated(); function == nil && !isDecorator(c, "task") {
			t := &unit{id: c.Get("task_id").Known(), args: c, operator: strings.TrimSuffix(c.Path(), ".partial"), function: functionOf(c.Get("python_callable")), given: c.Get("op_kwargs")}
			c.Tag = m.add(t, false)
			m.takesResults(t, c)
		}
	}
	return nil
}

func functionOf(v *pyeval.Value) *pyeval.Value {
	if v.Is(pyeval.Function) {
		return v
	}
	_, function := v.Decorated()
	return function
}

// isDecorator reports whether a value is one of Airflow's decorators, such as task or task.bash.
func isDecorator(v *pyeval.Value, name string) bool {
	parts := strings.Split(v.Path(), ".")
	return parts[0] == "airflow" && slices.Contains(parts[max(1, len(parts)-2):], name) || v.Name() == name && v.Receiver() != nil || v.Is(pyeval.Ref) && v.Of != nil && v.Name() == name
}

func (m *module) startDAG(object, id, args *pyeval.Value, doc string) {
	if id.Known() == "" {
		object.Tag = unnamed{}
		m.Dynamic(nil, "the id of a DAG", args.File, args.Line)
		return
	}
	d := m.newDAG(id.Text, args)
	if object.Tag, m.dags = d, append(m.dags, documented{d, doc}); args.Name() == "DbtDag" {
		m.dbt(d.Job, &unit{dag: d, args: args, operator: args.Name()})
	}
}

// add puts a task or a group in the DAG and the group that its arguments, or else the code around it, give.
func (m *module) add(u *unit, numbered bool) *unit {
	u.dag, u.group = m.dag, m.group
	if v := u.args.Get("dag"); v != nil && v.Tag != nil {
		u.dag, _ = v.Tag.(*dag)
	}
	if v := u.args.Get("task_group", "parent_group"); v != nil {
		u.group, _ = v.Tag.(*unit)
	}
	return m.newUnit(u, numbered)
}

// decorated follows the call of a function that one of Airflow's decorators wraps, and reports whether it is one.
func (m *module) decorated(wrapped, call *pyeval.Value) bool {
	args := &pyeval.Value{Kind: pyeval.Dict, File: call.File, Line: call.Line}
	var decorator, function *pyeval.Value
	var settings []*pyeval.Value // from the outermost
	for v := wrapped; decorator == nil; {
		if receiver := v.Receiver(); receiver != nil && (v.Name() == "override" || v.Name() == "partial") {
			settings, v = append(settings, v), receiver
		} else if d, f := v.Decorated(); f == nil {
			return false
		} else if isDecorator(d, "dag") || isDecorator(d, "task") || isDecorator(d, "task_group") || isDecorator(d, "setup") || isDecorator(d, "teardown") {
			decorator, function, settings = d, f, append(settings, d)
			args.File, args.Line = v.File, v.Line
		} else {
			v = v.Items[0]
		}
	}
	for _, v := range slices.Backward(settings) {
		args.Keys, args.Values = append(args.Keys, v.Keys...), append(args.Values, v.Values...)
	}
	id := func(key string) *pyeval.Value {
		if given := cmp.Or(args.Get(key), decorator.Arg(0)); !given.IsNone() && !given.Is(pyeval.Function) {
			return given
		}
		return &pyeval.Value{Kind: pyeval.String, Text: function.Text}
	}
	follow := func() { m.with(call, func() { m.returned(call, m.python.Invoke(function, call)) }) }
	switch {
	case isDecorator(decorator, "dag"):
		m.startDAG(call, id("dag_id"), args, function.Doc())
		follow()
	case isDecorator(decorator, "task_group"):
		call.Tag = m.add(&unit{id: id("group_id").Known(), args: args, isGroup: true}, true)
		follow()
	default:
		t := m.add(&unit{id: id("task_id").Known(), args: args, operator: "@task", function: function, given: call}, true)
		m.takesResults(t, call)
		m.takesResults(t, args)
		call.Tag = t
	}
	return true
}

// returned lets the call of a group's function stand for the task that it returns, as Airflow does.
func (m *module) returned(call, result *pyeval.Value) {
	if _, isGroup := call.Tag.(*unit); isGroup && len(unitsOf(result)) == 1 {
		call.Tag = unitsOf(result)[0]
	}
}

// takesResults puts a task after those whose results are among its arguments.
func (m *module) takesResults(t *unit, call *pyeval.Value) {
	arguments := &pyeval.Value{Kind: pyeval.List, Items: slices.Clone(call.Items)}
	for i, key := range call.Keys {
		if key != "task_group" {
			arguments.Items = append(arguments.Items, call.Values[i])
		}
	}
	for v := range arguments.Walk() {
		if first, ok := v.Tag.(*unit); ok && first != t {
			m.precede(first, t, call.File, call.Line)
		}
	}
}

func (m *module) method(receiver, c *pyeval.Value) *pyeval.Value {
	switch t, isTask := receiver.Tag.(*unit); c.Name() {
	case "set_downstream":
		m.shift(receiver, c.Arg(0, "task_or_task_list"), c.Line)
	case "set_upstream":
		m.shift(c.Arg(0, "task_or_task_list"), receiver, c.Line)
	case "as_setup", "as_teardown":
		return receiver
	case "expand", "expand_kwargs":
		if isTask {
			m.takesResults(t, c)
			receiver.Keys, receiver.Values = append(receiver.Keys, c.Keys...), append(receiver.Values, c.Values...)
			return receiver
		}
		// Each call gets one item of an argument, so only the results among them are passed on.
		given := &pyeval.Value{Kind: pyeval.Object, Of: c.Of, File: c.File, Line: c.Line, Partial: true}
		for v := range (&pyeval.Value{Items: slices.Concat(c.Items, c.Values)}).Walk() {
			if v.Tag != nil {
				given.Items = append(given.Items, v)
			}
		}
		if m.decorated(receiver, given) {
			return given
		}
	}
	return nil
}

func (m *module) with(manager *pyeval.Value, body func()) {
	d, g := m.dag, m.group
	switch tag := manager.Tag.(type) {
	case *dag:
		m.dag, m.group = tag, nil
	case unnamed:
		m.dag, m.group = nil, nil
	case *unit:
		if tag.isGroup {
			m.group = tag
		}
	}
	body()
	m.dag, m.group = d, g
}

// label is the tag of an edge's label, which passes on the order of the tasks on its two sides.
type label struct{ before, after *pyeval.Value }

// unitsOf lists the tasks and groups that a value is, or whose results it is.
func unitsOf(v *pyeval.Value) (units []*unit) {
	for _, item := range v.Elements() {
		for item.Is(pyeval.Ref) && item.Of != nil { // such as task.output
			item = item.Of
		}
		if u, ok := item.Tag.(*unit); ok {
			units = append(units, u)
		}
	}
	return units
}

func (m *module) shift(first, then *pyeval.Value, line int) {
	if first == nil || then == nil || m.python.Importing() {
		return
	}
	if l, ok := then.Tag.(*label); ok {
		l.before, then = first, l.after
	} else if l, ok := first.Tag.(*label); ok {
		l.after, first = then, l.before
	}
	before, after := unitsOf(first), unitsOf(then)
	for _, a := range before {
		for i := 0; i < len(after) && len(m.order) < maxOrderings; i++ {
			m.precede(a, after[i], cmp.Or(a.args.File, after[i].args.File), line)
		}
	}
	if known := slices.Concat(before, after); len(known) > 0 && known[0].dag != nil && len(known) < len(first.Elements())+len(then.Elements()) {
		m.Dynamic(known[0].dag.Job, "a task in this order", known[0].args.File, line)
	}
}

// chain reads the helpers that order tasks. Only chain itself pairs off two lists.
func (m *module) chain(c *pyeval.Value) {
	for i := 1; i < len(c.Items); i++ {
		first, then := c.Items[i-1], c.Items[i]
		if c.Name() != "chain" || !first.Is(pyeval.List) || !then.Is(pyeval.List) {
			m.shift(first, then, c.Line)
			continue
		}
		for n := range min(len(first.Items), len(then.Items)) {
			m.shift(first.Items[n], then.Items[n], c.Line)
		}
	}
}
