package monitoring

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/redact"
)

var (
	ownerLabels        = []string{"team", "owner", "team_name", "squad", "owner_team"}
	runbookAnnotations = []string{"runbook_url", "runbook", "runbookURL", "playbook_url", "playbook"}
)

// alert is the rules of one name, which often differ only in threshold and severity.
type alert struct {
	description, group, runbook, lasting string
	expressions, severities              []string
}

func alertURN(name string) string { return graph.KindAlert + ":" + naming.Safe(name) }

// groups reads groups of rules. A rule has the labels of its group, and of the object that holds that.
func (f *file) groups(groups, held *tree.Node) {
	for _, group := range groups.Items() {
		for _, rule := range group.Get("rules").Items() {
			name := rule.Get("alert").Prose()
			if rule.Get("condition") != nil { // Grafana's
				name = rule.Get("title").Prose()
			}
			if name != "" {
				own := labels{}
				own.add(held, group.Get("labels"), rule.Get("labels"))
				f.rule(name, group.Get("name").Prose(), rule, own)
			}
		}
	}
}

func (f *file) rule(name, group string, rule *tree.Node, own labels) {
	urn, line := alertURN(name), f.line(rule)
	notes := labels{}
	for key, value := range rule.Get("annotations").Members() {
		notes[key] = value.Prose()
	}
	a := f.alerts[name]
	if a == nil {
		a = &alert{description: strings.TrimSpace(notes["summary"] + "\n" + notes.first("description", "message")), group: group, lasting: rule.Get("for").Text()}
		f.alerts[name] = a
	}
	f.Define(urn, "", line)
	a.runbook, a.severities = cmp.Or(a.runbook, redact.URL(notes.first(runbookAnnotations...))), appendNew(a.severities, own["severity"])
	f.want(want{From: urn, Line: line, Alert: name, Runbook: a.runbook})
	if owner := own.first(ownerLabels...); naming.Slug(owner) != "" {
		team := f.Refer(reader.Reference{Text: owner, Role: reader.Owner, Line: line})
		f.Edges = append(f.Edges, graph.Edge{Source: urn, Target: team, Type: graph.EdgeOwnedBy})
		f.Locate(urn, team, "", line)
	}
	queries := []*tree.Node{rule.Get("expr")}
	for _, data := range rule.Get("data").Items() {
		queries = append(queries, data.Get("model", "expr"))
		f.sql(urn, data.Get("model"), nil)
	}
	for _, query := range queries {
		a.expressions = appendNew(a.expressions, redact.Code(strings.ReplaceAll(query.Text(), "\r\n", "\n")))
		for _, selected := range selectors(query.Text()) {
			f.want(want{From: urn, Line: f.line(query), Labels: selected})
		}
	}
	if own = own.naming(); len(own) > 0 {
		f.want(want{From: urn, Line: line, Labels: own})
	}
}

func (f *file) addAlerts() {
	for _, name := range slices.Sorted(maps.Keys(f.alerts)) {
		a := f.alerts[name]
		f.Entities = append(f.Entities, graph.Entity{
			URN: alertURN(name), Type: graph.KindAlert, Name: name, Description: a.description, Source: "prometheus",
			Properties: graph.NewProperties(map[string]any{
				graph.KeyExpression: strings.Join(a.expressions, "\nor, in another rule:\n"), graph.KeyRunbook: a.runbook,
				"severity": strings.Join(a.severities, ", "), "for": a.lasting, "group": a.group,
			}),
		})
	}
}

func appendNew(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
