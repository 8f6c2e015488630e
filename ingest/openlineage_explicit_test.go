package ingest_test

import (
	"fmt"
	"strings"
	"testing"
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
	w := newWorld(t)
	w.send(withJobFacets(runEvent(0, "COMPLETE", "load", "1", writing(pg("totals", lineageFrom("superseded")))),
		`"lineage":{"entries":[`+mention("totals", totalFromNet)+`,`+
			mention("people", `"inputs":[`+mention("customers")+`,{"type":"JOB","namespace":"air","name":"earlier"}]`)+`,
			{"type":"JOB","inputs":[`+mention("settings")+`]},
			{"type":"JOB","namespace":"air","name":"another","inputs":[`+mention("unrelated")+`]}]}`))
	wantList(t, "the job", w.linksOf("job:air/load"),
		"reads "+shopTable+"customers", "reads "+shopTable+"orders", "reads "+shopTable+"settings",
		"writes "+shopTable+"people", "writes "+shopTable+"totals")
	wantList(t, "a column", w.linksOf(shopTable+"orders#net"), "feeds "+shopTable+"totals#total renamed")
	if all := strings.Join(everything(w.Graph), "\n"); strings.Contains(all, "superseded") {
		t.Errorf("columnLineage was used too:\n%s", all)
	}
}

func TestADatasetsLineageFacet(t *testing.T) {
	w := newWorld(t)
	declare := func(minute int, facet string) {
		w.send(fmt.Sprintf(`{"eventTime":"2026-01-05T00:0%d:00Z","dataset":%s}`, minute, pg("view", `"lineage":{`+facet+`}`)))
	}
	declare(0, `"inputs":[`+mention("customers")+`],`+totalFromNet)
	wantList(t, "the view", w.linksOf(shopTable+"view"),
		"depends_on "+shopTable+"customers", "depends_on "+shopTable+"orders")
	wantList(t, "a column", w.linksOf(shopTable+"orders#net"), "feeds "+shopTable+"view#total renamed")
	declare(1, `"_deleted":true,`+totalFromNet)
	wantList(t, "once the facet is deleted", w.linksOf(shopTable+"view"))
}

func TestOnlyAContinuousJobRecoversByRunning(t *testing.T) {
	for processing, want := range map[string]string{"BATCH": "failed", "STREAMING": "running", "SERVICE": "running"} {
		w, facet := newWorld(t), `"jobType":{"processingType":"`+processing+`"}`
		w.send(withJobFacets(runEvent(0, "FAIL", "load", "1"), facet), withJobFacets(runEvent(1, "RUNNING", "load", "2"), facet))
		if got := w.Entity(w.id("job:air/load")).Properties.Get("status"); got != want {
			t.Errorf("%s: the status is %v, want %s", processing, got, want)
		}
	}
}

func TestAzuresDatabasesHoldTables(t *testing.T) {
	w := newWorld(t)
	w.send(runEvent(0, "COMPLETE", "load", "1", reading(
		`{"namespace":"azurecosmos://example.com/dbs/shop","name":"colls/carts"}`,
		`{"namespace":"azurekusto://example.com","name":"shop/clicks"}`)))
	wantList(t, "the job", w.linksOf("job:air/load"), "reads table:azurecosmos/shop.carts", "reads table:azurekusto/shop.clicks")
}
