package gather

import (
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// aim is what a query asks for. An answer stops when it has given that.
type aim int

const (
	aimWork    aim = iota // it states a task, or only some words
	aimFacts              // any other question
	aimOwner              // who owns something
	aimReaders            // what uses it
	aimSources            // where it comes from
	aimChange             // what a change to it would reach
	aimTrouble            // why something is wrong
)

// aims are tried in order on the start of a query. A statement that none matches may still plan a change: see findChange.
var aims = []struct {
	aim     aim
	pattern *lazyregexp.Regexp
}{
	{aimChange, lazyregexp.New(`(?i)\b(what|who|which|anything|anyone)\b[^.?!]{0,40}\b(breaks?|happens?|affected|impacted|fails?|notices?|stops?|loses?)\b[^.?!]*\b(if|by)\b|` +
		`\b(what|who) (would|will|could|might|breaks)\b|\bsafe(ly| to)\b|^\W*(can|could|may|should) (i|we)\b|\b(impact|effect|consequences?) of\b|\bblast radius\b|\bif (i|we)\b|^\W*what if\b`)},
	{aimTrouble, lazyregexp.New(`(?i)\b(debug(ging)?|stale|fail(s|ed|ing)|broken?|outdated|out of date|tim(es|ed|ing) out|crash(es|ed|ing)|firing|5(00|02|03|04|xx)s|` +
		`(not|n['’]t|stopped)( been)? (updat|refresh|load|work|respond)(e|ed|ing)?|` +
		`(old|yesterday['’]s|wrong|missing|no new) (data|numbers|figures|rows)|(is|are|looks?|seems?) (wrong|empty|stuck|frozen|down))\b`)},
	{aimOwner, lazyregexp.New(`(?i)\b(who|team)\b[^.?!]{0,20}\b(owns|maintains|responsible|looks? after|on[ -]call|contact|page|ask|reviews?)\b|\bowners? (of|for)\b|\bowned by whom\b|^\W*whose( \w+)? is\b`)},
	{aimSources, lazyregexp.New(`(?i)\bwhere d(o|oes|id)\b.*\bfrom\b|\bhow (is|are|do we)\b.*\b(computed?|calculated?|derived?|defined?|built|populated?)\b|` +
		`\bwhat (does|do)\b.*\b(depend|read|call|rely)\b|\b(what|who) (feeds|fills|sets|writes|populates)\b|\bwhere\b.*\b(set|written|populated)\b|\bupstream of\b`)},
	{aimReaders, lazyregexp.New(`(?i)(^|[.?!] )\W*(who|what|which)( \w+){0,2}? (reads?|uses?|calls?|consumes?|quer(y|ies)|references?|depends? on|rel(y|ies) on|selects? from)\b|` +
		`\bwhere (is|are)\b.*\b(used|read|called|consumed)\b|\b(downstream|readers|users|callers|consumers|usages) of\b`)},
	{aimFacts, lazyregexp.New(`(?i)^\W*(what|where|who|which|how|why|when|is|are|does|do|show|describe|explain|tell|list|find)\b`)},
}

// askedKind finds the word after "which" or "what".
var askedKind = lazyregexp.New(`(?i)(?:^|[.?!:] )\W*(?:which|what) (?:(?:airflow|dagster|dbt|looker|grafana|mcp|api) )?(\w+?)s?\b`)

// readQuery works out the task's aim, and the kind of entity that it asks for, if any.
func (a *assembly) readQuery() {
	const opening = 300 // bytes; a long text has one of the words somewhere
	start := a.task.Query[:min(len(a.task.Query), opening)]
	for _, candidate := range aims {
		if candidate.pattern.MatchString(start) {
			a.aim = candidate.aim
			break
		}
	}
	switch {
	case a.task.Change != "":
		a.aim = aimChange
	case a.task.Intent == "debug" || a.clues.Trouble && a.aim != aimChange:
		a.aim = aimTrouble
	}
	if m := askedKind.FindStringSubmatch(start); m != nil {
		// A table is the usual answer anyway, and a file is found by what it defines.
		if kind := resolve.Type(strings.ToLower(m[1])); kind != graph.KindTable && kind != graph.KindFile && kind != graph.KindColumn && a.Counts().Types[kind] > 0 {
			a.wantedKind = kind
		}
	}
}

// isQuestion reports whether the query asks about what it names, rather than describing work that may touch other things too.
func (a *assembly) isQuestion() bool {
	return a.aim != aimWork && (a.aim != aimTrouble && a.aim != aimChange || a.task.Intent == "debug" || a.task.Change != "" ||
		a.clues.Trouble || aims[len(aims)-1].pattern.MatchString(a.task.Query) || strings.Contains(a.task.Query, "?"))
}
