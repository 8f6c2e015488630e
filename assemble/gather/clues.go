package gather

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble/gather/internal/pasted"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	fewPlaces = 4
	// A message is looked for in the code by runs of so many words, and so many runs are tried.
	runWords, mostRuns = 4, 24
)

// place is a file of an imported repository that the query points at.
type place struct {
	graph.Site             // its line is 0 if the query gives none
	services    []graph.ID // that it belongs to
	owners      []graph.ID
	otherOwners []string // the URNs of those that the graph lacks
}

// followClues finds the files, operations, services and alerts that pasted text points at.
func (a *assembly) followClues() error {
	if err := a.findPlaces(); err != nil {
		return err
	}
	var found []graph.ID
	for _, name := range a.clues.Alerts {
		found = append(found, a.KeepType(a.names().Candidates(name), graph.KindAlert)...)
	}
	for i, p := range a.places {
		if found = append(found, a.definedAt(p.Site)...); i == 0 && a.aim == aimTrouble {
			found = append(found, p.services...)
		}
	}
	for _, r := range a.clues.Requests {
		ids := a.requested(r)
		if found = append(found, ids...); len(ids) == 0 && r.Method != "" && len(a.unknown) < fewUnknown && a.aim != aimWork {
			a.note("no known route is %s.", describe.Quoted(r.Method+" "+r.Path))
			a.unknown = append(a.unknown, r.Path)
		}
	}
	for _, id := range found {
		if len(a.seeds) < namedSeeds && len(a.task.Seeds) == 0 {
			a.addSeed(id)
		}
	}
	return nil
}

func (a *assembly) findPlaces() error {
	var sites []graph.Site
	if len(a.clues.Places) > 0 {
		files, err := a.sources.Paths(a.ctx)
		if err != nil {
			return err
		}
		for _, p := range a.clues.Places {
			sites = append(sites, a.filesMeant(p, files)...)
		}
	}
	if len(sites) == 0 && (a.clues.Trouble && len(a.clues.Alerts)+len(a.clues.Missing) == 0 || strings.Contains(a.task.Query, `"`)) {
		var err error
		if sites, err = a.printers(); err != nil {
			return err
		}
	}
	if len(sites) == 0 {
		return nil
	}
	folders := a.Folders()
	for _, site := range sites {
		if len(a.places) == fewPlaces || slices.ContainsFunc(a.places, func(p place) bool {
			return p.Site == site || p.Path == site.Path && site.Line == 0
		}) {
			continue
		}
		p := place{Site: site, services: folders.Services(site.Repository, site.Path)}
		for _, urn := range a.sources.FileOwners(site) {
			if id := a.Lookup(urn); id != graph.None {
				p.owners = append(p.owners, id)
			} else {
				p.otherOwners = append(p.otherOwners, md.Code(urn))
			}
		}
		for _, service := range p.services {
			if len(p.owners)+len(p.otherOwners) == 0 {
				p.owners = a.Owners(service)
			}
		}
		a.places = append(a.places, p)
	}
	return nil
}

// filesMeant returns the file whose path ends most like a pasted one, which may be a container's or another checkout's.
func (a *assembly) filesMeant(p pasted.Place, files []graph.Site) (meant []graph.Site) {
	theirs, best := strings.Split(p.Path, "/"), 0
	for _, file := range files {
		if path.Base(file.Path) != theirs[len(theirs)-1] {
			continue
		}
		ours, shared := strings.Split(file.Path, "/"), 0
		for shared < min(len(ours), len(theirs)) && ours[len(ours)-1-shared] == theirs[len(theirs)-1-shared] {
			shared++
		}
		// A container may hold one service's folder under any name, but a deep path that shares only the file's name is another file.
		if shared == 1 && len(theirs) > 1 && (len(ours) > 1 && p.Line == 0 || len(theirs) > 5) {
			continue
		}
		fit := 4 * shared
		if shared == len(ours) {
			fit += 2
		}
		if len(ours) > shared && slices.ContainsFunc(ours[:len(ours)-shared], func(folder string) bool { return len(folder) > 3 && strings.Contains(a.task.Query, folder) }) {
			fit++
		}
		if file.Line = p.Line; fit > best {
			meant, best = nil, fit
		}
		if fit == best {
			meant = append(meant, file)
		}
	}
	if len(meant) > 1 {
		a.note("%s could be any of %s, so none is shown.", describe.Quoted(p.Path), md.Count(len(meant), "file"))
		return nil
	}
	if len(meant) == 1 && slices.Contains(theirs, "target") && !strings.Contains(meant[0].Path, "target/") {
		meant[0].Line = 0 // it counts the lines of what dbt compiled
	}
	return meant
}

var plainWords = lazyregexp.New(`[A-Za-z']+(?: [A-Za-z']+){2,}`)

