package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

// Code and templates may ask for a route by its name, and never spell its path. In Django and Flask the name
// is a string, such as "polls:detail" or "auth.login". In Rails it is a method, such as sign_in_path.

// hasRouteName reports whether a route of the checked repository has a name now.
func (c *interfaces) hasRouteName(j *judge, name string) bool {
	if c.routeNames == nil {
		c.routeNames = map[string]bool{}
		for id := range j.after.OfType(graph.KindOperation) {
			for _, a := range j.after.Assertions(id) {
				for _, name := range a.Properties.List(graph.KeyNames) {
					c.routeNames[name] = c.routeNames[name] || a.Stamp.Origin != removedOrigin && slices.ContainsFunc(j.after.Sites(id), j.isHere)
				}
			}
		}
	}
	return c.routeNames[name]
}

func (c *interfaces) lostNames(j *judge, e edit) []string {
	return slices.DeleteFunc(e.was.Properties.List(graph.KeyNames), func(name string) bool { return c.hasRouteName(j, name) })
}

// judgeRouteNames judges the names that a route has lost while it keeps its path.
func (c *interfaces) judgeRouteNames(j *judge, e edit, id graph.ID) {
	var gained []string
	if e.now != nil {
		gained = slices.DeleteFunc(e.now.Properties.List(graph.KeyNames), func(name string) bool { return slices.Contains(e.was.Properties.List(graph.KeyNames), name) })
	}
	for _, name := range c.lostNames(j, e) {
		if c.namesJudged[name] {
			continue
		}
		c.namesJudged[name] = true
		f := Finding{Kind: "route-name-removed", Part: name, Change: "its name " + md.Code(name) + " is removed"}
		if len(gained) == 1 {
			f.Kind, f.Change = "route-renamed", "its name "+md.Code(name)+" is changed to "+md.Code(gained[0])
		}
		files := c.nameUsers(j, e, name)
		if j.lostInText(&f, true, nil, files); f.Verdict == Safe && e.isRails() && isOfResource(e.was, name) {
			f.Verdict, f.Change = Risky, f.Change+"; Rails also works this name out from a record, as in `link_to` and `form_with`"
		}
		j.addAt(e, f, id, nil, files)
	}
}

func (e edit) isRails() bool { return path.Ext(e.Path) == ".rb" }

// isOfResource reports whether a Rails route is one of the seven of a resource, and is named after it.
func isOfResource(route *graph.Entity, name string) bool {
	controller, action, _ := strings.Cut(route.Properties.Get(graph.KeyHandler), "#")
	return slices.Contains([]string{"index", "create", "new", "edit", "show", "update", "destroy"}, action) &&
		strings.Contains(name, strings.TrimRight(path.Base(controller), "ies"))
}

// nameUsers lists the files that ask for a route by a name.
func (c *interfaces) nameUsers(j *judge, e edit, name string) []Affected {
	if e.isRails() {
		return j.helperCallers(name)
	}
	files := c.reversers(j, name)
	if dot := strings.LastIndexByte(name, '.'); dot > 0 { // within its blueprint, Flask's "auth.login" is also ".login"
		for _, u := range j.usages(lazyregexp.New(`url_for\(\s*["']`+regexp.QuoteMeta(name[dot:])+`["']`), name[dot+1:]) {
			if j.isHere(u.Site) && u.Path == e.Path {
				files = append(files, u.affected(impact.Direct))
			} else if j.isHere(u.Site) && u.Class == impact.ClassCode {
				files = append(files, u.affected(impact.Possible))
			}
		}
	}
	return files
}

var (
	definesName = lazyregexp.New(`(\bdef\s+(self\.)?|[@$])$`)
	holdsValue  = lazyregexp.New(`^(:|\s*(\|\|)?=[^=>~])`)
	ofAnother   = lazyregexp.New(`[\w)\]]&?\.$`)
	ofRoutes    = lazyregexp.New(`(helpers|routes|\bmain_app|\bapp|\bh|\bview_context|\bcontroller|\bself)\.$`)
)

// helperCallers lists the files that call a Rails helper such as sign_in_path, or its twin sign_in_url.
// The name may mean something else in a file that defines it, or on another object, as in user.avatar_url.
func (j *judge) helperCallers(name string) (files []Affected) {
	stem := strings.TrimSuffix(name, "_path")
	pattern := lazyregexp.New(`\b` + regexp.QuoteMeta(strings.ToValidUTF8(stem, "?")) + `_(path|url)\b`)
	for _, u := range j.usages(pattern, name, stem+"_url") {
		var sure, unsure []graph.Site
		defined := map[string]bool{}
		for _, s := range u.sites {
			if s.Line > len(u.lines) || !j.isHere(s) {
				continue
			}
			line := u.lines[s.Line-1]
			for _, m := range pattern.FindAllStringIndex(line, -1) {
				switch before, word := line[:m[0]], line[m[0]:m[1]]; {
				case definesName.MatchString(before) || holdsValue.MatchString(line[m[1]:]):
					defined[word] = defined[word] || !strings.HasSuffix(before, "@") && !strings.HasPrefix(line[m[1]:], ":")
				case defined[word] || ofAnother.MatchString(before) && !ofRoutes.MatchString(before):
					unsure = append(unsure, s)
				default:
					sure = append(sure, s)
				}
			}
		}
		files = append(files, u.byCertainty(sure, unsure)...)
	}
	return files
}

func atMostPossible(files []Affected) []Affected {
	for i, a := range files {
		if a.Reliance == impact.Direct {
			files[i].Reliance = impact.Possible
		}
	}
	return files
}

// byCertainty describes a usage by the lines that surely mean a route or, if there are none, by those that may.
func (u usage) byCertainty(sure, unsure []graph.Site) []Affected {
	reliance := impact.Direct
	if u.sites = slices.Compact(sure); sure == nil {
		reliance, u.sites = impact.Possible, slices.Compact(unsure)
	}
	if u.Class != impact.ClassCode {
		reliance = impact.Mention
	}
	if len(u.sites) == 0 {
		return nil
	}
	return []Affected{u.affected(reliance)}
}

var (
	asksForRoute = lazyregexp.New(`(?i)(reverse\w*|redirect\w*|\w*url\w*|view_?name|pattern_name)[\s(=:]*$`)
	givesName    = lazyregexp.New(`\bname\s*=\s*$`)
)

// reversers lists the files with a string that is a route's name. It surely means the route after reverse, redirect, {% url and the like.
func (c *interfaces) reversers(j *judge, name string) (files []Affected) {
	own := name[strings.LastIndexByte(name, ':')+1:]
	quoted := `["'](?:[\w-]+:)*?([\w-]+:)?` + regexp.QuoteMeta(strings.ToValidUTF8(own, "?")) + `["']`
	pattern := regexp.MustCompile(quoted)
	for _, u := range j.usages(lazyregexp.New(quoted), own) {
		var sure, unsure []graph.Site
		for _, s := range u.sites {
			if s.Line > len(u.lines) || !j.isHere(s) {
				continue
			}
			line := u.lines[s.Line-1]
			for _, m := range pattern.FindAllStringSubmatchIndex(line, -1) {
				space, before := line[max(0, m[2]):max(0, m[3])], u.lines[max(0, s.Line-2)]+"\n"+line[:m[0]]
				switch {
				case c.hasRouteName(j, space+own), space == "" && own != name, givesName.MatchString(before):
				case asksForRoute.MatchString(before):
					sure = append(sure, s)
				case !isOneWord(space + own):
					unsure = append(unsure, s)
				}
			}
		}
		files = append(files, u.byCertainty(sure, unsure)...)
	}
	return files
}
