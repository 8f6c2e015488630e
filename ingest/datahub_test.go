package ingest_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/impact"
)

func hubDataset(platform, name, environment string) string {
	return "urn:li:dataset:(urn:li:dataPlatform:" + platform + "," + name + "," + environment + ")"
}

func hubField(dataset, name string) string {
	return "urn:li:schemaField:(" + dataset + "," + name + ")"
}

// proposal is an MCP as the file sink writes it. An aspect that is a list, or has "patch", is a patch.
func proposal(urn, name, aspect string, args ...any) string {
	change := "UPSERT"
	if aspect[0] == '[' || strings.Contains(aspect, `"patch"`) {
		change = "PATCH"
	}
	return fmt.Sprintf(`{"entityUrn":%q,"changeType":%q,"aspectName":%q,"aspect":{"json":%s}}`, urn, change, name, fmt.Sprintf(aspect, args...))
}

// propose posts proposals as the REST sink does, with each aspect in a string.
func (w *world) propose(proposals ...string) {
	w.t.Helper()
	var all []map[string]any
	must(w.t, json.Unmarshal([]byte("["+strings.Join(proposals, ",")+"]"), &all))
	for _, p := range all {
		if aspect, ok := p["aspect"].(map[string]any); ok {
			text, _ := json.Marshal(aspect["json"])
			p["aspect"] = map[string]any{"value": string(text), "contentType": "application/json"}
		}
	}
	body, _ := json.Marshal(map[string]any{"proposals": all})
	w.push(ingest.ReadDataHub(strings.NewReader(string(body)), "ingestProposalBatch"))
}

var (
	hubOrders  = hubDataset("snowflake", "shop.mart.orders", "PROD")
	hubExtract = hubDataset("tableau", "801c", "PROD")
	hubTopic   = hubDataset("kafka", "east.orders.v1", "PROD")
	hubTask    = "urn:li:dataJob:(urn:li:dataFlow:(airflow,load,prod),copy)"
	hubRecords = []string{
		`{"proposedSnapshot":{"com.linkedin.pegasus2avro.metadata.snapshot.DatasetSnapshot":{"urn":"` + hubOrders + `","aspects":[
			{"com.linkedin.pegasus2avro.common.BrowsePaths":{"paths":["/prod"]}},
			{"com.linkedin.pegasus2avro.dataset.DatasetProperties":{"name":"ORDERS","description":"Sold. password=hunter2hunter2","uri":null,"tags":[]}},
			{"com.linkedin.pegasus2avro.schema.SchemaMetadata":{"foreignKeys":null,"fields":[{"fieldPath":"amount","nativeDataType":"NUMBER"},
				{"fieldPath":"note","description":null,"globalTags":{"tags":[{"tag":"urn:li:tag:pii"}]}}]}}]}}}`,
		proposal(hubOrders, "ownership", `{"owners":[{"owner":"urn:li:corpGroup:Data Platform"},{"owner":"urn:li:corpuser:users.Owner@example.com"}]}`),
		proposal(hubOrders, "glossaryTerms", `{"terms":[{"urn":"urn:li:glossaryTerm:Revenue"}]}`),
		proposal(hubOrders, "domains", `{"domains":["urn:li:domain:sales"]}`),
		proposal(hubOrders, "globalTags", `{"patch":[{"op":"add","path":"/tags//urn:li:tag:gold","value":{"tag":"urn:li:tag:gold"}}]}`),
		proposal(hubOrders, "editableSchemaMetadata", `[{"op":"add","path":"/editableSchemaFieldInfo/amount/globalTags/tags/urn:li:tag:money","value":{}}]`),
		proposal(hubDataset("dbt", "shop.mart.orders", "PROD"), "deprecation", `{"deprecated":true}`),
		proposal(hubDataset("snowflake", "shop.mart.orders", "DEV"), "status", `{"removed":false}`),
		proposal(hubDataset("mysql", "eu.app.users", "PROD"), "status", `{}`),
		proposal(hubDataset("mysql", "us.app.users", "PROD"), "status", `{}`),
		proposal(hubDataset("mysql", "gone", "PROD"), "status", `{"removed":true}`),
		proposal(hubTopic, "schemaMetadata", `{"fields":[{"fieldPath":"[version=2.0].[key=True].[type=string]"},{"fieldPath":"[version=2.0].[type=a.B].[type=C].buyer.[type=string].email"}]}`),
		proposal(hubTopic, "dataPlatformInstance", `{"instance":"urn:li:dataPlatformInstance:(urn:li:dataPlatform:kafka,east)"}`),
		proposal(hubTask, "dataJobInputOutput", `{"inputDatasets":[%q,%q],"outputDatasetEdges":[{"destinationUrn":%q}]}`, hubTopic, hubDataset("s3", "lake/in", "PROD"), hubOrders),
		proposal(hubExtract, "datasetProperties", `{"name":"Orders extract"}`),
		proposal(hubExtract, "upstreamLineage", `[{"op":"add","path":"/upstreams/%s","value":{"dataset":%[1]q}},{"op":"add","path":"/fineGrainedLineages/NONE/%s/NONE/%s","value":{}}]`,
			hubOrders, hubField(hubExtract, "Sum %28net%29"), hubField(hubOrders, "AMOUNT")),
		proposal("urn:li:chart:(tableau,c1)", "chartInfo", `{"title":"By month","inputs":[{"string":%q}]}`, hubExtract),
		proposal("urn:li:chart:(tableau,c1)", "inputFields", `{"fields":[{"schemaFieldUrn":%q},{"schemaFieldUrn":"urn:li:schemaField:(urn:li:chart:(tableau,c1),calc)"}]}`, hubField(hubExtract, "Sum %28net%29")),
		proposal("urn:li:dashboard:(tableau,d1)", "dashboardInfo", `{"title":"Sales","charts":["urn:li:chart:(tableau,c1)"]}`),
		proposal("urn:li:container:0a", "containerProperties", `{"name":"mart"}`),
	}
)

