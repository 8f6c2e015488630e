package jinja

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// examples are templates that real Jinja renders too, with what it gives.
var examples = [][2]string{
	{"a {#- no -#} b {{- ' c' -}}  d {% raw %}{{ e }}{% endraw %}", "ab cd {{ e }}"},
	{`{{ 'a\n' "b\'" '\d' }}{{ {'k': {'l': 1}}}}`, "a\nb'\\d{'k': {'l': 1}}"},
	{"{{ 1 + 2 * 3 }} {{ 7 // 2 }} {{ -7 % 3 }} {{ 4 / 2 }} {{ 2 ** 3 }} {{ 1.5e1 }} {{ 'a' ~ 1 ~ none }}", "7 3 2 2.0 8 15.0 a1None"},
	{"{{ 1 < 2 < 2 }} {{ not 1 in [1] }} {{ 2 not in (1,) }} {{ '' or 'b' }} {{ 0 and 1 }} {{ 'a' if false }}", "False False True b 0 "},
	{"{{ 'abcd'[1:3] }} {{ [1, 2, 3][::-1] }} {{ [1, 2][-1] }} {{ 'abc'[:-1] }} {{ [[4]].0.0 }}", "bc [3, 2, 1] 2 ab 4"},
	{"{% for k, v in {'a': 1, 'b': 2}.items() if v %}{{ loop.index }}{{ k }}{{ ',' if not loop.last }}{% endfor %}", "1a,2b"},
	{"{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i > 2 %}{% break %}{% else %}{{ i }}{% endif %}{% endfor %}{% for i in [] %}{% else %}!{% endfor %}", "02!"},
	{"{% set a = 1 %}{% set n = namespace(a=1) %}{% for i in [2] %}{% set a = i %}{% set n.a = i %}{% endfor %}{{ a }}{{ n.a }}", "12"},
	{"{% set a, b = 1, 2 %}{% set c | upper %}x{% endset %}{% with a = b %}{{ a }}{% endwith %}{{ a }}{{ c }}{% filter trim %} y {% endfilter %}", "21Xy"},
	{"{% macro m(a, b=a ~ '!') %}{{ b }}{{ varargs | list }}{{ kwargs }}{% endmacro %}{{ m(1) }} {{ m(*[1, 2, 3], **{'c': 4}) }}", "1![]{} 2[3]{'c': 4}"},
	{"{% macro m() %}<{{ caller(1) }}>{% endmacro %}{% set y = 2 %}{% call(x) m() %}{{ x }}{{ y }}{% endcall %}", "<12>"},
	{"{% set l = [2] %}{% do l.append(1) %}{% do l.extend([3]) %}{% do l.insert(0, 9) %}{% do l.remove(3) %}{{ l.pop() }}{{ l + [0] }}", "1[9, 2, 0]"},
	{"{% set d = dict(a=1) %}{% do d.update({'b': 2}) %}{{ d.get('c', 3) }}{{ d.b }}{{ d.pop('a') }}{{ d.keys() | list }}", "321['b']"},
	{"{{ ' A_b '.strip().lower().split('_') }} {{ 'a.b.c'.rsplit('.', 1) }} {{ '-'.join('xy') }} {{ 'ab'.startswith(('x', 'a')) }} {{ '7'.zfill(2) }}", "['a', 'b'] ['a.b', 'c'] x-y True 07"},
	{"{{ '{}_{n}_{:02d}'.format('a', 3, n=2) }} {{ '%s=%02d' % ('a', 1) }} {{ '%s' | format(1) }} {{ 'a b' | title }} {{ 'aB' | capitalize }}", "a_2_03 a=01 1 A B Ab"},
	{"{{ ['b', 'A', 'a'] | unique | sort | join(',') }} {{ [{'n': 1}, {'n': 2}] | selectattr('n', 'gt', 1) | map(attribute='n') | list }} {{ [1, 2] | reject('odd') | sum }}", "A,b [2] 2"},
	{"{{ x | default('d') }}{{ '' | default('e', true) }}{{ '3' | int + 1 }}{{ 'ab' | length }}{{ [3, 1] | min }}{{ [1, 2, 3] | batch(2) | list }}", "de421[[1, 2], [3]]"},
	{"{{ x is defined }} {{ none is none }} {{ 'a' is not string }} {{ {} is mapping }} {{ 4 is divisibleby 2 }}", "False True False True True"},
}

func render(t *testing.T, text string) (string, *Renderer, error) {
	t.Helper()
	parsed, err := Parse(text)
	if err != nil {
		return "", nil, err
	}
	r := &Renderer{}
	out, err := r.Render(parsed)
	return out, r, err
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		if got, r, err := render(t, e[0]); got != e[1] || err != nil || len(r.Unknowns) > 0 {
			t.Errorf("%s\n got %q, %v\nwant %q", e[0], got, err, e[1])
		}
	}
}

