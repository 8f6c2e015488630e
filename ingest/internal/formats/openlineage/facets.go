package openlineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/text/redact"
)

// tag labels a job, a dataset or one of its columns.
type tag struct {
	Text  string
	Field string `json:",omitempty"`
}

// commonFacets reads the facets that both jobs and datasets have.
func (p *parser) commonFacets(urn string, facets object) {
	p.facet(urn, keyDescription, facets["documentation"], func(f gjson.Result) any { return prose(f.Get("description").Str) })
	p.facet(urn, keyOwners, facets["ownership"], p.owners)
	p.facet(urn, keyTags, facets["tags"], func(f gjson.Result) any {
		var tags []tag
		for _, t := range f.Get("tags").Array() {
			key, value := t.Get("key").Str, t.Get("value").String()
			if value != "" && value != "true" && value != key {
				key = redact.Message(key + "=" + value)
			}
			if key != "" && !strings.HasPrefix(key, "openlineage_") {
				tags = append(tags, tag{key, strings.ToLower(t.Get("field").Str)})
			}
		}
		slices.SortFunc(tags, func(a, b tag) int { return cmp.Or(cmp.Compare(a.Text, b.Text), cmp.Compare(a.Field, b.Field)) })
		return tags
	})
}

// owners reads names such as "team:data", "user:jdoe", an address or a bare word.
func (p *parser) owners(facet gjson.Result) any {
	var urns []string
	for _, owner := range facet.Get("owners").Array() {
		for name := range strings.SplitSeq(owner.Get("name").Str, ",") { // Airflow lists them in one string
			name = strings.TrimSpace(name)
			urn := naming.Owner(name)
			if application, ok := strings.CutPrefix(name, "application:"); ok {
				urn = naming.Mint(graph.KindService, application)
			} else if !strings.HasPrefix(urn, "team:") && !strings.HasPrefix(urn, "person:") {
				urn = naming.Mint(graph.KindTeam, naming.Slug(name))
			}
			if _, id, _ := strings.Cut(urn, ":"); id != "" && name != "airflow" { // Airflow's owner when none is set
				urns = append(urns, urn)
				p.note(urn, keyName, nil)
			}
		}
	}
	slices.Sort(urns)
	return urns
}

// field is a column. Those of a struct follow it, as "address.zip".
type field struct {
	Name        string
	Type        string `json:",omitempty"`
	Description string `json:",omitempty"`
}

func schema(facet gjson.Result) any { return appendFields(nil, "", facet.Get("fields"), 0) }

func appendFields(all []field, prefix string, fields gjson.Result, depth int) []field {
	const deepest = 15 // BigQuery's own limit
	for _, f := range fields.ForEach {
		var own field
		var nested gjson.Result
		for key, v := range f.ForEach {
			switch key.Str {
			case "name":
				own.Name = v.Str
			case "type":
				own.Type = v.Str
			case "description":
				own.Description = prose(v.Str)
			case "fields":
				nested = v
			}
		}
		listed := own.Name != "" && (own.Name != "_element" || prefix == "")
		if own.Name = prefix + own.Name; listed {
			all = append(all, own)
		}
		if depth < deepest && nested.IsArray() {
			inner := prefix
			if listed {
				inner = own.Name + "."
			}
			all = appendFields(all, inner, nested, depth+1)
		}
	}
	return all
}

// flow is a column that feeds a column of a dataset or, if To is empty, the dataset.
type flow struct {
	From       string
	To         string `json:",omitempty"`
	Transform  string `json:",omitempty"`
	Expression string `json:",omitempty"`
}

// indirect gives the word for each subtype that shapes a dataset's rows.
var indirect = map[string]string{"JOIN": "join", "GROUP_BY": "group", "FILTER": "filter", "SORT": "filter"}

