package dbt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
)

// filterField matches Dimension('entity__name') and its kin in a metric's filter.
var filterField = regexp.MustCompile(`(?:Dimension|Entity)\(\s*['"](?:\w+__)?(\w+?)__(\w+)['"]`)

// linkSemanticLayer links semantic models, metrics and exposures to the columns that they use.
func (p *project) linkSemanticLayer() {
	byEntity := map[string][]*node{} // the semantic models whose rows are that entity
	for _, r := range p.resources {
		if r.Kind != "semantic_model" {
			continue
		}
		for _, element := range slices.Concat(r.Entities.items(), r.Dimensions.items(), r.Measures.items()) {
			p.use(r, r.node, sqlOf(element))
		}
		for _, entity := range r.Entities.items() {
			if name := entity.Get("name").Str; entity.Get("type").Str != "foreign" {
				byEntity[name] = append(byEntity[name], r.node)
			}
		}
	}
	for _, r := range p.resources {
		switch {
		case r.Kind == "exposure":
			p.linkExposure(r)
		case r.Kind == "metric" && r.Method != "":
			for _, field := range slices.Concat(r.Dimensions.items(), r.Filters.get("#.field").Array()) {
				p.use(r, r.node, field.Str)
			}
			p.use(r, r.node, string(r.Expression))
			p.use(r, r.node, r.Timestamp)
		case r.Kind == "metric":
			p.linkConversion(r)
			m, ok := p.measure(r.node)
			if ok {
				p.use(r, m.model, m.sql)
				p.use(r, m.model, sqlOf(named(m.model.Dimensions, m.timeDimension)))
			}
			for _, field := range filterField.FindAllStringSubmatch(r.filter(), -1) {
				for _, model := range byEntity[field[1]] {
					p.use(r, model, sqlOf(named(model.Dimensions, field[2])))
					p.use(r, model, sqlOf(named(model.Entities, field[2])))
					if ok && model != m.model { // the two are joined by that entity
						p.use(r, model, sqlOf(named(model.Entities, field[1])))
						p.use(r, m.model, sqlOf(named(m.model.Entities, field[1])))
					}
				}
			}
		}
	}
}

// linkConversion links a conversion metric to its two measures, and to what matches their events.
func (p *project) linkConversion(r *resource) {
	params := r.Params.get("conversion_type_params")
	for _, model := range p.parents(r.node) {
		for _, side := range []string{"base", "conversion"} {
			m := named(model.Measures, params.Get(side+"_measure.name").Str)
			if !m.Exists() {
				continue
			}
			p.use(r, model, sqlOf(m))
			names := []string{params.Get("entity").Str, cmp.Or(m.Get("agg_time_dimension").Str, model.Defaults.get("agg_time_dimension").Str)}
			for _, property := range params.Get("constant_properties.#." + side + "_property").Array() {
				names = append(names, property.Str)
			}
			for _, name := range names {
				p.use(r, model, cmp.Or(sqlOf(named(model.Entities, name)), sqlOf(named(model.Dimensions, name))))
			}
		}
	}
}

// use links a resource to the columns that an expression names in the tables that reader reads.
func (p *project) use(r *resource, reader *node, expression string) {
	for _, n := range p.parents(reader) {
		if n.entityType() == graph.KindTable {
			p.linkColumns(r, graph.EdgeUses, p.byID[n.id], expression)
		}
	}
}

// linkExposure reads meta.columns, a list of "model.column", since dbt has no field for them.
func (p *project) linkExposure(r *resource) {
	for _, item := range cmp.Or(r.Meta, r.Config.Meta).get("columns").Array() {
		model, column, _ := strings.Cut(item.Str, ".")
		for _, n := range p.parents(r.node) {
			if n.entityType() == graph.KindTable && n.Name == model {
				p.linkColumns(r, graph.EdgeUses, p.byID[n.id], column)
			}
		}
	}
}

// measure is the aggregation that a metric is made of.
type measure struct {
	model                         *node
	aggregate, sql, timeDimension string
}

func (p *project) measure(metric *node) (measure, bool) {
	inline := metric.Params.get("metric_aggregation_params") // replaces measures from dbt 1.12
	for _, model := range p.parents(metric) {
		m := named(model.Measures, metric.Params.get("measure.name").Str)
		sql := sqlOf(m)
		if model.Kind == "semantic_model" && inline.Get("semantic_model").Str == model.Name {
			m, sql = inline, cmp.Or(inline.Get("expr").String(), metric.Params.get("expr").String(), metric.Name)
		}
		if m.Exists() {
			timeDimension := cmp.Or(m.Get("agg_time_dimension").Str, model.Defaults.get("agg_time_dimension").Str)
			return measure{model, m.Get("agg").Str, sql, timeDimension}, true
		}
	}
	return measure{}, false
}

// expression says in one line how a metric is computed.
func (p *project) expression(metric *node) string {
	param := func(path string) string { return metric.Params.get(path).String() }
	s := cmp.Or(param("expr"), string(metric.Expression), param("cumulative_type_params.metric.name"))
	if m, ok := p.measure(metric); ok {
		s = m.aggregate + "(" + m.sql + ")"
	}
	switch {
	case metric.Method != "" && metric.Method != "derived" && metric.Method != "expression":
		s = metric.Method + "(" + s + ")"
	case metric.Type == "ratio":
		s = param("numerator.name") + " / " + param("denominator.name")
	case metric.Type == "cumulative":
		s = "cumulative " + s
	case metric.Type == "conversion":
		end := func(side string) string {
			return cmp.Or(param("conversion_type_params."+side+"_measure.name"), param("conversion_type_params."+side+"_metric.name"))
		}
		s = "conversion from " + end("base") + " to " + end("conversion")
	}
	if filter := metric.filter(); filter != "" {
		s += " where " + filter
	}
	return strings.Join(strings.Fields(s), " ")
}

// filter returns the conditions on a metric's rows.
func (n *node) filter() string {
	var conditions []string
	for _, filter := range []loose{n.Filter, loose(n.Params.get("measure.filter").Raw)} {
		for _, c := range append(filter.get("where_filters.#.where_sql_template").Array(), filter.get("where_sql_template").Array()...) {
			conditions = append(conditions, c.Str)
		}
	}
	for _, c := range n.Filters.items() {
		conditions = append(conditions, c.Get("field").Str+" "+c.Get("operator").Str+" "+c.Get("value").String())
	}
	return strings.Join(conditions, " and ")
}

// named returns the element of a list that has this name.
func named(list loose, name string) gjson.Result {
	for _, element := range list.items() {
		if name != "" && element.Get("name").Str == name {
			return element
		}
	}
	return gjson.Result{}
}

// sqlOf returns the SQL of an entity, dimension or measure, which is its name unless it says otherwise.
func sqlOf(element gjson.Result) string {
	return cmp.Or(element.Get("expr").String(), element.Get("name").Str)
}
