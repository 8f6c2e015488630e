package airflow

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jobs"
	"github.com/sextant/sextant/ingest/internal/pyeval"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/ingest/internal/tree"
)

func readYAML(in *reader.Input) (reader.Extract, error) {
	docs, err := tree.Read(in)
	if err != nil {
		return reader.Extract{}, err
	}
	b := &builder{Set: jobs.NewSet(in, source)}
	if isFolderFile(in.Name) && len(docs) > 0 {
		b.folder(in, valueOf(docs[0], ""))
	} else {
		for _, doc := range docs {
			b.file(valueOf(doc, ""))
		}
	}
	b.finish()
	return b.Finish()
}

// valueOf gives YAML the form of Python's arguments, so that one reading of operators serves both.
func valueOf(n *tree.Node, file string) *pyeval.Value {
	v := &pyeval.Value{Kind: pyeval.String, Text: n.Value, File: file, Line: n.Line, Keys: n.Keys}
	switch n.Kind {
	case tree.Null:
		v.Kind, v.Text = pyeval.Constant, "None"
	case tree.List:
		v.Kind = pyeval.List
		for _, item := range n.Values {
			v.Items = append(v.Items, valueOf(item, file))
		}
	case tree.Map:
		v.Kind, v.Line = pyeval.Dict, cmp.Or(n.KeyLine, n.Line)
		for _, member := range n.Values {
			v.Values = append(v.Values, valueOf(member, file))
		}
	default:
		if strings.Contains(n.Value, "\n") && n.Line == n.KeyLine { // a block starts below its key
			v.Line++
		}
	}
	return v
}

// named returns the members of a map, or the items of a list that have their names under a key.
func named(v *pyeval.Value, key string) (names []string, values []*pyeval.Value) {
	if v.Is(pyeval.Dict) {
		return v.Keys, v.Values
	}
	for _, item := range v.Elements() {
		names, values = append(names, item.Get(key).Known()), append(values, item)
	}
	return names, values
}

// file reads DAGs by their ids. The settings under "default" are those of every DAG.
func (b *builder) file(doc *pyeval.Value) {
	ids, all := named(doc, "dag_id")
	if list := doc.Get("dags"); list.Is(pyeval.List) {
		ids, all = named(list, "dag_id")
	}
	for i, args := range all {
		if ids[i] == "default" || ids[i] == "" || args.Get("default_args", "schedule_interval") == nil && (args.Get("tasks") == nil || !hasOperator(args.Get("tasks"))) {
			continue
		}
		if shared := doc.Get("default"); shared.Is(pyeval.Dict) {
			defaults := over(args.Get("default_args"), shared.Get("default_args"))
			args = over(args, shared)
			args.Set("default_args", defaults)
		}
		d := b.newDAG(ids[i], args)
		b.describe(d, "")
		units := map[string]*unit{}
		var made []*unit
		for _, kind := range []string{"task_group", "task"} {
			names, members := named(args.Get(kind+"s"), strings.Replace(kind+"_id", "task_group_id", "group_name", 1))
			for n, v := range members {
				group := units[v.Get("task_group_name", "parent_group_name").Known()]
				units[names[n]] = b.newUnit(&unit{id: names[n], dag: d, args: v, group: group, isGroup: kind != "task", operator: v.Get("operator", "decorator").Known()}, false)
				made = append(made, units[names[n]])
			}
		}
		b.dependencies(made, units)
	}
}

func hasOperator(tasks *pyeval.Value) bool {
	_, all := named(tasks, "task_id")
	return slices.ContainsFunc(all, func(v *pyeval.Value) bool { return v.Get("operator", "decorator") != nil })
}

// over returns settings with those of a base behind them.
func over(v, base *pyeval.Value) *pyeval.Value {
	v, base = cmp.Or(v, &pyeval.Value{}), cmp.Or(base, &pyeval.Value{})
	return &pyeval.Value{Kind: pyeval.Dict, Keys: slices.Concat(base.Keys, v.Keys), Values: slices.Concat(base.Values, v.Values), File: v.File, Line: v.Line}
}

// dependencies puts each task or group after those that it names.
func (b *builder) dependencies(all []*unit, byName map[string]*unit) {
	for _, u := range all {
		for _, name := range u.args.Get("dependencies").Elements() {
			if first := byName[name.Known()]; first != nil {
				b.precede(first, u, name.File, name.Line)
			} else {
				gap := graph.Gap{Code: graph.GapUnresolved, Name: name.Text, Subject: u.dag.URN, Message: u.dag.Name + " has no task " + name.Text + " for " + u.id + " to come after"}
				b.Gap(gap, name.File, name.Line)
			}
		}
		for _, task := range u.ends(func(t *unit) map[*unit]bool { return t.before }) {
			b.externalDependencies(task.urn(), u.args)
		}
	}
}

