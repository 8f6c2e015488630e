package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/unread"
)

// Coverage is the Format of the import that says what a repository holds besides the files that were read.
const Coverage = "coverage"

// The keys of a repository's own states.
const (
	unreadKey  = "unread"  // the kind of each file that has no reader
	layoutsKey = "layouts" // a digest of what readers made of each folder that they know by its layout
	outsideKey = "outside" // the paths of [Result.Outside]
)

// maxListed is the most files that a gap lists of a kind that defines no contract, such as a language.
const maxListed = 20

// ledger is what is kept of a repository as a whole.
type ledger struct {
	repository string
	lists      map[string]*pathList
}

func loadLedger(g *graph.Graph, repository string) *ledger {
	l := &ledger{repository, map[string]*pathList{}}
	for _, key := range []string{unreadKey, layoutsKey, outsideKey} {
		l.lists[key] = &pathList{stored: g.OriginState(repository, key)}
	}
	return l
}

func (l *ledger) layout(dir string) string { return l.lists[layoutsKey].get(dir) }

func (l *ledger) outside() []string { return slices.Sorted(maps.Keys(l.lists[outsideKey].all())) }

// forget drops all that is known of some folders.
func (l *ledger) forget(tops ...string) {
	for _, list := range l.lists {
		maps.DeleteFunc(list.all(), func(name, _ string) bool { return within(name, tops...) })
	}
}

// note records what was found.
func (l *ledger) note(f *finder, outside []string) {
	for _, name := range slices.Concat(f.examined, slices.Collect(maps.Keys(f.unread))) {
		l.lists[unreadKey].set(name, f.unread[name])
	}
	for dir := range f.entered {
		l.lists[layoutsKey].set(dir, f.layouts[dir])
	}
	for _, name := range outside {
		l.lists[outsideKey].set(name, "+")
	}
}

func (l *ledger) changed() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l.lists)), func(list *pathList) bool { return list.text() != list.stored })
}

func (l *ledger) batch() graph.Batch {
	b := graph.Batch{Origin: l.repository, Gaps: unreadGaps(l.repository, l.lists[unreadKey].all())}
	for _, key := range slices.Sorted(maps.Keys(l.lists)) {
		b.States = append(b.States, graph.StateFor("", key, l.lists[key].text()))
	}
	return b
}

// unreadGaps returns a gap for each kind, given the kind of each file.
func unreadGaps(repository string, kinds map[string]string) (gaps []graph.Gap) {
	files := map[string][]string{}
	for name, kind := range kinds {
		files[kind] = append(files[kind], name)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		kind, paths := unread.Named(name), files[name]
		gap := graph.Gap{Code: graph.GapUnreadKind, Name: name, Contract: kind.Contract, Message: fmt.Sprintf("%d %s files are not read", len(paths), name)}
		if len(paths) == 1 {
			gap.Message = "1 " + name + " file is not read"
		}
		if kind.Remedy != "" {
			gap.Message += "; " + kind.Remedy
		}
		if slices.Sort(paths); !kind.Contract && len(paths) > maxListed {
			paths, gap.More = paths[:maxListed], len(paths)-maxListed
		}
		for _, file := range paths {
			gap.Sites = append(gap.Sites, graph.Site{Path: file, Line: 1, Repository: siteName(repository)})
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

// siteName returns what a [graph.Site] calls a repository.
func siteName(repository string) string { return strings.TrimPrefix(repository, "git:") }

// pathList is a stored map from paths to words. It is decoded only once a value changes, which few edits cause.
type pathList struct {
	stored  string // for each path in order: a newline, the path, a separator and the value
	decoded map[string]string
}

func (p *pathList) get(name string) string {
	if p.decoded != nil {
		return p.decoded[name]
	}
	_, rest, _ := strings.Cut(p.stored, "\n"+name+separator)
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func (p *pathList) set(name, value string) {
	switch {
	case p.get(name) == value:
	case value == "":
		delete(p.all(), name)
	default:
		p.all()[name] = value
	}
}

func (p *pathList) all() map[string]string {
	if p.decoded == nil {
		p.decoded = map[string]string{}
		for row := range strings.SplitSeq(p.stored, "\n") {
			if name, value, ok := strings.Cut(row, separator); ok {
				p.decoded[name] = value
			}
		}
	}
	return p.decoded
}

func (p *pathList) text() string {
	if p.decoded == nil {
		return p.stored
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(p.decoded)) {
		text.WriteString("\n" + name + separator + p.decoded[name])
	}
	return text.String()
}
