package dbt

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// semanticLayer makes the nodes of semantic models, metrics and saved queries.
type semanticLayer struct {
	*codebase
	measures map[string]string // the unique_id of each one's semantic model
}

func (c *codebase) addSemanticLayer() {
	s := semanticLayer{c, map[string]string{}}
	for name, e := range c.entries("semantic_models") {
		s.addModel(name, e)
	}
	for _, n := range slices.Clone(c.order) {
		if n.Kind == "model" && n.code != nil && !n.disabled && n.Version == n.LatestVersion {
			s.addInline(n, n.code.patch.entry)
		}
	}
	for name, e := range c.entries("metrics") {
		c.addEnabled(s.metric(name, e))
	}
	for name, e := range c.entries("saved_queries") {
		n := c.declared("saved_query", name, e)
		for _, metric := range e.get("query_params").items("metrics") {
			n.dependOn("metric."+n.Package+"."+metric.Text(), metric.Line)
		}
		c.addEnabled(n)
	}
}

func (s semanticLayer) addModel(name string, e entry) {
	n := s.declared("semantic_model", name, e)
	if n.disabled {
		return
	}
	part := func(key string) loose { return looseOf(s.value(e.get(key))) }
	n.Entities, n.Dimensions, n.Measures, n.Defaults = part("entities"), part("dimensions"), part("measures"), part("defaults")
	s.refer(n, e.get("model"))
	s.add(n)
	for _, measure := range e.items("measures") {
		name := s.text(measure.get("name"))
		if s.measures[name] = n.id; s.value(measure.get("create_metric")) == true {
			metric := s.declared("metric", name, measure)
			metric.Type, metric.Label = "simple", cmp.Or(metric.Label, name)
			metric.Description = cmp.Or(metric.Description, "Metric created from measure "+name)
			metric.Params = looseOf(jinja.NewDict("measure", jinja.NewDict("name", name)))
			metric.dependOn(n.id, measure.Line)
			s.addEnabled(metric)
		}
	}
}

// addInline adds the semantic model and the metrics that a model's own YAML declares, as it can from dbt 1.12.
func (s semanticLayer) addInline(model *node, e entry) {
	declared := e.get("semantic_model")
	if declared.Node == nil || s.value(declared) == false || s.value(declared.get("enabled")) == false {
		return
	}
	n := s.declared("semantic_model", cmp.Or(s.text(declared.get("name")), model.Name), declared)
	n.Description, n.Defaults = cmp.Or(n.Description, model.Description), looseOf(jinja.NewDict("agg_time_dimension", s.value(e.get("agg_time_dimension"))))
	elements := func(key, derived string) loose {
		all := &jinja.List{Items: itemsOf(s.value(e.get("derived_semantics", derived)))}
		for _, column := range e.items("columns") {
			if element, name := column.get(key), s.text(column.get("name")); element.Node != nil {
				kind := cmp.Or(element.Get("type"), element.Node).Text()
				all.Items = append(all.Items, jinja.NewDict("name", cmp.Or(element.Get("name").Text(), name), "type", kind, "expr", name))
			}
		}
		return looseOf(all)
	}
	n.Entities, n.Dimensions = elements("entity", "entities"), elements("dimension", "dimensions")
	n.dependOn(model.id, e.Line)
	s.addEnabled(n)
	for _, m := range e.items("metrics") {
		metric := s.metric(s.text(m.get("name")), m)
		if m.Get("agg") != nil {
			metric.Params = looseOf(jinja.NewDict("metric_aggregation_params", s.dict(m).With(jinja.NewDict("semantic_model", n.Name))))
			metric.dependOn(n.id, m.Line)
		}
		s.addEnabled(metric)
	}
}

func (s semanticLayer) metric(name string, e entry) *node {
	n := s.declared("metric", name, e)
	if n.Method = s.text(e.get("calculation_method")); n.Method != "" { // as before dbt 1.6
		n.Expression, n.Timestamp = text(e.Get("expression").Text()), s.text(e.get("timestamp"))
		n.Dimensions, n.Filters = looseOf(written(e.Get("dimensions"))), looseOf(written(e.Get("filters")))
		if s.refer(n, e.get("model")); jinja.HasTags(string(n.Expression)) {
			s.refer(n, e.get("expression"))
		}
		return n
	}
	n.Filter, n.Params = looseOf(filterOf(e.Get("filter"))), looseOf(s.parameters(n, cmp.Or(e.Get("type_params"), e.Node)))
	return n
}

// parameters returns a metric's type_params as a manifest has them, and makes its inputs its parents.
func (s semanticLayer) parameters(n *node, params *tree.Node) *jinja.Dict {
	all := &jinja.Dict{}
	for key, member := range params.Members() {
		all.Set(key, written(member))
		switch key {
		case "conversion_type_params", "cumulative_type_params":
			all.Set(key, s.parameters(n, member))
		case "measure", "base_measure", "conversion_measure", "numerator", "denominator", "metrics", "metric", "input_metric", "input_metrics", "base_metric", "conversion_metric":
			for _, input := range member.Items() {
				name := cmp.Or(input.Get("name"), input).Text()
				all.Set(key, jinja.NewDict("name", name, "filter", filterOf(input.Get("filter"))))
				if id := s.measures[name]; id != "" && slices.Contains([]string{"measure", "base_measure", "conversion_measure"}, key) {
					n.dependOn(id, input.Line)
				} else {
					n.dependOn("metric."+n.Package+"."+name, input.Line)
				}
			}
		}
	}
	return all
}

func filterOf(filter *tree.Node) jinja.Value {
	if filter.Items() == nil {
		return nil
	}
	conditions := &jinja.List{}
	for _, condition := range filter.Items() {
		conditions.Items = append(conditions.Items, jinja.NewDict("where_sql_template", condition.Value))
	}
	return jinja.NewDict("where_filters", conditions)
}

func hasText(list *tree.Node, text string) bool { return slices.Contains(list.Texts(), text) }
