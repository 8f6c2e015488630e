package airflow

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jobs"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/pyeval"
)

// dag is a DAG, with the arguments that it was made with.
type dag struct {
	*jobs.Job
	args *pyeval.Value
	ids  map[string]bool // of its tasks and groups
}

// unit is a task or a group of tasks.
type unit struct {
	id       string // with those of its groups before it
	dag      *dag   // nil until it is known
	args     *pyeval.Value
	operator string        // the class's dotted name
	function *pyeval.Value // that a task calls
	given    *pyeval.Value // that function's arguments
	group    *unit
	members  []*unit
	isGroup  bool
	bare     bool           // a group whose members' ids are already whole
	before   map[*unit]bool // the tasks that a task comes after
	after    map[*unit]bool
}

func (u *unit) urn() string {
	if u.dag == nil || u.id == "" {
		return ""
	}
	return jobs.URN(source, u.dag.Name+"."+u.id)
}

// builder collects the DAGs of a file, whether in Python or in YAML.
type builder struct {
	*jobs.Set
	tasks []*unit
	order []ordering
	// calls lists what a task's function does. It is nil for YAML.
	calls func(function, arguments *pyeval.Value) []*pyeval.Value
}

type ordering struct {
	first, then *unit
	file        string
	line        int
}

func (b *builder) newDAG(id string, args *pyeval.Value) *dag {
	return &dag{Job: b.Add(id, "dag", args.File, args.Line), args: args, ids: map[string]bool{}}
}

// describe records what a DAG's arguments say.
func (b *builder) describe(d *dag, fallback string) {
	d.Description = cmp.Or(d.args.Get("description").Known(), d.args.Get("doc_md").Known(), fallback)
	d.Values[graph.KeyTags] = d.args.Get("tags").Texts()
	schedule := d.args.Get("schedule", "schedule_interval", "timetable")
	if datasets := b.datasets(d.Job, graph.EdgeReads, schedule); len(datasets) > 0 {
		d.Values[graph.KeySchedule] = "on updates of " + strings.Join(datasets, ", ")
	} else if !schedule.IsNone() {
		d.Values[graph.KeySchedule] = jobs.Shown(schedule)
	}
	if owner := d.args.Get("default_args").Get("owner"); owner != nil {
		b.Own(d.Job, owner.Known(), owner.File, owner.Line)
	}
}

// newUnit adds a task or a group. Airflow numbers the ids of TaskFlow's that repeat.
func (b *builder) newUnit(u *unit, numbered bool) *unit {
	u.before, u.after = map[*unit]bool{}, map[*unit]bool{}
	if g := u.group; g != nil {
		if g.members, u.dag = append(g.members, u), cmp.Or(u.dag, g.dag); g.id == "" && g.prefixes() {
			u.id = ""
		} else if u.id != "" {
			u.id = g.prefix() + u.id
		}
	}
	if u.dag != nil && u.id != "" {
		for n, id := 1, u.id; numbered && u.dag.ids[u.id]; n++ {
			u.id = id + "__" + strconv.Itoa(n)
		}
		u.dag.ids[u.id] = true
	}
	if !u.isGroup {
		b.tasks = append(b.tasks, u)
	}
	return u
}

func (u *unit) prefixes() bool {
	v := u.args.Get("prefix_group_id")
	return !u.bare && (v == nil || !strings.EqualFold(v.Text, "false"))
}

func (u *unit) prefix() string {
	if u.prefixes() {
		return u.id + "."
	}
	return ""
}

// ends lists a task itself or, of a group, the tasks that none of its own comes before, or after.
func (u *unit) ends(beside func(*unit) map[*unit]bool) (ends []*unit) {
	inside := map[*unit]bool{}
	var all []*unit
	for queue := []*unit{u}; len(queue) > 0; queue = queue[1:] {
		if queue = append(queue, queue[0].members...); !queue[0].isGroup {
			all, inside[queue[0]] = append(all, queue[0]), true
		}
	}
	return slices.DeleteFunc(all, func(task *unit) bool {
		for other := range beside(task) {
			if inside[other] && other != task {
				return true
			}
		}
		return false
	})
}

// maxOrderings bounds the pairs of tasks that one file puts in order.
const maxOrderings = 200_000

