package check

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/words"
)

// relation is a field that leads from one model to another. It need have no column, so only code misses it.
type relation struct {
	name, model string // the field, and the model that has it
	holder      string // the URN of that model's table, or the model's name if no table is known
	leadsTo     string
	declared    *node // the table whose model declares it, which for a related_name is at the other end
	next        string
}

func (v *version) relations() (all []relation) {
	tables := map[string]string{}
	for _, n := range v.order {
		for _, model := range n.Properties.List(graph.KeyModels) {
			tables[model] = n.URN
		}
	}
	for _, n := range v.order {
		own := append(n.Properties.List(graph.KeyModels), n.Name)[0]
		for name, model := range graph.Properties(n.is[graph.KeyRelations]).All() {
			all = append(all, relation{name: name, model: own, holder: n.URN, leadsTo: model, declared: n})
		}
		for _, backref := range n.Properties.List(graph.KeyBackrefs) {
			model, name, _ := strings.Cut(backref, ".")
			all = append(all, relation{name: name, model: model, holder: cmp.Or(tables[model], model), leadsTo: own, declared: n})
		}
	}
	return all
}

func (n *node) hasField(name string) bool {
	for _, c := range n.columns {
		if slices.Contains(c.Properties.List(graph.KeyFields), name) {
			return true
		}
	}
	return false
}

// lostRelations lists the relations that are gone, unless the loss of a table or a column accounts for that.
func (t *tables) lostRelations() (lost []relation) {
	if !t.isORM {
		return nil
	}
	before, after := t.was.relations(), t.now.relations()
	onlyIn := func(some, others []relation) []relation {
		has := map[[2]string]bool{}
		for _, r := range others {
			has[[2]string{r.holder, r.name}] = true
		}
		return slices.DeleteFunc(slices.Clone(some), func(r relation) bool { return has[[2]string{r.holder, r.name}] })
	}
	gained := onlyIn(after, before)
	for _, r := range onlyIn(before, after) {
		if was, now := t.was.nodes[r.holder], t.now.nodes[r.holder]; was != nil && (now == nil || was.hasField(r.name) && !now.hasField(r.name)) {
			continue
		}
		if i := slices.IndexFunc(gained, func(g relation) bool { return g.holder == r.holder && g.leadsTo == r.leadsTo }); i >= 0 {
			r.next = gained[i].name
			gained = slices.Delete(gained, i, i+1)
		}
		lost = append(lost, r)
	}
	return lost
}

func (t *tables) judgeRelations(j *judge) {
	for _, r := range t.lostRelations() {
		f := Finding{Kind: "relation-removed", Part: r.name, Change: "the relation " + md.Code(r.model+"."+r.name) + " is removed"}
		if r.next != "" {
			f.Kind, f.Change = "relation-renamed", "the relation "+md.Code(r.model+"."+r.name)+" is renamed to "+md.Code(r.next)
		}
		id, files := j.after.Lookup(r.declared.URN), t.relationUsers(j, r)
		if lost(&f, true, nil, files); f.Verdict == Safe && (isNamed(files) || !j.wholeRepository) {
			f.Verdict = Risky
		}
		if !isNamed(files) && r.next == "" && r.holder != r.declared.URN { // it goes with the key or the model that gave it, which is reported
			continue
		}
		j.addMentioned(f, id, nil, files)
		if site, ok := t.siteInModels(j, id); ok {
			j.findings[len(j.findings)-1].Sites = j.linesNaming(r.next, []graph.Site{site})
		}
		t.judgeJoinTable(j, r, f.Verdict, files)
	}
}

// judgeJoinTable gives the table that stored a lost relation the relation's verdict, since code uses that table without naming it.
func (t *tables) judgeJoinTable(j *judge, r relation, verdict Verdict, files []Affected) {
	users := slices.DeleteFunc(slices.Clone(files), func(a Affected) bool { return a.Reliance == impact.Mention })
	for _, join := range t.goneTables {
		if len(users) > 0 && r.next == "" && join.Properties.Get(keyRelation) == r.model+"."+r.name {
			change := "table removed; code still uses it as " + md.Code(r.model+"."+r.name)
			j.addMentioned(Finding{Kind: "table-removed", Change: change, Verdict: verdict}, j.after.Lookup(join.URN), nil, users)
		}
	}
}