// externalDependencies reads gusty's pairs of a DAG and one of its tasks, or "all".
func (b *builder) externalDependencies(urn string, args *pyeval.Value) {
	for _, pairs := range args.Get("external_dependencies").Elements() {
		for i, other := range pairs.Keys {
			for _, task := range pairs.Values[i].Texts() {
				b.Link(urn, graph.EdgeDependsOn, jobs.URN(source, strings.TrimSuffix(other+"."+task, ".all")), pairs.File, pairs.Values[i].Line)
			}
		}
	}
}

// folder reads a DAG whose tasks are the files of its folder, and whose groups are the folders in that.
func (b *builder) folder(in *reader.Input, args *pyeval.Value) {
	dir := path.Dir(in.Name)
	for above := dir; above != "."; {
		if above = path.Dir(above); hasFolderFile(in.FS, above) { // it is a group of that DAG
			return
		}
	}
	in.Watch(dir)
	d := b.newDAG(path.Base(path.Dir(in.Place(in.Name))), args)
	b.describe(d, "")
	b.externalDependencies(d.URN, args)
	byName := map[string]*unit{}
	var all []*unit
	var walk func(dir string, group *unit)
	walk = func(dir string, group *unit) {
		children, _ := fs.ReadDir(in.FS, dir) // the walk reports a folder that cannot be read
		for _, child := range children {
			file, id := path.Join(dir, child.Name()), strings.TrimSuffix(child.Name(), path.Ext(child.Name()))
			if strings.ContainsAny(child.Name()[:1], "._") || isFolderFile(file) {
				continue
			}
			if child.IsDir() {
				file = path.Join(file, path.Base(in.Name))
			}
			args := b.taskFile(in, d, file, child.IsDir())
			if args == nil {
				continue
			}
			if group != nil && strings.EqualFold(group.args.Get("suffix_group_id").Known(), "true") {
				id += "_" + group.id
			} else if group != nil && strings.EqualFold(group.args.Get("prefix_group_id").Known(), "true") {
				id = group.id + "_" + id
			}
			u := &unit{id: id, dag: d, args: args, group: group, isGroup: child.IsDir(), operator: args.Get("operator").Known(), bare: true}
			byName[id], all = b.newUnit(u, false), append(all, u)
			if u.isGroup {
				walk(path.Dir(file), u)
			}
		}
	}
	walk(dir, nil)
	b.dependencies(all, byName)
}

func hasFolderFile(fsys fs.FS, dir string) bool {
	return slices.ContainsFunc([]string{"METADATA.yml", "METADATA.yaml"}, func(name string) bool {
		_, err := fs.Stat(fsys, path.Join(dir, name))
		return err == nil
	})
}

// taskFile returns the settings in a file of YAML, or in the front matter of a script. It returns nil for a file that is no task.
func (b *builder) taskFile(in *reader.Input, d *dag, file string, optional bool) *pyeval.Value {
	ext, args := strings.ToLower(path.Ext(file)), &pyeval.Value{Kind: pyeval.Dict, File: file, Line: 1}
	if !isYAML(file) && !slices.Contains([]string{".py", ".sql", ".ipynb", ".rmd"}, ext) {
		return nil
	}
	if _, err := fs.Stat(in.FS, file); err != nil && optional {
		return args
	}
	text, err := in.ReadFile(file, tree.MaxBytes)
	settings, body := string(text), ""
	if !isYAML(file) {
		settings, body = frontMatter(settings)
	}
	var docs []*tree.Node
	if err == nil {
		docs, err = tree.Parse([]byte(settings))
	}
	if err != nil {
		b.Gap(graph.Gap{Code: graph.GapStatement, Subject: d.URN, Contract: true, Message: "a task's settings could not be read: " + err.Error()}, file, 1)
	} else if len(docs) > 0 && docs[0].Is(tree.Map) {
		args = valueOf(docs[0], file)
	}
	if args.Keys = slices.Clip(args.Keys); ext == ".sql" && sqlflow.IsSQL(body) {
		args.Set("sql", &pyeval.Value{Kind: pyeval.String, Text: body, File: file, Line: 1})
	}
	return args
}

// frontMatter splits a script that opens with YAML between lines of dashes, which may be comments. Both parts keep their lines.
func frontMatter(text string) (settings, body string) {
	var b strings.Builder
	marks, mark, done := 0, "", 0
	for line := range strings.Lines(text) {
		done += len(line)
		if before, ok := strings.CutSuffix(strings.TrimSpace(line), "---"); ok && slices.Contains([]string{"", "# ", "-- "}, before) {
			if marks, mark, line = marks+1, strings.TrimSpace(before), "\n"; marks == 2 {
				return b.String(), strings.Repeat("\n", strings.Count(text[:done], "\n")) + text[done:]
			}
		} else if marks == 0 && strings.TrimSpace(line) != "" {
			break
		}
		b.WriteString(strings.TrimPrefix(line, mark))
	}
	return "", text
}
