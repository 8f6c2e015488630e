package describe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// Condition names an entity's worst problem in a word or two, if it has any.
func (v View) Condition(id graph.ID) string {
	if found := v.Problems(id); len(found) > 0 {
		return found[0].Severity.String()
	}
	return ""
}

// Explain words a problem, with its tool's own message.
func (v View) Explain(p impact.Problem) string {
	text, message := v.account(p)
	if message != "" {
		text += ". " + md.Brief(message, 600)
	}
	return text
}

// account says which check found a problem and when, and gives its tool's message apart.
func (v View) account(p impact.Problem) (text, message string) {
	if alert := cmp.Or(p.Test, p.Entity); v.Firing(alert, p.Entity) != "" {
		return v.firing(alert, p.Entity)
	}
	subject, text := p.Entity, "last run: "
	switch {
	case p.Test != graph.None:
		subject, text = p.Test, "test "+v.Code(p.Test)+": "
	case p.Check == "freshness":
		text = "freshness: "
	}
	properties := v.Reported(subject, p.Check)
	text += md.Brief(properties.Get(p.Check), 40) + v.times(subject, p.Check)
	return text, properties.Get(p.Check + "_message")
}

// firing is [View.account] for an alert.
func (v View) firing(alert, id graph.ID) (text, message string) {
	p := v.Firing(alert, id)
	if text = "firing since " + md.Line(p.Get(graph.KeyFiringSince)); alert != id {
		text = "alert " + v.Code(alert) + " " + text
	}
	if heard := cmp.Or(v.State(alert, graph.StateLastHeard+":"+v.LastingName(id)), v.State(alert, graph.StateLastHeard)); heard != "" {
		text += ", last heard " + md.Line(heard)
	}
	if runbook := cmp.Or(p.Get(graph.KeyRunbook), v.Entity(alert).Properties.Get(graph.KeyRunbook)); runbook != "" {
		text += ", runbook " + md.Code(md.Clip(runbook, 200))
	}
	return text, p.Get(graph.KeyStatusMessage)
}

// times gives the times that go with an entity's status or freshness.
func (v View) times(id graph.ID, check string) string {
	at, earlier, wording := graph.StateLastRun, graph.StateLastSuccess, "last success "
	if check == graph.KeyFreshness {
		at, earlier, wording = graph.StateFreshnessChecked, graph.StateLastLoaded, "last loaded "
	}
	text := ""
	if t := v.State(id, at); t != "" {
		text = " at " + md.Line(t)
	}
	if t := v.State(id, earlier); t != "" && t != v.State(id, at) {
		text += ", " + wording + md.Line(t)
	}
	return text
}

// Health words all that is known of an entity's condition, a line for each point.
func (v View) Health(id graph.ID) []string {
	var lines []string
	problems := v.Problems(id)
	for _, p := range problems {
		lines = append(lines, p.Severity.String()+", "+v.Explain(p))
	}
	var good []string
	for _, check := range []string{graph.KeyStatus, graph.KeyFreshness} {
		reported := slices.ContainsFunc(problems, func(p impact.Problem) bool { return p.Check == check && p.Test == graph.None })
		if !reported && v.Entity(id).Properties.Get(check) != "" {
			good = append(good, v.Explain(impact.Problem{Entity: id, Check: check}))
		}
	}
	if tests := v.Tests(id); len(tests) > 0 {
		good = append(good, v.TestSummary(tests))
	}
	if len(good) > 0 {
		lines = append(lines, strings.Join(good, "; "))
	}
	return lines
}

// TestSummary counts tests by their last result.
func (v View) TestSummary(tests []graph.ID) string {
	counts := map[string]int{}
	var order []string
	for _, id := range tests {
		status := md.Brief(v.Reported(id, graph.KeyStatus).Get(graph.KeyStatus), 20)
		if status == "" {
			status = "not run"
		}
		if counts[status]++; counts[status] == 1 {
			order = append(order, status)
		}
	}
	slices.Sort(order)
	for i, status := range order {
		order[i] = strconv.Itoa(counts[status]) + " " + status
	}
	return md.Count(len(tests), "test") + " (" + md.List(order, 6) + ")"
}
