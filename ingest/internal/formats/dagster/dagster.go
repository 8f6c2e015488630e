// Package dagster reads Dagster's assets, jobs, schedules and sensors from
// Python without running it. An asset is a job in the graph, named by its key.
package dagster

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jobs"
	"github.com/sextant/sextant/ingest/internal/pyeval"
	"github.com/sextant/sextant/ingest/internal/reader"
)

const source = "dagster"

// Format is a module that declares assets or jobs.
var Format = reader.Format{
	Name: source, Title: "Dagster assets", Version: 1, Rank: graph.RankSchema, Contract: true, Local: true, Shares: true, Inference: jobs.Inference,
	Recognize: func(name string, head []byte) bool {
		return strings.EqualFold(path.Ext(name), ".py") && !jobs.IsTest(name) && imports().Match(head)
	},
	Read: read,
}

var imports = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(^|\r)\s*(from|import) dagster`) })

// module collects what a Python file declares.
type module struct {
	*jobs.Set
	python   *pyeval.Interpreter
	declared []*pyeval.Value
}

func read(in *reader.Input) (reader.Extract, error) {
	m := &module{Set: jobs.NewSet(in, source)}
	m.python = pyeval.New(in, pyeval.Hooks{Opaque: []string{source}, Call: func(c *pyeval.Value) *pyeval.Value {
		if decorator, _ := c.Decorated(); !m.python.Importing() && (nameOf(decorator) != "" || nameOf(c) != "") {
			m.declared = append(m.declared, c)
		}
		return nil
	}})
	if err := m.python.Run(); err != nil {
		return reader.Extract{}, err
	}
	// A factory or a component is called from elsewhere, with arguments that are not known here.
	declares := func(f *pyeval.Value) bool {
		return f.Mentions(func(name string) bool {
			return makesAssets(name) || name == "AssetSpec" || name == "define_asset_job" || name == "ScheduleDefinition"
		})
	}
	for f := m.python.Uncalled(declares); f != nil; f = m.python.Uncalled(declares) {
		m.python.Invoke(f, &pyeval.Value{Partial: true})
	}
	for _, c := range m.declared {
		m.declare(c)
	}
	m.Stopped(m.python)
	return m.Finish()
}

// nameOf returns the name of a function or class of Dagster's or of its integrations', and "" for anything else.
func nameOf(v *pyeval.Value) string {
	if !strings.HasPrefix(v.Path(), source) {
		return ""
	}
	return v.Name()
}

func makesAssets(decorator string) bool {
	return decorator == "asset" || strings.HasSuffix(decorator, "_asset") || strings.HasSuffix(decorator, "_assets")
}

func (m *module) declare(c *pyeval.Value) {
	decorator, function := c.Decorated()
	switch name := nameOf(decorator); {
	case makesAssets(name):
		m.assets(c, decorator, function)
	case name == "job":
		m.job(c, decorator).Description = cmp.Or(decorator.Get("description").Known(), function.Doc())
	case name == "schedule" || strings.HasSuffix(name, "sensor"):
		m.trigger(decorator, function.Text)
	case function != nil:
	case nameOf(c) == "define_asset_job":
		m.job(c, c)
	case nameOf(c) == "ScheduleDefinition" || nameOf(c) == "build_schedule_from_partitioned_job":
		m.trigger(c, "")
	}
}

// job declares a job, of which the assets that it selects by name are parts.
func (m *module) job(c, args *pyeval.Value) *jobs.Job {
	names := namesOf(c)
	if len(names) == 0 || names[0] == "" {
		m.Dynamic(nil, "the name of a job", c.File, c.Line)
		return &jobs.Job{}
	}
	j := m.Add(names[0], "job", c.File, c.Line)
	j.Description = args.Get("description").Known()
	if nameOf(c) != "define_asset_job" {
		return j
	}
	selection := args.Arg(1, "selection")
	if strings.HasSuffix(selection.Path(), "AssetSelection.assets") || strings.HasSuffix(selection.Path(), "AssetSelection.keys") {
		selection = &pyeval.Value{Kind: pyeval.List, Items: selection.Items, Partial: selection.Partial}
	}
	keys := namesIn(selection)
	for _, key := range keys {
		if key != "" && !strings.ContainsAny(key, "*+: ") {
			m.Link(jobs.URN(source, key), graph.EdgePartOf, j.URN, c.File, c.Line)
		} else {
			keys = nil
		}
	}
	if len(keys) == 0 {
		m.Dynamic(j, "the selection of a job's assets", c.File, c.Line)
	}
	return j
}

// trigger gives a schedule or a sensor to the jobs and assets that it starts.
func (m *module) trigger(args *pyeval.Value, function string) {
	targets := args.Get("job", "jobs", "target", "request_job", "job_name")
	if nameOf(args) == "build_schedule_from_partitioned_job" {
		targets = args.Arg(0, "job")
	}
	for _, name := range namesIn(targets) {
		if name == "" {
			m.Dynamic(nil, "what a schedule or a sensor starts", args.File, args.Line)
			continue
		}
		switch j := m.Describe(name); {
		case strings.HasSuffix(nameOf(args), "sensor"):
			j.Append("sensors", cmp.Or(args.Get("name").Known(), function))
			for _, key := range namesIn(args.Get("asset_key", "monitored_assets", "monitored_jobs")) {
				if key != "" {
					m.Link(j.URN, graph.EdgeDependsOn, jobs.URN(source, key), args.File, args.Line)
				}
			}
		case nameOf(args) == "build_schedule_from_partitioned_job":
			schedule(j, "for each partition")
		default:
			schedule(j, jobs.Shown(args.Arg(0, "cron_schedule")))
		}
	}
}

func schedule(j *jobs.Job, when string) {
	before, _ := j.Values[graph.KeySchedule].(string)
	if !slices.Contains(strings.Split(before, "; "), when) {
		j.Values[graph.KeySchedule] = strings.TrimPrefix(before+"; ", "; ") + when
	}
}
