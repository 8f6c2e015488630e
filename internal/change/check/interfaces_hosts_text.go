package check

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// Code and an application's own config hold addresses that no deployment's settings show.

var (
	imageLine = lazyregexp.New(`(?i)^\s*FROM\s|image\w*["']?\s*[:=(]|\bdocker (run|pull|build|push|tag)\b`)
	// A variable may replace a default, and a registry resolves lb:// by the application's name.
	doubtfulLine = lazyregexp.New(`(?i)getenv|environ|\benv[.\[(]|\$\{[\w.]+:|\blb://`)
	manifestText = lazyregexp.New(`(?m)^apiVersion:`)
)

// addressPattern matches a host in a URL, before a port, or as the value of a key such as "host". Its groups hold the port.
func addressPattern(host string, inProgram bool) *regexp.Regexp {
	const port, end = `(?::(\d+))?`, `(?:$|[^\w.@:-]|:\D|\.\s)`
	const key = `(?:host|hostname|server|addr|address)["']?`
	name := regexp.QuoteMeta(host) + `(?:\.[\w-]+\.svc[\w.]*)?`
	forms := []string{
		`(?::|["'])//(?:[^\s/]*@)?` + name + port + `(?:$|[^\w.@:-]|:[$%{"'])`,
		`(?:\w:[^\s/]*@|@tcp\()` + name + port + end,
		`(?:^|[\s"'\x60=,(@])` + name + `:([89]\d|\d{3,5})` + end,
		key + `\s*(?::=|=>|[:=])\s*["'\x60]` + name + port + `["'\x60]`,
		`["'](?:[^"']*[; ])?` + key + `=` + name + port + `[;, "']`, // a connection string
	}
	if !inProgram { // where a bare word is no variable
		forms = append(forms, key+`\s*[:=]\s*`+name+port+`\s*(?:$|[#,;}])`)
	}
	return regexp.MustCompile(`(?i)` + strings.Join(forms, "|"))
}

// addressed lists the files that have a host as an address. A function says how surely each address, given its port or "", is affected.
func (j *judge) addressed(e edit, host string, reliance func(file graph.Site, port string) impact.Reliance) (files []Affected) {
	patterns := map[bool]*regexp.Regexp{true: addressPattern(host, true), false: addressPattern(host, false)}
	deployed := j.deploymentFiles()
	for _, u := range j.usages(lazyregexp.New(`(?i)`+regexp.QuoteMeta(host)), host) {
		if u.text == nil || !j.isHere(u.Site) || deployed[u.Path] || ofOtherKind(e.was, u) {
			continue
		}
		lines := map[impact.Reliance][]graph.Site{}
		for _, site := range u.sites {
			line := u.lines[site.Line-1]
			match := patterns[ingest.IsProgram(u.Path)].FindStringSubmatch(line)
			if match == nil || imageLine.MatchString(line) && !strings.Contains(match[0], "//") {
				continue
			}
			r := reliance(site, cmp.Or(match[1:]...))
			if r != "" && u.Class != impact.ClassCode {
				r = impact.Mention
			} else if r == impact.Direct && doubtfulLine.MatchString(line) {
				r = impact.Possible
			}
			lines[r] = append(lines[r], site)
		}
		for _, r := range []impact.Reliance{impact.Direct, impact.Possible, impact.Mention} {
			if u.sites = lines[r]; u.sites != nil {
				files = append(files, u.affected(r))
				break
			}
		}
	}
	return files
}

// deploymentFiles returns the paths of the files that services were read from. Their addresses are edges already.
func (j *judge) deploymentFiles() map[string]bool {
	files, seen := map[string]bool{}, map[string]bool{removedOrigin: true}
	for id := range j.after.OfType(graph.KindService) {
		for _, a := range j.after.Assertions(id) {
			if origin := a.Stamp.Origin; !seen[origin] && slices.Contains(interfaceSources, a.Source) {
				seen[origin] = true
				for l := range j.after.SitesOf(origin) {
					files[l.Path] = files[l.Path] || j.isHere(l.Site)
				}
			}
		}
	}
	return files
}

// ofOtherKind reports whether a file configures another kind of deployment than a service's.
func ofOtherKind(service *graph.Entity, u usage) bool {
	name := path.Base(u.Path)
	if service.Source == apishape.Compose {
		return !ingest.IsProgram(name) && (manifestText.MatchString(string(u.text)) || strings.HasPrefix(name, "values"))
	}
	return !ingest.IsProgram(name) && strings.Contains(name, "compose")
}