// columnLineage reads the facet of that name or an entry of the lineage facet, which differ only in two keys.
func (p *parser) columnLineage(facet gjson.Result) (flows []flow) {
	if deleted(facet) {
		return nil
	}
	urns := map[[2]string]string{}
	add := func(to string, input, old gjson.Result) {
		name, column := [2]string{input.Get("namespace").Str, input.Get("name").Str}, input.Get("field").Str
		if name[1] == "" || column == "" {
			return
		}
		if urns[name] == "" {
			urns[name] = p.dataset(name[0], name[1]).urn
		}
		steps := input.Get("transformations").Array()
		if len(steps) == 0 {
			steps = []gjson.Result{{}}
		}
		for _, step := range steps {
			subtype := strings.ToUpper(cmp.Or(step.Get("subtype").Str, step.Get("type").Str, old.Get("transformationType").Str))
			f := flow{From: graph.ColumnURN(urns[name], column), To: to, Expression: clip(prose(cmp.Or(step.Get("description").Str, old.Get("transformationDescription").Str)), 500)}
			switch {
			case to == "" || indirect[subtype] != "":
				f.To, f.Transform, f.Expression = "", cmp.Or(indirect[subtype], "filter"), clip(prose(step.Get("description").Str), 500)
			case subtype == "" || subtype == "DIRECT": // the producer does not say how
			case subtype != "IDENTITY" || step.Get("masking").Bool():
				f.Transform = string(graph.TransformComputed)
			case strings.EqualFold(column, to):
				f.Transform = string(graph.TransformCopied)
			default:
				f.Transform = string(graph.TransformRenamed)
			}
			flows = append(flows, f)
		}
	}
	for to, f := range facet.Get("fields").ForEach {
		for key, inputs := range f.ForEach {
			if key.Str == "inputFields" || key.Str == "inputs" {
				for _, input := range inputs.ForEach {
					add(to.Str, input, f)
				}
			}
		}
	}
	for _, input := range append(facet.Get("dataset").Array(), facet.Get("inputs").Array()...) {
		add("", input, gjson.Result{})
	}
	return distinctFlows(flows)
}

// distinctFlows sorts flows, and keeps for each pair of ends the one that says most.
func distinctFlows(flows []flow) []flow {
	order := []string{"computed", "renamed", "copied", "join", "group", "filter", ""}
	slices.SortFunc(flows, func(a, b flow) int {
		return cmp.Or(cmp.Compare(a.To, b.To), cmp.Compare(a.From, b.From),
			slices.Index(order, a.Transform)-slices.Index(order, b.Transform), cmp.Compare(b.Expression, a.Expression))
	})
	return slices.CompactFunc(flows, func(a, b flow) bool { return a.To == b.To && a.From == b.From })
}

// check is a data-quality assertion and its result.
type check struct{ URN, Name, Kind, Column, Description, Status, Message string }

func (p *parser) checks(dataset string, facet gjson.Result) (all []check) {
	_, subject, _ := strings.Cut(dataset, ":")
	for _, assertion := range facet.Get("assertions").Array() {
		a := assertion.Map()
		c := check{Kind: a["assertion"].Str, Column: a["column"].Str, Description: prose(a["description"].Str)}
		if c.Name = cmp.Or(a["name"].Str, strings.Trim(c.Kind+"_"+c.Column, "_")); c.Name == "" {
			continue
		}
		if c.URN = "test:" + subject + ":" + naming.Safe(c.Name); p.dbt != "" && a["name"].Str != "" {
			c.URN = "test:" + naming.Safe(p.dbt+"."+c.Name) // as the dbt importer names it
		}
		switch c.Status = strings.ToLower(a["status"].Str); {
		case c.Status == "skip":
			c.Status = string(graph.StatusSkipped)
		case c.Status == string(graph.StatusError):
		case c.Status == string(graph.StatusPass) || c.Status == "" && a["success"].Bool():
			c.Status = string(graph.StatusPass)
		default:
			if c.Status = string(graph.StatusFail); strings.EqualFold(a["severity"].Str, "warn") {
				c.Status = string(graph.StatusWarn)
			}
			if actual := a["actual"].String(); actual != "" {
				c.Message = clip(redact.Message(strings.TrimSuffix("Found "+actual+", expected "+a["expected"].String(), ", expected ")), 500)
			}
		}
		all = append(all, c)
	}
	return all
}
