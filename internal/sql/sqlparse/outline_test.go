package sqlparse

import (
	"slices"
	"strings"
	"testing"
)

func TestAnOutlineLosesAnEntryWhereAColumnMayBeLost(t *testing.T) {
	const was = "with x as (select t.*, a, b + 1 as c from t) select * from x order by a"
	before, err := Outline(was, BigQuery)
	if err != nil {
		t.Fatal(err)
	}
	for edit, loses := range map[[2]string]bool{
		{"by a", "by a, b"}: false, {"b + 1", "d"}: false, {" a,", " a, e,"}: false, {"from t", "from s.t join u using (a)"}: false,
		{" a,", " a as e,"}: true, {" a,", ""}: true, {"t.*", "t.* except (d)"}: true, {"select *", "select a"}: true,
		{"from t", "from u t"}: true, {"x as", "x (p, q) as"}: true, {"from x", "from (select a from x) x"}: true,
	} {
		after, err := Outline(strings.Replace(was, edit[0], edit[1], 1), BigQuery)
		if got := slices.ContainsFunc(before, func(entry string) bool { return !slices.Contains(after, entry) }); err != nil || got != loses {
			t.Errorf("%q: loses an entry: %v, want %v (%v)", edit, got, loses, err)
		}
	}
}

func TestUngroupedColumns(t *testing.T) {
	for sql, want := range map[string]string{
		"select id, status, sum(amount) from o group by 1":                       "status",
		"with x as (select o.id, o.day from o group by o.id) select * from x":    "day",
		"select id as a, id as b, o.day, current_date, 1 from o group by a, day": "",
		"select id, sum(amount) as s, s as again from o group by id":             "",
		"select id, status from o group by rollup (1, 2)":                        "",
		"select id, status from o group by all":                                  "",
		"select rider.zip from st group by rider":                                "",
		"select (select name from p group by paid) from c":                       "",
	} {
		if l, err := Trace(sql, Snowflake, shop); err != nil {
			t.Errorf("%s: %v", sql, err)
		} else if got := strings.Join(l.Ungrouped, " "); got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}
