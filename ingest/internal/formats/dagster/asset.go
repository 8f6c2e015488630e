package dagster

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jobs"
	"github.com/sextant/sextant/ingest/internal/pyeval"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// spec is an asset's key, which is "" if it is not known, and the arguments that describe it.
type spec struct {
	key  string
	args *pyeval.Value
}

// keyOf reads an asset's key, with slashes between its parts. Of one whose first parts are not
// known, as when they differ between deployments, it returns the rest after a [pyeval.Hole].
func keyOf(parts ...*pyeval.Value) string {
	var texts []string
	mark := ""
	for _, v := range parts {
		if v.Name() == "AssetKey" {
			v = cmp.Or(v.Arg(0, "path"), v)
		}
		if v != nil && v.Partial {
			return ""
		}
		for _, part := range v.Elements() {
			if texts = append(texts, part.Known()); part.Known() == "" {
				texts, mark = nil, pyeval.Hole
			}
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return mark + strings.Join(texts, "/")
}

func functionName(decorator, function *pyeval.Value) *pyeval.Value {
	if name := decorator.Get("name"); !name.IsNone() {
		return name
	}
	return &pyeval.Value{Kind: pyeval.String, Text: function.Text}
}

// specsOf lists the assets that a decorated function makes. Where an integration such as dbt's names them, the function stands for them.
func specsOf(decorator, function *pyeval.Value) (specs []spec) {
	list, outs := decorator.Get("specs"), decorator.Get("outs")
	switch {
	case !list.IsNone():
		for _, v := range list.Elements() {
			if nameOf(v) == "AssetSpec" {
				specs = append(specs, spec{keyOf(v.Arg(0, "key")), v})
			} else {
				specs = append(specs, spec{})
			}
		}
	case outs.Is(pyeval.Dict):
		for i, name := range outs.Keys {
			out := outs.Values[i]
			specs = append(specs, spec{cmp.Or(keyOf(out.Get("key")), keyOf(out.Get("key_prefix"), &pyeval.Value{Kind: pyeval.String, Text: name})), out})
		}
	case !decorator.Get("key").IsNone():
		return []spec{{keyOf(decorator.Get("key")), decorator}}
	default:
		return []spec{{keyOf(decorator.Get("key_prefix"), functionName(decorator, function)), decorator}}
	}
	if cmp.Or(list, outs).Partial || len(specs) == 0 {
		specs = append(specs, spec{})
	}
	return specs
}

// namesOf lists the assets or the job that a value stands for. One that is not known is "".
func namesOf(v *pyeval.Value) (names []string) {
	decorator, function := v.Decorated()
	switch name := nameOf(v); {
	case makesAssets(nameOf(decorator)):
		for _, s := range specsOf(decorator, function) {
			names = append(names, cmp.Or(strings.TrimPrefix(s.key, pyeval.Hole), functionName(decorator, function).Known()))
		}
		return names
	case nameOf(decorator) == "job":
		return []string{functionName(decorator, function).Known()}
	case name == "define_asset_job":
		return []string{v.Arg(0, "name").Known()}
	case slices.Contains([]string{"AssetSpec", "AssetDep", "AssetIn", "SourceAsset"}, name):
		return namesOf(cmp.Or(v.Arg(0, "key", "asset"), &pyeval.Value{}))
	case v.Is(pyeval.Ref) && v.Of != nil && v.Name() == "key":
		return namesOf(v.Of)
	}
	return []string{strings.TrimPrefix(keyOf(v), pyeval.Hole)}
}

func namesIn(list *pyeval.Value) (names []string) {
	for _, v := range list.Elements() {
		names = append(names, namesOf(v)...)
	}
	if list != nil && list.Partial {
		names = append(names, "")
	}
	return names
}

func (m *module) assets(c, decorator, function *pyeval.Value) {
	calls := m.python.Calls(function, nil)
	setting := jobs.Setting{}
	for _, p := range function.Parameters() {
		setting.Dialect = cmp.Or(setting.Dialect, jobs.DialectIn(p.Type))
	}
	standIn := false
	for _, s := range specsOf(decorator, function) {
		if rest, partly := strings.CutPrefix(s.key, pyeval.Hole); partly {
			s.key = rest
			m.Dynamic(m.Describe(rest), "the start of an asset's key", c.File, c.Line)
		} else if s.key == "" { // the function's name stands for the keys that are not known
			if s = (spec{functionName(decorator, function).Known(), decorator}); standIn {
				continue
			}
			if standIn = true; s.key == "" {
				m.Dynamic(nil, "the key of an asset", c.File, c.Line)
				continue
			}
			m.Dynamic(m.Describe(s.key), "the key of an asset", c.File, c.Line)
		}
		j := m.Add(s.key, "asset", c.File, c.Line)
		m.describe(j, s.args, decorator, function)
		m.dependencies(j, s.args, decorator, function)
		m.RunsCalls(j, calls, setting)
		if nameOf(decorator) == "dbt_assets" {
			m.RunsDBT(j, jobs.Command{Verb: "build", Select: jobs.Selectors(decorator.Get("select")), Exclude: jobs.Selectors(decorator.Get("exclude"))}, c.File, c.Line)
		} else if strings.HasSuffix(nameOf(decorator), "_assets") {
			m.Dynamic(j, "the list of assets that "+nameOf(decorator)+" makes", c.File, c.Line)
		}
	}
}

func (m *module) describe(j *jobs.Job, args, decorator, function *pyeval.Value) {
	get := func(keys ...string) *pyeval.Value { return cmp.Or(args.Get(keys...), decorator.Get(keys...)) }
	j.Description = cmp.Or(get("description").Known(), function.Doc())
	j.Values["group"], j.Values["function"] = get("group_name").Known(), function.Text
	for _, owner := range get("owners").Elements() {
		m.Own(j, owner.Known(), owner.File, owner.Line)
	}
	for v := range get("automation_condition", "auto_materialize_policy").Walk() {
		if cron := v.Arg(0, "cron_schedule").Known(); cron != "" && strings.Contains(v.Name(), "cron") {
			schedule(j, cron)
		} else if v.Is(pyeval.Object) && v.Name() == "eager" {
			schedule(j, "when what it depends on is updated")
		}
	}
}

// Dagster tells a resource from an upstream asset by a parameter's type, whose definition may be out of sight.
var (
	resourceType = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(Resource|ResourceParam\[.*|Context|Config|Client)"?$`)
	})
	dataType = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^$|(?i)^(\w+\.)*(\w*frame|series|table|ndarray|list|dict|tuple|set|str|int|float|bool|bytes|any|none|path|sequence|mapping|optional)\b`)
	})
)

func (m *module) dependencies(j *jobs.Job, args, decorator, function *pyeval.Value) {
	after := func(keys []string, line int) {
		for _, key := range keys {
			if key == "" {
				m.Dynamic(j, "what an asset depends on", function.File, line)
			} else {
				m.Link(j.URN, graph.EdgeDependsOn, jobs.URN(source, key), function.File, line)
			}
		}
	}
	if deps := cmp.Or(args.Get("deps"), decorator.Get("deps", "non_argument_deps")); deps != nil {
		after(namesIn(deps), args.Line)
	}
	for _, p := range function.Parameters() {
		switch in := decorator.Get("ins").Get(p.Name); {
		case in.Arg(0, "key") != nil:
			after(namesOf(in), p.Line)
		case in != nil:
			after([]string{strings.TrimPrefix(keyOf(in.Get("key_prefix"), &pyeval.Value{Kind: pyeval.String, Text: p.Name}), pyeval.Hole)}, p.Line)
		case slices.Contains([]string{"context", "_context", "_", "config", "self"}, p.Name) || resourceType().MatchString(p.Type):
		case dataType().MatchString(p.Type):
			after([]string{p.Name}, p.Line)
		default:
			m.Link(j.URN, graph.EdgeDependsOn, m.Refer(reader.Reference{Text: jobs.URN(source, p.Name), Role: reader.Optional}), function.File, p.Line)
		}
	}
}
