package openlineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
)

// succession makes a renamed dataset's URN an alias of the new one, for as long
// as nothing else is written under it.
func (f *fold) succession(urn string) {
	was, now := noted[end](f.before[urn], keyEnd).Successor, noted[end](f.after[urn], keyEnd).Successor
	if was != now && was != "" {
		delete(f.memory(was).Notes, keyFormer+urn)
	}
	if was != now && now != "" {
		f.memory(now).set(keyFormer+urn, 0, value{})
	}
}

func (f *fold) dataset(urn string) {
	was, now := f.before[urn], f.after[urn]
	writers, checkers := now.keys(keyWriter), now.keys(keyChecks)
	if !sameNotes(was, now) || !slices.Equal(was.keys(keyWriter), writers) || !slices.Equal(was.keys(keyChecks), checkers) {
		f.replace(datasetRecords(urn, was), datasetRecords(urn, now))
	}
	f.move(urn, "run", was.latest(keyWriter), now.latest(keyWriter))
	f.move(urn, "success", was.latest(keyBuilt), now.latest(keyBuilt))
	if slices.ContainsFunc(append(was.keys(keyChecks), checkers...), func(key string) bool { return was.Notes[key] != now.Notes[key] }) {
		before, after := testTimes(was), testTimes(now)
		for test, at := range before {
			f.move(test, "run", at, after[test])
			delete(after, test)
		}
		for test, at := range after {
			f.move(test, "run", 0, at)
		}
	}
	f.rows(urn)
}

// testTimes returns when each test of a dataset last ran.
func testTimes(m *memory) map[string]moment {
	times := map[string]moment{}
	for _, key := range m.keys(keyChecks) {
		for _, c := range noted[[]check](m, key) {
			times[c.URN] = m.Notes[key].At
		}
	}
	return times
}

func datasetRecords(urn string, m *memory) graph.Records {
	if _, named := m.Notes[keyName]; !named || m.Notes[keyEnd].Ref != "" {
		return graph.Records{}
	}
	e := graph.Entity{URN: urn, Name: noted[string](m, keyName), Aliases: append(noted[[]string](m, keySymlinks), noted[string](m, keyStored))}
	if e.Name != "" {
		e.Type, _, _ = strings.Cut(urn, ":")
	}
	for _, prefix := range []string{keyOriginal, keyFormer} {
		for _, key := range m.keys(prefix) {
			e.Aliases = append(e.Aliases, key[len(prefix):])
		}
	}
	var (
		r      records
		flows  []flow
		latest writer
	)
	for _, key := range m.keys(keyWriter) {
		w := noted[writer](m, key)
		if flows = append(flows, w.Flows...); w.Result.Status != "" || latest.Result.Status == "" && w.Reads != nil {
			latest = w
		}
	}
	r.describe(e, m, map[string]any{graph.KeyStatus: latest.Result.Status, graph.KeyStatusMessage: latest.Result.Message, graph.KeyCompiledSQL: latest.SQL})
	for _, input := range latest.Reads {
		if input != urn {
			r.link(urn, graph.EdgeDependsOn, input, nil)
		}
	}
	r.columns(urn, m, distinctFlows(flows))
	r.tests(urn, m)
	return r.Records
}

// columns adds a dataset's columns and what feeds them. A reader's schema may
// be only what it selected, so it counts only if no writer has given one.
func (r *records) columns(dataset string, m *memory, flows []flow) {
	tags, listed := noted[[]tag](m, keyTags), map[string]bool{}
	add := func(f field, values map[string]any) string {
		urn := graph.ColumnURN(dataset, f.Name)
		if !listed[urn] {
			listed[urn], values[graph.KeyTags] = true, tagsOf(tags, f.Name)
			r.Entities = append(r.Entities, graph.Entity{
				URN: urn, Type: graph.KindColumn, Name: f.Name, Description: f.Description, Source: Source, Properties: graph.NewProperties(values),
			})
			r.link(dataset, graph.EdgeContains, urn, nil)
		}
		return urn
	}
	for i, f := range decode[[]field](m, cmp.Or(m.Notes[keySchema].Ref, m.Notes[keySchemaRead].Ref)) {
		add(f, map[string]any{graph.KeyDataType: f.Type, graph.KeyPosition: i + 1})
	}
	for _, f := range flows {
		target := dataset
		if f.To != "" {
			target = add(field{Name: f.To}, map[string]any{})
		}
		if f.From != target {
			r.link(f.From, graph.EdgeFeeds, target, map[string]any{graph.KeyTransform: f.Transform, graph.KeyExpression: f.Expression})
		}
	}
}

// tests adds the assertions that each job last made, with their latest results.
func (r *records) tests(dataset string, m *memory) {
	latest := map[string]check{}
	for _, key := range m.keys(keyChecks) {
		own := map[string]check{}
		for _, c := range noted[[]check](m, key) {
			if own[c.URN].Status == "" || own[c.URN].Status == "pass" { // of two with one name, a failure shows
				own[c.URN] = c
			}
		}
		maps.Copy(latest, own)
	}
	for _, urn := range slices.Sorted(maps.Keys(latest)) {
		c := latest[urn]
		r.Entities = append(r.Entities, graph.Entity{
			URN: urn, Type: graph.KindTest, Name: c.Name, Description: c.Description, Source: Source,
			Properties: graph.NewProperties(map[string]any{graph.KeyTestType: c.Kind, "column": c.Column, graph.KeyStatus: c.Status, graph.KeyStatusMessage: c.Message}),
		})
		r.link(urn, graph.EdgeTests, dataset, nil)
		if c.Column != "" {
			r.link(urn, graph.EdgeTests, graph.ColumnURN(dataset, c.Column), nil)
		}
	}
}