func TestRealJinjaAgreesWithTheExamples(t *testing.T) {
	const script = `import jinja2, json, sys
env = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
json.dump([[text, env.from_string(text).render()] for text, _ in json.load(sys.stdin)], sys.stdout)`
	input, _ := json.Marshal(examples)
	cmd := exec.Command(testkit.Python(t, "python"), "-c", script)
	cmd.Stdin = strings.NewReader(string(input))
	output, err := cmd.CombinedOutput()
	var rendered [][2]string
	if err != nil || json.Unmarshal(output, &rendered) != nil || len(rendered) != len(examples) {
		t.Fatalf("%v: %s", err, output)
	}
	for i, e := range examples {
		if rendered[i] != e {
			t.Errorf("Jinja renders %s as %q, want %q", e[0], rendered[i][1], e[1])
		}
	}
}

func TestReturnLeavesOnlyItsMacro(t *testing.T) {
	got, _, err := render(t, "{% macro m(v) %}lost{% for i in [1] %}{% set x %}{{ return(v) }}{% endset %}{% endfor %}{% endmacro %}a{{ m([1, 2])[1] }}{{ m(none) }}b")
	if got != "a2Noneb" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatIsUnknownSpreadsAndIsNoted(t *testing.T) {
	got, r, err := render(t, "a\n{% set v = pkg.query('x').rows[0] %}{{ v | upper }} c_{{ v }}\n{% if v and false %}no{% endif %}\n{% for x in v %}once{% endfor %}")
	if want := "a\njinja_unknown_pkg_query c_jinja_unknown_pkg_query\n\nonce"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if u := (Unknown{"pkg.query"}); len(r.Unknowns) != 1 || r.Unknowns[0] != (Doubt{u, 2}) || len(r.Guesses) != 1 || r.Guesses[0] != (Doubt{u, 4}) {
		t.Errorf("unknowns %#v, guesses %#v", r.Unknowns, r.Guesses)
	}
}

func TestBlocksAndCallsAreListed(t *testing.T) {
	parsed, err := Parse("{% test positive(model) %}{{ a.b('x', y) }}{% endtest %}\r\n{% materialization m, adapter='duckdb' %}{% endmaterialization %}\n" +
		"{% snapshot s %} select {% endsnapshot %}{% if false %}{{ ref('r') }}{% endif %}")
	if err != nil {
		t.Fatal(err)
	}
	m, s := parsed.Macros, parsed.Snapshots[0]
	if m[0].Name != "test_positive" || m[0].Calls[0].Name != "a.b" || m[1].Name != "materialization_m_duckdb" || s.Inner != " select " || s.Line != 3 {
		t.Errorf("%+v %+v %+v", m[0], m[1], s)
	}
	if len(parsed.Calls) != 1 || parsed.Calls[0].Args.Text(0, "") != "r" {
		t.Errorf("calls %+v", parsed.Calls)
	}
}

func TestFaultsAndLimits(t *testing.T) {
	const doubling = "{% set n = namespace(v=START) %}{% for i in range(99) %}{% set n.v = STEP %}{% endfor %}{{ n.v }}"
	for text, want := range map[string]string{
		"a\n{{ b":                                 "line 2: a tag is not closed",
		"{% if a %}\n":                            "want endif",
		"\n\n{% endfor %}":                        "line 3: the tag",
		"{{ 'a }}":                                "a string is not closed",
		"{{ a 'hunter2' }}":                       "found a string",
		"{{" + strings.Repeat("(", 1e4):           "not closed",
		"{{" + strings.Repeat("(", 1e4) + "}}":    "nested too deeply",
		"{{ 1" + strings.Repeat("+1", 1e4) + "}}": "nested too deeply",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}":                              "200 deep",
		"{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}": "steps",
		"{{ 'ab' * 999999999999 }}":                                                    "MB of text",
		strings.NewReplacer("START", "'a'", "STEP", "n.v ~ n.v").Replace(doubling):     "MB of text",
		strings.NewReplacer("START", "[]", "STEP", "[n.v, n.v]").Replace(doubling):     "MB of text",
	} {
		if _, _, err := render(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRender(f *testing.F) {
	for _, e := range examples {
		f.Add(e[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _, err := render(t, text)
		if len(got) > MaxOutput || err == nil && !HasTags(text) && got != strings.ReplaceAll(text, "\r\n", "\n") {
			t.Errorf("got %.200q", got)
		}
	})
}
