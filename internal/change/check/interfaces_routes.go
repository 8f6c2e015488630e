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

var (
	pathParameter = lazyregexp.New(`\{[^}]*\}`)
	pathWord      = lazyregexp.New(`[\pL_]\w*`)
	usualBase     = lazyregexp.New(`^(/(api|v\d+))+`)
	requestWord   = lazyregexp.New(`(?i)fetch|axios|request|api|\b(get|post|put|patch|del|delete)\b`)
)

func methodOf(e *graph.Entity) string { return e.Properties.Get(graph.KeyMethod) }

// pathOf leaves out the names of parameters, which no request holds.
func pathOf(e *graph.Entity) string {
	return pathParameter.ReplaceAllString(e.Properties.Get(graph.KeyPath), "{}")
}

// judgeRoute judges the loss of a route.
func (c *interfaces) judgeRoute(j *judge, e edit, id graph.ID) {
	handler := e.was.Properties.Get(graph.KeyHandler)
	if c.successor(e.was, func(n *graph.Entity) bool { return methodOf(n) == methodOf(e.was) && pathOf(n) == pathOf(e.was) }) != nil {
		c.judgeRouteNames(j, e, id)
		return
	}
	if c.successor(e.was, func(n *graph.Entity) bool { return methodOf(n) == "ANY" && pathOf(n) == pathOf(e.was) }) != nil {
		j.addAt(e, Finding{Kind: "route-widened", Change: "its path now takes any method", Verdict: Safe}, id, nil, nil)
		return
	}
	next := c.successor(e.was, func(n *graph.Entity) bool {
		// Where handlers have no names, another method of a path that was there is no sign of a move.
		moved := methodOf(n) == methodOf(e.was) && (handler != "" || !slices.ContainsFunc(c.edits, func(old edit) bool { return pathOf(old.was) == pathOf(n) }))
		return n.Properties.Get(graph.KeyHandler) == handler && (moved || pathOf(n) == pathOf(e.was))
	})
	f := Finding{Kind: "route-removed", Change: "route removed"}
	if next != nil {
		f.Kind, f.Change = "route-moved", "route moved to "+md.Code(next.Name)
	}
	files, users := j.requesters(e.was, false), j.callers(id, true)
	for _, name := range e.was.Properties.List(graph.KeyNames) {
		if !c.hasRouteName(j, name) {
			files = append(files, c.nameUsers(j, e, name)...)
		} else if next == nil && e.isRails() && methodOf(e.was) == "GET" { // the helper stays for other methods, and a link to it now fails
			files = append(files, atMostPossible(j.helperCallers(name))...)
		}
	}
	followed := next != nil && slices.ContainsFunc(j.requesters(next, false), func(a Affected) bool { return !a.Aside })
	if lost(&f, followed, users, files); slices.ContainsFunc(j.after.Assertions(id), func(a graph.Assertion) bool { return a.Source == apiKind && a.Stamp.Origin != removedOrigin }) {
		f.Verdict, f.Change = Breaking, strings.Split(f.Change, ";")[0]+", and its OpenAPI description still promises it"
	}
	j.addAt(e, f, id, users, files)
}