// precede puts one task or group before another.
func (b *builder) precede(first, then *unit, file string, line int) {
	if len(b.order) < maxOrderings {
		b.order = append(b.order, ordering{first, then, file, line})
	}
	if first.dag, then.dag = cmp.Or(first.dag, then.dag), cmp.Or(then.dag, first.dag); !first.isGroup && !then.isGroup {
		first.after[then], then.before[first] = true, true
	}
}

// finish writes the tasks and their order, now that all is known of them.
func (b *builder) finish() {
	for _, t := range b.tasks {
		switch {
		case t.dag == nil:
			b.Dynamic(nil, "the DAG of a task", t.args.File, t.args.Line)
		case t.id == "":
			b.Dynamic(t.dag.Job, "the id of a task", t.args.File, t.args.Line)
			b.work(t.dag.Job, t) // what it does is still the DAG's
		default:
			j := b.Add(t.dag.Name+"."+t.id, "task", t.args.File, t.args.Line)
			j.Values["operator"] = t.operator[strings.LastIndexByte(t.operator, '.')+1:]
			j.Description = cmp.Or(t.args.Get("doc_md", "doc", "description").Known(), t.function.Doc())
			b.Link(j.URN, graph.EdgePartOf, t.dag.URN, t.args.File, t.args.Line)
			if owner := t.arg("owner"); owner != nil {
				b.Own(j, owner.Known(), owner.File, owner.Line)
			}
			b.work(j, t)
		}
	}
	pairs := 0
	for _, o := range b.order {
		for _, first := range o.first.ends(func(u *unit) map[*unit]bool { return u.after }) {
			for _, then := range o.then.ends(func(u *unit) map[*unit]bool { return u.before }) {
				if pairs++; pairs >= maxOrderings {
					b.Dynamic(nil, "the order of so many tasks", o.file, o.line)
					return
				}
				b.Link(then.urn(), graph.EdgeDependsOn, first.urn(), o.file, o.line)
			}
		}
	}
}

// arg returns a task's argument, which its groups or its DAG may give by default.
func (u *unit) arg(key string) *pyeval.Value {
	v := u.args.Get(key)
	for g := u.group; v == nil && g != nil; g = g.group {
		v = g.args.Get("default_args").Get(key)
	}
	return cmp.Or(v, u.dag.args.Get("default_args").Get(key))
}

// datasets links a job to the datasets, or assets, in a value, and returns their names.
func (b *builder) datasets(j *jobs.Job, edge string, v *pyeval.Value) (names []string) {
	for part := range v.Walk() {
		uri := part.Arg(0, "uri", "name")
		if v.Is(pyeval.List) && slices.Contains(v.Items, part) && part.Is(pyeval.String) { // as YAML gives one
			uri = part
		} else if !part.Is(pyeval.Object) || part.Name() != "Dataset" && part.Name() != "Asset" {
			continue
		}
		if uri.Known() == "" {
			b.Dynamic(j, "the name of a dataset", part.File, part.Line)
			continue
		}
		name, urn := datasetOf(uri.Text)
		b.Link(j.URN, edge, urn, part.File, part.Line)
		names = append(names, name)
	}
	return names
}

// datasetOf names what a URI stands for, without any password. The forms for tables are those of Airflow's providers.
func datasetOf(uri string) (name, urn string) {
	u, err := url.Parse(uri)
	if err != nil {
		name = uri[strings.LastIndexByte(uri, '@')+1:]
		return name, "dataset:" + naming.Safe(name)
	}
	u.User, u.RawQuery = nil, ""
	name, parts := strings.TrimSuffix(cmp.Or(u.Opaque, strings.TrimPrefix(u.Scheme+"://", "://")+u.Host+u.Path), "/"), strings.Split(strings.Trim(u.Path, "/"), "/")
	switch platform := jobs.DialectIn(u.Scheme); {
	case u.Scheme == "bigquery" && len(parts) == 2:
		return name, graph.TableURN(u.Scheme, u.Host, parts[0], parts[1])
	case platform != "" && (len(parts) == 3 || len(parts) == 2 && u.Scheme == "mysql"):
		return name, graph.TableURN(string(platform), parts...)
	}
	return name, "dataset:" + naming.Safe(name)
}
