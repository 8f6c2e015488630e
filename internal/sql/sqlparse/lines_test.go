package sqlparse

import "testing"

func TestLinesFollowAliasesAndPassOverArguments(t *testing.T) {
	lines := LinesOf(`select
  a.id,
  coalesce(s.total, 0) as server_total,
  s.id as server_id,
  p.id as plan_id,
  (select size from sizes) as size
from shop.accounts a
join {{ ref('servers') }} as s using (id)
join {{ source("billing", "plans") }} p on true`, Postgres)
	for table, want := range map[string]int{"accounts": 2, "servers": 4, "plans": 5, "other": 8} {
		if got := lines.UseOf(table, "ID"); got != want {
			t.Errorf("the id of %s is on line %d, want %d", table, got, want)
		}
	}
	for column, want := range map[string]int{"id": 2, "server_total": 3, "size": 6, "total": 0} {
		if got := lines.Column(column); got != want {
			t.Errorf("the column %s is made on line %d, want %d", column, got, want)
		}
	}
}
