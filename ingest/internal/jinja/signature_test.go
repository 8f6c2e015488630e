package jinja

import (
	"slices"
	"testing"
)

func TestCallsThatJinjaRefuses(t *testing.T) {
	macros, err := Parse("{% macro m(x, y=2) %}{% endmacro %}{% macro open(x) %}{{ varargs }}{{ kwargs }}{% endmacro %}")
	if err != nil {
		t.Fatal(err)
	}
	for call, refused := range map[string]bool{
		"m()": false, "m(1, y=3)": false, "open(1, 2, z=3)": false, "m(1, **nothing)": false,
		"m(1, z=3)": true, "m(1, 2, 3)": true, "m(1, x=1)": true, "m(**{'z': 1})": true,
	} {
		r := &Renderer{Global: func(name string, _ *Macro) (Value, bool) {
			i := slices.IndexFunc(macros.Macros, func(m *Macro) bool { return m.Name == name })
			return macros.Macros[max(0, i)], i >= 0
		}}
		template, _ := Parse("{{ " + call + " }}")
		if _, err := r.Render(template); err != nil || (len(r.Refusals) > 0) != refused {
			t.Errorf("%s: refusals %v, error %v", call, r.Refusals, err)
		}
	}
}