var classLine = lazyregexp.New(`^(\s*)(class|module)\s+(?:\w+::)*(\w+)`)

// redefines reports whether a file gives a relation's model, or a class or module that it is made from, a method of the relation's name.
func (j *judge) redefines(u usage, r relation) bool {
	defined := lazyregexp.New(`^(\s+)(def|delegate|alias|alias_method)\s+:?` + regexp.QuoteMeta(r.name) + `\b`)
	for i, line := range u.lines {
		method := defined.FindStringSubmatch(line)
		for k := i - 1; method != nil && k >= 0; k-- {
			class := classLine.FindStringSubmatch(u.lines[k])
			if class == nil || len(class[1]) >= len(method[1]) {
				continue
			}
			model := regexp.QuoteMeta(r.model)
			inherits := lazyregexp.New(`\bclass\s+` + model + `\b[^:\n]*\b` + class[3] + `\b`)
			if class[3] == r.model || class[2] == "module" && len(words.Lines(u.text, r.model)) > 0 || len(j.usages(inherits, class[3])) > 0 {
				return true
			}
			break
		}
	}
	return false
}

// relationUsers lists the files that still have a relation's name. A file breaks if one of its queries follows the relation,
// or if it takes the name from a variable that is named after the model. Elsewhere the name may mean something else.
func (t *tables) relationUsers(j *judge, r relation) (files []Affected) {
	name := regexp.QuoteMeta(r.name)
	onModel := lazyregexp.New(`(?i:` + anySpelling(r.model) + `)[?!&]?(\.|__)` + name + `(\b|__)`)
	followers := j.followers(j.after.Lookup(r.holder), r.name)
	// Lookups such as author__name are one word to the index, so the files that name either model are looked at too.
	found := j.usages(lazyregexp.New(`(\b|__)`+name+`(\b|__)`), r.name, r.model, r.leadsTo)
	replaced := slices.ContainsFunc(found, func(u usage) bool { return u.Class == impact.ClassCode && j.redefines(u, r) })
	for _, u := range found {
		if path.Ext(u.Path) == ".prisma" || !j.isHere(u.Site) {
			continue
		}
		sure := slices.DeleteFunc(slices.Clone(u.sites), func(s graph.Site) bool { return s.Line > len(u.lines) || !onModel.MatchString(u.lines[s.Line-1]) })
		a := u.affected(impact.Mention)
		switch {
		case u.Class != impact.ClassCode:
		case followers[u.Path] && !replaced:
			a = u.affected(impact.Direct)
			a.Sites = linesLike(u, `[.:"']`+name+`\b|\b`+name+`(\s*[:=]|__)`)
		case len(sure) > 0 && !replaced && !isScript(u.Path):
			u.sites = sure
			a = u.affected(impact.Direct)
		case len(sure) > 0:
			u.sites = sure
			a = u.affected(impact.Possible)
		default:
			a.Aside = isOneWord(r.name) && len(words.Lines(u.text, r.model)) == 0
		}
		files = append(files, a)
	}
	slices.SortStableFunc(files, func(a, b Affected) int { return a.Reliance.Rank() - b.Reliance.Rank() })
	return files
}

// linesLike narrows a usage to the lines that match a pattern, if any does.
func linesLike(u usage, pattern string) []graph.Site {
	like := lazyregexp.New(pattern)
	if sites := slices.DeleteFunc(slices.Clone(u.sites), func(s graph.Site) bool { return s.Line > len(u.lines) || !like.MatchString(u.lines[s.Line-1]) }); len(sites) > 0 {
		return sites
	}
	return u.sites
}

// isScript reports whether a file is JavaScript or TypeScript, where a variable is as often some other shape of the thing that it is named after.
func isScript(file string) bool {
	return slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte"}, path.Ext(file))
}

// followers gives the paths of the files whose queries follow a relation of a table.
func (j *judge) followers(table graph.ID, field string) map[string]bool {
	paths := map[string]bool{}
	if table == graph.None {
		return paths
	}
	want := j.after.Entity(table).Name + "." + field
	for file := range j.after.OfType(graph.KindFile) {
		for _, l := range j.after.Links(file) {
			if slices.Contains(l.Properties.List(graph.KeyRelations), want) {
				paths[j.after.Entity(file).Name] = true
			}
		}
	}
	return paths
}
