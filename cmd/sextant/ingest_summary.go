package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/text/md"
)

// fewImports is how many imports are listed one by one. More are summed by format.
const fewImports = 12

func (a *app) printIngested(report *ingestion) {
	if len(report.Imports) > fewImports && !a.verbose {
		a.printByFormat(report.Imports)
	} else {
		for _, im := range report.Imports {
			a.printOutcome(im.Path+" ("+im.Format+")", im.Outcome, report.DryRun)
			a.printSome("  warning: ", im.Warnings)
		}
	}
	// A repository has thousands of files that are none of ours, for a few reasons.
	byReason := map[string][]string{}
	for _, skip := range report.Skipped {
		byReason[skip.Message] = append(byReason[skip.Message], skip.Path)
	}
	var skipped []string
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		few := 3
		if a.verbose {
			few = len(byReason[reason])
		}
		skipped = append(skipped, md.List(byReason[reason], few)+": "+reason)
	}
	a.printSome("skipped ", skipped)
	var unread []string
	for _, problem := range report.Unread {
		unread = append(unread, problem.Message)
	}
	a.printSome("not read: ", unread)
}

func (a *app) printByFormat(imports []imported) {
	byFormat := map[string][]imported{}
	for _, im := range imports {
		byFormat[im.Format] = append(byFormat[im.Format], im)
	}
	for _, format := range slices.Sorted(maps.Keys(byFormat)) {
		var sum catalog.Outcome
		var warnings []string
		changed := 0
		for _, im := range byFormat[format] {
			sum.Entities, sum.Edges, sum.Documents = sum.Entities.Plus(im.Entities), sum.Edges.Plus(im.Edges), sum.Documents.Plus(im.Documents)
			if !im.Unchanged {
				changed++
			}
			for _, w := range im.Warnings {
				warnings = append(warnings, im.Path+": "+w)
			}
		}
		a.printf("%s: %s, %d with changes", format, count(len(byFormat[format]), "file", "files"), changed)
		a.printTallies(sum)
		a.printSome("  warning: ", warnings)
	}
}

func (a *app) printOutcome(what string, o catalog.Outcome, dryRun bool) {
	switch {
	case o.Unchanged():
		a.printf("%s: nothing changed", what)
	case dryRun:
		a.printf("%s: would be revision %d", what, o.Revision)
	default:
		a.printf("%s: revision %d", what, o.Revision)
	}
	a.printTallies(o)
}

func (a *app) printTallies(o catalog.Outcome) {
	a.printTally("entities", o.Entities)
	a.printTally("edges", o.Edges)
	a.printTally("documents", o.Documents)
}

func (a *app) printTally(kind string, t catalog.Tally) {
	var parts []string
	for i, n := range []int{t.Added, t.Changed, t.Removed} {
		if n > 0 {
			parts = append(parts, humanize.Comma(int64(n))+" "+[]string{"added", "changed", "removed"}[i])
		}
	}
	if len(parts) > 0 {
		a.printf("  %-10s %s", kind, strings.Join(parts, ", "))
	}
}

func (a *app) printSome(prefix string, lines []string) {
	const enough = 10
	for i, line := range lines {
		if i == enough && !a.verbose {
			a.printf("%s%d more; --verbose lists them", prefix, len(lines)-i)
			return
		}
		a.printf("%s%s", prefix, line)
	}
}
