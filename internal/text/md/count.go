package md

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Number writes n with commas between its thousands.
func Number(n int) string { return humanize.Comma(int64(n)) }

// Count writes a number of things: "1 entity", "4,575 entities".
func Count(n int, noun string) string {
	noun = Brief(noun, 40)
	if n != 1 {
		noun = plural(noun)
	}
	return Number(n) + " " + noun
}

func plural(noun string) string {
	if first, rest, ok := strings.Cut(noun, " of "); ok {
		return plural(first) + " of " + rest
	}
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case noun == "person":
		return "people"
	case noun == "analysis":
		return "analyses"
	case noun == "unknown":
		return "of unknown type"
	case endsInY && stem != "" && !strings.ContainsAny(stem[len(stem)-1:], "aeiou"):
		return stem + "ies"
	case strings.HasSuffix(noun, "s"):
		return noun
	default:
		return noun + "s"
	}
}

// Tally writes counts by kind, the largest first, and sums those past the first few kinds.
func Tally(counts map[string]int, kinds int) string {
	order := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var parts []string
	others := 0
	for i, kind := range order {
		if i < kinds || len(order) == kinds+1 {
			parts = append(parts, Count(counts[kind], kind))
		} else {
			others += counts[kind]
		}
	}
	if others > 0 {
		parts = append(parts, Count(others, "other"))
	}
	return strings.Join(parts, ", ")
}

// List joins the first few items, and counts the rest.
func List(items []string, few int) string {
	if len(items) <= few {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:few], ", ") + " and " + Number(len(items)-few) + " more"
}

// Time writes a time in UTC, to the second.
func Time(t time.Time) string { return t.UTC().Format(time.RFC3339) }
