package server

import (
	"net/url"
	"strings"
	"testing"
)

type step struct {
	line, body string
	status     int
	part       string
}

func follow(t *testing.T, steps []step) {
	t.Helper()
	h := Handler(options(t))
	for _, s := range steps {
		if expect(t, do(h, s.line, s.body), s.status, s.part); t.Failed() {
			t.Fatalf("at %s %s", s.line, s.body)
		}
	}
}

func TestARecordOfEachKindLivesAndGoes(t *testing.T) {
	const table = "table:s3://lake//a b/../c+d?.orders"
	urn, column := url.QueryEscape(table), url.QueryEscape(table+"#ID")
	edge := "/v1/edge?type=feeds&target_urn=dashboard:sales&source_urn=" + urn
	follow(t, []step{
		{"PUT /v1/entity", `{"urn":"` + table + `","description":"old","aliases":["o"],"properties":{"n":9007199254740993}}`, 200, `"revision":1`},
		{"GET /v1/entity?urn=o", "", 200, `"n":9007199254740993`},
		{"PUT /v1/entity", "{\n\"kind\": \"entity\", \"urn\":\"o\",\n\"name\":\"new\"}", 200, `"entity":{"urn":"` + table + `","type":"table","name":"new","aliases":["o"]}`},
		{"PUT /v1/entity", `{"urn":"o","name":"new"}`, 200, `"unchanged":true`},
		{"PUT /v1/entity", `{"urn":"` + table + `#id","type":"column"}`, 200, `"revision":3`},
		{"GET /v1/entity?urn=" + column, "", 200, `#id"`},
		{"GET /v1/entities?type=column", "", 200, `"entities":[{"urn":"` + table + `#id"`},
		{"GET /v1/entities?prefix=job:", "", 200, `"entities":[]`},

		{"PUT /v1/edge", `{"source_urn":"o","target_urn":"dashboard:sales","type":"feeds","properties":{"a":1}}`, 200, `"source_urn":"table:s3`},
		{"PUT /v1/edge", `{"source_urn":"` + table + `","target_urn":"dashboard:sales","type":"feeds"}`, 200, `"type":"feeds"},`},
		{"GET /v1/edges?target_urn=dashboard:sales", "", 200, `"edges":[{"source_urn":"table:s3`},
		{"GET /v1/edges?source_urn=dashboard:sales", "", 200, `"edges":[]`},
		{"GET /v1/entity?urn=dashboard:sales", "", 200, `"placeholder":true`},
		{"DELETE " + edge, "", 200, `"exists":false`},
		{"GET " + edge, "", 404, "not_found"},

		{"PUT /v1/document", `{"entity_urn":"o","title":"Runbook","body":"one","source":"wiki"}`, 200, `"added":1`},
		{"PUT /v1/document", `{"entity_urn":"o","title":"Runbook","body":"two","source":"wiki"}`, 200, `"changed":1`},
		{"PUT /v1/document", `{"entity_urn":"o","title":"Runbook","body":"see postgres://me:hunter2@db/x","source":"chat"}`, 200, `postgres://`},
		{"GET /v1/document?entity_urn=o&title=Runbook", "", 409, "wiki"},
		{"GET /v1/documents/all?source=wiki", "", 200, `"body":"two"`},
		{"DELETE /v1/document?entity_urn=o&title=Runbook&source=chat", "", 200, `"exists":false`},
		{"GET /v1/document?entity_urn=o&title=Runbook", "", 200, `"body":"two"`},

		{"DELETE /v1/entity?urn=" + urn, "", 200, `"entities":{"added":0,"changed":0,"removed":2}`},
		{"GET /v1/status", "", 200, `"entities":0,"edges":0,"documents":0,"placeholders":0`},
		{"DELETE /v1/entity?urn=" + urn, "", 404, "not_found"},
	})
}

func TestDeletingWhatAnotherOriginAsserts(t *testing.T) {
	const entity, edge = "/v1/entity?urn=table:a.orders", "/v1/edge?source_urn=table:a.orders&target_urn=table:b.orders&type=feeds"
	follow(t, []step{
		{"POST /v1/batch?origin=warehouse", records, 200, `"revision":1`},
		{"DELETE " + entity, "", 409, `asserted by \"warehouse\"`},
		{"DELETE " + edge, "", 409, "asserted_elsewhere"},
		{"PUT /v1/entity", `{"urn":"table:a.orders","description":"mine"}`, 200, `also asserted by \"warehouse\"`},
		{"PUT /v1/edge", `{"source_urn":"table:a.orders","target_urn":"team:x","type":"owned_by"}`, 200, `"revision":3`},
		{"DELETE " + entity, "", 200, "still in the graph"},
		{"GET /v1/edges?type=owned_by", "", 200, "team:x"},
		{"DELETE " + entity + "&origin=warehouse", "", 200, `"placeholder":true`},
		{"GET " + edge, "", 404, "no edge"},
		{"POST /v1/origin/revert?name=warehouse", "", 200, `"revision":6`},
		{"DELETE " + edge + "&origin=warehouse", "", 200, "will undo this"},
		{"POST /v1/origin/revert?name=warehouse&to=99", "", 404, "no revision 99"},
		{"DELETE /v1/origin?name=warehouse", "", 200, `"removed":2`},
		{"DELETE /v1/origin?name=warehouse", "", 404, "no origin"},
	})
}

func TestBadRequestsForRecordsWriteNothing(t *testing.T) {
	follow(t, []step{
		{"PUT /v1/entity", `{"name":"x"}`, 400, `\"urn\" is missing`},
		{"PUT /v1/entity", `{"urn":"a","owner":"x"}`, 400, "unknown field"},
		{"PUT /v1/entity", `{"urn":"a","kind":"edge"}`, 400, "twice"},
		{"PUT /v1/entity", `{"urn":"a","remove":true}`, 400, "DELETE"},
		{"PUT /v1/entity", `{"urn":"a"} {"urn":"b"}`, 400, "/v1/batch"},
		{"PUT /v1/entity", `null`, 400, "missing"},
		{"PUT /v1/entity", `{"urn":"` + strings.Repeat("a", maxRecord) + `"}`, 413, "too_large"},
		{"PUT /v1/entity?orign=x", `{"urn":"a"}`, 400, "unknown parameter"},
		{"PUT /v1/entity?origin=a%0Ab", `{"urn":"a"}`, 400, "control"},
		{"DELETE /v1/entity", "", 400, "urn is required"},
		{"DELETE /v1/entity?urn=a&urn=b", "", 400, "2 times"},
		{"GET /v1/entity?urn=%FF", "", 400, "UTF-8"},
		{"GET /v1/entities?limit=0", "", 400, "from 1 to 10000"},
		{"GET /v1/entities?cursor=2", "", 400, "cursor"},
		{"GET /v1/export?format=csv", "", 400, "nquads"},
		{"POST /v1/imports", `{"imports":[{"states":[{"URN":"","Key":"x","Value":"{}"}]}]}`, 400, "nothing was written"},
		{"GET /v1/status", "", 200, `"revision":0`},
	})
}
