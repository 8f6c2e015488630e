package monitoring_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/impact"
)

var (
	watched = ingesttest.Files{
		"things.jsonl": `{"kind":"entity","urn":"service:checkout","type":"service","properties":{"hosts":["checkout-main"]}}
{"kind":"entity","urn":"service:cart","type":"service"}
{"kind":"entity","urn":"service:kube-state-metrics","type":"service"}
{"kind":"entity","urn":"job:airflow/load","type":"job","name":"load"}
{"kind":"entity","urn":"topic:orders","type":"topic"}`,
		"schema.sql":                "create table orders (id int, total int, note text, placed timestamp);",
		"runbooks/too-many-500s.md": "# When payments fail\nRestart it.",
		"runbooks/Quiet.md":         "# Quiet\nWait.",
	}
	watching = ingesttest.Files{
		"rules.yaml": `apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: shop, labels: {team: payments}}
spec:
  groups:
  - name: shop
    rules:
    - record: errors:rate
      expr: rate(errors{job="cart"}[5m])
    - alert: Errors
      expr: |
        # not errors{job="cart"}
        sum(rate(errors{job="checkout-main", code=~"5.."}[5m])) > 1
      labels: {severity: warning}
      annotations: {summary: Too many errors, runbook_url: "https://git.example.com/ops/blob/main/runbooks/too-many-500s.md#now"}
    - alert: Errors
      expr: sum(rate(errors{job="checkout-main"}[5m])) > 9
      labels: {severity: critical}
    - alert: Quiet
      expr: absent(up{service=~"cart|nowhere", app!="checkout"})
      labels: {team: "{{ $labels.team }}"}
`,
		"board.json": `{"title": "Sales", "uid": "s1", "panels": [{"title": "Row", "panels": [
  {"title": "Total", "datasource": {"type": "grafana-postgresql-datasource"}, "targets": [
    {"rawSql": "select $__timeGroupAlias(placed, 5m),\n sum(total) from orders where $__timeFilter(placed) and id in (${ids:csv}) and id > $least group by 1"}]},
  {"targets": [{"expr": "up{service_name=\"cart\", job=~\"$job\"}"}]}]}]}`,
		"map.yaml":                  "kind: ConfigMap\ndata:\n  a.rules: |\n    groups:\n    - rules:\n      - alert: Lag\n        expr: lag{topic=\"orders\"} > 0\n",
		"chart/templates/rule.yaml": "{{- if .Values.on }}\nkind: PrometheusRule\n{{- end }}\n",
	}
)

func TestRulesAndDashboardsAreLinkedInEitherOrder(t *testing.T) {
	for _, order := range [][]ingesttest.Files{{watched, watching}, {watching, watched}} {
		w := ingesttest.NewWorld(t)
		for _, f := range order {
			w.ImportPath(f.Dir(t))
		}
		w.Has("alert:Errors", "severity", "warning, critical")
		ingesttest.WantList(t, "Errors", w.Linked("alert:Errors", "monitors"), "service:checkout")
		ingesttest.WantList(t, "Quiet", w.Linked("alert:Quiet", "monitors"), "service:cart")
		ingesttest.WantList(t, "Lag", w.Linked("alert:Lag", "monitors"), "topic:orders")
		ingesttest.WantList(t, "owner", w.Linked("alert:Quiet", "owned_by"), "team:payments")
		ingesttest.WantList(t, "runbook by link", w.Linked("alert:Errors", "documents"), "document:runbooks/too-many-500s.md")
		ingesttest.WantList(t, "runbook by name", w.Linked("alert:Quiet", "documents"), "document:runbooks/Quiet.md")
		if docs := w.Documents(w.ID("alert:Errors")); len(docs) != 1 || !strings.Contains(docs[0].Body, "Restart") {
			t.Errorf("its documents are %v", docs)
		}
		const board = "dashboard:grafana/s1"
		ingesttest.WantList(t, "services", w.Linked(board, "monitors"), "service:cart")
		table := w.Entity(w.ID("table:orders")).URN
		ingesttest.WantList(t, "columns", w.Linked(board, "feeds"), table+"#id", table+"#placed", table+"#total")
		if sites := w.Sites(w.ID("alert:Lag")); len(sites) != 1 || sites[0].Line != 6 {
			t.Errorf("Lag is at %v", sites)
		}
		if n := w.Counts().Types["alert"]; n != 3 || w.Lookup("service:nowhere") != graph.None {
			t.Errorf("%d alerts, or an invented service", n)
		}
	}
}

func postAlerts(w *ingesttest.World, at time.Time, alerts ...string) {
	w.T.Helper()
	p, _, err := ingest.ReadAlerts(strings.NewReader(`{"alerts":[`+strings.Join(alerts, ",")+`]}`), at)
	w.Push(p, err)
}

