package lookml

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// project is the files of a project, and the records that are made of them.
type project struct {
	reader.Extract
	top, name  string
	files      map[string]*pair
	order      []string
	dashboards []dashboard
	constants  map[string]string
	dialect    sqlparse.Dialect

	objects      map[string][]*object // by their kind and name
	all          []*object
	included     map[string]map[string]bool // for a file, those that it sees
	models       map[string]string          // the files of models, by name
	modelFolders map[string]bool
	globs        map[string][]string // the files that each pattern of an include matches
	joinedAs     map[string]*object  // the views, by the names that explores give them
	imports      bool                // some file includes another project's
}

// object is a view or an explore, with its refinements.
type object struct {
	kind, name, urn string
	blocks          []*pair // the definition, if the project has it, and then the refinements
	foreign         bool    // it refines or extends what another project defines, so that only some of it is known
	merged          *pair
	parents         []*object

	fields      map[string]*pair   // of a view
	formerNames map[string]string  // its fields, by their aliases
	aliases     map[string]*object // of an explore; nil for a view that is not in the project
	queried     bool               // a view that some explore reads from a table
}

func (o *object) file() string { return o.blocks[0].file }

func newProject(top string) *project {
	return &project{
		top: top, files: map[string]*pair{}, constants: map[string]string{}, objects: map[string][]*object{},
		included: map[string]map[string]bool{}, models: map[string]string{}, modelFolders: map[string]bool{},
		globs: map[string][]string{}, joinedAs: map[string]*object{},
	}
}

func (p *project) add(name string, text []byte) error {
	if strings.EqualFold(path.Ext(name), ".lookml") {
		docs, err := tree.Parse(text)
		for _, doc := range docs {
			for _, n := range doc.Items() {
				if n.Get("dashboard").Text() != "" {
					p.dashboards = append(p.dashboards, dashboard{n, name})
				}
			}
		}
		return err
	}
	root, err := parse(name, string(text))
	if err != nil {
		return err
	}
	p.files[name], p.order = root, append(p.order, name)
	if model, ok := strings.CutSuffix(path.Base(name), ".model.lkml"); ok {
		p.models[model], p.modelFolders[path.Dir(name)] = name, true
	}
	p.name = cmp.Or(root.value("project_name"), p.name)
	for _, c := range root.all("constant") {
		p.constants[c.text] = c.value("value")
	}
	return nil
}

func (p *project) write() {
	p.noteImports()
	p.collect("view", graph.KindSemanticModel)
	p.collect("explore", graph.KindExplore)
	p.chooseDialect()
	for _, o := range p.all {
		p.merge(o, 0)
	}
	for _, o := range p.all {
		if o.kind == "explore" {
			p.joinViews(o)
		}
	}
	for _, o := range p.all {
		for _, block := range o.blocks {
			p.Define(o.urn, block.file, block.line)
		}
		if o.kind == "view" {
			p.view(o)
		} else {
			p.explore(o)
		}
	}
	for _, d := range p.dashboards {
		p.dashboard(d)
	}
}

// noteImports makes one gap of each other project whose files are included.
func (p *project) noteImports() {
	sites := map[string][]graph.Site{}
	for _, name := range p.order {
		for _, include := range p.files[name].all("include") {
			if rest, ok := strings.CutPrefix(include.text, "//"); ok {
				other, _, _ := strings.Cut(rest, "/")
				if all := sites[other]; len(all) == 0 || all[len(all)-1].Path != name {
					sites[other], p.imports = append(all, graph.Site{Path: name, Line: include.line}), true
				}
			}
		}
	}
	for _, other := range slices.Sorted(maps.Keys(sites)) {
		p.Gaps = append(p.Gaps, graph.Gap{
			Code: graph.GapStatement, Name: other, Sites: sites[other],
			Message: "LookML includes files of the project " + other + ", which is not in this repository, so the tables and fields that it defines are not known",
		})
	}
}

// sees returns the files that one includes, at any depth, and itself. The name "//" stands for any other project's.
func (p *project) sees(file string) map[string]bool {
	if seen := p.included[file]; seen != nil {
		return seen
	}
	seen := map[string]bool{file: true}
	for queue := []string{file}; len(queue) > 0; queue = queue[1:] {
		for _, include := range p.files[queue[0]].all("include") {
			for _, name := range p.matching(include) {
				if !seen[name] {
					seen[name], queue = true, append(queue, name)
				}
			}
		}
	}
	p.included[file] = seen
	return seen
}

func (p *project) matching(include *pair) []string {
	pattern := path.Join(path.Dir(include.file), include.text)
	if strings.HasPrefix(include.text, "//") {
		return []string{"//"}
	} else if strings.HasPrefix(include.text, "/") {
		pattern = path.Join(p.top, include.text)
	}
	if pattern = strings.TrimSuffix(pattern, ".lkml") + ".lkml"; !strings.Contains(pattern, "*") {
		return []string{pattern}
	}
	if p.globs[pattern] == nil {
		p.globs[pattern] = slices.DeleteFunc(slices.Clone(p.order), func(name string) bool { return !doublestar.MatchUnvalidated(pattern, name) })
	}
	return p.globs[pattern]
}

// find returns the view or explore that a name means in a file: one that the file includes, or else the nearest.
// A name need only be unique in a model, and a file may rely on what its model includes.
func (p *project) find(kind, name, file string) (best *object) {
	candidates := p.objects[kind+" "+name]
	if len(candidates) == 1 && !p.imports {
		return candidates[0]
	}
	most := -1
	for _, o := range candidates {
		score := sharedFolders(o.file(), file)
		if slices.ContainsFunc(o.blocks, func(b *pair) bool { return p.sees(file)[b.file] }) {
			score += 1000
		} else if p.sees(file)["//"] && p.modelFolder(o.file()) != p.modelFolder(file) { // it means the other project's
			continue
		}
		if score > most {
			best, most = o, score
		}
	}
	return best
}

