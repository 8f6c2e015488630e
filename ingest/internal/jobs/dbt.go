package jobs

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/pyeval"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
)

// keyDBT is the property that lists the dbt commands of a job, in the form of [Command.String].
const keyDBT = "dbt"

// Command is a run of dbt.
type Command struct {
	Verb            string // run, build, seed or snapshot
	Select, Exclude []string
}

// builds gives the types of resource whose tables each verb writes.
func (c Command) builds() []string {
	return map[string][]string{"run": {"model"}, "seed": {"seed"}, "snapshot": {"snapshot"}, "build": {"model", "seed", "snapshot"}}[c.Verb]
}

func (c Command) String() string {
	text := c.Verb
	if len(c.Select) > 0 {
		text += " --select " + strings.Join(c.Select, " ")
	}
	if len(c.Exclude) > 0 {
		text += " --exclude " + strings.Join(c.Exclude, " ")
	}
	return text
}

// parseCommand reads the words after "dbt". A named selector becomes a method that is not understood.
func parseCommand(text string) (c Command) {
	var list *[]string
	prefix := ""
	for word := range strings.FieldsSeq(strings.NewReplacer(`"`, " ", "'", " ", "\\\n", " ", "=", " ").Replace(text)) {
		switch {
		case c.Verb == "":
			c.Verb = word
		case slices.Contains([]string{"-s", "--select", "-m", "--models", "--model"}, word):
			list, prefix = &c.Select, ""
		case word == "--selector":
			list, prefix = &c.Select, "selector:"
		case word == "--exclude":
			list, prefix = &c.Exclude, ""
		case strings.HasPrefix(word, "-"):
			list = nil
		case list != nil:
			*list = append(*list, prefix+word)
		}
	}
	return c
}

var commandLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^\s*|[;&|(\n/]\s*|(?:run|` + sqlflow.Unknown + `) )dbt(?: +--[\w-]+(?:[ =][^\s-]\S*)??)* +((?:run|build|seed|snapshot)(?:[ \t](?:\\\n|[^;&|\n>])*|[;&|\n]|$))`)
})

// runsCommand reads the dbt commands in a line of the shell, and reports whether it has any.
func (s *Set) runsCommand(j *Job, text string, at *pyeval.Value) bool {
	if !strings.Contains(text, "dbt ") {
		return false
	}
	found := commandLine().FindAllStringSubmatch(text, -1)
	for _, m := range found {
		s.RunsDBT(j, parseCommand(strings.TrimRight(m[1], ";&|")), at.File, at.Line)
	}
	return len(found) > 0
}

// Selectors returns the dbt selectors that a string or a list holds. What is not known of it becomes one that is not understood.
func Selectors(v *pyeval.Value) (selectors []string) {
	for _, item := range v.Elements() {
		if item.Known() == "" || v.Partial {
			return []string{sqlflow.Unknown}
		}
		selectors = append(selectors, strings.Fields(item.Text)...)
	}
	return selectors
}

// RunsDBT notes a command, whose models the [Inference] finds. One that cannot be worked out is a gap.
func (s *Set) RunsDBT(j *Job, c Command, file string, line int) {
	for _, selector := range slices.Concat(c.Select, c.Exclude) {
		for text := range strings.SplitSeq(selector, ",") {
			if _, ok := parseCriterion(text); !ok {
				s.Dynamic(j, "the choice of dbt models", file, line)
				return
			}
		}
	}
	if c.builds() != nil {
		j.Append(keyDBT, c.String())
	}
}

// criterion is a method and a value, with dbt's graph operators.
type criterion struct {
	method, value string
	up, down      int // steps
	ancestry      bool
}

const anyDepth = 1 << 30

var criterionForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(@?)(?:(\d*)(\+))?(?:([\w.]+):)?([\pL\d_*?./-]+)(?:(\+)(\d*))?$`)
})

func parseCriterion(text string) (criterion, bool) {
	m := criterionForm().FindStringSubmatch(text)
	if m == nil || strings.Contains(text, sqlflow.Unknown) {
		return criterion{}, false
	}
	steps := func(plus, count string) int {
		if n, err := strconv.Atoi(count); err == nil || plus == "" {
			return n
		}
		return anyDepth
	}
	c := criterion{method: m[4], value: m[5], up: steps(m[3], m[2]), down: steps(m[6], m[7]), ancestry: m[1] != ""}
	if c.ancestry {
		c.down = anyDepth
	}
	if c.method == "" {
		if c.method = "fqn"; strings.Contains(c.value, "/") {
			c.method = "path"
		} else if strings.HasSuffix(c.value, ".sql") {
			c.method = "file"
		}
	}
	return c, slices.Contains([]string{"fqn", "path", "file", "tag", "source", "package", "resource_type", "config.materialized"}, c.method)
}

// node is a table of a dbt project.
type node struct {
	id                         graph.ID
	urn, name, kind, project   string
	file, materialized, unique string
	tags                       []string
}

