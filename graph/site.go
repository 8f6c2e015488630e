package graph

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Site is where a fact is written down. Sites have no history, so moving a line is no revision.
type Site struct {
	// Path is slash-separated, and relative to the repository.
	Path string `json:"path"`
	// Line counts from 1.
	Line       int    `json:"line"`
	Repository string `json:"repository"`
}

// String returns "path:line".
func (s Site) String() string { return s.Path + ":" + strconv.Itoa(s.Line) }

// Compare orders sites by repository, path and line.
func (s Site) Compare(o Site) int {
	return cmp.Or(cmp.Compare(s.Repository, o.Repository), cmp.Compare(s.Path, o.Path), s.Line-o.Line)
}

// Located gives a site to a fact of the same batch, under the names that the batch uses.
type Located struct {
	// Subject is an entity's URN, or an edge's source.
	Subject string `json:"subject"`
	// Target is an edge's target, and empty for an entity.
	Target string `json:"target,omitempty"`
	Site
}

// Sites lists where an entity is defined, first by the origin that wins a
// conflict. A column with no site of its own has its table's.
func (g *Graph) Sites(id ID) (sites []Site) {
	for _, a := range g.Assertions(id) {
		own := g.siteTable(a.Stamp.Origin).find(a.URN, "")
		if table, _, isColumn := splitColumn(a.URN); len(own) == 0 && isColumn {
			own = g.siteTable(a.Stamp.Origin).find(table, "")
		}
		sites = append(sites, own...)
	}
	if len(sites) < 2 {
		return sites
	}
	seen := make(map[Site]bool, len(sites))
	return slices.DeleteFunc(sites, func(s Site) bool {
		again := seen[s]
		seen[s] = true
		return again
	})
}

// SitesBetween lists where the edges that join two entities are written. An edge
// with no site of its own has that of its dependent end, if the same origin defines that.
func (g *Graph) SitesBetween(a, b ID) (sites []Site) {
	if g.Degree(b) < g.Degree(a) {
		a, b = b, a
	}
	add := func(l link, source, target string, sourceDepends bool) {
		table := g.siteTable(g.fact(l).stamp.Origin)
		own := table.find(source, target)
		ends := [2]string{target, source}
		if sourceDepends {
			ends = [2]string{source, target}
		}
		for _, end := range ends {
			holder, _, _ := strings.Cut(end, "#")
			for _, name := range [...]string{end, holder} {
				if len(own) == 0 {
					own = table.find(name, "")
				}
			}
		}
		sites = append(sites, own...)
	}
	for s := range g.members(a) {
		for _, l := range s.out {
			if g.entityOf(l.other) == b {
				add(l, s.name, g.slot(l.other).name, l.direction() != Downstream)
			}
		}
		for _, l := range s.in {
			if g.entityOf(l.other) == b {
				add(l, g.slot(l.other).name, s.name, l.direction() != Upstream)
			}
		}
	}
	slices.SortFunc(sites, Site.Compare)
	return slices.Compact(sites)
}

// SitesOf yields all the sites that an origin gave.
func (g *Graph) SitesOf(origin string) iter.Seq[Located] { return g.siteTable(origin).all }

// SitesIn yields the sites in the files that have this path, in any repository.
func (g *Graph) SitesIn(path string) iter.Seq[Located] {
	return func(yield func(Located) bool) {
		field := "\t" + escapeField.Replace(path) + "\t"
		for _, origin := range g.OriginsWith(sitesKey) {
			if table := g.siteTable(origin); strings.Contains(string(table), field) {
				for l := range table.all {
					if l.Path == path && !yield(l) {
						return
					}
				}
			}
		}
	}
}

// siteTable holds an origin's sites as they are stored: a first line that names
// the repositories, then a sorted line for each site. It is searched as it is,
// so opening a graph spends no time on sites.
type siteTable string

var (
	escapeField   = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`)
	unescapeField = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n")
)

func (g *Graph) siteTable(origin string) siteTable { return siteTable(g.OriginState(origin, sitesKey)) }

func encodeSites(sites []Located) string {
	if len(sites) == 0 {
		return ""
	}
	var repositories []string
	rows := make([]string, len(sites))
	for i, l := range sites {
		repository := escapeField.Replace(l.Repository)
		if !slices.Contains(repositories, repository) {
			repositories = append(repositories, repository)
		}
		rows[i] = siteKey(l.Subject, l.Target) + escapeField.Replace(l.Path) + "\t" + strconv.Itoa(l.Line) + "\t" + strconv.Itoa(slices.Index(repositories, repository)) + "\n"
	}
	slices.Sort(rows)
	return strings.Join(repositories, "\t") + "\n" + strings.Join(slices.Compact(rows), "")
}

func siteKey(subject, target string) string {
	return escapeField.Replace(subject) + "\t" + escapeField.Replace(target) + "\t"
}

func (t siteTable) find(subject, target string) (sites []Site) {
	repositories, rows, _ := strings.Cut(string(t), "\n")
	key := siteKey(subject, target)
	rowAt := func(i int) string { return rows[strings.LastIndexByte(rows[:i], '\n')+1:] }
	first := sort.Search(len(rows), func(i int) bool { return rowAt(i) >= key })
	for row := range strings.Lines(rows[first:]) {
		if !strings.HasPrefix(row, key) {
			break
		}
		if l, ok := decodeSite(repositories, row); ok {
			sites = append(sites, l.Site)
		}
	}
	slices.SortFunc(sites, Site.Compare)
	return sites
}

func (t siteTable) all(yield func(Located) bool) {
	repositories, rows, _ := strings.Cut(string(t), "\n")
	for row := range strings.Lines(rows) {
		if l, ok := decodeSite(repositories, row); ok && !yield(l) {
			return
		}
	}
}

func decodeSite(repositories, row string) (Located, bool) {
	fields, known := strings.Split(strings.TrimSuffix(row, "\n"), "\t"), strings.Split(repositories, "\t")
	if len(fields) != 5 {
		return Located{}, false
	}
	line, _ := strconv.Atoi(fields[3])
	number, err := strconv.Atoi(fields[4])
	if err != nil || number < 0 || number >= len(known) {
		return Located{}, false
	}
	text := unescapeField.Replace
	return Located{text(fields[0]), text(fields[1]), Site{text(fields[2]), line, text(known[number])}}, true
}
