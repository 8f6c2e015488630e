package sqlparse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// describeAccesses puts each statement on a line: what it reads, and after "=>" what it writes and from what.
func describeAccesses(list []sqlparse.Access) string {
	var lines []string
	for _, a := range list {
		var words []string
		for _, r := range a.Reads {
			words = append(words, fmt.Sprintf("%s@%d", r.Name, r.Line))
		}
		for _, c := range a.Columns {
			words = append(words, fmt.Sprintf("%s#%s", c.Table, c.Column))
		}
		for _, m := range a.Unplaced {
			words = append(words, "?"+m.Column)
		}
		for _, w := range a.Writes {
			words = append(words, fmt.Sprintf("=> %s %s@%d", w.Verb, w.Name, w.Line))
			for _, out := range w.Lineage.Columns {
				var inputs []string
				for _, in := range out.Inputs {
					inputs = append(inputs, fmt.Sprintf("%s#%s", in.Table, in.Column))
				}
				words = append(words, out.Name+"("+strings.Join(inputs, ",")+")")
			}
		}
		if a.Err != nil {
			words = append(words, "unread")
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "\n")
}

func TestAccesses(t *testing.T) {
	for _, c := range []struct {
		dialect   sqlparse.Dialect
		sql, want string
	}{
		{sqlparse.Postgres, "select a from t where b = $1 and c = :c and d = @d and e = %s and f=%(f)s and g in (?, ?2) and h = #{h} limit %s for update", "t@1 t#a t#b t#c t#d t#e t#f t#g t#h"},
		{sqlparse.Generic, "select a, u.b from t\njoin u on t.id = u.id", "t@1 u@2 t#id u#id u#b ?a"},
		{sqlparse.Postgres, "set x = 1;\ninsert into d (x, y)\nselect a, b + 1 from s on conflict (x) do update set y = excluded.y + d.y returning id", "s@3 s#a s#b d#y d#x d#id => insert d@2 x(s#a) y(s#b,d#y)"},
		{sqlparse.MySQL, "insert ignore into d (x) values (?) on duplicate key update x = values(x)", "d#x => insert d@1 x(d#x)"},
		{sqlparse.Postgres, "update d set x = s.a, (y, z) = (1, s.b) from s where s.id = d.id", "s@1 s#a s#b s#id d#id => update d@1 x(s#a) y() z(s#b)"},
		{sqlparse.MySQL, "update d join s on s.id = d.id set d.x = s.a limit ?", "s@1 s#id d#id s#a => update d@1 x(s#a)"},
		{sqlparse.SQLServer, "update x set v = s.a from d x join s on s.id = x.id\ndelete from e", "s@1 s#id d#id s#a => update d@1 v(s#a)\n=> delete e@2"},
		{sqlparse.Postgres, "delete from d using s where s.id = d.id", "s@1 s#id d#id => delete d@1"},
		{sqlparse.BigQuery, "merge d t using s on t.id = s.id when matched then update set x = s.a when not matched then insert (id, x) values (id, b)", "s@1 d#id s#id s#a s#b => merge d@1 x(s#a,s#b) id(s#id)"},
		{sqlparse.Postgres, "with gone as (delete from s returning a) insert into d (x) select a from gone", "s#a => delete s@1 => insert d@1 x(s#a)"},
		{sqlparse.Postgres, "create temp table w as select a from s with no data; create index i on w (a); select * into d from w", "s@1 s#a => create w@1 a(s#a)\nw@1 => create d@1 a(w#a)"},
		{sqlparse.BigQuery, "declare n default (select max(a) from s);\nif n > 0 then delete d where true; end if", "s@1 s#a\n=> delete d@2"},
		{sqlparse.Postgres, "truncate a, b; copy c (x) from '/f'; copy e to stdout; grant select on f to g", "=> truncate a@1 => truncate b@1\n=> load c@1 x()\ne@1"},
		{sqlparse.Postgres, "insert into d select a b c from s join u on true", "s@1 u@1 => insert d@1 unread"},
	} {
		if got := describeAccesses(sqlparse.Accesses(c.sql, c.dialect, nil)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sql, got, c.want)
		}
	}
}