func (w *world) impacted(name string) (urns []string) {
	for _, id := range (impact.View{Graph: w.Graph}).AnyChange(w.Lookup(name), graph.Downstream, 10, false).Reached {
		urns = append(urns, w.Entity(id).URN)
	}
	return urns
}

func TestDataHubByFileOrByRequestsInAnyOrder(t *testing.T) {
	const orders = "table:snowflake/shop.mart.orders"
	for seed := range uint64(10) {
		w := newWorld(t)
		if records := slices.Clone(hubRecords); seed == 0 {
			w.importFiles(files{"out.json": "\uFEFF[\r\n" + strings.Join(records, ",\r\n") + "]"})
		} else {
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
			for some := range slices.Chunk(records, int(seed)) {
				w.propose(some...)
			}
			w.unchangedBy(func() { w.propose(records...) })
		}
		w.has(orders, "tags", `["gold"]`, "deprecated", "true")
		w.has(orders+"#amount", "data_type", "NUMBER", "tags", `["money"]`)
		w.has(orders+"#note", "tags", `["pii"]`)
		wantList(t, "owners", w.linked(hubOrders, "owned_by"), "person:owner@example.com", "team:data-platform")
		wantList(t, "terms and domains", append(w.linked(orders, "tagged_with"), w.linked(orders, "member_of")...), "term:Revenue", "domain:sales")
		wantList(t, "fields", w.columns("topic:orders.v1"), "buyer.email")
		wantList(t, "inputs", w.linked("job:airflow/load.copy", "reads"), "dataset:s3://lake/in", "topic:east.orders.v1")
		if got := w.Counts().Types["table"]; got != 4 {
			t.Errorf("%d tables, want one of dbt and Snowflake, one of DEV and one of each instance", got)
		}
		if !slices.Contains(w.impacted(orders+"#amount"), "dashboard:tableau/d1") || len(w.impacted(orders+"#note")) > 0 || impact.NoBI(w.Graph) != nil {
			t.Errorf("amount reaches %v, and note %v", w.impacted(orders+"#amount"), w.impacted(orders+"#note"))
		}
		if gaps := w.Gaps(); len(gaps) != 2 || gaps[0].Name != "browsePaths" || gaps[0].Code != graph.GapUnusedAspect {
			t.Errorf("the gaps are %v", gaps)
		}
	}
}

