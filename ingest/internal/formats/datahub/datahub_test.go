package datahub_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/impact"
)

func TestDataHubByFileOrByRequestsInAnyOrder(t *testing.T) {
	const orders = "table:snowflake/shop.mart.orders"
	for seed := range uint64(10) {
		w := ingesttest.NewWorld(t)
		if records := slices.Clone(ingesttest.HubRecords); seed == 0 {
			w.ImportFiles(ingesttest.Files{"out.json": "\uFEFF[\r\n" + strings.Join(records, ",\r\n") + "]"})
		} else {
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
			for some := range slices.Chunk(records, int(seed)) {
				w.Propose(some...)
			}
			w.UnchangedBy(func() { w.Propose(records...) })
		}
		w.Has(orders, "tags", `["gold"]`, "deprecated", "true")
		w.Has(orders+"#amount", "data_type", "NUMBER", "tags", `["money"]`)
		w.Has(orders+"#note", "tags", `["pii"]`)
		ingesttest.WantList(t, "owners", w.Linked(ingesttest.HubOrders, "owned_by"), "person:owner@example.com", "team:data-platform")
		ingesttest.WantList(t, "terms and domains", append(w.Linked(orders, "tagged_with"), w.Linked(orders, "member_of")...), "term:Revenue", "domain:sales")
		ingesttest.WantList(t, "fields", w.ColumnNames("topic:orders.v1"), "buyer.email")
		ingesttest.WantList(t, "inputs", w.Linked("job:airflow/load.copy", "reads"), "dataset:s3://lake/in", "topic:east.orders.v1")
		if got := w.Counts().Types["table"]; got != 4 {
			t.Errorf("%d tables, want one of dbt and Snowflake, one of DEV and one of each instance", got)
		}
		if !slices.Contains(w.Impacted(orders+"#amount"), "dashboard:tableau/d1") || len(w.Impacted(orders+"#note")) > 0 || impact.NoBI(w.Graph) != nil {
			t.Errorf("amount reaches %v, and note %v", w.Impacted(orders+"#amount"), w.Impacted(orders+"#note"))
		}
		if gaps := w.Gaps(); len(gaps) != 2 || gaps[0].Name != "browsePaths" || gaps[0].Code != graph.GapUnusedAspect {
			t.Errorf("the gaps are %v", gaps)
		}
	}
}

func keptAssets(w *ingesttest.World) (all string) {
	for n := range 4096 {
		for _, value := range w.StatesOf(fmt.Sprint("datahub-assets:", n)) {
			all += value
		}
	}
	return all
}

func TestDataHubReplacesAndRemoves(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.Propose(ingesttest.HubRecords...)
	if kept := keptAssets(w) + w.Entity(w.ID(ingesttest.HubOrders)).Description; !strings.Contains(kept, "Sold.") || strings.Contains(kept, "hunter2") {
		t.Errorf("it keeps %s", kept)
	}
	w.Propose(ingesttest.Proposal(ingesttest.HubOrders, "schemaMetadata", `{"fields":[{"fieldPath":"amount"}]}`),
		ingesttest.Proposal(ingesttest.HubOrders, "ownership", `[{"op":"remove","path":"/owners/urn:li:corpGroup:Data Platform/NONE"}]`),
		ingesttest.Proposal(ingesttest.HubOrders, "datasetProperties", `[{"op":"add","path":"/description","value":"New"},{"op":"add","path":"/customProperties/a","value":"b"}]`),
		`{"entityUrn":"`+ingesttest.HubOrders+`","changeType":"DELETE","aspectName":"domains"}`)
	ingesttest.WantList(t, "what is left", slices.Concat(w.ColumnNames(ingesttest.HubOrders), w.Linked(ingesttest.HubOrders, "owned_by"), w.Linked(ingesttest.HubOrders, "member_of"), []string{w.Entity(w.ID(ingesttest.HubOrders)).Description}),
		"amount", "person:owner@example.com", "New")
	for _, removed := range []bool{true, false} {
		if w.Propose(ingesttest.Proposal(ingesttest.HubTopic, "status", `{"removed":%v}`, removed)); (w.Lookup("topic:east.orders.v1#buyer.email") == graph.None) != removed {
			t.Errorf("removed=%v was not followed", removed)
		}
	}
	w.Push(ingest.ReadDataHub(strings.NewReader(`{"urn":"urn:li:dashboard:(tableau,d1)"}`), "delete"))
	if w.Lookup("dashboard:tableau/d1") != graph.None {
		t.Error("the deleted dashboard is there")
	}
	if w.Remove("datahub"); keptAssets(w) != "" || len(w.Gaps()) > 0 {
		t.Error("removing the origin left its aspects")
	}
}

func TestDamagedDataHubFiles(t *testing.T) {
	good := "[\n" + ingesttest.HubRecords[1] + ",\n"
	for text, want := range map[string]string{
		good:                                     "cut short",
		good + "\n{,}]":                          ":4: invalid JSON",
		good + "7]":                              ":3: the value at /1",
		good + "{}]":                             ":3: a record has neither",
		good + ingesttest.HubRecords[1] + "] []": "found more",
		good + ingesttest.Proposal("urn:li:dataset:orders", "status", "{}") + "]":              ":3: found the URN",
		good + ingesttest.Proposal(ingesttest.HubOrders, "schemaMetadata", `{"fields":3}`):     "/fields",
		good + ingesttest.Proposal(ingesttest.HubOrders, "ownership", `[{"op":"move"}]`) + "]": "move",
	} {
		_, err := ingest.Stream(t.Context(), strings.NewReader(text), "out.json", ingest.Options{})
		ingesttest.WantError(t, err, want)
	}
}

func FuzzConnectors(f *testing.F) {
	for _, r := range ingesttest.HubRecords {
		f.Add(`{"proposals":[` + r + `]}`)
	}
	f.Add(ingesttest.MeteorTable)
	f.Add(`{"alerts":[` + ingesttest.Report(`"alertname":"A","pod":"x-1"`, 1, 0) + `]}`)
	f.Fuzz(func(t *testing.T, body string) {
		w := ingesttest.NewWorld(t)
		if p, err := ingest.ReadDataHub(strings.NewReader(body), "ingestProposalBatch"); err == nil {
			w.Push(p, nil)
		}
		if p, _, err := ingest.ReadCompass(strings.NewReader(body), "UpsertEntity"); err == nil {
			w.Push(p, nil)
		}
		if p, _, err := ingest.ReadAlerts(strings.NewReader(body), ingesttest.Noon); err == nil {
			w.Push(p, nil)
		}
	})
}
