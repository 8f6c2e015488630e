package sqlparse

import "strings"

var afterFrom = words("select where group having order limit union intersect except window qualify set returning when")

// relationsNamed finds the relations in the query that runs from token start
// to the current one, by their place after FROM and JOIN alone. It serves for
// queries whose expressions cannot be parsed.
func (p *parser) relationsNamed(start int) (names []TableUse) {
	type level struct{ query, from bool }
	end, levels, ctes, expected := p.i, []level{{query: true}}, wordSet{}, false
	for p.i = start; p.i < end; {
		t, top := p.peek(0), &levels[len(levels)-1]
		relation := expected
		expected = false
		switch {
		case t.key == "(":
			expected = relation && !p.queryInParens(p.i)
			levels = append(levels, level{query: expected || p.queryInParens(p.i), from: expected})
		case t.key == ")" && len(levels) > 1:
			levels = levels[:len(levels)-1]
		case t.key == "using" && len(levels) == 1 && p.peek(1).key != "(", t.key == "from" && top.query && p.peek(-1).key != "distinct", t.key == "join", t.key == "," && top.from:
			top.from, expected = true, true
		case afterFrom[t.key]:
			top.from = false
		case relation && (t.key == "only" || t.key == "lateral"):
			expected = true
		case relation && t.isName():
			if parts := p.path(); !p.is("(") && (len(parts) > 1 || !ctes[strings.ToLower(parts[0])]) {
				names = append(names, TableUse{nameOf(parts), p.line(t.pos)})
			}
			continue
		case t.isName() && !top.from && p.token(max(p.i, p.closer[p.i+1])+1).key == "as":
			if before := p.peek(-1).key; before == "with" || before == "recursive" || before == "," && p.peek(-2).key == ")" {
				ctes[strings.ToLower(p.value(t))] = true
			}
		}
		p.i++
	}
	return names
}
