package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// severity orders problems, likely causes before their consequences.
type severity int

const (
	failed severity = iota
	testFailed
	stale
	warned
	skipped
)

var severityWords = [...]string{failed: "FAILING", testFailed: "FAILING TEST", stale: "STALE", warned: "WARNING", skipped: "SKIPPED"}

// The words of dbt, OpenLineage and common schedulers for a run that did not go well.
var badStatuses = map[string]severity{
	"error": failed, "runtime error": failed, "fail": failed, "failed": failed, "failing": failed, "failure": failed,
	"abort": failed, "aborted": failed, "down": failed, "stale": stale,
	"warn": warned, "warning": warned, "partial success": warned, "degraded": warned,
	"skipped": skipped, "upstream_failed": skipped,
}

var badFreshness = map[string]severity{"error": stale, "runtime error": stale, "stale": stale, "warn": warned}

// problem is one thing that is wrong with an entity.
type problem struct {
	severity severity
	entity   graph.ID
	test     graph.ID // the test that found it, if one did
	check    string   // the property that tells of it: status or freshness
}

// problems lists what is wrong with an entity and what its tests found, the worst first.
func (v view) problems(id graph.ID) []problem {
	var found []problem
	if s, bad := v.checkResult(id, "status", badStatuses); bad {
		found = append(found, problem{s, id, graph.None, "status"})
	}
	if s, bad := v.checkResult(id, "freshness", badFreshness); bad {
		found = append(found, problem{s, id, graph.None, "freshness"})
	}
	for _, test := range v.tests(id) {
		if s, bad := v.checkResult(test, "status", badStatuses); bad && s != skipped {
			found = append(found, problem{max(s, testFailed), id, test, "status"})
		}
	}
	slices.SortStableFunc(found, func(a, b problem) int { return int(a.severity - b.severity) })
	return found
}

func (v view) checkResult(id graph.ID, check string, bad map[string]severity) (severity, bool) {
	p := v.reported(id, check)
	if !strings.Contains(string(p), check) { // quicker than parsing
		return 0, false
	}
	s, isBad := bad[strings.ToLower(p.Get(check))]
	return s, isBad
}

// reported returns the properties that tell of a check. dbt's artifacts outrank
// OpenLineage, except in the status of a run that came after theirs.
func (v view) reported(id graph.ID, check string) graph.Properties {
	if at := v.State(id, "openlineage_run"); at != "" && check == "status" && at >= v.State(id, "last_run") {
		for _, a := range v.Assertions(id) {
			if a.Source == "openlineage" && a.Properties.Get(check) != "" {
				return a.Properties
			}
		}
	}
	return v.Entity(id).Properties
}

// condition names an entity's worst problem in a word or two, if it has any.
func (v view) condition(id graph.ID) string {
	if found := v.problems(id); len(found) > 0 {
		return severityWords[found[0].severity]
	}
	return ""
}

// explain words a problem, with its tool's own message.
func (v view) explain(p problem) string {
	text, message := v.account(p)
	if message != "" {
		text += ". " + md.Brief(message, 600)
	}
	return text
}

// account says which check found a problem and when, and gives its tool's message apart.
func (v view) account(p problem) (text, message string) {
	subject, text := p.entity, "last run: "
	switch {
	case p.test != graph.None:
		subject, text = p.test, "test "+v.urn(p.test)+": "
	case p.check == "freshness":
		text = "freshness: "
	}
	properties := v.reported(subject, p.check)
	text += md.Brief(properties.Get(p.check), 40) + v.times(subject, p.check)
	return text, properties.Get(p.check + "_message")
}

// times gives the times that go with an entity's status or freshness.
func (v view) times(id graph.ID, check string) string {
	at, earlier, wording := "last_run", "last_success", "last success "
	if check == "freshness" {
		at, earlier, wording = "freshness_checked", "last_loaded", "last loaded "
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

// health words all that is known of an entity's condition, a line for each point.
func (v view) health(id graph.ID) []string {
	var lines []string
	problems := v.problems(id)
	for _, p := range problems {
		lines = append(lines, severityWords[p.severity]+", "+v.explain(p))
	}
	var good []string
	for _, check := range []string{"status", "freshness"} {
		reported := slices.ContainsFunc(problems, func(p problem) bool { return p.check == check && p.test == graph.None })
		if !reported && v.Entity(id).Properties.Get(check) != "" {
			good = append(good, v.explain(problem{entity: id, check: check}))
		}
	}
	if tests := v.tests(id); len(tests) > 0 {
		good = append(good, v.testSummary(tests))
	}
	if len(good) > 0 {
		lines = append(lines, strings.Join(good, "; "))
	}
	return lines
}

// testSummary counts tests by their last result.
func (v view) testSummary(tests []graph.ID) string {
	counts := map[string]int{}
	var order []string
	for _, id := range tests {
		status := md.Brief(v.reported(id, "status").Get("status"), 20)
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
