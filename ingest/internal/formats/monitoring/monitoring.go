// Package monitoring reads what watches a system: the alerting rules of
// Prometheus and Grafana, Grafana's dashboards, and the alerts that are firing now.
//
// All three name what they watch only by labels, so one matcher finds the
// entity that some labels mean, and does so again when the graph changes.
package monitoring

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// Format is a file of rules, a dashboard, or Kubernetes objects that hold either.
var Format = reader.Format{
	Name:      "monitoring",
	Title:     "Prometheus rules and Grafana dashboards",
	Version:   1,
	Rank:      graph.RankSettings,
	Local:     true,
	Shares:    true,
	Recognize: recognize,
	Read:      read,
	Inference: &reader.Inference{Prepare: prepare, Concerned: concerned},
}

var (
	rulesMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[\s-]*"?kind"?: *["']?PrometheusRule|(?s)\bgroups"?:.*\brules"?:.*\b(alert|record|expr|condition)"?:`)
	})
	dashboardMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`-- Grafana --|grafana_dashboard|(?s)"__requires".*"grafana"|"(panels|rows)"\s*:.*"(datasource|gridPos|targets|schemaVersion)"|"schemaVersion".*"panels"`)
	})
)

func recognize(name string, head []byte) bool {
	has := func(word string) bool { return bytes.Contains(head, []byte(word)) }
	return name != "" && (tree.MayHold(name) && path.Ext(name) != "" || strings.EqualFold(path.Ext(name), ".rules")) &&
		((has("groups") || has("PrometheusRule")) && rulesMark().Match(head) || (has("rafana") || has(`"panels"`)) && dashboardMark().Match(head))
}

// file collects what one file says.
type file struct {
	reader.Extract
	wants           []want
	alerts          map[string]*alert
	wanted, queried map[string]bool // wants as JSON, and the URNs of what runs SQL
	// at, unless 0, is the line of the text in a ConfigMap that is being read.
	at int
}

func read(in *reader.Input) (reader.Extract, error) {
	text, err := reader.ReadText(in, tree.MaxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	docs, err := tree.Parse(text)
	if err != nil && slices.ContainsFunc([]string{"{{-", ".Values", "{%", "{{ include"}, func(mark string) bool { return bytes.Contains(text, []byte(mark)) }) {
		return reader.Extract{}, reader.Unusable("it is a template; import what it renders")
	} else if err != nil {
		return reader.Extract{}, err
	}
	f := &file{alerts: map[string]*alert{}, wanted: map[string]bool{}, queried: map[string]bool{}}
	for _, doc := range docs {
		f.object(doc)
	}
	if f.addAlerts(); f.Len()+len(f.Gaps) == 0 {
		return reader.Extract{}, reader.Unusable("it holds no alert and no dashboard")
	}
	if len(f.wants) > 0 {
		f.Rules = reader.JSON(f.wants)
	}
	return f.Extract, nil
}

func (f *file) object(n *tree.Node) {
	switch kind := n.Get("kind").Text(); {
	case strings.HasSuffix(kind, "List"):
		for _, item := range n.Get("items").Items() {
			f.object(item)
		}
	case kind == "ConfigMap":
		for _, text := range n.Get("data").Members() {
			f.embedded(text)
		}
	case kind == "GrafanaDashboard":
		f.embedded(n.Get("spec", "json"))
	case kind != "":
		f.groups(n.Get("spec", "groups"), n.Get("metadata", "labels"))
	case n.Get("groups") != nil:
		f.groups(n.Get("groups"), nil)
	case n.Get("dashboard").Is(tree.Map): // as Grafana's API returns it
		f.dashboard(n.Get("dashboard"))
	default:
		f.dashboard(n)
	}
}

// embedded reads a file that a Kubernetes object holds as text.
func (f *file) embedded(text *tree.Node) {
	if f.at != 0 || !recognize("embedded.yaml", []byte(text.Text())) {
		return
	}
	docs, err := tree.Parse([]byte(text.Value))
	if err != nil {
		f.Gap(graph.Gap{Code: graph.GapStatement, Message: "rules or a dashboard inside a Kubernetes object are not valid YAML or JSON"}, "", text.Line)
	}
	f.at = text.Line
	for _, doc := range docs {
		f.object(doc)
	}
	f.at = 0
}

// line returns the line of the file on which a node is. Embedded text is taken to be a block that starts on the next line.
func (f *file) line(n *tree.Node) int { return f.at + n.Line }
