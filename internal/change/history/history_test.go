package history

import (
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

// facts reads lines of "urn properties", "urn was alias" and "source type target".
func facts(lines ...string) []graph.Facts {
	var f graph.Facts
	for _, line := range lines {
		urn, rest, _ := strings.Cut(line, " ")
		e := graph.Entity{URN: urn, Type: "table"}
		if strings.Contains(urn, "#") {
			e.Type = "column"
		}
		switch typ, target, _ := strings.Cut(rest, " "); {
		case rest == "" || rest[0] == '{':
			e.Properties = graph.Properties(rest)
		case typ == "was":
			e.Aliases = []string{target}
		default:
			f.Edges = append(f.Edges, graph.Edge{Source: urn, Type: typ, Target: target})
			continue
		}
		f.Entities = append(f.Entities, e)
	}
	return []graph.Facts{f}
}

func TestDescribe(t *testing.T) {
	const first = `{"data_type":"int","position":1}`
	for name, c := range map[string]struct {
		before, after []graph.Facts
		kind          Kind // of the first entry
		want          string
	}{
		"renamed in place": {facts("t#a " + first), facts("t#b " + first), Removal,
			"t#a: column removed and `b` added in its place, so probably renamed"},
		"another type in its place": {facts("t#a " + first), facts(`t#b {"data_type":"text","position":1}`), Removal,
			"t#a: column removed | t#b: column added text"},
		"renamed in SQL that the catalog has not seen": {facts("t#a "+first, "s#x feeds t#a"), facts("t#b", "s#x feeds t#b"), Removal,
			"t#a: column removed and `b` added in its place, so probably renamed"},
		"two from one source": {facts("t#a", "s#x feeds t#a"), facts("t#b", "t#c", "s#x feeds t#b", "s#x feeds t#c"), Removal,
			"t#a: column removed | t#b: column added | t#c: column added"},
		"dropped but documented": {facts("t#a " + first), facts(`t#a {"in_sql":false}`), Removal,
			"t#a: column removed from the SQL, though still documented"},
		"renamed but documented": {facts("t#a "+first, "s#x feeds t#a"), facts(`t#a {"in_sql":false}`, "t#b", "s#x feeds t#b"), Removal,
			"t#a: column removed from the SQL, though still documented, and `b` added in its place, so probably renamed | t: column lineage changed in 1 edge"},
		"retyped": {facts(`t#a {"data_type":"int"}`), facts(`t#a {"data_type":"text"}`), Shape,
			"t#a: type changed from `int` to `text`"},
		"a type that becomes known": {facts("t#a"), facts(`t#a {"data_type":"text"}`), Detail, "t#a: type set to `text`"},
		"a new table":               {nil, facts("t", "t#a", "t contains t#a", "s#x feeds t#a"), Arrival, "t: added"},
		"moved": {facts("prod.t", "prod.t#a "+first, "s#x feeds prod.t#a"), facts("dev.t was prod.t", "dev.t#a "+first, "s#x feeds dev.t#a"), Detail,
			"dev.t: moved from `prod.t`"},
		"moved back by a revert": {facts("dev.t was prod.t", "dev.t#a "+first, "m depends_on dev.t"), facts("prod.t", "prod.t#a "+first, "m depends_on prod.t"), Detail,
			"prod.t: moved from `dev.t`"},
		"SQL": {facts(`t {"sql":"select\n a\nfrom s"}`, "s#a feeds t#c"), facts(`t {"sql":"select\n b\nfrom s"}`, "s#b feeds t#c"), Logic,
			"t: SQL changed - a\n+ b"},
		"a macro": {facts(`t {"compiled_sql":"1","sql":"m()"}`), facts(`t {"compiled_sql":"2","sql":"m()"}`), Logic,
			"t: compiled SQL changed - 1\n+ 2"},
		"an owner": {facts("t owned_by x"), facts("t owned_by y"), Relation, "t: owner `x` removed | t: owner `y` added"},
	} {
		entries := Describe(graph.Change{Removed: c.before, Added: c.after})
		var got []string
		for _, e := range entries {
			got = append(got, strings.TrimSpace(e.URN+": "+e.Text+" "+e.Diff))
		}
		if strings.Join(got, " | ") != c.want || entries[0].Kind != c.kind {
			t.Errorf("%s:\n got %+v\nwant %s, of kind %d", name, entries, c.want, c.kind)
		}
	}
}

func TestALongDiffIsCutAndCounted(t *testing.T) {
	got := ShortDiff("", strings.Repeat("line\n", 30))
	if lines := strings.Split(got, "\n"); len(lines) != diffLines+1 || !strings.HasSuffix(got, "more lines") {
		t.Errorf("got %s", got)
	}
}