// printers finds the lines of code that have a message's words in a string. An error
// that was wrapped on its way up has its cause last, so later words come first.
func (a *assembly) printers() (found []graph.Site, _ error) {
	tried := 0
	for _, phrase := range slices.Backward(plainWords.FindAllString(a.task.Query, mostRuns)) {
		words := strings.Fields(phrase)
		for i := 0; i <= max(0, len(words)-runWords) && tried < mostRuns; i, tried = i+1, tried+1 {
			sites, err := a.linesThatPrint(strings.Join(span(words, i, i+runWords), " "))
			if err != nil {
				return nil, err
			} else if len(sites) > 0 {
				found = append(found, sites...)
				break
			}
		}
	}
	return found, nil
}

// linesThatPrint lists the lines of code that have some words in a string, unless they are too many to say anything.
func (a *assembly) linesThatPrint(words string) ([]graph.Site, error) {
	sites, err := a.sources.Mentions(a.ctx, words)
	sites = slices.DeleteFunc(sites, func(s graph.Site) bool { return impact.ClassOf(s.Path) != impact.ClassCode })
	if len(sites) > 2 {
		return nil, err
	}
	return slices.DeleteFunc(sites, func(s graph.Site) bool {
		before, _, has := strings.Cut(strings.Join(span(a.codeOf(graph.None, s), s.Line-1, s.Line), ""), words)
		return !has || !strings.ContainsAny(before, "\"'`")
	}), err
}

// definedAt lists what a file defines, if that is little, or else the last thing that starts at or before a line.
func (a *assembly) definedAt(site graph.Site) (ids []graph.ID) {
	var nearest []graph.ID
	start := 0
	for l := range a.SitesIn(site.Path) {
		id := a.Lookup(l.Subject)
		if typ := a.Type(id); l.Repository != site.Repository || l.Target != "" || id == graph.None || impact.IsPart(typ) || impact.IsParty(typ) {
			continue
		}
		if ids = append(ids, id); l.Line <= site.Line && l.Line >= start {
			if l.Line > start {
				nearest, start = nil, l.Line
			}
			nearest = append(nearest, id)
		}
	}
	if ids = a.Sorted(ids); site.Line > 0 && len(nearest) > 0 {
		return span(a.Sorted(append(nearest, a.KeepType(ids, graph.KindFile)...)), 0, searchedSeeds)
	} else if len(ids) > searchedSeeds {
		return a.KeepType(ids, graph.KindFile)
	}
	return ids
}

// requested finds the dashboard, or the service and the operation, at an address.
func (a *assembly) requested(r pasted.Request) (ids []graph.ID) {
	segments := strings.Split(strings.Trim(r.Path, "/"), "/")
	if r.Host != "" {
		for id := range a.OfType(graph.KindDashboard, graph.KindExposure) {
			_, address, _ := strings.Cut(a.Entity(id).Properties.Get("url"), "://")
			if strings.TrimSuffix(address, "/") == r.Host+strings.TrimSuffix(r.Path, "/") {
				return []graph.ID{id}
			}
		}
		name, _, _ := strings.Cut(r.Host, ".")
		ids = a.KeepType(a.Named(name), graph.KindService)
	}
	if len(segments) == 2 && strings.Contains(segments[0], ".") { // gRPC's /package.Service/Method
		ids = append(ids, a.KeepType(a.names().Candidates(impact.LastName(segments[0])+"/"+segments[1]), graph.KindOperation)...)
	}
	var operations []graph.ID
	best := 1
	for id := range a.OfType(graph.KindOperation) {
		p := a.Entity(id).Properties
		if method := p.Get(graph.KeyMethod); r.Method != "" && !strings.EqualFold(cmp.Or(method, r.Method), r.Method) && method != "ANY" {
			continue
		}
		if fit := routeFit(p.Get(graph.KeyPath), segments); fit > best {
			operations, best = []graph.ID{id}, fit
		} else if fit == best {
			operations = append(operations, id)
		}
	}
	return append(span(a.Sorted(operations), 0, searchedSeeds), ids...)
}

// routeFit says how well a route describes a path, or the end of one, since a proxy may add a prefix. It is 0 if the route does not.
func routeFit(route string, segments []string) (fit int) {
	parts := strings.Split(strings.Trim(route, "/"), "/")
	if route == "" || len(parts) > len(segments) {
		return 0
	}
	isParameter := func(part string) bool { return strings.ContainsAny(part, "{:<[*") }
	for i, segment := range segments[len(segments)-len(parts):] {
		switch {
		case isParameter(parts[i]) && isParameter(segment):
			fit++
		case parts[i] == segment:
			fit += 4
		case !isParameter(parts[i]):
			return 0
		}
	}
	if fit < 4 {
		return 0
	} else if len(parts) == len(segments) {
		fit += 2
	}
	return fit
}
