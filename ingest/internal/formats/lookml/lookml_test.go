package lookml_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/impact"
)

func TestLookMLAgreesWithLkml(t *testing.T) {
	// lkml reads each file by itself, and so does not know what a view inherits.
	want := ingesttest.Tidied(append(ingesttest.FactsFrom(t, "testdata/lkml_facts.py", "testdata/looker"), "field loans due dimension_group time"))
	w := ingesttest.NewWorld(t)
	w.ImportPath("testdata/looker")
	var got []string
	for _, urn := range w.URNsOf(graph.KindExplore) {
		got = append(got, "explore "+filepath.Base(urn)+" "+w.Entity(w.ID(urn)).Properties.Get("label"))
	}
	for _, urn := range w.URNsOf(graph.KindSemanticModel) {
		got = append(got, "view "+filepath.Base(urn))
		for _, id := range w.Columns(w.ID(urn)) {
			e := w.Entity(id)
			got = append(got, strings.Join([]string{"field", filepath.Base(urn), e.Name, e.Properties.Get("field_type"), e.Properties.Get(graph.KeyDataType)}, " "))
		}
	}
	ingesttest.WantList(t, "the project", ingesttest.Tidied(got), want...)
}

func TestAColumnReachesOnlyTheDashboardsThatShowIt(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportPath("testdata/looker")
	for column, want := range map[string][]string{
		"lib.loans#fine_cents": {"fines"}, "lib.loans#due_on": {"lateness"}, "lib.loans#returned_on": {"lateness"}, "lib.old_members#name": {"fines"},
		"lib.loans#loan_id": {"regulars"}, "lib.members#id": {"fines", "lateness"},
	} {
		v := impact.View{Graph: w.Graph}
		var got []string
		for _, id := range v.KeepType(v.AnyChange(w.Lookup("table:"+column), graph.Downstream, 20, false).Reached, graph.KindDashboard) {
			got = append(got, filepath.Base(w.Entity(id).URN))
		}
		ingesttest.WantList(t, column, ingesttest.Tidied(got), want...)
	}
	if w.Lookup("table:lib.loans#old_fine") != graph.None || len(w.GapList()) > 0 {
		t.Errorf("the refinement did not replace the field's SQL, or there are gaps: %v", w.GapList())
	}
}

func TestADamagedLookMLFileCostsOnlyItself(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{"a.view.lkml": "include: \"//hub/b.view\"\nview: +b {}", "c.view.lkml": "view: c {\n dimension: d { sql: 1 }\n}"}.Tree())
	if gaps := strings.Join(w.GapList(), "\n"); len(w.URNsOf(graph.KindSemanticModel)) != 1 || !strings.Contains(gaps, "c.view.lkml:2") || !strings.Contains(gaps, "hub") {
		t.Errorf("views %v, gaps:\n%s", w.URNsOf(graph.KindSemanticModel), gaps)
	}
}

func FuzzLookML(f *testing.F) { ingesttest.FuzzFiles(f, ingesttest.FilesIn(f, "testdata/looker")) }
