package openlineage_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

// withJobFacets gives the job of an event from runEvent some facets.
func withJobFacets(event, facets string) string {
	return strings.Replace(event, `"job":{`, `"job":{"facets":{`+facets+`},`, 1)
}

// mention names a table of the database shop in a lineage facet.
func mention(table string, more ...string) string {
	name := fmt.Sprintf(`"type":"DATASET","namespace":"postgres://db:5432","name":"shop.public.%s"`, table)
	return "{" + strings.Join(append(more, name), ",") + "}"
}

var totalFromNet = `"fields":{"total":{"inputs":[` +
	mention("orders", `"field":"net","transformations":[{"type":"DIRECT","subtype":"IDENTITY"}]`) + `]}}`

func TestAJobsLineageFacet(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.Send(withJobFacets(ingesttest.RunEvent(0, "COMPLETE", "load", "1", ingesttest.Writing(ingesttest.PG("totals", lineageFrom("superseded")))),
		`"lineage":{"entries":[`+mention("totals", totalFromNet)+`,`+
			mention("people", `"inputs":[`+mention("customers")+`,{"type":"JOB","namespace":"air","name":"earlier"}]`)+`,
			{"type":"JOB","inputs":[`+mention("settings")+`]},
			{"type":"JOB","namespace":"air","name":"another","inputs":[`+mention("unrelated")+`]}]}`))
	ingesttest.WantList(t, "the job", w.LinksOf("job:air/load"),
		"reads "+shopTable+"customers", "reads "+shopTable+"orders", "reads "+shopTable+"settings",
		"writes "+shopTable+"people", "writes "+shopTable+"totals")
	ingesttest.WantList(t, "a column", w.LinksOf(shopTable+"orders#net"), "feeds "+shopTable+"totals#total renamed")
	if all := strings.Join(ingesttest.Everything(w.Graph), "\n"); strings.Contains(all, "superseded") {
		t.Errorf("columnLineage was used too:\n%s", all)
	}
}

func TestADatasetsLineageFacet(t *testing.T) {
	w := ingesttest.NewWorld(t)
	declare := func(minute int, facet string) {
		w.Send(fmt.Sprintf(`{"eventTime":"2026-01-05T00:0%d:00Z","dataset":%s}`, minute, ingesttest.PG("view", `"lineage":{`+facet+`}`)))
	}
	declare(0, `"inputs":[`+mention("customers")+`],`+totalFromNet)
	ingesttest.WantList(t, "the view", w.LinksOf(shopTable+"view"),
		"depends_on "+shopTable+"customers", "depends_on "+shopTable+"orders")
	ingesttest.WantList(t, "a column", w.LinksOf(shopTable+"orders#net"), "feeds "+shopTable+"view#total renamed")
	declare(1, `"_deleted":true,`+totalFromNet)
	ingesttest.WantList(t, "once the facet is deleted", w.LinksOf(shopTable+"view"))
}

func TestOnlyAContinuousJobRecoversByRunning(t *testing.T) {
	for processing, want := range map[string]string{"BATCH": "failed", "STREAMING": "running", "SERVICE": "running"} {
		w, facet := ingesttest.NewWorld(t), `"jobType":{"processingType":"`+processing+`"}`
		w.Send(withJobFacets(ingesttest.RunEvent(0, "FAIL", "load", "1"), facet), withJobFacets(ingesttest.RunEvent(1, "RUNNING", "load", "2"), facet))
		if got := w.Entity(w.ID("job:air/load")).Properties.Get("status"); got != want {
			t.Errorf("%s: the status is %v, want %s", processing, got, want)
		}
	}
}

func TestAzuresDatabasesHoldTables(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.Send(ingesttest.RunEvent(0, "COMPLETE", "load", "1", reading(
		`{"namespace":"azurecosmos://example.com/dbs/shop","name":"colls/carts"}`,
		`{"namespace":"azurekusto://example.com","name":"shop/clicks"}`)))
	ingesttest.WantList(t, "the job", w.LinksOf("job:air/load"), "reads table:azurecosmos/shop.carts", "reads table:azurekusto/shop.clicks")
}
