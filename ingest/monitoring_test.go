package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/impact"
)

var (
	watched = files{
		"things.jsonl": `{"kind":"entity","urn":"service:checkout","type":"service","properties":{"hosts":["checkout-main"]}}
{"kind":"entity","urn":"service:cart","type":"service"}
{"kind":"entity","urn":"service:kube-state-metrics","type":"service"}
{"kind":"entity","urn":"job:airflow/load","type":"job","name":"load"}
{"kind":"entity","urn":"topic:orders","type":"topic"}`,
		"schema.sql":                "create table orders (id int, total int, note text, placed timestamp);",
		"runbooks/too-many-500s.md": "# When payments fail\nRestart it.",
		"runbooks/Quiet.md":         "# Quiet\nWait.",
	}
	watching = files{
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

// linked lists the entities that one has edges of a type with.
func (w *world) linked(name, typ string) (urns []string) {
	for id, edge := range w.Neighbors(w.Lookup(name), graph.AnyWay) {
		if edge == typ {
			urns = append(urns, w.Entity(id).URN)
		}
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

func TestRulesAndDashboardsAreLinkedInEitherOrder(t *testing.T) {
	for _, order := range [][]files{{watched, watching}, {watching, watched}} {
		w := newWorld(t)
		for _, f := range order {
			w.importPath(f.dir(t))
		}
		w.has("alert:Errors", "severity", "warning, critical")
		wantList(t, "Errors", w.linked("alert:Errors", "monitors"), "service:checkout")
		wantList(t, "Quiet", w.linked("alert:Quiet", "monitors"), "service:cart")
		wantList(t, "Lag", w.linked("alert:Lag", "monitors"), "topic:orders")
		wantList(t, "owner", w.linked("alert:Quiet", "owned_by"), "team:payments")
		wantList(t, "runbook by link", w.linked("alert:Errors", "documents"), "document:runbooks/too-many-500s.md")
		wantList(t, "runbook by name", w.linked("alert:Quiet", "documents"), "document:runbooks/Quiet.md")
		if docs := w.Documents(w.id("alert:Errors")); len(docs) != 1 || !strings.Contains(docs[0].Body, "Restart") {
			t.Errorf("its documents are %v", docs)
		}
		const board = "dashboard:grafana/s1"
		wantList(t, "services", w.linked(board, "monitors"), "service:cart")
		table := w.Entity(w.id("table:orders")).URN
		wantList(t, "columns", w.linked(board, "feeds"), table+"#id", table+"#placed", table+"#total")
		if sites := w.Sites(w.id("alert:Lag")); len(sites) != 1 || sites[0].Line != 6 {
			t.Errorf("Lag is at %v", sites)
		}
		if n := w.Counts().Types["alert"]; n != 3 || w.Lookup("service:nowhere") != graph.None {
			t.Errorf("%d alerts, or an invented service", n)
		}
	}
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func (w *world) push(p ingest.Push, err error) {
	w.t.Helper()
	must(w.t, err)
	im, err := p(w.Graph)
	must(w.t, err)
	w.Graph = stored(w.Graph, im.Batch)
}

func (w *world) alert(at time.Time, alerts ...string) {
	w.t.Helper()
	p, _, err := ingest.ReadAlerts(strings.NewReader(`{"alerts":[`+strings.Join(alerts, ",")+`]}`), at)
	w.push(p, err)
}

// report is an alert that began at one hour and, unless the other is 0, ended at that.
func report(labels string, began, ended int) string {
	status, end := "firing", "0001-01-01T00"
	if ended > 0 {
		status, end = "resolved", fmt.Sprintf("2026-03-01T%02d", ended)
	}
	return fmt.Sprintf(`{"status":%q,"labels":{%s},"startsAt":"2026-03-01T%02d:00:00Z","endsAt":"%s:00:00Z","annotations":{"summary":"password=hunter2hunter2"}}`, status, labels, began, end)
}

func (w *world) failing() (urns []string) {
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
			w := newWorld(t)
			if early {
				w.alert(noon, report(labels, 1, 0))
			}
			w.importFiles(watched)
			if w.importPath(watching.dir(t)); !early {
				w.alert(noon, report(labels, 1, 0))
			}
			if got := strings.Join(w.failing(), " "); got != want {
				t.Errorf("%s, posted first %v, marks %q, want %q", labels, early, got, want)
			}
		}
	}
}

func TestAlertsInAnyOrderGiveOneState(t *testing.T) {
	const cart, checkout = `"alertname":"A","service":"cart"`, `"alertname":"A","service":"checkout"`
	posts := []string{report(cart, 1, 0), report(cart, 1, 0), report(cart, 1, 2), report(cart, 3, 0), report(checkout, 1, 0), report(checkout, 1, 4), report(checkout, 1, 4)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		random.Shuffle(len(posts), func(i, j int) { posts[i], posts[j] = posts[j], posts[i] })
		w := newWorld(t)
		for i, post := range posts {
			w.alert(noon.Add(time.Duration(i)*time.Minute), post)
		}
		wantList(t, "failing", w.failing(), "cart")
		w.has("alert:A", graph.KeyFiringSince, "2026-03-01T03:00:00Z")
		w.unchangedBy(func() { w.alert(noon.Add(time.Hour), posts...) })
		if heard := w.State(w.id("alert:A"), graph.StateLastHeard); heard != "2026-03-01T13:00:00Z" {
			t.Fatalf("last heard %q", heard)
		}
		if w.alert(noon, report(cart, 3, 5)); w.Counts().Types["alert"]+w.Counts().Types["service"] != 0 {
			t.Fatalf("resolved alerts left %v", w.Counts())
		}
	}
}

func TestAlertsAreBoundedAndHoldNoSecret(t *testing.T) {
	many := func(from, to int) (alerts []string) {
		for i := from; i < to; i++ {
			alerts = append(alerts, report(fmt.Sprintf(`"alertname":"A","instance":"%d"`, i), 1, 0))
		}
		return alerts
	}
	w := newWorld(t)
	w.alert(noon, many(0, 5000)...)
	p, _, err := ingest.ReadAlerts(strings.NewReader(`{"alerts":[`+many(5000, 5001)[0]+`]}`), noon)
	must(t, err)
	_, err = p(w.Graph)
	wantError(t, err, "5000", "limit")

	w.alert(noon.AddDate(0, 2, 0), many(5000, 5001)...)
	kept := 0
	for _, value := range w.StatesOf("alerts:") {
		if kept++; strings.Contains(value, "hunter2") {
			t.Errorf("a secret is kept: %s", value)
		}
	}
	if kept != 1 {
		t.Errorf("%d instances are kept after two months of silence, want 1", kept)
	}
	w.remove("alerts")
	w.alert(noon, report(`"alertname":"B"`, 1, 0))
	if w.Lookup("alert:A") != graph.None {
		t.Error("an alert came back after its origin was removed")
	}
}
