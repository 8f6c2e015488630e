package openlineage

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/redact"
)

// Event is what Sextant keeps of an OpenLineage event.
type Event struct {
	at              moment
	job, run        string
	inputs, outputs value
	notes           []note
}

// note is one thing that an event says of a job or dataset. Of the notes with
// one key, the latest stands.
type note struct {
	urn, key string
	value    value
}

// object is a JSON object whose members have been found.
type object map[string]gjson.Result

// parser reads events. It is lenient within them, since a producer cannot act on a refusal.
type parser struct {
	namer
	clock  reader.Clock
	values map[string]value // so that the events of a long file share their text
	e      Event
	dbt    string // the project, if the event is dbt's and names it
}

func (p *parser) event(text string) (_ Event, warning string, _ error) {
	root := gjson.Parse(text)
	if !root.IsObject() {
		return Event{}, "", fmt.Errorf("found %.20s, want an event, which is a JSON object", root.Type)
	}
	fields := root.Map()
	job, run := fields["job"].Map(), fields["run"].Map()
	kind := strings.ToUpper(fields["eventType"].Str)
	if !slices.Contains([]string{"", "START", "RUNNING", "OTHER", "COMPLETE", "ABORT", "FAIL"}, kind) {
		return Event{}, "", fmt.Errorf("eventType is %.40q, want START, RUNNING, COMPLETE, ABORT, FAIL or OTHER", kind)
	}
	at, ok := parseTime(fields["eventTime"].Str)
	if !ok {
		warning = fmt.Sprintf("eventTime is %.40q, want a time such as 2026-01-05T02:00:00Z", fields["eventTime"].String())
	}
	p.e, p.dbt = Event{at: momentOf(p.clock.Past(at), kind)}, ""
	switch {
	case job["name"].Str != "":
		p.e.job, p.e.run = p.job(job["namespace"].Str, job["name"].Str), digest(run["runId"].Str)
		p.jobFacets(job, run["facets"].Map(), fields["producer"].Str)
		p.outcome(kind, run, fields["run"].Exists() || !ok)
		p.datasets(boundaryOf(fields, job))
	case fields["dataset"].Get("name").Str != "":
		p.describe(fields["dataset"].Map(), true)
	default:
		return Event{}, "", errors.New("the event has no job.name or dataset.name")
	}
	return p.e, warning, nil
}

// parseTime takes a time without a zone to be UTC.
func parseTime(text string) (time.Time, bool) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	text, _, _ = strings.Cut(text, "[") // Java adds the zone's name
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil && t.Unix() > 0 {
			return t, true
		}
	}
	return time.Unix(0, 0), false
}

func (p *parser) note(urn, key string, v any) {
	p.e.notes = append(p.e.notes, note{urn, key, p.value(v)})
}

// facet notes what read makes of a facet, if the event has it.
func (p *parser) facet(urn, key string, facet gjson.Result, read func(gjson.Result) any) {
	if deleted(facet) {
		p.note(urn, key, nil)
	} else if facet.IsObject() {
		p.note(urn, key, read(facet))
	}
}

func deleted(facet gjson.Result) bool {
	return strings.Contains(facet.Raw, "_deleted") && facet.Get("_deleted").Bool()
}

func (p *parser) value(v any) value {
	made := newValue(v)
	if known, ok := p.values[made.ref]; ok {
		return known
	}
	p.values[made.ref] = made
	return made
}

// jobType is the facet of that name, in lower case.
type jobType struct{ Integration, Kind, Processing string }

// continuous reports whether the job's runs have no natural end.
func (t jobType) continuous() bool { return t.Processing == "streaming" || t.Processing == "service" }

func (p *parser) jobFacets(job, runFacets object, producer string) {
	urn, facets := p.e.job, object(job["facets"].Map())
	p.note(urn, keyName, job["name"].Str)
	p.commonFacets(urn, facets)
	p.facet(urn, keySQL, facets["sql"], func(f gjson.Result) any { return withoutRunDates(code(f.Get("query").Str), p.e.at.time()) })
	p.facet(urn, keyURL, facets["sourceCodeLocation"], func(f gjson.Result) any { return parseNamespace(f.Get("url").Str).text })

	word := func(key string) string { return strings.ToLower(facets["jobType"].Get(key).Str) }
	t := jobType{word("integration"), word("jobType"), word("processingType")}
	p.facet(urn, keyType, facets["jobType"], func(gjson.Result) any { return t })
	if t.Integration == "dbt" || strings.Contains(producer, "/integration/dbt") {
		p.note(urn, keyDBT, true)
		_, id, _ := strings.Cut(facets["dbt_node"].Get("unique_id").Str, ".")
		project, _, _ := strings.Cut(id, ".")
		p.dbt = cmp.Or(runFacets["dbt_run"].Get("project_name").Str, project)
		if t.Kind != "job" && t.Kind != "" {
			return // a node's job is not shown, so it is nobody's part
		}
	}
	parent := cmp.Or(runFacets["parent"].Raw, runFacets["parentRun"].Raw, facets["parent"].Raw)
	if name := gjson.Get(parent, "job.name").Str; name != "" {
		if whole := p.job(gjson.Get(parent, "job.namespace").Str, name); whole != urn {
			p.note(urn, keyParent, whole)
			p.note(whole, keyName, name)
		}
	}
}

// failure is how a run went wrong.
type failure struct{ Status, Message string }

func (p *parser) outcome(kind string, run object, hasRun bool) {
	urn := p.e.job
	if !hasRun { // a declaration of the job, which replaces what its runs said
		p.e.run = digest(fmt.Sprint(int64(p.e.at)))
		p.note(urn, keySettled, p.e.run)
		return
	}
	switch kind {
	case "START":
		p.note(urn, keyStarted, true)
	case "RUNNING":
		p.note(urn, keyStarted, true)
		p.note(urn, keyRunning, p.e.run)
	case "COMPLETE":
		p.note(urn, keySuccess, true)
		p.note(urn, keySettled, p.e.run)
	case "FAIL", "ABORT":
		f := failure{"failed", clip(redact.Message(strings.TrimSpace(run["facets"].Get("errorMessage.message").Str)), 2000)}
		if kind == "ABORT" {
			f.Status = "aborted"
		}
		p.note(urn, keyFailure, f)
		p.note(urn, keyFailedRun, p.e.run)
	}
}

var dates = regexp.MustCompile(`20\d\d-\d\d-\d\d([T ]\d\d:\d\d[\d:.+Z-]*)?`)

// withoutRunDates hides the dates that a scheduler writes into each run's SQL,
// which would make every run a change.
func withoutRunDates(sql string, run time.Time) string {
	return dates.ReplaceAllStringFunc(sql, func(date string) string {
		if t, err := time.Parse(time.DateOnly, date[:10]); err == nil && run.Sub(t).Abs() < 35*24*time.Hour {
			return "RUN_DATE"
		}
		return date
	})
}

// prose is for what may be either a person's words or an expression.
func prose(s string) string { return redact.Text(code(s)) }

func code(s string) string {
	if s == "" {
		return ""
	}
	return redact.Code(clip(strings.TrimSpace(strings.ReplaceAll(s, "\r\n", "\n")), 256<<10))
}

func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}
