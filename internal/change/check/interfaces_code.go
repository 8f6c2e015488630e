package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/workspace/words"
)

// usage is a file with the lines that use a name in some way.
type usage struct {
	impact.File
	text  []byte
	lines []string
	sites []graph.Site
}

var commentLine = lazyregexp.New(`^\s*(//|#|/?\*)`)

// usages finds the files that have one of some words, and in them the lines that match a pattern and are no comments.
func (j *judge) usages(pattern *lazyregexp.Regexp, names ...string) (found []usage) {
	files, err := impact.Search(j.ctx, j.text, names, nil)
	j.err = cmp.Or(j.err, err)
	for _, f := range files {
		text, err := j.text.ReadFile(f.Site)
		u := usage{File: f, text: text, lines: strings.Split(string(text), "\n")}
		if err != nil { // it is not on this machine
			u.sites = []graph.Site{f.Site}
		}
		for i, line := range u.lines {
			if pattern.MatchString(line) && !commentLine.MatchString(line) {
				u.sites = append(u.sites, graph.Site{Repository: f.Repository, Path: f.Path, Line: i + 1})
			}
		}
		if u.Class == impact.ClassCode && ingest.IsGenerated(text) {
			u.Class = impact.ClassGenerated
		}
		if len(u.sites) > 0 {
			found = append(found, u)
		}
	}
	return found
}

// affected describes a usage. One that is only a mention is set aside.
func (u usage) affected(reliance impact.Reliance) Affected {
	return Affected{URN: filePrefix + u.Path, Type: graph.KindFile, Reliance: reliance, Class: u.Class, Sites: u.sites, Aside: reliance == impact.Mention}
}

var humps = lazyregexp.New(`([a-z0-9])([A-Z])`)

// anySpelling returns a pattern for a name in snake_case and camelCase, given (?i).
func anySpelling(name string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(humps.ReplaceAllString(name, "${1}_$2")), "_", "_?")
}

// fieldUsages lists the files that use a member of a type. In those that name the type, or use an
// operation that carries it, that is what the name means. So does a name of several words in
// a service that implements such an operation. Elsewhere it may.
func (j *judge) fieldUsages(holder graph.ID, field string, isValue bool) (files []Affected) {
	name := anySpelling(field)
	pattern := `(?i)(\.|->)\s*(get|set|has|clear|add|addAll|mutable)?_?` + name + `(List|Count)?\b|\b` + name + `(:($|[^=:])|=[^=])|[{,]\s*` + name + `\s*(,.*)?\}|["']` + name + `["']`
	typ, names := impact.LastName(j.after.Entity(holder).Name), []string{field, "get_" + field, "set_" + field, "get_" + field + "_list", "add_all_" + field}
	if isValue {
		pattern, names = `(\b|_)`+regexp.QuoteMeta(field)+`\b`, []string{field, typ + "_" + field}
	}
	carriers, folders := map[string]bool{}, j.after.Folders()
	var servers []graph.ID
	for _, u := range j.carrying(holder) {
		carriers[j.after.Entity(u.ID).Name] = true
		for _, site := range j.after.Sites(u.ID) {
			if len(u.Path) > 0 && j.implements(u.ID, u.Path[0]) {
				servers = append(servers, folders.Services(site.Repository, site.Path)...)
			}
		}
	}
	serves := func(u usage) bool {
		return slices.ContainsFunc(folders.Services(u.Repository, u.Path), func(id graph.ID) bool { return slices.Contains(servers, id) })
	}
	for _, u := range j.usages(lazyregexp.New(pattern), names...) {
		switch code := u.Class == impact.ClassCode && ingest.IsProgram(u.Path); {
		case code && (carriers[u.Path] || len(words.Lines(u.text, typ)) > 0 || !isOneWord(field) && serves(u)):
			files = append(files, u.affected(impact.Direct))
		case code && !isOneWord(field):
			files = append(files, u.affected(impact.Possible))
		default:
			files = append(files, u.affected(impact.Mention))
		}
	}
	return files
}

// carrying lists the files that call or implement an operation whose messages hold a type.
func (j *judge) carrying(schema graph.ID) (users []impact.Use) {
	g := j.after
	reach := g.Walk(graph.Walk{From: []graph.ID{schema}, Direction: graph.Downstream, Depth: maxSteps, Step: func(from, _ graph.ID) bool {
		return g.Type(from) == graph.KindSchema || g.Type(from) == graph.KindOperation
	}})
	for _, id := range slices.Concat(reach.Levels[1:]...) {
		if g.Type(id) == graph.KindFile {
			users = append(users, impact.Use{ID: id, Reliance: impact.Direct, Path: []graph.ID{reach.Via(id)}})
		}
	}
	for i, u := range users {
		if u.Path[0] == schema {
			users[i].Path = nil
		}
	}
	return users
}

// keepCalls gives an edited file back its edge to a lost RPC, if it still has the call. Its reader knew of no such RPC.
func (c *interfaces) keepCalls(j *judge) {
	gone := map[graph.ID]string{}
	for _, e := range c.removed() {
		if e.Source == apishape.Protobuf && e.Type == graph.KindOperation {
			gone[j.before.Lookup(e.URN)] = anySpelling(impact.LastName(e.Name))
		}
	}
	for _, p := range c.pairs {
		for _, edge := range p.was.Edges {
			op, file := j.before.Lookup(edge.Target), j.before.Lookup(edge.Source)
			if gone[op] == "" || j.before.Type(file) != graph.KindFile {
				continue
			}
			pattern, method := `(?i)(^\s*|\.|->)`+gone[op]+`(_?async)?\s*[(.]`, impact.LastName(j.before.Entity(op).Name)
			if edge.Properties.Get(graph.KeyRole) == apishape.Implements {
				pattern = `(?i)(^|[\s{,])` + gone[op] + `\s*[(:]`
			}
			for _, u := range j.usages(lazyregexp.New(pattern), method, method+"_async") {
				if u.Path != j.before.Entity(file).Name {
					continue
				}
				if p.now.Edges = append(slices.Clip(p.now.Edges), edge); len(p.now.Entities) == 0 {
					p.now.Entities = p.was.Entities
				}
				for _, site := range u.sites {
					p.Sites = append(slices.Clip(p.Sites), graph.Located{Subject: edge.Source, Target: edge.Target, Site: site})
				}
			}
		}
	}
}
