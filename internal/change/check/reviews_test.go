package check

import (
	"regexp"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// Each edit replaces a text in one file of a dbt project, or with no text deletes the file.
func TestEditsOfDbtSource(t *testing.T) {
	const (
		a, b     = "models/a.sql", "models/b.sql"
		orders   = "select id, status, amount from raw.orders"
		fromA    = " from {{ ref('a') }}"
		off      = "{{ config(enabled=var('on', false)) }} "
		rounding = "{% macro m(x, scale=2) %}round({{ x }}, {{ scale }}){% endmacro %}"
		partly   = "select id, case when id > 1 then 2 end as size, {{ other.columns(['x', 'y']) }}" + fromA + " order by id"
		risky    = ".*Needs review: 1 risky"
		breaking = ".*Failed: 1 breaking"
		unjudged = "Failed: 1 not judged"
	)
	type edit struct{ file, from, to string }
	dropStatus := edit{a, " status,", ""}
	configured := func(config string) files { return files{a: "{{ config(" + config + ") }} " + orders} }
	macro := func(call string) files { return files{"macros/m.sql": rounding, b: "select " + call + " as y" + fromA} }
	for name, c := range map[string]struct {
		base files
		edit edit
		want string // a pattern
	}{
		"a column behind a variable":    {files{b: "select id {% if var('x', false) %}, status{% endif %}" + fromA}, dropStatus, "has `status` in code that" + risky},
		"a column in a string":          {files{b: "select id {{ ', status' if env_var('X', '') }}" + fromA}, dropStatus, "has `status` in code that" + risky},
		"a column in a macro's branch":  {files{"macros/m.sql": "{% macro m() %}{% if target.name == 'ci' %}, status{% endif %}{% endmacro %}", b: "select id {{ m() }}" + fromA}, dropStatus, risky},
		"a comment behind a variable":   {files{b: "select id {% if var('status', false) %}, amount -- status\n{% endif %}" + fromA}, dropStatus, "Passed"},
		"a ref behind a variable":       {files{b: "select 1 as id {% if var('x', false) %}" + fromA + "{% endif %}"}, edit{file: a}, `ref\('a'\), in code that.*Needs review`},
		"an edit behind a variable":     {files{b: "select id {% if var('x', false) %}, status{% endif %}" + fromA}, edit{b, "status", "state"}, "changed only in code that" + risky},
		"a disabled model's column":     {files{a: off + orders, b: off + "select status" + fromA}, dropStatus, "column removed.*it is disabled.*names `status`" + risky},
		"a disabled model's deletion":   {files{a: off + orders, b: off + "select status" + fromA}, edit{file: a}, "model removed" + risky},
		"a disabled model's ref":        {files{b: off + "select id" + fromA}, edit{b, "'a'", "'z'"}, "names nothing" + risky},
		"a disabled model's logic":      {files{b: off + "select id" + fromA}, edit{b, "id", "id + 1 as id"}, "Passed: 1 safe"},
		"a renamed parameter":           {macro("{{ m('amount', scale=2) }}"), edit{"macros/m.sql", "scale", "digits"}, "no such parameter" + breaking},
		"a removed parameter":           {macro("{{ m('amount', 2) }}"), edit{"macros/m.sql", ", scale=2", ""}, "takes at most 1.*Failed"},
		"a parameter left to varargs":   {macro("{{ m('amount', 2) }}"), edit{"macros/m.sql", ", scale=2) %}", ") %}{% set scale = varargs[0] %}"}, "Passed"},
		"a parameter behind a variable": {macro("1 {% if var('x', false) %}+ {{ m('id', scale=1) }}{% endif %}"), edit{"macros/m.sql", "scale", "digits"}, "no such parameter" + risky},
		"a unique key":                  {configured("materialized='incremental', unique_key=['id', 'status']"), dropStatus, "its config names `status`" + breaking},
		"an index":                      {configured("materialized='table', indexes=[{'columns': ['status']}]"), dropStatus, "its config names `status`" + breaking},
		"a misspelt key":                {configured("materialized='incremental', unique_key='id'"), edit{a, "'id'", "'ib'"}, "its config names `ib`" + breaking},
		"a key that the adapter skips":  {configured("materialized='table', cluster_by='status'"), dropStatus, risky},
		"a key of a view":               {configured("unique_key='status'"), dropStatus, "Passed"},
		"a hook":                        {configured("post_hook='delete from {{ this }} where status is null'"), dropStatus, "its hooks or its config have `status`" + risky},
		"a snapshot's column": {files{"snapshots/s.yml": "snapshots: [{name: s, relation: ref('a'), config: {unique_key: id, strategy: check, check_cols: [status]}}]"},
			dropStatus, "its config names `status`" + breaking},
		"a cycle": {nil, edit{a, orders, "select id from {{ ref('b') }}"}, "cycle: a → b → a" + breaking},
		"a docs block": {files{"models/d.md": "{% docs x %}{% enddocs %}", "models/s.yml": `models: [{name: a, columns: [{name: id, description: '{{ doc("x") }}'}]}]`},
			edit{file: "models/d.md"}, "no docs block" + breaking},
		"a half-renamed CTE":         {files{b: "with x as (select id" + fromA + ") select id from x"}, edit{b, "with x", "with y"}, "it reads x" + risky},
		"a bare name from before":    {files{b: "select id from x"}, edit{b, "id", "id + 1 as id"}, "Passed"},
		"a name given twice":         {nil, edit{b, "id", "id, amount as id"}, "two columns the name id" + breaking},
		"an ungrouped column":        {files{b: "select id, sum(amount) as s" + fromA + " group by 1"}, edit{b, "id,", "id, status,"}, "it selects status" + risky},
		"an order beside an unknown": {files{b: partly}, edit{b, "by id", "by id, amount"}, "loses no column" + risky},
		"a branch beside an unknown": {files{b: partly}, edit{b, " end", " when amount > 1 then 3 end"}, "loses no column" + risky},
		"a macro that may not exist": {nil, edit{a, " amount", " {{ cents('amount') }} as amount"}, unjudged},
		"an alias that may be a column": {files{"profiles.yml": "shop: {outputs: {prod: {type: snowflake, database: db, schema: s}}}", a: "select id, 1 as one, 2 as two from raw.orders"},
			edit{a, "2 as", "one + 1 as"}, "loses no column" + risky},
		"an alias beside an unknown": {files{b: partly}, edit{b, "select id,", "select id as key,"}, unjudged},
		"an unknown's arguments":     {files{b: partly}, edit{b, "'y']", "'y'], except=['x']"}, unjudged},
		"bad SQL beside an unknown":  {files{b: partly}, edit{b, "by id", "by id ("}, unjudged},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := with(files{
				"dbt_project.yml": "name: shop\nprofile: shop\n", "profiles.yml": "shop: {outputs: {prod: {type: postgres, dbname: db, schema: s}}}\n",
				a: orders, b: "select id" + fromA,
			}, c.base)
			dir, folder, edited := t.TempDir(), t.TempDir(), ""
			if c.edit.from != "" {
				edited = strings.ReplaceAll(base[c.edit.file], c.edit.from, c.edit.to)
			}
			testkit.WriteFiles(t, folder, base)
			testkit.Commit(t, dir, "Start", base)
			testkit.WriteFiles(t, dir, files{c.edit.file: edited})
			for _, revision := range []string{"main...", folder} {
				if got := run(t, Request{Paths: []string{dir}, Bases: []string{revision}}).Text(); !regexp.MustCompile("(?s)" + c.want).MatchString(got) {
					t.Errorf("against %s, want %s in:\n%s", revision, c.want, got)
				}
			}
		})
	}
}
