package dbt

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/redact"
)

// statusTime is the state that dates a status. last_run cannot serve, because
// other importers write it too.
const statusTime = "dbt_status_time"

// results is run_results.json or sources.json.
type results struct {
	Metadata metadata
	Results  []result
	Args     loose

	clock reader.Clock
}

// past is [timestamp] for a time at which dbt says that it did something.
func (f *results) past(s text) string {
	t, err := time.Parse(time.RFC3339, timestamp(s))
	if err != nil {
		return ""
	}
	return f.clock.Past(t).UTC().Format(time.RFC3339)
}

type result struct {
	reused bool // dbt 2 found the table up to date, and did not build it

	ID       string       `json:"unique_id"`
	Status   graph.Status `json:"status"`
	Message  text         `json:"message"`
	Failures text         `json:"failures"`
	Timing   loose        `json:"timing"`
	Response loose        `json:"adapter_response"`

	Error     text  `json:"error"`
	LatestRow text  `json:"max_loaded_at"`
	Criteria  loose `json:"criteria"`
}

func (f *results) byID() map[string]*result {
	byID := make(map[string]*result, len(f.Results))
	for i := range f.Results {
		r := &f.Results[i]
		word := strings.ToLower(string(r.Status))
		r.Status, r.reused = cmp.Or(ownStatuses[word], graph.ParseStatus(word)), word == "reused"
		byID[r.ID] = r
	}
	return byID
}

// outcomes returns the results of a command that really ran nodes. Those that
// only compile report success for everything.
func (f *results) outcomes() map[string]*result {
	command := cmp.Or(f.Args.get("which").Str, f.Args.get("rpc_method").Str)
	if !slices.Contains([]string{"run", "build", "test", "seed", "snapshot", "retry"}, command) {
		return nil
	}
	return f.byID()
}

// ownStatuses are the words that dbt means otherwise than [graph.ParseStatus] does.
var ownStatuses = map[string]graph.Status{"partial success": graph.StatusError, "reused": graph.StatusSuccess}

// worst returns the least healthy result among a resource's nodes, or nil.
func worst(r *resource, byID map[string]*result) *result {
	var found *result
	for _, n := range r.nodes {
		if next := byID[n.id]; next != nil && (found == nil || next.Status.Compare(found.Status) > 0) {
			found = next
		}
	}
	return found
}

// writeStatus says how a resource's latest run ended.
func (p *project) writeStatus(r *resource, values map[string]any) {
	stats := p.catalog.table(r).Stats
	rows := cmp.Or(stats.get("row_count.value").Int(), stats.get("num_rows.value").Int(), stats.get("rows.value").Int())
	run, at := worst(r, p.ran), p.run.past(p.run.Metadata.GeneratedAt)
	if run == nil || at < p.state(r, statusTime) {
		r.keep(values, "status", "status_message")
	} else {
		values[graph.KeyStatus], values[graph.KeyStatusMessage] = string(run.Status), run.explanation()
		p.advance(r, statusTime, at)
		finished := cmp.Or(p.run.past(text(run.Timing.get(`#(name=="execute").completed_at`).Str)), at)
		if run.Status != graph.StatusUnknown && !run.reused {
			p.advance(r, graph.StateLastRun, finished)
		}
		// dbt 2 gives warn to a model that it built with warnings.
		if !run.reused && (run.Status == graph.StatusSuccess || run.Status == graph.StatusPass || run.Status == graph.StatusWarn && !r.isTest()) {
			p.advance(r, graph.StateLastSuccess, finished)
		}
		rebuilt := r.Config.Materialized == "table" || r.Kind == "seed"
		if n := run.Response.get("rows_affected").Int(); n > 0 && rebuilt && (rows == 0 || at > timestamp(p.catalog.Metadata.GeneratedAt)) {
			rows = n
		}
	}
	if rows > 0 {
		p.batch.States = append(p.batch.States, graph.State{URN: r.urn, Key: "rows", Value: fmt.Sprint(rows)})
	}
}

// explanation returns dbt's message for a run that was not good.
func (r *result) explanation() string {
	switch {
	case !r.Status.Bad() || strings.EqualFold(string(r.Message), string(r.Status)):
		return ""
	case r.Message == "" && r.Failures != "" && r.Failures != "0":
		return "Failing rows: " + string(r.Failures)
	default:
		return message(r.Message)
	}
}

// writeFreshness says how a source's latest freshness check ended.
func (p *project) writeFreshness(r *resource, values map[string]any) {
	check, at := worst(r, p.checked), p.freshness.past(p.freshness.Metadata.GeneratedAt)
	if check == nil || at < p.state(r, graph.StateFreshnessChecked) {
		// A source that is no longer checked would otherwise stay stale for ever.
		if slices.ContainsFunc(r.nodes, func(n *node) bool { return thresholds(n.Freshness)+thresholds(n.Config.Freshness) != "" }) {
			r.keep(values, "freshness", "freshness_message")
			// dbt leaves out a source whose check could not run, and one that was not selected.
			if checked := p.state(r, graph.StateFreshnessChecked); checked != "" && at > checked && values["freshness"] == string(graph.StatusPass) {
				p.in.Warnf("sources.json has no result for %s, whose freshness was last checked at %s", r.name, checked)
			}
		}
		return
	}
	latest := timestamp(check.LatestRow)
	values[graph.KeyFreshness] = string(check.Status)
	p.advance(r, graph.StateFreshnessChecked, at)
	p.batch.States = append(p.batch.States, graph.State{URN: r.urn, Key: graph.StateLastLoaded, Value: latest})
	switch {
	case check.Status == graph.StatusPass:
	case check.LatestRow == "":
		values[graph.KeyFreshnessMessage] = cmp.Or(message(check.Error), "The freshness check could not run")
	case latest == "":
		values[graph.KeyFreshnessMessage] = "Stale: it has no rows" + thresholds(check.Criteria)
	default: // not the age, which would differ at every check
		values[graph.KeyFreshnessMessage] = "Stale: the latest row is from " + latest + thresholds(check.Criteria)
	}
}

// thresholds words freshness criteria as " (warn after 12 hours, error after 1 day)".
func thresholds(criteria loose) string {
	var parts []string
	for _, level := range []string{"warn", "error"} {
		if count := criteria.get(level + "_after.count").String(); count != "" {
			part := fmt.Sprintf("%s after %s %s", level, count, criteria.get(level+"_after.period").Str)
			if count != "1" {
				part += "s"
			}
			parts = append(parts, part)
		}
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// keep carries properties over from the previous import.
func (r *resource) keep(values map[string]any, keys ...string) {
	for _, key := range keys {
		values[key] = r.previous.is[key]
	}
}

// timestamp returns one of dbt's times in UTC, to the second, so that times
// sort as text. It returns "" for none, and for the year 1 that an empty table gets.
func timestamp(s text) string {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, string(s)); err == nil && t.Year() > 1 {
			return t.UTC().Format(time.RFC3339)
		}
	}
	return ""
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

// message returns one of dbt's messages without colours or secrets. Some
// warehouses quote the whole query, so a long one is cut.
func message(m text) string {
	const longest = 2000
	s := redact.Message(strings.TrimSpace(colour.ReplaceAllString(string(m), "")))
	if len(s) > longest {
		s = strings.ToValidUTF8(s[:longest], "") + "…"
	}
	return s
}