func sharedFolders(a, b string) (n int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			n++
		}
	}
	return n
}

// modelFolder returns the nearest folder above a file that holds a model, or the project's.
func (p *project) modelFolder(file string) string {
	dir := path.Dir(file)
	for dir != p.top && dir != "." && dir != "/" && !p.modelFolders[dir] {
		dir = path.Dir(dir)
	}
	return dir
}

// collect makes the objects of a kind. A refinement of nothing in the project makes one too.
func (p *project) collect(kind, typ string) {
	first := len(p.all)
	for _, refinements := range []bool{false, true} {
		for _, file := range p.order {
			for _, block := range p.files[file].all(kind) {
				name, refines := strings.CutPrefix(block.text, "+")
				if refines != refinements || name == "" {
					continue
				}
				var o *object
				if refines {
					o = p.find(kind, name, file)
				}
				if o == nil {
					o = &object{kind: kind, name: name, foreign: refines}
					p.objects[kind+" "+name], p.all = append(p.objects[kind+" "+name], o), append(p.all, o)
				}
				o.blocks = append(o.blocks, block)
			}
		}
	}
	for _, o := range p.all[first:] {
		if o.urn = p.urn(typ, o.name); len(p.objects[kind+" "+o.name]) > 1 {
			stem, _, _ := strings.Cut(path.Base(o.file()), ".")
			o.urn = p.urn(typ, strings.TrimPrefix(path.Join(path.Dir(o.file()), stem), p.top+"/")+"/"+o.name)
		}
	}
}

func (p *project) urn(typ, name string) string { return typ + ":" + naming.Safe(p.name+"/"+name) }

// namedBlocks are the parameters that an extension or a refinement adds to, name by name.
var namedBlocks = []string{"dimension", "dimension_group", "measure", "filter", "parameter", "join"}

// merge works out an object's parameters: its parents' in order, then its own, then its refinements'.
func (p *project) merge(o *object, depth int) *pair {
	if o.merged != nil || depth > maxDepth {
		return o.merged
	}
	o.merged, o.fields, o.formerNames = &pair{file: o.file(), line: o.blocks[0].line}, map[string]*pair{}, map[string]string{}
	var layers []*pair
	for _, block := range o.blocks {
		for _, name := range block.get("extends").all("") {
			if parent := p.find(o.kind, name.text, block.file); parent != nil && parent != o {
				layers, o.parents = append(layers, p.merge(parent, depth+1)), append(o.parents, parent)
				o.foreign = o.foreign || parent.foreign
			} else {
				o.foreign = true
				p.unresolved(o.urn, o.name, o.kind+" "+name.text, block.file, name.line)
			}
		}
	}
	index := map[string]int{}
	for n, layer := range append(layers, o.blocks...) {
		for i := 0; layer != nil && i < len(layer.pairs); i++ {
			child, key := layer.pairs[i], layer.pairs[i].key
			if key == "extension" && n < len(layers) {
				continue
			} else if slices.Contains(namedBlocks, key) {
				key += " " + child.text
			} else if key == "sql_table_name" { // a view has one or the other
				key = "derived_table"
			}
			at, again := index[key]
			if !again {
				index[key], o.merged.pairs = len(o.merged.pairs), append(o.merged.pairs, child)
				continue
			}
			both := *child
			both.pairs = slices.Concat(slices.DeleteFunc(slices.Clone(o.merged.pairs[at].pairs), func(old *pair) bool { return child.get(old.key) != nil }), child.pairs)
			o.merged.pairs[at] = &both
		}
	}
	for _, f := range o.merged.all(namedBlocks[:5]...) {
		o.fields[strings.ToLower(f.text)] = f
		for _, alias := range f.get("alias").all("") {
			o.formerNames[strings.ToLower(alias.text)] = f.text
		}
	}
	return o.merged
}

// unresolved notes a name that nothing has, unless another project may define it.
func (p *project) unresolved(subject, user, name, file string, line int) {
	if !p.imports {
		p.missing(subject, user, name, file, line)
	}
}

func (p *project) missing(subject, user, name, file string, line int) {
	p.Gap(graph.Gap{Code: graph.GapUnresolved, Name: name, Subject: subject, Message: user + " names the " + name + ", which the project does not define"}, file, line)
}

func (p *project) link(source, typ, target string, at *pair) {
	if source != target {
		p.Edges = append(p.Edges, graph.Edge{Source: source, Target: target, Type: typ})
		p.Locate(source, target, at.file, at.line)
	}
}

var constant = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@\{\w+\}`) })

// expand puts in the manifest's constants.
func (p *project) expand(text string) string {
	return constant().ReplaceAllStringFunc(text, func(ref string) string {
		if value, ok := p.constants[ref[2:len(ref)-1]]; ok && len(value) < 1000 {
			return strings.ReplaceAll(value, "\n", " ")
		}
		return sqlflow.Unknown
	})
}

// chooseDialect takes the first that the project's SQL shows for certain. Its connection's is set in Looker.
func (p *project) chooseDialect() {
	for _, o := range p.all {
		for _, sql := range []string{o.blocks[0].value("sql_table_name"), o.blocks[0].get("derived_table").value("sql")} {
			if d := sqlparse.Guess(p.expand(sql)); sqlflow.IsDistinct(d) {
				p.dialect = d
				return
			}
		}
	}
}
