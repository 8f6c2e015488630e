package query

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/impact"
)

func TestChangesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"remove": "removing ", "DROP COLUMN `Email`": "removing Email", "remove_parameter:path": "removing path", "remove column": "removing column",
		"rename a to b": "renaming a", "rename a->b": "renaming a", "rename to b": "renaming ", "make the limit parameter required": "requiring limit",
		"make_required limit": "requiring limit", "retype a": " ", "remove x y": " ",
	} {
		if verb, name, err := parseChange(text); verb+" "+name != want || (err != nil) != (want == " ") {
			t.Errorf("%q gives %q, %q, %v", text, verb, name, err)
		}
	}
}

func TestOnlySQLThatNamesAColumnBreaksWithoutIt(t *testing.T) {
	im, err := ingest.Stream(t.Context(), strings.NewReader(`
		create table a (id int, note text);
		create table b (id int, note text);
		create view star as select * from a;
		create view beyond as select upper(note) as loud from star;
		create view later as select loud from beyond;
		create view namesake as select b.note from a join b on a.id = b.id;
		create view unused as with x as (select id, note from a) select id from x;
	`), "schema.sql", ingest.Options{Origin: "schema"})
	if err != nil {
		t.Fatal(err)
	}
	body := decode[struct{ Affected []Affected }](t, ask(t, engine(t, im.Batch), "impact", map[string]any{"urn": "a", "change": "remove note"}))
	var got []string
	for _, a := range body.Affected {
		got = append(got, a.Name+" "+string(a.Reliance))
	}
	if diff := cmp.Diff([]string{"unused direct", "beyond direct", "star indirect", "later indirect"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAViewThatNamesAColumnStillPassesOnItsLossByStar(t *testing.T) {
	im := must(ingest.Stream(t.Context(), strings.NewReader(`
		create table a (id int, note text);
		create view starred as select * from a where note > '';
		create view listed as select note from a;
		create view after_star as select note from starred;
		create view after_list as select note from listed;
	`), "schema.sql", ingest.Options{Origin: "schema"}))
	got := map[string]impact.Reliance{}
	for _, a := range decode[Impact](t, ask(t, engine(t, im.Batch), "impact", map[string]any{"urn": "a", "change": "remove note"})).Affected {
		got[a.Name] = a.Reliance
	}
	want := map[string]impact.Reliance{"starred": impact.Direct, "listed": impact.Direct, "after_star": impact.Direct, "after_list": impact.Indirect}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
