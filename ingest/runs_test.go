package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func hostEvent(kind, at, namespace, facets string) string {
	return fmt.Sprintf(`{"eventType":%q,"eventTime":%q,"run":{"runId":%[2]q},"job":{"namespace":"air","name":%[3]q},`+
		`"outputs":[{"namespace":"postgres://%[3]s:5432","name":"shop.public.orders","facets":{%[4]s}}]}`+"\n", kind, at, namespace, facets)
}

func TestASuccessInTheFutureHidesNoLaterFailure(t *testing.T) {
	w, hourAgo := ingesttest.NewWorld(t), time.Now().Add(-time.Hour)
	dir := ingesttest.Files{
		"skewed.json": hostEvent("COMPLETE", "2099-01-01T00:00:00Z", "db", ""),
		"failed.json": hostEvent("FAIL", hourAgo.Add(time.Minute).Format(time.RFC3339), "db", ""),
	}.Dir(t)
	ingesttest.Must(t, os.Chtimes(filepath.Join(dir, "skewed.json"), hourAgo, hourAgo))
	w.ImportPath(dir)
	w.Has("job:air/db", "status", "failed")
	w.UnchangedBy(func() { w.ImportPath(dir) })
}

func TestTablesOfTwoHostsStayApart(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"events.json": hostEvent("COMPLETE", "2026-01-01T00:00:00Z", "prod", `"schema":{"fields":[{"name":"total"}]}`) +
		hostEvent("COMPLETE", "2026-01-02T00:00:00Z", "staging", `"schema":{"fields":[{"name":"amount"}]}`)})
	ingesttest.WantList(t, "production's columns", w.ColumnNames("table:postgres/shop.public.orders@host:prod"), "total")
	w.ImportFiles(ingesttest.Files{"drop.json": hostEvent("COMPLETE", "2026-01-03T00:00:00Z", "staging", `"lifecycleStateChange":{"lifecycleStateChange":"DROP"}`)})
	ingesttest.WantList(t, "the columns of the one that is left", w.ColumnNames("table:postgres/shop.public.orders"), "total")
}
