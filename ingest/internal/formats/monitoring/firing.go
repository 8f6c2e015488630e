package monitoring

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Origin asserts the alerts that are firing, and nothing of those that are not.
const Origin = "alerts"

const (
	// instancesSubject holds each instance as plain state, by the hash of its labels.
	instancesSubject = "alerts:"
	// maxInstances bounds the alerts that are firing, and apart from them those remembered as resolved.
	maxInstances = 5_000
	// silentDays is how long an alert that is never resolved is kept after it was last heard.
	silentDays = 30
	// lateWindow is how long after an alert was resolved an earlier post may still come.
	// Past it, a post with the old start is the alert firing again, as after an outage of Prometheus.
	lateWindow = 24 * time.Hour
)

// Firing finds again what the firing alerts are about, when the graph has changed.
var Firing = reader.Format{
	Name:    Origin,
	Version: 1,
	Derive: func(c reader.Change) (graph.Batch, bool) {
		if !c.Graph.Asserts(Origin) || !matchable(c) && !slices.ContainsFunc(c.Changed, func(id graph.ID) bool { return c.Graph.Type(id) == graph.KindAlert }) {
			return graph.Batch{}, false
		}
		return records(c.Graph, stored(c.Graph)), true
	},
}

// stored returns the instances that g keeps. Removing the origin forgets those that were firing.
func stored(g *graph.Graph) map[string]instance {
	all := map[string]instance{}
	for key, text := range g.StatesOf(instancesSubject) {
		var i instance
		if json.Unmarshal([]byte(text), &i) == nil && (i.Resolved || g.Asserts(Origin)) {
			all[key] = i
		}
	}
	return all
}

// Batch returns the write that adds a webhook, which came at some time, to what g knows.
func (w Webhook) Batch(g *graph.Graph, now time.Time) (graph.Batch, error) {
	now = now.UTC().Truncate(time.Second)
	all, changed := stored(g), map[string]bool{}
	maps.DeleteFunc(all, func(_ string, i instance) bool {
		return i.Resolved && now.Sub(i.Heard) > lateWindow || now.Sub(i.Heard) > silentDays*24*time.Hour
	})
	for key, i := range w.instances {
		if was, known := all[key]; known && was.compare(i) > 0 {
			if was.Resolved || i.Resolved || !was.At.Equal(i.At) {
				continue
			}
			i = was // only its wording differs
		}
		i.Heard = now
		all[key], changed[key] = i, true
	}
	resolved := slices.DeleteFunc(slices.Collect(maps.Keys(all)), func(key string) bool { return !all[key].Resolved })
	if len(all)-len(resolved) > maxInstances {
		return graph.Batch{}, fmt.Errorf("more than %d alerts would be firing, which is the limit; set send_resolved, "+
			"or forget them all with `sextant origins remove %s`", maxInstances, Origin)
	}
	slices.SortFunc(resolved, func(a, b string) int { return cmp.Or(all[b].Heard.Compare(all[a].Heard), strings.Compare(a, b)) })
	for _, key := range resolved[min(len(resolved), maxInstances):] {
		delete(all, key)
	}
	b := records(g, all)
	for key := range g.StatesOf(instancesSubject) {
		if _, kept := all[key]; !kept {
			b.States = append(b.States, graph.State{URN: instancesSubject, Key: key})
		}
	}
	for key, i := range all {
		if changed[key] {
			b.States = append(b.States, graph.State{URN: instancesSubject, Key: key, Value: reader.JSON(i)})
		}
	}
	return b, nil
}

// records returns all that the origin has to say: each alert that is firing, with an edge to each entity that it fires for.
func records(g *graph.Graph, all map[string]instance) graph.Batch {
	b, m := graph.Batch{Origin: Origin}, newMatcher(g)
	for _, e := range reader.Asserted(g, Origin).Entities {
		for key := range g.StatesOf(e.URN) {
			if strings.HasPrefix(key, graph.StateLastHeard) { // of two values, the later stands
				b.States = append(b.States, graph.State{URN: e.URN, Key: key})
			}
		}
	}
	byAlert := map[string][]instance{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if i := all[key]; !i.Resolved && i.Labels["severity"] != "none" { // such as Watchdog, which always fires
			byAlert[alertURN(i.Name)] = append(byAlert[alertURN(i.Name)], i)
		}
	}
	for _, urn := range slices.Sorted(maps.Keys(byAlert)) {
		instances, byTarget := byAlert[urn], map[string][]instance{}
		for _, i := range instances {
			for _, target := range m.targets(urn, i.Labels) {
				byTarget[target] = append(byTarget[target], i)
			}
		}
		b.Entities = append(b.Entities, graph.Entity{URN: urn, Type: graph.KindAlert, Name: instances[0].Name, Source: Origin, Properties: condition(instances)})
		b.States = append(b.States, graph.State{URN: urn, Key: graph.StateLastHeard, Value: lastHeard(instances)})
		for _, target := range slices.Sorted(maps.Keys(byTarget)) {
			b.Edges = append(b.Edges, graph.Edge{Source: urn, Target: target, Type: graph.EdgeMonitors, Properties: condition(byTarget[target])})
			b.States = append(b.States, graph.State{URN: urn, Key: graph.StateLastHeard + ":" + target, Value: lastHeard(byTarget[target])})
		}
	}
	return b
}

// targets names what an alert fires for: what its labels match, or a service that they name
// and nothing describes yet, or else the one thing that its rule watches.
func (m matcher) targets(alert string, l labels) (names []string) {
	for _, id := range m.match(l, "") {
		names = append(names, m.g.LastingName(id))
	}
	if len(names) > 0 {
		return names
	}
	if service := l.first(serviceLabels...); naming.Slug(service) != "" && !reportsOnOthers(service) {
		return []string{naming.Mint(graph.KindService, service)}
	}
	for _, facts := range m.g.About(m.g.Lookup(alert)) {
		for _, e := range facts.Edges {
			if facts.Origin != Origin && e.Type == graph.EdgeMonitors && m.g.Lookup(e.Target) != m.g.Lookup(alert) {
				names = appendNew(names, m.g.LastingName(m.g.Lookup(e.Target)))
			}
		}
	}
	if len(names) != 1 || reportsOnOthers(names[0]) {
		return nil
	}
	return names
}

// condition describes some instances of an alert by the one that began first.
func condition(instances []instance) graph.Properties {
	first := slices.MinFunc(instances, instance.compare)
	var notes []string
	for _, key := range slices.Concat(placeLabels, []string{"pod"}) {
		if first.Labels[key] != "" {
			notes = append(notes, key+"="+first.Labels[key])
		}
	}
	if len(instances) > 1 {
		notes = append(notes, fmt.Sprintf("and %d more firing", len(instances)-1))
	}
	message := first.Summary
	if len(notes) > 0 {
		message = strings.TrimSpace(message + " (" + strings.Join(notes, ", ") + ")")
	}
	return graph.NewProperties(map[string]any{
		graph.KeyStatus: graph.StatusFail, graph.KeyStatusMessage: message, graph.KeyFiringSince: first.At.Format(time.RFC3339), graph.KeyRunbook: first.Runbook,
	})
}

func lastHeard(instances []instance) string {
	return slices.MaxFunc(instances, func(a, b instance) int { return a.Heard.Compare(b.Heard) }).Heard.Format(time.RFC3339)
}
