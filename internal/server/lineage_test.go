package server

import (
	"fmt"
	"strings"
	"testing"
)

const loadEvent = `{"eventType":"COMPLETE","eventTime":"2026-01-05T02:00:00Z","run":{"runId":"1"},"job":{"namespace":"air","name":"load"},
"inputs":[{"namespace":"mysql://db","name":"shop.orders","facets":{"schema":{"fields":[{"name":"amount"},{"name":"note"}]}}}],
"outputs":[{"namespace":"mysql://db","name":"shop.totals","facets":{"schema":{"fields":[{"name":"total"},{"name":"day"}]},
"columnLineage":{"fields":{"total":{"inputFields":[{"namespace":"mysql://db","name":"shop.orders","field":"amount"}]}}}}}]}`

func TestLineageRoutes(t *testing.T) {
	o := options(t)
	o.MaxBatch = 4000
	h := Handler(o)
	const one, many = "POST /api/v1/lineage", "POST /api/v1/lineage/batch"
	expect(t, do(h, one, ""), 400, "empty")
	expect(t, do(h, one, loadEvent[:200]), 400, "incomplete")
	expect(t, do(h, one, strings.Replace(loadEvent, "2026-01-05T02", "noon", 1)), 400, "eventTime")
	expect(t, do(h, one, strings.Replace(loadEvent, "COMPLETE", "DONE", 1)), 400, "eventType")
	expect(t, do(h, many, zip(strings.Repeat(loadEvent, 20)), "Content-Encoding", "gzip"), 413, "too_large")
	expect(t, do(h, "GET /v1/status", ""), 200, `"revision":0`)

	expect(t, do(h, many, "[7,"+loadEvent+"]"), 200, `"partial_success","summary":{"received":2,"successful":1,"failed":1,"retriable":0,"non_retriable":1},"failed_events":[{"index":0`)
	expect(t, do(h, one, zip(loadEvent), "Content-Encoding", "gzip"), 200, `"success"`)
	expect(t, do(h, many, "["+loadEvent+"]"), 200, `{"status":"success","summary":{"received":1,"successful":1,"failed":0,"retriable":0,"non_retriable":0},"failed_events":[],"revision":1}`)
	expect(t, do(h, "GET /v1/status", ""), 200, `"revision":1,"entities":7`)
}

func TestAColumnPassesThroughTheJobThatTracedIt(t *testing.T) {
	h := Handler(options(t))
	expect(t, do(h, "POST /api/v1/lineage", loadEvent), 200, "success")
	for column, total := range map[string]int{"orders%23amount": 3, "orders%23note": 0, "totals%23total&direction=upstream": 2} {
		w := do(h, "GET /v1/impact?urn=table:"+column, "")
		if expect(t, w, 200, fmt.Sprintf(`"total":%d`, total)); strings.Contains(w.Body.String(), "no column lineage") {
			t.Errorf("%s: %s", column, w.Body)
		}
	}
}
