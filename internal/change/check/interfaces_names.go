package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

// Django's code and templates ask for a route by its name, such as "detail" or "polls:detail", and never spell its path.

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
		f := Finding{Kind: "route-name-removed", Part: name, Change: "its name " + md.Code(name) + " is removed"}
		if len(gained) == 1 {
			f.Kind, f.Change = "route-renamed", "its name "+md.Code(name)+" is changed to "+md.Code(gained[0])
		}
		files := c.reversers(j, name)
		j.lostInText(&f, true, nil, files)
		j.addAt(e, f, id, nil, files)
	}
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
		reliance := impact.Direct
		if u.sites = slices.Compact(sure); sure == nil {
			reliance, u.sites = impact.Possible, slices.Compact(unsure)
		}
		if u.Class != impact.ClassCode {
			reliance = impact.Mention
		}
		if len(u.sites) > 0 {
			files = append(files, u.affected(reliance))
		}
	}
	return files
}
