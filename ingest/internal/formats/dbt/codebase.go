package dbt

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// codebase is a project's source, with that of its packages.
type codebase struct {
	in    *reader.Input
	out   *reader.Extract // for its gaps
	kept  *kept
	built *manifest // what dbt last made of it; it may be empty

	root     *settings
	packages []*settings // the root first
	byName   map[string]*settings
	fetched  []string // the packages that `dbt deps` is asked to fetch
	files    []*sourceFile
	target   target

	macros map[*jinja.Macro]*macro
	docs   map[string]string          // by name, and by package and name
	levels map[*tree.Node]*jinja.Dict // the config at each level of a dbt_project.yml

	nodes  map[string]*node
	order  []*node            // as they were found
	tables map[string][]*node // by the name that ref takes, or by "source.table"
	groups map[string]node
}

// code is what the source says of a node beyond what a manifest would.
type code struct {
	file       *sourceFile
	line       int
	block      *jinja.Macro // of a snapshot
	fqn        []string
	config     *jinja.Dict
	patch      patch
	references []reference
	macros     []macroUse
	parents    map[string]int // the line that names each, by unique_id
	unresolved string         // a ref or source that leads nowhere
	arguments  *jinja.Dict    // of a generic test
	macro      string         // that it calls
	assumed    bool           // its schema is not known
	guessed    bool           // some of its references are only written, and may not be rendered
	review     graph.Review
}

// reference is a call of ref or source.
type reference struct {
	source        string // "" for a ref
	pkg           string
	name, version string
	line          int
}

func referenceOf(function string, a jinja.Args, line int) reference {
	if function == "source" {
		return reference{source: a.Text(0, "source_name"), name: a.Text(1, "table_name"), line: line}
	}
	r := reference{name: a.Text(0, "model_name"), line: line}
	if v := cmp.Or(a.Named.Get("version"), a.Named.Get("v")); v != nil {
		r.version = jinja.Text(v)
	}
	if len(a.List) > 1 {
		r.pkg, r.name = r.name, a.Text(1, "")
	}
	return r
}

func (r reference) isKnown() bool { return !hasMark(r.source + r.pkg + r.name) }

func (r reference) String() string {
	if r.source != "" {
		return "source('" + r.source + "', '" + r.name + "')"
	}
	return "ref('" + strings.TrimPrefix(r.pkg+"', '"+r.name, "', '") + "')"
}

// readCodebase makes the nodes of a project.
func readCodebase(in *reader.Input, root *settings, built *manifest, out *reader.Extract) *codebase {
	c := &codebase{
		in: in, out: out, kept: keptFor(in.Place(root.file())), built: built, root: root, byName: map[string]*settings{},
		macros: map[*jinja.Macro]*macro{}, docs: map[string]string{}, levels: map[*tree.Node]*jinja.Dict{},
		nodes: map[string]*node{}, tables: map[string][]*node{}, groups: map[string]node{},
	}
	c.findPackages(root)
	for _, s := range c.packages {
		c.listFiles(s)
	}
	c.readFiles()
	c.readTarget()
	c.indexMacros()
	c.indexDocs()
	c.addCode()
	c.addSources()
	c.addBuilt()
	c.addGenericTests()
	c.addProperties()
	c.addHooks()
	for _, n := range c.order {
		c.resolveAll(n)
	}
	c.findCycles()
	c.dropIdleTests()
	c.adoptCompiled()
	return c
}

// newNode begins a node that a file defines at a line.
func newNode(kind, name string, f *sourceFile, line int) *node {
	return &node{
		id: kind + "." + f.pkg.name + "." + name, Kind: kind, Name: name, Package: f.pkg.name, Path: f.inPackage(),
		code: &code{file: f, line: line, fqn: f.fqn(name), parents: map[string]int{}},
	}
}

// add keeps a node. Of several with one unique_id, dbt allows only one to be enabled.
func (c *codebase) add(n *node) {
	switch first := c.nodes[n.id]; {
	case n.disabled && n.code != nil && n.code.file.pkg.installed:
	case first == nil:
		c.nodes[n.id], c.order = n, append(c.order, n)
		if key := strings.TrimPrefix(n.SourceName+"."+n.Name, "."); n.entityType() == graph.KindTable {
			c.tables[key] = append(c.tables[key], n)
		}
	case first.disabled && !n.disabled:
		*first = *n
	case !n.disabled && n.Kind != "test" && n.code != nil:
		c.out.Gap(graph.Gap{Code: graph.GapStatement, Name: n.Name, Contract: true, Message: n.id + " is defined twice, so this one is left out"}, n.code.file.name, n.code.line)
	}
}

