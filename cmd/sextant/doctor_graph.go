package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/sources"
)

// examineFacts lists doubtful matches, dangling references and stale origins.
func (a *app) examineFacts(s *catalog.Snapshot) (found []finding) {
	var doubtful, dangling, stale []string
	unmet := unmetUses{unlisted: map[string][]string{}}
	for id := range s.All() {
		urn := s.Entity(id).URN
		rivals := slices.DeleteFunc(s.Claimants(urn), func(c graph.ID) bool { return c == id })
		switch {
		case len(rivals) > 1:
			urns := make([]string, len(rivals))
			for i, rival := range rivals {
				urns[i] = s.Entity(rival).URN
			}
			doubtful = append(doubtful, fmt.Sprintf("%s could be any of %s", urn, md.List(urns, 5)))
		case s.Placeholder(id) && !unmet.add(s.Graph, id):
			dangling = append(dangling, fmt.Sprintf("%s, named by %s", urn, md.List(mentioners(s, id), 2)))
		}
	}
	for _, name := range s.Origins() {
		modified, missing := s.ChangedFiles(name)
		files, state := missing, " is gone"
		if len(missing) == 0 {
			files, state = modified, " has changed"
		}
		if len(files) > 0 {
			stale = append(stale, strings.Join(slices.Compact([]string{name, files[0]}), ": ")+state)
		}
	}
	report := func(check string, items []string, one, many, fix string) {
		if len(items) == 0 {
			return
		}
		slices.Sort(items)
		found = append(found, finding{check, warning, count(len(items), one, many) + ":" + a.itemize(items), fix})
	}
	report("matches", doubtful, "name fits several entities, and is kept apart", "names fit several entities, and are kept apart",
		"Use the full name, or pair the right ones under same_entities in the config.")
	var joins []string
	for _, j := range sources.LikelyJoins(s.Graph) {
		joins = append(joins, fmt.Sprintf(`"same_entities": [[%q, %q]] (%s in common)`, j.Table, j.Copy, count(j.Shared, "column", "columns")))
	}
	report("joins", joins, "source may be a copy of an application's table", "sources may be copies of applications' tables",
		"Add each pair that is right to the config, so that impact runs from the application to the warehouse.")
	report("graph", dangling, "entity is named by an edge or document, but described nowhere", "entities are named by an edge or document, but described nowhere",
		"Ingest the files that describe them, or pair misspelt names under same_entities in the config.")
	report("tools", unmet.gone, "use is of a tool that its backend does not list", "uses are of tools that their backends do not list",
		"Change the file, or see what became of the tool with `sextant changes`. If it is new, run `sextant sync`.")
	report("tools", unmet.unlistedLines(), "server is used, but its tools have never been listed", "servers are used, but their tools have never been listed",
		"Put them behind Sextant with `sextant tools import`, so that it can tell when a tool goes.")
	report("origins", stale, "origin is stale", "origins are stale",
		"Ingest them again, list them under sources in the config, or use `sextant origins remove`.")
	return found
}

// itemize puts items on lines of their own under a finding.
func (a *app) itemize(items []string) string {
	const enough = 10
	var b strings.Builder
	for i, item := range items {
		if i == enough && !a.verbose && !a.json {
			fmt.Fprintf(&b, "\n%19s %d more; --verbose lists them", "", len(items)-i)
			break
		}
		fmt.Fprintf(&b, "\n%19s %s", "", md.Line(item))
	}
	return b.String()
}

// examineCoverage says how much of each repository was read, and lists what was not.
func (a *app) examineCoverage(ctx context.Context, w *workspace) (found []finding) {
	s, err := w.coverage(ctx)
	if err != nil {
		return []finding{{"coverage", broken, err.Error(), ""}}
	}
	for _, r := range s.Repositories {
		f := finding{"coverage", healthy, r.String(), ""}
		if len(r.Unread) > 0 {
			items := make([]string, len(r.Unread))
			for i, gap := range r.Unread {
				items[i] = query.GapLine(gap)
			}
			f.Status, f.Message, f.Fix = warning, f.Message+"; not read:"+a.itemize(items), "Answers say when one of these bears on them."
		}
		found = append(found, f)
	}
	for _, gap := range s.Gaps {
		switch gap.Code {
		case graph.GapNotImported:
			found = append(found, finding{"coverage", warning, gap.Message, ""})
		case graph.GapNoBI, graph.GapNoRuns: // many teams have neither
			found = append(found, finding{"coverage", healthy, gap.Message, ""})
		}
	}
	return found
}

// mentioners lists the origins whose edges or documents name an entity.
func mentioners(s *catalog.Snapshot, id graph.ID) (origins []string) {
	for _, l := range s.Links(id) {
		origins = append(origins, l.Stamp.Origin)
	}
	for _, d := range s.Documents(id) {
		origins = append(origins, d.Stamp.Origin)
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}
