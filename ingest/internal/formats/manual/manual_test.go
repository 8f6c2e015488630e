package manual_test

import (
	"reflect"
	"testing"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestHandWrittenFilesAsPeopleSaveThem(t *testing.T) {
	read := func(name, text string) any {
		return ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{name: text}).Imports[0].Batch.Records
	}
	want := read("a.csv", "name,type,owner,depends_on,cost_centre\nshop,service,finance,\"service:a, job:b\",north\n")
	for name, text := range map[string]string{
		"excel.csv": "\ufeffOur services;;\r\n;;\r\nName;Entity Type;Team;Depends On;Cost Centre;\r\n\r\nshop;Service;Finance;service:a, job:b;north;\r\n;;;;;\r\n",
		"tabs.tsv":  "TYPE\tNAME\tOWNER\tDEPENDS-ON\tcostCentre\n# a note\nservice\t shop \tteam:finance\tservice:a|job:b\tnorth",
		"mac.csv":   "name, type, owner, depends on, cost centre\rshop, service, finance, \"service:a,job:b\", north\r",
		"list.yaml": "- Name: shop\n  Type: service\n  owner: finance\n  dependsOn: [service:a, job:b]\n  properties: {cost_centre: north}\n",
		"map.yml":   "x-base: &b {type: service, owner: finance}\nEntities:\n  shop:\n    <<: *b\n    name: shop\n    depends_on: service:a, job:b\n    cost_centre: north\n",
	} {
		if got := read(name, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
		}
	}
}

func TestHandWrittenNamesJoinInEitherOrder(t *testing.T) {
	f := ingesttest.Files{"w.jsonl": ingesttest.Warehouse, "e.yaml": `
entities:
  - {name: public.orders, type: table, description: By hand.}
edges:
  - github:create_issue reads from FCT_SALES
  - {from: model.shop.orders, type: Read By, to: "github:create_issue"}
  - {from: "github:create_issue", type: reads, to: app_users}
  - {from: Finance, type: owns, to: orders}
`}
	ingesttest.EitherOrder(t, f, "e.yaml", "w.jsonl", func(w *ingesttest.World) {
		const orders = "table:postgres/shop.public.orders"
		ingesttest.WantList(t, "reads", w.Targets("tool:github:create_issue", "reads"), "table:app_users", "table:postgres/shop.public.fct_sales", orders)
		ingesttest.WantList(t, "owners", w.Targets(orders, "owned_by"), "team:finance")
		if e := w.Entity(w.ID(orders)); e.Name != "orders" || e.Description != "By hand." {
			t.Errorf("got %+v", e)
		}
	})
}

func TestABareNameFindsAnEntityOfAnotherFile(t *testing.T) {
	w, f := ingesttest.NewWorld(t), ingesttest.Files{
		"a.csv":  "Source,Relationship,Target\nRefund Desk,calls,web\n",
		"b.csv":  "name,type\nRefund Desk,dashboard\n",
		"c.yaml": ingesttest.CatalogEntity("Component", "web", ""),
	}
	w.ImportFiles(f)
	ingesttest.WantList(t, "impact", w.Downstream("service:web"), "dashboard:refund-desk")
	w.UnchangedBy(func() { w.ImportFiles(f) })
}

func TestOtherPeoplesYAMLAndCSVAreLeftAlone(t *testing.T) {
	foreign := ingesttest.Files{
		"seeds/products.csv":       "sku,name,type,description\n1,fern,plant,Green\n",
		"seeds/schools.csv":        "urn,name\n100001,Hill School\n",
		"seeds/flights.csv":        "from,to,type\nLHR,JFK,direct\n",
		"models/schema.yml":        "version: 2\nsemantic_models:\n  - name: orders\n    entities:\n      - name: order\n        type: primary\n",
		".github/workflows/ci.yml": "name: ci\non: push\njobs: {}\n",
		"kind.yaml":                "kind: Cluster\nnodes:\n  - role: worker\n",
		"playbook.yml":             "- name: install\n  hosts: all\n",
		"chart/service.yaml":       "{{- if .Values.on }}\nkind: Service\n",
	}
	n := len(foreign)
	foreign["w.jsonl"] = ingesttest.Warehouse
	if r := ingesttest.NewWorld(t).ImportFiles(foreign); len(r.Imports) != 1 || len(r.Skipped) != n {
		t.Errorf("imported %q", ingesttest.Origins(r))
	}
}

func TestBadHandWrittenFiles(t *testing.T) {
	for _, c := range [][4]string{
		{"a.csv", "from,type,to\na,reads,b\nc,reads,\n", "a.csv:3:", `needs a "from", a "to"`},
		{"a.csv", "name,type\na,job\nb,job,more\n", "a.csv:3:", "3 cells"},
		{"a.csv", "name,type\n,job\n", "a.csv:2:", `no "name"`},
		{"a.csv", "name,type\n\"a,job\n", "a.csv:2:", "quote"},
		{"a.csv", "name,type\ncaf\xe9,job\n", "a.csv:2:", "UTF-8"},
		{"a.csv", "name,type,rows\na,job,2\nTotal,,2\n", "a.csv:3:", `no "type"`},
		{"a.csv", "x,y\n1,2\n", "a.csv:", "no header"},
		{"a.yaml", "entities:\n  - {name: a, type: job}\nedgse:\n  - a reads b\n", "a.yaml:4:", `"edgse"`},
		{"a.yaml", "edges:\n  - {from: {job: a}, type: reads, to: b}\n", "a.yaml:2:", "no space after the colon"},
	} {
		ingesttest.WantError(t, ingesttest.FaultOf(t, c[0], c[1]), c[2], c[3])
	}
}
