package web

import (
	"testing"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/internal/workspace/checkout"
)

func TestARepositoryOnThePage(t *testing.T) {
	t.Parallel()
	b, dir := steps(t), must(checkout.RealPath(t.TempDir()))
	testkit.Commit(t, dir, "Start", map[string]string{"schema.sql": "CREATE TABLE parcels (\n  id int\n);\n", "main.tf": "resource \"a\" \"b\" {}\n",
		"compose.yaml": "services:\n  depot:\n    build: .\n", "store.py": "API_KEY = 'q7Lm2xVt9Rw'; db.execute('SELECT grams FROM parcels')\n"})
	testkit.Commit(t, dir, "Weigh the parcels", map[string]string{"schema.sql": "CREATE TABLE parcels (\n  id int,\n  grams int\n);\n"})
	place := checkout.NewWorkplace(checkout.Options{Folders: []string{dir}})
	t.Cleanup(func() { place.Close() })
	s := openWith(t, catalog.Options{Workplace: place})
	snapshot := must(s.Catalog.Snapshot(t.Context()))
	read := must(checkout.Import(t.Context(), snapshot, checkout.Request{Path: dir, Options: s.Catalog.OptionsFor(snapshot, "")}))
	must(s.Catalog.CommitRepositories(t.Context(), read.Updates, read.Imports...))
	base := serve(t, s, Options{})

	b.step("sites have their code, without its secrets", func() {
		b.open(base + "/entity/parcels%23grams")
		b.until(has(".site", "schema.sql:3") + " && " + has(".here", "grams int"))
		b.open(base + "/entity/parcels?tab=impact&column=grams")
		b.until(has(".affected .diff", "SELECT grams FROM parcels") + " && !" + has("body", "q7Lm2xVt9Rw"))
	})
	b.step("history has commits", func() {
		b.open(base + "/entity/parcels?tab=history")
		b.until(has("h2", "Weigh the parcels") + " && " + has(".diff .added", "grams int"))
		b.audit("commits", "dark")
	})
	b.step("coverage lists what was not read", func() {
		b.open(base)
		b.follow(`a[href="/coverage"]`)
		b.until(has(".panel", "of 4 files") + " && " + has("#unread .site", "main.tf") + " && !" + has("#unread .site", "main.tf:1"))
		b.audit("coverage", "light")
	})
	b.step("a firing alert is on the overview", func() {
		postAlerts(b, base, `{"alerts": [{"status": "firing", "startsAt": "2026-01-01T00:00:00Z",
			"labels": {"alertname": "DepotSlow", "service": "depot"}, "annotations": {"summary": "Parcels are piling up."}}]}`)
		b.open(base)
		b.until(has("#alerts", "DepotSlow") + " && " + has("#alerts", "Parcels are piling up."))
	})
	b.step("the working tree is checked", func() {
		testkit.WriteFiles(b, dir, map[string]string{"schema.sql": "CREATE TABLE parcels (id int);\n"})
		b.open(base + "/check")
		b.until(has("#verdict", "1 breaking") + " && " + has(".reached", "store.py:1"))
		b.audit("check", "light")
		b.open(serve(b, open(b), Options{}) + "/check")
		b.until(has(".callout", "Nothing was checked"))
	})
}
