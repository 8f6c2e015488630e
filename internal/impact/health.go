package impact

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
)

// Severity orders problems, likely causes before their consequences.
type Severity int

// The severities, the worst first.
const (
	Failed Severity = iota
	TestFailed
	Stale
	Warned
	Skipped
)

// String returns the word or two with which answers mark an entity.
func (s Severity) String() string {
	return [...]string{Failed: "FAILING", TestFailed: "FAILING TEST", Stale: "STALE", Warned: "WARNING", Skipped: "SKIPPED"}[s]
}

var severities = map[graph.Status]Severity{
	graph.StatusError: Failed, graph.StatusFail: Failed, graph.StatusStale: Stale, graph.StatusWarn: Warned, graph.StatusSkipped: Skipped,
}

// Problem is one thing that is wrong with an entity.
type Problem struct {
	Severity Severity
	Entity   graph.ID
	Test     graph.ID // the test or the alert that found it, if one did
	Check    string   // the property that tells of it: [graph.KeyStatus] or [graph.KeyFreshness]
}

// Problems lists what is wrong with an entity and what its tests and alerts found, the worst first.
func (v View) Problems(id graph.ID) (found []Problem) {
	if s, bad := v.checkResult(id, graph.KeyStatus); bad {
		found = append(found, Problem{s, id, graph.None, graph.KeyStatus})
	}
	if s, bad := v.checkResult(id, graph.KeyFreshness); bad && s != Skipped {
		found = append(found, Problem{max(s, Stale), id, graph.None, graph.KeyFreshness})
	}
	for _, alert := range v.FiringAlerts(id) {
		found = append(found, Problem{Failed, id, alert, graph.KeyStatus})
	}
	for _, test := range v.Tests(id) {
		if s, bad := v.checkResult(test, graph.KeyStatus); bad && s != Skipped {
			found = append(found, Problem{max(s, TestFailed), id, test, graph.KeyStatus})
		}
	}
	slices.SortStableFunc(found, func(a, b Problem) int { return int(a.Severity - b.Severity) })
	return found
}

// FiringAlerts lists the alerts that are firing for an entity.
func (v View) FiringAlerts(id graph.ID) (ids []graph.ID) {
	if !v.Asserts(alertsOrigin) {
		return nil
	}
	for other, typ := range v.Neighbors(id, graph.Downstream) {
		if typ == graph.EdgeMonitors && v.Firing(other, id) != "" {
			ids = append(ids, other)
		}
	}
	return v.Sorted(ids)
}

// alertsOrigin asserts the alerts that are firing.
const alertsOrigin = "alerts"

// Firing returns the properties that tell how an alert fires for an entity, or for any if that is
// the alert itself: its status, message, start and runbook. They are empty if it does not.
func (v View) Firing(alert, id graph.ID) graph.Properties {
	if p := v.Entity(alert).Properties; v.Type(alert) != graph.KindAlert || p.Get(graph.KeyFiringSince) == "" {
		return ""
	} else if alert == id {
		return p
	}
	for _, l := range v.Between(alert, id) {
		if l.Type == graph.EdgeMonitors && l.Properties.Get(graph.KeyFiringSince) != "" {
			return l.Properties
		}
	}
	return ""
}

func (v View) checkResult(id graph.ID, check string) (_ Severity, bad bool) {
	p := v.Reported(id, check)
	if !strings.Contains(string(p), check) { // quicker than parsing
		return 0, false
	}
	s, bad := severities[graph.ParseStatus(p.Get(check))]
	return s, bad
}

// Reported returns the properties that tell of a check. dbt's artifacts outrank
// OpenLineage, except in the status of a run that came after theirs.
func (v View) Reported(id graph.ID, check string) graph.Properties {
	if at := v.State(id, "openlineage_run"); at != "" && check == graph.KeyStatus && at >= v.State(id, graph.StateLastRun) {
		for _, a := range v.Assertions(id) {
			if a.Source == "openlineage" && a.Properties.Get(check) != "" {
				return a.Properties
			}
		}
	}
	return v.Entity(id).Properties
}
