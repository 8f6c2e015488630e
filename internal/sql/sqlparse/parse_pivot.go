package sqlparse

import "strings"

// pivot reads PIVOT (…) or UNPIVOT (…) after a table.
func (p *parser) pivot() *pivot {
	start := p.i
	pv := &pivot{pos: p.peek(0).pos, unpivot: p.is("unpivot")}
	p.i++
	if p.takeAny("include", "exclude") {
		p.expect("nulls")
	}
	p.expect("(")
	if pv.unpivot {
		pv.values = p.nameOrNames()
		p.expect("for")
		pv.label = p.name()
		p.expect("in")
		p.expect("(")
		p.unpivotSets(pv)
		p.expect(")")
	} else {
		p.pivotAggregates(pv)
		p.expect("for")
		p.pivotKeys(pv)
		p.pivotGroups(pv)
		if p.take("default", "on", "null") {
			p.skipParens()
		}
	}
	p.expect(")")
	pv.text = p.since(start)
	return pv
}

// pivotStatement reads DuckDB's PIVOT t ON … USING … and UNPIVOT t ON … INTO ….
func (p *parser) pivotStatement() *source {
	start := p.i
	pv := &pivot{pos: p.peek(0).pos, unpivot: p.is("unpivot")}
	p.i++
	s := p.source()
	p.expect("on")
	if pv.unpivot {
		p.unpivotSets(pv)
		if pv.label, pv.values = "name", []string{"value"}; p.take("into", "name") {
			pv.label = p.name()
			p.takeAny("value", "values")
			for pv.values = p.nameOrNames(); p.take(","); {
				pv.values = append(pv.values, p.name())
			}
		}
	} else {
		p.pivotKeys(pv)
		if pv.aggregates = []item{{expr: &expr{}}}; p.take("using") {
			pv.aggregates = nil
			p.pivotAggregates(pv)
		}
		p.pivotGroups(pv)
	}
	pv.text = p.since(start)
	s.pivots = append(s.pivots, pv)
	return s
}

func (p *parser) nameOrNames() []string {
	if p.is("(") {
		return p.names()
	}
	return []string{p.name()}
}

func (p *parser) unpivotSets(pv *pivot) {
	for more := true; more && !p.is(")"); more = p.take(",") {
		pv.sets = append(pv.sets, p.tuple())
		if p.take("as") || !p.itemEnds() && !p.atClause() {
			p.skip()
		}
	}
}

func (p *parser) pivotAggregates(pv *pivot) {
	for more := true; more; more = p.take(",") && !p.is("for") {
		it := item{expr: p.expr()}
		if !p.is("for") {
			it.name = p.alias()
		}
		pv.aggregates = append(pv.aggregates, it)
	}
}

func (p *parser) pivotGroups(pv *pivot) {
	if p.take("group", "by") {
		pv.groups = p.sortKeys()
	}
}

// pivotKeys reads the columns whose values become columns, and those values.
func (p *parser) pivotKeys(pv *pivot) {
	pv.keys = p.tuple()
	if p.take("in", "(") {
		p.pivotLabels(pv)
	}
	// With several keys, DuckDB names a column for each combination.
	for p.take(",") || p.peek(1).key == "in" {
		pv.keys, pv.labels = append(pv.keys, p.term()), nil
		if p.take("in") {
			p.skip()
		}
	}
}

func (p *parser) pivotLabels(pv *pivot) {
	if p.is("any") || p.is("select") || p.is("with") {
		p.i--
		p.skip()
		return
	}
	for more := true; more; more = p.take(",") && !p.is(")") {
		start := p.i
		p.term()
		label := p.since(start)
		// Snowflake keeps a string's quotes in the column's name.
		if t := p.tokens[start]; p.i == start+1 && (t.kind != tokString || p.dialect != Snowflake) {
			label = p.value(t)
		}
		numeric := false
		if p.dialect == BigQuery {
			label, numeric = p.bigQueryLabel(start, label)
		}
		if alias := p.alias(); alias != "" {
			label = alias
		} else if numeric && (len(pv.aggregates) == 0 || pv.aggregates[0].name == "") {
			label = "_" + label
		}
		pv.labels = append(pv.labels, label)
	}
	p.expect(")")
}

// bigQueryLabel spells the number or the date that began at token start as BigQuery does in
// a column's name, and reports whether it begins with a digit.
func (p *parser) bigQueryLabel(start int, label string) (_ string, numeric bool) {
	first, last := p.tokens[start], p.peek(-1)
	if last.kind != tokNumber && (last.kind != tokString || first.kind != tokWord) {
		return label, false
	}
	label, negative := strings.CutPrefix(p.value(last), "-")
	if label = strings.NewReplacer(".", "_point_", "-", "_").Replace(label); negative || first.key == "-" {
		return "minus_" + label, false
	}
	return label, true
}
