package sqlparse

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// chain returns n CTEs, each of which reads the one before it twice.
func chain(n int) string {
	var b strings.Builder
	b.WriteString("with t0 as (select id, amount from o)")
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, ",\nt%d as (select a.id, a.amount + b.amount as amount from t%d a join t%[2]d b on a.id = b.id where a.amount > 0)", i, i-1)
	}
	fmt.Fprintf(&b, "\nselect * from t%d", n)
	return b.String()
}

func TestCostIsLinear(t *testing.T) {
	steps := func(n int) (steps int) {
		if err := parse(chain(n), Postgres, func(p *parser) {
			r := newResolver(p, shop)
			if got := describe(r.lineage(r.query(p.wholeQuery(), nil, nil))); got != "id=o.id amount<o.amount" {
				t.Errorf("got %s", got)
			}
			steps = r.steps
		}); err != nil {
			t.Fatal(err)
		}
		return steps
	}
	if small, large := steps(100), steps(1000); large > 11*small {
		t.Errorf("100 CTEs take %d steps, and 1,000 take %d", small, large)
	}
}

func BenchmarkChain(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		sql := chain(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(sql)))
			for b.Loop() {
				mustTrace(b, sql)
			}
		})
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, wrap := range [][2]string{{"(", ")"}, {"f(", ")"}, {"case when true then ", " end"}, {"(select ", ")"}, {"array[", "]"}} {
		nested := func(n int) error {
			_, err := Trace("select "+strings.Repeat(wrap[0], n)+"id"+strings.Repeat(wrap[1], n)+" from o", Postgres, shop)
			return err
		}
		if err := nested(MaxDepth/2 - 1); err != nil {
			t.Errorf("%s: %v", wrap[0], err)
		}
		if err := nested(MaxDepth + 1); err == nil || !strings.Contains(err.Error(), "levels deep") {
			t.Errorf("%s: got %v, want a refusal", wrap[0], err)
		}
	}
}

func TestDoublingWidthIsRefused(t *testing.T) {
	sql := "with t0 as (select * from o)"
	for i := 1; i < 60; i++ {
		sql += fmt.Sprintf(", t%d as (select * from t%d a, t%[2]d b)", i, i-1)
	}
	if _, err := Trace(sql+" select 1", Postgres, shop); err == nil || !strings.Contains(err.Error(), "columns") {
		t.Errorf("got %v, want a refusal", err)
	}
}

var allDialects = []Dialect{Generic, Postgres, Redshift, Snowflake, BigQuery, Databricks, DuckDB, MySQL, SQLite, SQLServer, ClickHouse, Trino}

func readEveryWay(t *testing.T, sql string, d Dialect) {
	if l, err := Trace(sql, d, shop); (l == nil) == (err == nil) {
		t.Errorf("%q gives %v and %v", sql, l, err)
	} else if l != nil {
		l.Beyond("x")
	}
	s := NewSchema(d)
	for _, p := range s.Read(sql) {
		if p.Line < 1 || p.Line > 1+strings.Count(sql, "\n") {
			t.Errorf("%q has a problem at line %d", sql, p.Line)
		}
	}
	s.Read("create view v as " + sql)
	s.Tables()
	s.Routines()
	Normalize(sql, d)
	Accesses(sql, d, shop)
	Fields(sql, d)
}

// Dropping or repeating a word keeps brackets balanced more often than random
// bytes do, and so reaches deeper into the parser.
func TestDamagedSQL(t *testing.T) {
	list := scenarios(t)
	for _, c := range slices.Concat(scripts, changes, routineScripts) {
		list = append(list, scenario{dialect: c.dialect, sql: c.script})
	}
	for _, c := range list {
		l := newLexer(c.sql, c.dialect)
		for tok := l.next(); tok.kind != tokEnd; tok = l.next() {
			readEveryWay(t, c.sql[:tok.pos], c.dialect)
			readEveryWay(t, c.sql[:tok.pos]+" "+c.sql[tok.end:], c.dialect)
			readEveryWay(t, c.sql[:tok.end]+" "+c.sql[tok.pos:], c.dialect)
		}
	}
}

func FuzzSQL(f *testing.F) {
	for i, d := range allDialects {
		for _, c := range scenarios(f) {
			if c.dialect == d {
				f.Add(c.sql, uint8(i))
			}
		}
		for _, c := range slices.Concat(scripts, changes, routineScripts) {
			if c.dialect == d {
				f.Add(c.script, uint8(i))
			}
		}
	}
	f.Fuzz(func(t *testing.T, sql string, dialect uint8) {
		readEveryWay(t, sql, allDialects[int(dialect)%len(allDialects)])
	})
}
