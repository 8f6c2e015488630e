package sqlparse

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// shop is the schema of the scenarios. Other tables are unknown.
func shop(n Name) Relation {
	columns := map[string]string{
		"o": "id customer_id amount status day", "c": "id name region", "p": "customer_id paid",
		"ev": "id payload items", "wide": "id jan feb", "emp": "id boss name",
		"st": "id rider rider.zip rider.age legs legs.port legs.fare tags",
		"kw": "order date interval offset limit left value end key year",
	}[lower(n.Table)]
	rel := Relation{Name: Name{Table: lower(n.Table)}, Columns: strings.Fields(columns)}
	for _, name := range rel.Columns {
		rel.Types = append(rel.Types, map[string]string{"tags": "ARRAY<STRING>"}[name])
	}
	return rel
}

// describe writes a lineage as the scenarios do: = copied, ~ renamed, < computed, ? unknown.
func describe(l *Lineage) string {
	var parts []string
	for _, out := range l.Columns {
		var inputs []string
		for _, in := range out.Inputs {
			inputs = append(inputs, map[Transform]string{Copied: "=", Renamed: "~", Computed: "<"}[in.Transform]+in.Table.Table+"."+in.Column)
		}
		slices.Sort(inputs)
		if out.Unknown != "" {
			inputs = append(inputs, "?")
		}
		parts = append(parts, out.Name+strings.Join(inputs, ""))
	}
	if l.Open {
		parts = append(parts, "*")
	}
	var conditions []string
	for _, in := range l.Conditions {
		conditions = append(conditions, fmt.Sprintf("%s:%s.%s", in.Transform, in.Table.Table, in.Column))
	}
	slices.Sort(conditions)
	parts = append(parts, conditions...)
	for _, m := range l.Missing {
		parts = append(parts, fmt.Sprintf("missing:%v.%s", m.Tables, m.Column))
	}
	if l.Unknown != "" {
		parts = append(parts, "unknown")
	}
	return lower(strings.Join(parts, " "))
}

type scenario struct {
	line      int
	dialect   Dialect
	sql, want string
}

func scenarios(t testing.TB) (list []scenario) {
	data, err := os.ReadFile("testdata/lineage.txt")
	if err != nil {
		t.Fatal(err)
	}
	var d Dialect
	for i, line := range strings.Split(strings.ReplaceAll(string(data), "\r", ""), "\n") {
		if name, ok := strings.CutPrefix(line, "# "); ok {
			d = DialectOf(name)
		} else if want, ok := strings.CutPrefix(line, "\t"); ok {
			list[len(list)-1].want = want
		} else if line != "" {
			list = append(list, scenario{line: i + 1, dialect: d, sql: line})
		}
	}
	return list
}

func TestScenarios(t *testing.T) {
	for _, c := range scenarios(t) {
		var got string
		if l, err := Trace(c.sql, c.dialect, shop); err != nil {
			got = err.Error()
		} else {
			got = describe(l)
		}
		if got != c.want {
			t.Errorf("lineage.txt:%d: %s\n got %s\nwant %s", c.line, c.sql, got, c.want)
		}
	}
}

func mustTrace(t testing.TB, sql string) *Lineage {
	t.Helper()
	l, err := Trace(sql, Postgres, shop)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestExpressionIsTheLastStep(t *testing.T) {
	l := mustTrace(t, "with a as (select amount / 100 as x from o), b as (select sum(x -- why\n   ) as y from a) select y as z from b")
	if got := l.Columns[0].Inputs[0].Expression; got != "sum(x )" {
		t.Errorf("got %q", got)
	}
	l = mustTrace(t, "select amount"+strings.Repeat(" + 1", 1000)+" as x from o")
	if got := []rune(l.Columns[0].Inputs[0].Expression); len(got) != MaxExpression+1 {
		t.Errorf("an expression has %d characters", len(got))
	}
}

func TestBeyondAndNamed(t *testing.T) {
	l := mustTrace(t, "with a as (select *, lower(mail) as unused from raw) select * from a where gone is null")
	if got := l.Beyond("x").Inputs; len(got) != 1 || got[0] != (Input{Source: Source{Name{Table: "raw"}, "x"}, Transform: Copied}) {
		t.Errorf("x comes from %v", got)
	}
	if got := fmt.Sprint(l.Named); got != "[{raw mail} {raw gone}]" {
		t.Errorf("named %s", got)
	}
}

func TestViewsFollowTheirTables(t *testing.T) {
	s := NewSchema(Postgres)
	problems := s.Read(`CREATE VIEW early AS SELECT * FROM middle; CREATE VIEW middle AS SELECT * FROM late; CREATE TABLE late (a int);
CREATE TABLE t (a int, b int); CREATE VIEW v (x) AS SELECT a FROM t WHERE b > 0;
ALTER TABLE t RENAME a TO c; ALTER TABLE t RENAME TO u;
CREATE VIEW odd AS WITH w AS (SELECT 1) SELECT c
  c c FROM (u JOIN w ON true), late;`)
	got := fmt.Sprint(problems)
	for _, table := range s.Tables() {
		if table.Kind == View {
			got += fmt.Sprintf("\n%s %v: %s %s", table.Name, table.Reads, describe(table.Lineage), table.Lineage.Unknown)
		}
	}
	want := `[]
public.early [public.middle]: a=middle.a 
public.middle [public.late]: a=late.a 
public.v [public.u]: x~u.c filter:u.b 
public.odd [public.u public.late]: unknown its SQL could not be read at line 5: found "c", wanted the end of the query`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
