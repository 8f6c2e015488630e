package server

import (
	"strings"
	"testing"
)

func TestConnectorsRefuseBadInputWhole(t *testing.T) {
	o := options(t)
	o.MaxBatch = 2000
	h := Handler(o)
	const (
		upsert   = "POST " + compassService + "UpsertEntity"
		batch    = "POST /aspects?action=ingestProposalBatch"
		alert    = `{"status":"firing","startsAt":"2026-01-05T06:00:00Z","labels":{"alertname":"Slow","service":"cart"},"annotations":{"summary":"It takes 9 s"}}`
		proposal = `{"entityUrn":"urn:li:chart:(mode,1)","aspectName":"chartInfo","aspect":{"value":"{\"title\":\"Sales\"}"}}`
	)
	expect(t, do(h, "POST /v1/alerts", `{"alerts":[`+alert+`,{"status":"firing"}]}`), 400, "alerts[1] has no label alertname")
	expect(t, do(h, "POST /v1/alerts", `{"title":"Slow"}`), 400, "webhook")
	expect(t, do(h, "POST /v1/alerts", zip(strings.Repeat(" ", 3000)), "Content-Encoding", "gzip"), 413, "too_large")
	expect(t, do(h, upsert, `{"name":"orders"}`), 400, `{"code":"invalid_argument"`)
	expect(t, do(h, upsert, `{"urn":"a","properties":[]}`), 400, "must be an object")
	expect(t, do(h, upsert, "\n\x01a", "Content-Type", "application/proto"), 415, "application/json")
	expect(t, do(h, upsert, `{"urn":"a"}`, "x-namespace", "one", "Sextant-Namespace", "other"), 400, "both the namespaces")
	expect(t, do(h, "POST /v1/documents", `{"entity_urn":"a"}`), 400, "title")
	expect(t, do(h, batch, `{"proposals":[`+proposal+`,{"entityUrn":"orders"}]}`), 400, `"message":"record 1: found the URN`)
	expect(t, do(h, "POST /entities?action=search", `{}`), 400, "not served")
	expect(t, do(h, "GET /v1/status", ""), 200, `"revision":0`)

	expect(t, do(h, upsert, `{"urn":"urn:app:prod:application:cart","type":"application","name":"cart"}`), 200, `{"id":"`)
	expect(t, do(h, "POST /v1/documents", `{"entity_urn":"service:cart","title":"Runbook","body":"Wait.","format":"markdown"}`), 200, `{"id":"`)
	expect(t, do(h, "GET /v1/documents?urn=cart", ""), 200, "Wait.")
	expect(t, do(h, batch, `{"proposals":[`+proposal+`]}`), 200, `"added":1`)
	expect(t, do(h, "POST /v1/alerts", `{"truncatedAlerts":2,"alerts":[`+alert+`]}`), 200, `"firing":1,"resolved":0,"truncated":2`)
	if text := do(h, "GET /v1/context?urn=cart", "", "Accept", markdown).Body.String(); !strings.Contains(text, "FAILING, alert `alert:Slow` firing since 2026-01-05T06:00:00Z, last heard") {
		t.Error(text)
	}
	expect(t, do(h, "POST "+compassService+"DeleteEntity", `{"urn":"urn:app:prod:application:cart"}`), 200, "{}")
}

func TestJSONOfTheWrongShapeIsRefusedInPlainWords(t *testing.T) {
	h := Handler(options(t))
	expect(t, do(h, "POST /v1/alerts", `[]`), 400, `must be an object with \"alerts\"`)
	expect(t, do(h, "POST /v1/alerts", `{"alerts":[{"labels":[]}]}`), 400, `found a JSON array in \"alerts.labels\", want an object`)
	for _, route := range []string{
		"POST /v1/alerts", "POST /v1/documents", "POST /v1/check", "POST /v1/imports", "POST /v1/batch", "PUT /v1/entity", "PUT /v1/edge", "PUT /v1/document",
		"POST /api/v1/lineage", "POST /api/v1/lineage/batch", "POST /aspects?action=ingestProposal",
		"POST " + compassService + "UpsertEntity", "POST " + compassService + "UpsertEdge",
	} {
		for _, body := range []string{`[]`, `[1]`, `3`, `"text"`, `{"urn":3}`, `{"job":3,"imports":3,"title":3}`} {
			response := do(h, route, body)
			if text := response.Body.String(); response.Code == 404 || strings.Contains(text, "unmarshal") || strings.Contains(text, "Go ") {
				t.Errorf("%s with %s: %s", route, body, text)
			}
		}
	}
}