// resolve returns the node that a reference in a package means, or nil.
func (c *codebase) resolve(r reference, from string) (best *node) {
	rank := func(n *node) (rank int) {
		for _, better := range []bool{!n.disabled, n.Package == c.root.name, n.Package == from} {
			if rank *= 2; better {
				rank++
			}
		}
		return rank
	}
	for _, n := range c.tables[strings.TrimPrefix(r.source+"."+r.name, ".")] {
		if (r.pkg == "" || r.pkg == n.Package) && string(n.Version) == cmp.Or(r.version, string(n.LatestVersion)) && (best == nil || rank(n) > rank(best)) {
			best = n
		}
	}
	return best
}

// idOf returns the unique_id that a reference would have, by which another project or an earlier version may know it.
func (c *codebase) idOf(r reference, from string) string {
	if n := c.resolve(r, from); n != nil {
		return n.id
	} else if r.source != "" {
		return strings.Map(urnRune, "source."+from+"."+r.source+"."+r.name)
	}
	return strings.Map(urnRune, strings.TrimSuffix("model."+cmp.Or(r.pkg, from)+"."+r.name+".v"+r.version, ".v"))
}

// resolveAll gives a node its parents.
func (c *codebase) resolveAll(n *node) {
	if n.code == nil {
		return
	}
	for _, r := range n.code.references {
		if !r.isKnown() {
			continue
		}
		id := c.idOf(r, n.Package)
		if n.code.parents[id] > 0 {
			continue
		}
		n.dependOn(id, r.line)
		if c.leadsNowhere(r, id) && n.disabled {
			n.code.warn(!c.mayLackModels(), r.String()+" names nothing in the project"+c.advice())
		} else if c.leadsNowhere(r, id) {
			n.code.unresolved = cmp.Or(n.code.unresolved, r.String())
			if n.Test.Name == "" {
				c.out.Gap(graph.Gap{Code: graph.GapUnresolved, Name: r.name, Message: r.String() + " names nothing in the project" + c.advice()}, n.code.file.name, max(r.line, n.code.line))
			}
		}
	}
}

// leadsNowhere reports whether a reference, which has some unique_id, is to no node and to no other project.
func (c *codebase) leadsNowhere(r reference, id string) bool {
	return c.nodes[id] == nil && (r.pkg == "" || c.byName[r.pkg] != nil)
}

func (n *node) dependOn(id string, line int) {
	if n.code.parents[id] == 0 {
		n.code.parents[id], n.DependsOn.Nodes = max(line, n.code.line), append(n.DependsOn.Nodes, id)
	}
}

// macroPackages are well-known packages that define no model.
var macroPackages = []string{"dbt_utils", "dbt_expectations", "dbt_date", "codegen", "audit_helper", "dbt_external_tables"}

// mayLackModels reports whether a package that is not installed could define a name.
func (c *codebase) mayLackModels() bool {
	return !slices.ContainsFunc(c.packages, func(s *settings) bool { return s.installed }) &&
		slices.ContainsFunc(c.fetched, func(name string) bool { return !slices.Contains(macroPackages, name) })
}

func (c *codebase) advice() string {
	if c.mayLackModels() {
		return "; if a package defines it, run `dbt deps`"
	}
	return ""
}

// dropIdleTests leaves out the tests that dbt would not run: those that are disabled, or about a disabled table.
func (c *codebase) dropIdleTests() {
	maps.DeleteFunc(c.nodes, func(_ string, n *node) bool {
		return n.isTest() && (n.disabled || slices.ContainsFunc(n.DependsOn.Nodes, func(id string) bool { return c.nodes[id] != nil && c.nodes[id].disabled }))
	})
}

var docsBlock = regexp.MustCompile(`(?s)\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)\{%-?\s*enddocs\s*-?%\}`)

func (c *codebase) indexDocs() {
	for _, f := range slices.Backward(c.files) { // so that the root's win
		if f.ext() != ".md" {
			continue
		}
		for _, m := range docsBlock.FindAllStringSubmatch(f.text, -1) {
			text := strings.TrimSpace(jinja.Text(c.render(f.pkg, m[2])))
			c.docs[m[1]], c.docs[f.pkg.name+"."+m[1]] = text, text
		}
	}
}
