package dbt

import (
	"slices"
	"strings"
	"testing"
)

func renderable() (*project, *node) {
	inlined := &node{Kind: "model"}
	inlined.Config.Materialized = "ephemeral"
	return &project{nodes: map[string]*node{
		"model.shop.a": {Kind: "model", RelationName: "db.a"}, "seed.other.b": {Kind: "seed", RelationName: "db.b"},
		"source.shop.raw.c": {Kind: "source", RelationName: "raw.c"}, "model.shop.inlined": inlined,
	}}, &node{Kind: "model", Package: "shop", RawCode: "{{ config(materialized='table') }} select 1"}
}

func TestOnlyPlainModelsAreRendered(t *testing.T) {
	const config = "{{ config(materialized='table') }}"
	p, n := renderable()
	sql, parents, ok := p.render(n, config+`{# {{ ref('gone') }} #}from {{ref("a")}}, {{- ref('other', 'b') -}}, {{ source('raw', 'c') }}`)
	if !ok || sql != "from db.a, db.b, raw.c" || !slices.Equal(parents, []string{"model.shop.a", "seed.other.b", "source.shop.raw.c"}) {
		t.Errorf("got %q, %v, %v", sql, parents, ok)
	}
	for _, code := range []string{
		"{{ config(materialized='view') }} select 1", "select 1", config + "{{ ref('gone') }}", config + "{{ ref('inlined') }}",
		config + "{{ var('x') }}", config + "{% if true %}1{% endif %}", config + "{{ ref('a', v=2) }}",
	} {
		if sql, _, ok := p.render(n, code); ok {
			t.Errorf("%s was rendered as %s", code, sql)
		}
	}
}

func FuzzRender(f *testing.F) {
	f.Add("{{ config(materialized='table') }} select * from {{ ref('a') }} {# c #}")
	f.Fuzz(func(t *testing.T, code string) {
		p, n := renderable()
		if sql, _, ok := p.render(n, code); ok && strings.Contains(sql, "{{") {
			t.Errorf("Jinja is left in %q", sql)
		}
	})
}
