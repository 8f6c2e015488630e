// Package deploy reads services from the files that run them: Compose files,
// Kubernetes manifests with Kustomize's overlays, and Helm charts with their
// default values. A service is known by its name alone, so every environment
// describes the same one, and Backstage's component of that name is it too.
//
// Settings are read only for the hosts, ports and topics that they name. No other
// part of a value is kept, and neither a Secret nor a git-ignored file is opened.
package deploy

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/apishape"
)

// rank is below a catalog's, whose descriptions people wrote.
const rank = graph.RankCatalog - 1

// place is a line of a file.
type place struct {
	file string
	line int
}

// service is what one file says of a service.
type service struct {
	name string
	at   place
	// defined is false if the file only adjusts a service that another defines.
	defined   bool
	image     string
	folders   []string
	hosts     []string // the other names by which it is reached
	dependsOn []setting
	settings  []setting
	// Callers use its ports, which send their traffic to its targets. Its containers declare the ports that they listen on.
	ports, targets, listens []int
}

// setting is a variable or an argument. Its value must never reach a record.
type setting struct {
	key, value string
	at         place
}

func serviceURN(name string) string { return naming.Mint(graph.KindService, name) }

// writer turns services into records.
type writer struct {
	reader.Extract
	source  string
	byHost  map[string]string // the names of the services at hand
	written map[[2]string]bool
	ports   map[[2]string][]int // those that one service's settings give for another
}

// describe adds the records of some services to an extract.
func describe(x reader.Extract, source string, services []*service) reader.Extract {
	w := &writer{Extract: x, source: source, byHost: map[string]string{}, written: map[[2]string]bool{}, ports: map[[2]string][]int{}}
	for _, s := range services {
		for _, host := range s.hosts {
			w.byHost[strings.ToLower(host)] = s.name
		}
	}
	for _, s := range services {
		w.byHost[strings.ToLower(s.name)] = s.name
	}
	w.define(services)
	for _, s := range services {
		for _, other := range s.dependsOn {
			w.link(s, graph.EdgeDependsOn, serviceURN(cmp.Or(w.byHost[strings.ToLower(other.value)], other.value)), other.at, nil)
		}
		w.follow(s)
	}
	for i, e := range w.Edges {
		if ports := w.ports[[2]string{e.Source, e.Target}]; ports != nil {
			w.Edges[i].Properties = graph.NewProperties(map[string]any{graph.KeyPorts: distinct(ports)})
		}
	}
	return w.Extract
}

// define writes one entity for each name, however many workloads have it.
func (w *writer) define(services []*service) {
	var all []*service
	byURN := map[string]*service{}
	for _, s := range services {
		if !s.defined {
			continue
		}
		urn := serviceURN(s.name)
		if byURN[urn] == nil {
			byURN[urn] = &service{name: s.name, image: s.image}
			all = append(all, byURN[urn])
		}
		one := byURN[urn]
		one.folders, one.hosts = append(one.folders, s.folders...), append(one.hosts, s.hosts...)
		one.ports, one.targets, one.listens = append(one.ports, s.ports...), append(one.targets, s.targets...), append(one.listens, s.listens...)
		one.settings = append(one.settings, s.settings...)
		w.Define(urn, s.at.file, s.at.line)
	}
	for _, s := range all {
		// Its own name is listed if a Kubernetes Service has it, since a workload's name alone is no host.
		hosts := slices.DeleteFunc(distinct(s.hosts), func(host string) bool {
			return host == "" || byURN[serviceURN(host)] != nil && (host != s.name || w.source == apishape.Compose)
		})
		e := graph.Entity{URN: serviceURN(s.name), Type: graph.KindService, Name: s.name, Source: w.source, Properties: graph.NewProperties(map[string]any{
			graph.KeyFolders: distinct(s.folders), graph.KeyHosts: hosts, graph.KeyRole: roleOf(s.image), graph.KeyShape: w.shape(s),
		})}
		for _, host := range hosts {
			if host != s.name {
				e.Aliases = append(e.Aliases, serviceURN(host))
			}
		}
		w.Entities = append(w.Entities, e)
	}
}

// link writes the first edge from a service to something else, and the site of each.
func (w *writer) link(s *service, edge, target string, at place, properties map[string]any) {
	source := serviceURN(s.name)
	if source == target {
		return
	}
	key := [2]string{source, target}
	if edge != graph.EdgeCalls && edge != graph.EdgeDependsOn { // it may both fill and read a topic
		key[0] += " " + edge
	}
	if w.Locate(source, target, at.file, at.line); !w.written[key] {
		w.written[key] = true
		w.Edges = append(w.Edges, graph.Edge{Source: source, Target: target, Type: edge, Properties: graph.NewProperties(properties)})
	}
}

// entity writes something that settings name, and returns its URN.
func (w *writer) entity(kind, name string, at place) string {
	urn := naming.Mint(kind, name)
	if key := [2]string{urn}; !w.written[key] {
		w.written[key] = true
		w.Entities = append(w.Entities, graph.Entity{URN: urn, Type: kind, Name: name, Source: w.source})
		w.Define(urn, at.file, at.line)
	}
	return urn
}

func distinct[T cmp.Ordered](all []T) []T { return slices.Compact(slices.Sorted(slices.Values(all))) }

func isYAML(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".yaml" || ext == ".yml"
}

// isSample reports whether a file is the input of a test, and so runs nothing.
func isSample(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(name)), "/"), func(folder string) bool {
		return folder == "testdata" || folder == "__fixtures__" || folder == "test-data"
	})
}

// listed reports whether the imported folder has a file that git does not ignore.
func listed(in *reader.Input, name string) bool {
	if in.FS == nil || !fs.ValidPath(name) {
		return false
	}
	in.Watch(name)
	entries, _ := fs.ReadDir(in.FS, path.Dir(name)) // a folder that is not there has no such file
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == path.Base(name) && !e.IsDir() })
}