// requesters lists the files with a string that spells a route's path. A line that leaves out the usual
// base, such as /api/v1, must look like a request. If the path has other methods, the lines about it must name this one.
// The caller sets shared if it knows of other methods that are no operations.
func (j *judge) requesters(route *graph.Entity, shared bool) (files []Affected) {
	path, _, _ := strings.Cut(pathOf(route), "(")
	path = strings.TrimSuffix(path, "/")
	base := usualBase.FindString(path)
	names := pathWord.FindAllString(path[len(base):], -1)
	if len(names) == 0 {
		return nil
	}
	const parameter = `(?:[^/\s"'` + "`" + `]+|["']\s*\+[^"']+(?:\+\s*["'])?)`
	rest := strings.ReplaceAll(regexp.QuoteMeta(path[len(base):]), `\{\}`, parameter)
	pattern := lazyregexp.New(`(?:["'}` + "`" + `]|%s|://[^/\s]+)(` + regexp.QuoteMeta(base) + `)?` + rest + `/?(?:["'?` + "`" + `]|$)`)
	method := lazyregexp.New(`(?i)(\b|method|use)` + strings.Replace(regexp.QuoteMeta(methodOf(route)), "DELETE", "del(ete)?", 1))
	declared, hasOthers := j.routesDeclared(route)
	shared = shared || hasOthers
	for _, u := range j.usages(pattern, slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) })) {
		reliance := impact.Possible
		var sure []graph.Site
		u.sites = slices.DeleteFunc(u.sites, func(s graph.Site) bool {
			if declared[graph.Site{Path: s.Path, Line: s.Line}] || s.Line > len(u.lines) {
				return s.Line <= len(u.lines)
			}
			line, near := u.lines[s.Line-1], strings.Join(u.lines[max(0, s.Line-2):min(len(u.lines), s.Line+1)], "\n")
			if option := methodOption(u.lines[s.Line-1:]); option != "" {
				near = line + "\n" + option
			}
			if m := pattern.FindStringSubmatch(line); m != nil && m[1] != base && !requestWord.MatchString(near) {
				return true
			}
			if !shared || method.MatchString(line) || !anyVerb.MatchString(line) && method.MatchString(near) {
				sure = append(sure, s)
				return false
			}
			return anyVerb.MatchString(near)
		})
		if sure != nil {
			reliance, u.sites = impact.Direct, sure
		}
		if u.Class != impact.ClassCode && u.Class != impact.ClassGenerated || isConfiguration(u.Path) && strings.Contains(string(u.text), "paths") {
			reliance = impact.Mention // a generated client does make the request, and a description of the API does not
		}
		if len(u.sites) > 0 {
			files = append(files, u.affected(reliance))
		}
	}
	return files
}

var (
	methodKey = lazyregexp.New(`^\s*["']?method["']?\s*[:=]`)
	endsCall  = lazyregexp.New(`^\s*\}?\)|\);?\s*$`)
)

// methodOption returns the line that gives the method of a request which is written over several lines, or "".
func methodOption(lines []string) string {
	const longest = 12
	for i, line := range lines[:min(len(lines), longest)] {
		if methodKey.MatchString(line) {
			return line
		} else if endsCall.MatchString(line) || i == 0 && !strings.ContainsAny(line, ",") {
			break
		}
	}
	return ""
}

var anyVerb = lazyregexp.New(`(?i)(\b|method)(get|post|put|patch|del|delete)\b`)

// routesDeclared returns the lines that declare routes now, and whether a route's path has other methods.
func (j *judge) routesDeclared(route *graph.Entity) (lines map[graph.Site]bool, shared bool) {
	lines = map[graph.Site]bool{}
	for id := range j.after.OfType(graph.KindOperation) {
		e := j.after.Entity(id)
		if j.gone[id] || methodOf(e) == "" || impact.LastName(pathOf(e)) != impact.LastName(pathOf(route)) {
			continue
		}
		shared = shared || pathOf(e) == pathOf(route) && methodOf(e) != methodOf(route)
		for _, site := range j.after.Sites(id) {
			lines[graph.Site{Path: site.Path, Line: site.Line}], lines[graph.Site{Path: site.Path, Line: site.Line + 1}] = true, true
		}
	}
	return lines, shared
}

// routeDeclaration returns the first of some lines, with those that its arguments run on to, short of a handler's body.
func routeDeclaration(lines []string) string {
	const longest = 12
	text := ""
	for _, line := range lines[:min(len(lines), longest)] {
		text += strings.Join(strings.Fields(line), "")
		isAnnotation := strings.IndexAny(text, "@[#") == 0
		if strings.Count(text, "(") <= strings.Count(text, ")") || !isAnnotation && (strings.HasSuffix(text, "{") || strings.HasSuffix(text, "=>")) {
			break
		}
	}
	return text
}
