package ingesttest

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/sextant/sextant/ingest"
)

// What Meteor sends for a table, and for a workbook that is made from it.
const (
	MeteorTable = `{"urn":"urn:snowflake:prod:table:SHOP.ORDERS","type":"table","name":"ORDERS","source":"Snowflake",
		"properties":{"rows":12,"columns":[{"name":"AMOUNT","data_type":"NUMBER","is_nullable":false},{"name":"BUYER","columns":[{"name":"ID"}]}]}}`
	MeteorEdge = `{"source_urn":"urn:tableau:bi:workbook:7","target_urn":"urn:snowflake:acme.example.com:443:table:SHOP.ORDERS","type":"derived_from"}`
)

func hubDataset(platform, name, environment string) string {
	return "urn:li:dataset:(urn:li:dataPlatform:" + platform + "," + name + "," + environment + ")"
}

func hubField(dataset, name string) string {
	return "urn:li:schemaField:(" + dataset + "," + name + ")"
}

// Proposal is an MCP as the file sink writes it. An aspect that is a list, or has "patch", is a patch.
func Proposal(urn, name, aspect string, args ...any) string {
	change := "UPSERT"
	if aspect[0] == '[' || strings.Contains(aspect, `"patch"`) {
		change = "PATCH"
	}
	return fmt.Sprintf(`{"entityUrn":%q,"changeType":%q,"aspectName":%q,"aspect":{"json":%s}}`, urn, change, name, fmt.Sprintf(aspect, args...))
}

// Propose posts proposals as the REST sink does, with each aspect in a string.
func (w *World) Propose(proposals ...string) {
	w.T.Helper()
	var all []map[string]any
	Must(w.T, json.Unmarshal([]byte("["+strings.Join(proposals, ",")+"]"), &all))
	for _, p := range all {
		if aspect, ok := p["aspect"].(map[string]any); ok {
			text, _ := json.Marshal(aspect["json"])
			p["aspect"] = map[string]any{"value": string(text), "contentType": "application/json"}
		}
	}
	body, _ := json.Marshal(map[string]any{"proposals": all})
	w.Push(ingest.ReadDataHub(strings.NewReader(string(body)), "ingestProposalBatch"))
}

// What DataHub sends for a table and for all that comes of it.
var (
	HubOrders  = hubDataset("snowflake", "shop.mart.orders", "PROD")
	hubExtract = hubDataset("tableau", "801c", "PROD")
	HubTopic   = hubDataset("kafka", "east.orders.v1", "PROD")
	hubTask    = "urn:li:dataJob:(urn:li:dataFlow:(airflow,load,prod),copy)"
	HubRecords = []string{
		`{"proposedSnapshot":{"com.linkedin.pegasus2avro.metadata.snapshot.DatasetSnapshot":{"urn":"` + HubOrders + `","aspects":[
			{"com.linkedin.pegasus2avro.common.BrowsePaths":{"paths":["/prod"]}},
			{"com.linkedin.pegasus2avro.dataset.DatasetProperties":{"name":"ORDERS","description":"Sold. password=hunter2hunter2","uri":null,"tags":[]}},
			{"com.linkedin.pegasus2avro.schema.SchemaMetadata":{"foreignKeys":null,"fields":[{"fieldPath":"amount","nativeDataType":"NUMBER"},
				{"fieldPath":"note","description":null,"globalTags":{"tags":[{"tag":"urn:li:tag:pii"}]}}]}}]}}}`,
		Proposal(HubOrders, "ownership", `{"owners":[{"owner":"urn:li:corpGroup:Data Platform"},{"owner":"urn:li:corpuser:users.Owner@example.com"}]}`),
		Proposal(HubOrders, "glossaryTerms", `{"terms":[{"urn":"urn:li:glossaryTerm:Revenue"}]}`),
		Proposal(HubOrders, "domains", `{"domains":["urn:li:domain:sales"]}`),
		Proposal(HubOrders, "globalTags", `{"patch":[{"op":"add","path":"/tags//urn:li:tag:gold","value":{"tag":"urn:li:tag:gold"}}]}`),
		Proposal(HubOrders, "editableSchemaMetadata", `[{"op":"add","path":"/editableSchemaFieldInfo/amount/globalTags/tags/urn:li:tag:money","value":{}}]`),
		Proposal(hubDataset("dbt", "shop.mart.orders", "PROD"), "deprecation", `{"deprecated":true}`),
		Proposal(hubDataset("snowflake", "shop.mart.orders", "DEV"), "status", `{"removed":false}`),
		Proposal(hubDataset("mysql", "eu.app.users", "PROD"), "status", `{}`),
		Proposal(hubDataset("mysql", "us.app.users", "PROD"), "status", `{}`),
		Proposal(hubDataset("mysql", "gone", "PROD"), "status", `{"removed":true}`),
		Proposal(HubTopic, "schemaMetadata", `{"fields":[{"fieldPath":"[version=2.0].[key=True].[type=string]"},{"fieldPath":"[version=2.0].[type=a.B].[type=C].buyer.[type=string].email"}]}`),
		Proposal(HubTopic, "dataPlatformInstance", `{"instance":"urn:li:dataPlatformInstance:(urn:li:dataPlatform:kafka,east)"}`),
		Proposal(hubTask, "dataJobInputOutput", `{"inputDatasets":[%q,%q],"outputDatasetEdges":[{"destinationUrn":%q}]}`, HubTopic, hubDataset("s3", "lake/in", "PROD"), HubOrders),
		Proposal(hubExtract, "datasetProperties", `{"name":"Orders extract"}`),
		Proposal(hubExtract, "upstreamLineage", `[{"op":"add","path":"/upstreams/%s","value":{"dataset":%[1]q}},{"op":"add","path":"/fineGrainedLineages/NONE/%s/NONE/%s","value":{}}]`,
			HubOrders, hubField(hubExtract, "Sum %28net%29"), hubField(HubOrders, "AMOUNT")),
		Proposal("urn:li:chart:(tableau,c1)", "chartInfo", `{"title":"By month","inputs":[{"string":%q}]}`, hubExtract),
		Proposal("urn:li:chart:(tableau,c1)", "inputFields", `{"fields":[{"schemaFieldUrn":%q},{"schemaFieldUrn":"urn:li:schemaField:(urn:li:chart:(tableau,c1),calc)"}]}`, hubField(hubExtract, "Sum %28net%29")),
		Proposal("urn:li:dashboard:(tableau,d1)", "dashboardInfo", `{"title":"Sales","charts":["urn:li:chart:(tableau,c1)"]}`),
		Proposal("urn:li:container:0a", "containerProperties", `{"name":"mart"}`),
	}
)

// Noon is when reports are heard.
var Noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// Report is an alert that began at one hour and, unless the other is 0, ended at that.
func Report(labels string, began, ended int) string {
	status, end := "firing", "0001-01-01T00"
	if ended > 0 {
		status, end = "resolved", fmt.Sprintf("2026-03-01T%02d", ended)
	}
	return fmt.Sprintf(`{"status":%q,"labels":{%s},"startsAt":"2026-03-01T%02d:00:00Z","endsAt":"%s:00:00Z","annotations":{"summary":"password=hunter2hunter2"}}`, status, labels, began, end)
}