// project is the dbt tables of a graph.
type project struct {
	g     *graph.Graph
	nodes []node
}

func projectOf(g *graph.Graph) project {
	p := project{g: g}
	for id := range g.OfType(graph.KindTable) {
		for _, a := range g.Assertions(id) {
			if a.Source != graph.SourceDBT || a.Properties.Get(graph.KeyDisabled) != "" {
				continue
			}
			get := a.Properties.Get
			n := node{
				id: id, urn: g.LastingName(id), name: a.Name, kind: get(graph.KeyResourceType), project: get(graph.KeyProject),
				file: get(graph.KeyPath), materialized: get(graph.KeyMaterialized), tags: a.Properties.List(graph.KeyTags),
			}
			if i := slices.IndexFunc(a.Aliases, func(alias string) bool { return strings.HasPrefix(alias, n.kind+"."+n.project+".") }); i >= 0 {
				n.unique = strings.TrimPrefix(a.Aliases[i], n.kind+"."+n.project+".")
			}
			p.nodes = append(p.nodes, n)
		}
	}
	return p
}

func matches(pattern, text string) bool {
	ok, _ := path.Match(pattern, text) // a criterion has no brackets, so its pattern is well formed
	return ok
}

// opens reports whether a pattern's parts match the first parts of a name. A last "*" stands for all the rest.
func opens(pattern, name []string) bool {
	return len(pattern) <= len(name) && slices.EqualFunc(pattern, name[:len(pattern)], matches)
}

func (c criterion) accepts(n node) bool {
	switch file := strings.Split(n.file, "/"); c.method {
	case "tag":
		return slices.ContainsFunc(n.tags, func(tag string) bool { return matches(c.value, tag) })
	case "file":
		return matches(c.value, path.Base(n.file)) || matches(c.value+".sql", path.Base(n.file))
	case "package":
		return c.value == "this" || matches(c.value, n.project)
	case "resource_type":
		return c.value == n.kind
	case "config.materialized":
		return c.value == n.materialized
	case "source":
		pattern := strings.Split(c.value, ".")
		return n.kind == "source" && (opens(pattern, strings.Split(n.unique, ".")) || len(pattern) == 3 && opens(pattern, strings.Split(n.project+"."+n.unique, ".")))
	case "path": // it starts at the project, and a node's path at the repository
		pattern := strings.Split(path.Clean(c.value), "/")
		for i := range file {
			if opens(pattern, file[i:]) {
				return true
			}
		}
		return false
	default:
		// A full name is the project, the folders below that of the models, and the node's name.
		folders := file[:len(file)-1]
		top := slices.IndexFunc(folders, func(folder string) bool { return folder == n.kind+"s" })
		full, pattern := slices.Concat([]string{n.project}, folders[min(max(top, 0)+1, len(folders)):], []string{n.name}), strings.Split(c.value, ".")
		return n.kind != "source" && (matches(c.value, n.name) || opens(pattern, full) || opens(pattern, full[1:]))
	}
}

// choose returns the tables that some selectors give together.
func (p project) choose(selectors []string) map[graph.ID]bool {
	union := map[graph.ID]bool{}
	for _, selector := range selectors {
		criteria, counts := strings.Split(selector, ","), map[graph.ID]int{}
		for _, text := range criteria {
			c, _ := parseCriterion(text) // RunsDBT has checked it
			for id := range p.meeting(c) {
				if counts[id]++; counts[id] == len(criteria) {
					union[id] = true
				}
			}
		}
	}
	return union
}

func (p project) meeting(c criterion) map[graph.ID]bool {
	var from []graph.ID
	for _, n := range p.nodes {
		if c.accepts(n) {
			from = append(from, n.id)
		}
	}
	walk := func(from []graph.ID, direction graph.Direction, depth int) []graph.ID {
		if depth == 0 || len(from) == 0 {
			return from
		}
		reach := p.g.Walk(graph.Walk{From: from, Direction: direction, Depth: depth, Step: func(_, to graph.ID) bool {
			return p.g.Type(to) == graph.KindTable && p.g.Entity(to).Source == graph.SourceDBT
		}})
		return slices.Concat(reach.Levels...)
	}
	ids := slices.Concat(walk(from, graph.Upstream, c.up), walk(from, graph.Downstream, c.down))
	if c.ancestry {
		ids = walk(ids, graph.Upstream, anyDepth)
	}
	met := map[graph.ID]bool{}
	for _, id := range ids {
		met[id] = true
	}
	return met
}

// built lists the tables that a command writes.
func (p project) built(c Command) (nodes []node) {
	chosen, excluded, kinds := p.choose(c.Select), p.choose(c.Exclude), c.builds()
	for _, n := range p.nodes {
		if (len(c.Select) == 0 || chosen[n.id]) && !excluded[n.id] && slices.Contains(kinds, n.kind) && n.materialized != "ephemeral" {
			nodes = append(nodes, n)
		}
	}
	return nodes
}
