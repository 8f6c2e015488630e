package openlineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// output is a dataset that a job writes, and where its columns come from.
type output struct {
	URN   string
	Flows []flow `json:",omitempty"`
}

// end says that a dataset was dropped or, if it has a Successor, renamed.
type end struct{ Successor string }

// datasets reads what a job read and wrote.
func (p *parser) datasets(b boundary) {
	var (
		read    []string
		written []output
		rows    int64
		counted bool
	)
	for _, members := range b.inputs {
		urn, _ := p.describe(members, false)
		read = append(read, urn)
	}
	for _, members := range b.outputs {
		urn, facets := p.describe(members, true)
		change := lifecycle(facets)
		if change != "DROP" {
			written = append(written, output{urn, p.flows(b.entries[nameOf(members)], facets["columnLineage"])})
		}
		if n := facets["outputStatistics"].Get("rowCount"); n.Type == gjson.Number {
			if rows, counted = rows+n.Int(), true; change == "CREATE" || change == "OVERWRITE" {
				p.note(urn, keyRows, n.Int()) // otherwise they are only the rows added
			}
		}
	}
	if counted {
		p.note(p.e.job, keyRows, rows)
	}
	slices.Sort(read)
	slices.SortStableFunc(written, func(a, b output) int { return cmp.Compare(a.URN, b.URN) })
	p.e.inputs, p.e.outputs = p.value(slices.Compact(read)), p.value(written)
}

func lifecycle(facets object) string {
	return strings.ToUpper(facets["lifecycleStateChange"].Get("lifecycleStateChange").Str)
}

// describe notes a dataset's facets, and returns its URN and all of them.
func (p *parser) describe(members object, written bool) (string, object) {
	facets := object{}
	for _, group := range []string{"facets", "inputFacets", "outputFacets"} {
		members[group].ForEach(func(key, facet gjson.Result) bool {
			facets[key.Str] = facet
			return true
		})
	}
	urn := p.identify(members["namespace"].Str, members["name"].Str, facets)
	p.commonFacets(urn, facets)
	if written || deleted(facets["schema"]) {
		p.facet(urn, keySchema, facets["schema"], schema)
	}
	if !written || deleted(facets["schema"]) {
		p.facet(urn, keySchemaRead, facets["schema"], schema)
	}
	p.facet(urn, keyChecks+p.e.job, facets["dataQualityAssertions"], func(f gjson.Result) any { return p.checks(urn, f) })
	if n := facets["dataQualityMetrics"].Get("rowCount"); n.Type == gjson.Number {
		p.note(urn, keyRows, n.Int())
	}
	if p.e.job == "" && (facets["lineage"].IsObject() || facets["columnLineage"].IsObject()) {
		p.note(urn, keyWriter, p.derivation(facets))
	}
	if !written {
		return urn, facets
	}
	change := lifecycle(facets)
	if change == "DROP" {
		p.note(urn, keyEnd, end{})
	} else {
		p.note(urn, keyEnd, nil)
	}
	if previous := facets["lifecycleStateChange"].Get("previousIdentifier"); change == "RENAME" && previous.Get("name").Str != "" {
		if was := p.dataset(previous.Get("namespace").Str, previous.Get("name").Str).urn; was != urn {
			p.note(was, keyEnd, end{urn})
		}
	}
	return urn, facets
}

// identify notes a dataset's names and returns its URN. A path that a symlink
// shows to be a table is filed as that table.
func (p *parser) identify(space, name string, facets object) string {
	d := p.dataset(space, name)
	var others []string
	for _, link := range facets["symlinks"].Get("identifiers").Array() {
		space, name := link.Get("namespace").Str, link.Get("name").Str
		if name == "" {
			continue
		}
		other := p.dataset(space, name)
		if !strings.EqualFold(link.Get("type").Str, "LOCATION") {
			other = p.catalogued(space, name)
		}
		if d.name == "" && other.name != "" {
			d, other = other, d
		}
		others = append(others, other.urn)
	}
	p.note(d.urn, keyName, d.name)
	if d.original != "" {
		p.note(d.urn, keyOriginal+d.original, true)
	}
	slices.Sort(others)
	p.facet(d.urn, keySymlinks, facets["symlinks"], func(gjson.Result) any { return others })
	// A namespace that is only a label may have the database's address beside it.
	if uri := facets["dataSource"].Get("uri").Str; d.vague && platforms[parseNamespace(uri).scheme] != "" {
		p.note(d.urn, keyStored, p.dataset(uri, name).urn)
	}
	return d.urn
}