func failingIn(w *ingesttest.World) (urns []string) {
	for id := range w.All() {
		if len((impact.View{Graph: w.Graph}).FiringAlerts(id)) > 0 {
			urns = append(urns, w.Entity(id).Name)
		}
	}
	slices.Sort(urns)
	return urns
}

func TestAFiringAlertMarksWhatItsLabelsName(t *testing.T) {
	for labels, want := range map[string]string{
		`"alertname":"A","job":"checkout-main"`:                                            "checkout",
		`"alertname":"A","job":"shop/cart"`:                                                "cart",
		`"alertname":"A","service":"kube-state-metrics","pod":"cart-7d9f8b6c5d-x2x4z"`:     "cart",
		`"alertname":"A","job":"kube-state-metrics","deployment":"unheard-of"`:             "",
		`"alertname":"A","job":"kube-state-metrics"`:                                       "kube-state-metrics",
		`"alertname":"A","dag_id":"load","job":"cart"`:                                     "load",
		`"alertname":"A","relname":"orders","schemaname":"public","service":"pg-exporter"`: "orders",
		`"alertname":"A","entity":"service:cart","service":"checkout"`:                     "cart",
		`"alertname":"A","service":"new"`:                                                  "new",
		`"alertname":"Errors"`:                                                             "checkout",
		`"alertname":"DatasourceNoData","rulename":"Errors"`:                               "checkout",
		`"alertname":"Watchdog","severity":"none","service":"cart"`:                        "",
	} {
		for _, early := range []bool{true, false} {
			w := ingesttest.NewWorld(t)
			if early {
				postAlerts(w, ingesttest.Noon, ingesttest.Report(labels, 1, 0))
			}
			w.ImportFiles(watched)
			if w.ImportPath(watching.Dir(t)); !early {
				postAlerts(w, ingesttest.Noon, ingesttest.Report(labels, 1, 0))
			}
			if got := strings.Join(failingIn(w), " "); got != want {
				t.Errorf("%s, posted first %v, marks %q, want %q", labels, early, got, want)
			}
		}
	}
}

func TestAlertsInAnyOrderGiveOneState(t *testing.T) {
	const cart, checkout = `"alertname":"A","service":"cart"`, `"alertname":"A","service":"checkout"`
	posts := []string{ingesttest.Report(cart, 1, 0), ingesttest.Report(cart, 1, 0), ingesttest.Report(cart, 1, 2), ingesttest.Report(cart, 3, 0), ingesttest.Report(checkout, 1, 0), ingesttest.Report(checkout, 1, 4), ingesttest.Report(checkout, 1, 4)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		random.Shuffle(len(posts), func(i, j int) { posts[i], posts[j] = posts[j], posts[i] })
		w := ingesttest.NewWorld(t)
		for i, post := range posts {
			postAlerts(w, ingesttest.Noon.Add(time.Duration(i)*time.Minute), post)
		}
		ingesttest.WantList(t, "failing", failingIn(w), "cart")
		w.Has("alert:A", graph.KeyFiringSince, "2026-03-01T03:00:00Z")
		w.UnchangedBy(func() { postAlerts(w, ingesttest.Noon.Add(time.Hour), posts...) })
		if heard := w.State(w.ID("alert:A"), graph.StateLastHeard); heard != "2026-03-01T13:00:00Z" {
			t.Fatalf("last heard %q", heard)
		}
		if postAlerts(w, ingesttest.Noon, ingesttest.Report(cart, 3, 5)); w.Counts().Types["alert"]+w.Counts().Types["service"] != 0 {
			t.Fatalf("resolved alerts left %v", w.Counts())
		}
	}
}

func TestAlertsAreBoundedAndHoldNoSecret(t *testing.T) {
	many := func(from, to int) (alerts []string) {
		for i := from; i < to; i++ {
			alerts = append(alerts, ingesttest.Report(fmt.Sprintf(`"alertname":"A","instance":"%d"`, i), 1, 0))
		}
		return alerts
	}
	w := ingesttest.NewWorld(t)
	postAlerts(w, ingesttest.Noon, many(0, 5000)...)
	p, _, err := ingest.ReadAlerts(strings.NewReader(`{"alerts":[`+many(5000, 5001)[0]+`]}`), ingesttest.Noon)
	ingesttest.Must(t, err)
	_, err = p(w.Graph)
	ingesttest.WantError(t, err, "5000", "limit")

	postAlerts(w, ingesttest.Noon.AddDate(0, 2, 0), many(5000, 5001)...)
	kept := 0
	for _, value := range w.StatesOf("alerts:") {
		if kept++; strings.Contains(value, "hunter2") {
			t.Errorf("a secret is kept: %s", value)
		}
	}
	if kept != 1 {
		t.Errorf("%d instances are kept after two months of silence, want 1", kept)
	}
	w.Remove("alerts")
	postAlerts(w, ingesttest.Noon, ingesttest.Report(`"alertname":"B"`, 1, 0))
	if w.Lookup("alert:A") != graph.None {
		t.Error("an alert came back after its origin was removed")
	}
}