func (w *world) keptAssets() (all string) {
	for n := range 4096 {
		for _, value := range w.StatesOf(fmt.Sprint("datahub-assets:", n)) {
			all += value
		}
	}
	return all
}

func TestDataHubReplacesAndRemoves(t *testing.T) {
	w := newWorld(t)
	w.propose(hubRecords...)
	if kept := w.keptAssets() + w.Entity(w.id(hubOrders)).Description; !strings.Contains(kept, "Sold.") || strings.Contains(kept, "hunter2") {
		t.Errorf("it keeps %s", kept)
	}
	w.propose(proposal(hubOrders, "schemaMetadata", `{"fields":[{"fieldPath":"amount"}]}`),
		proposal(hubOrders, "ownership", `[{"op":"remove","path":"/owners/urn:li:corpGroup:Data Platform/NONE"}]`),
		proposal(hubOrders, "datasetProperties", `[{"op":"add","path":"/description","value":"New"},{"op":"add","path":"/customProperties/a","value":"b"}]`),
		`{"entityUrn":"`+hubOrders+`","changeType":"DELETE","aspectName":"domains"}`)
	wantList(t, "what is left", slices.Concat(w.columns(hubOrders), w.linked(hubOrders, "owned_by"), w.linked(hubOrders, "member_of"), []string{w.Entity(w.id(hubOrders)).Description}),
		"amount", "person:owner@example.com", "New")
	for _, removed := range []bool{true, false} {
		if w.propose(proposal(hubTopic, "status", `{"removed":%v}`, removed)); (w.Lookup("topic:east.orders.v1#buyer.email") == graph.None) != removed {
			t.Errorf("removed=%v was not followed", removed)
		}
	}
	w.push(ingest.ReadDataHub(strings.NewReader(`{"urn":"urn:li:dashboard:(tableau,d1)"}`), "delete"))
	if w.Lookup("dashboard:tableau/d1") != graph.None {
		t.Error("the deleted dashboard is there")
	}
	if w.remove("datahub"); w.keptAssets() != "" || len(w.Gaps()) > 0 {
		t.Error("removing the origin left its aspects")
	}
}

func TestDamagedDataHubFiles(t *testing.T) {
	good := "[\n" + hubRecords[1] + ",\n"
	for text, want := range map[string]string{
		good:                          "cut short",
		good + "\n{,}]":               ":4: invalid JSON",
		good + "7]":                   ":3: the value at /1",
		good + "{}]":                  ":3: a record has neither",
		good + hubRecords[1] + "] []": "found more",
		good + proposal("urn:li:dataset:orders", "status", "{}") + "]":   ":3: found the URN",
		good + proposal(hubOrders, "schemaMetadata", `{"fields":3}`):     "/fields",
		good + proposal(hubOrders, "ownership", `[{"op":"move"}]`) + "]": "move",
	} {
		_, err := ingest.Stream(t.Context(), strings.NewReader(text), "out.json", ingest.Options{})
		wantError(t, err, want)
	}
}

func FuzzConnectors(f *testing.F) {
	for _, r := range hubRecords {
		f.Add(`{"proposals":[` + r + `]}`)
	}
	f.Add(meteorTable)
	f.Add(`{"alerts":[` + report(`"alertname":"A","pod":"x-1"`, 1, 0) + `]}`)
	f.Fuzz(func(t *testing.T, body string) {
		w := newWorld(t)
		if p, err := ingest.ReadDataHub(strings.NewReader(body), "ingestProposalBatch"); err == nil {
			w.push(p, nil)
		}
		if p, _, err := ingest.ReadCompass(strings.NewReader(body), "UpsertEntity"); err == nil {
			w.push(p, nil)
		}
		if p, _, err := ingest.ReadAlerts(strings.NewReader(body), noon); err == nil {
			w.push(p, nil)
		}
	})
}
