package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/server/picture"
	"github.com/sextant/sextant/internal/text/md"
)

var functions = template.FuncMap{
	"asset": assetURL, "entity": EntityPath, "icon": picture.IconOf, "tone": picture.Tone,
	"markdown": markdown, "sentence": sentence, "outside": isOutside,
	"sql": sql, "json": indented, "clip": md.Clip, "rewrite": rewrite,
	"count": md.Count, "noun": noun, "words": words, "capital": capital, "lower": strings.ToLower, "join": strings.Join,
	"number": number, "millis": millis, "percent": percent, "when": when, "dated": dated, "listed": listed,
	"relation": relation, "seeds": seeds, "untitled": untitled,
	"tally": tally, "list": func(items ...string) []string { return items },
	"bytes": func(n int64) string { return humanize.Bytes(uint64(n)) },
}

func number(n any) string {
	if n, ok := n.(int); ok {
		return md.Number(n)
	}
	return humanize.Comma(n.(int64))
}

// noun returns a type's name as it goes with a number.
func noun(n int, typ string) string {
	_, name, _ := strings.Cut(md.Count(n, words(typ)), " ")
	return name
}

var acronym = regexp.MustCompile(`\b(api|ml|sql|url|id)\b`)

// words writes the name of a type or a key as prose.
func words(name string) string {
	return acronym.ReplaceAllStringFunc(strings.ReplaceAll(name, "_", " "), strings.ToUpper)
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

func millis(n float64) string {
	switch {
	case n == 0:
		return "–"
	case n < 10:
		return fmt.Sprintf("%.2g ms", n)
	case n < 1000:
		return fmt.Sprintf("%.0f ms", n)
	}
	return fmt.Sprintf("%.1f s", n/1000)
}

func percent(part, whole int) string {
	return fmt.Sprintf("%.2f%%", 100*float64(part)/float64(max(whole, 1)))
}

func when(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

// dated rewrites the times in a line that was worded for models.
func dated(text string) string {
	return timestamp.ReplaceAllStringFunc(text, func(stamp string) string {
		if t, err := time.Parse(time.RFC3339, stamp); err == nil {
			return t.Format("15:04 UTC on 2 Jan 2006")
		}
		return stamp
	})
}

// listed writes a property that is a list of texts without its brackets.
func listed(value string) string {
	var items []string
	if strings.HasPrefix(value, "[") && json.Unmarshal([]byte(value), &items) == nil {
		value = strings.Join(items, ", ")
	}
	return value
}

// reversed words an edge as its target sees it.
var reversed = map[string]string{
	"depends_on": "Needed by", "reads": "Read by", "writes": "Written by", "feeds": "Fed by", "tests": "Tested by", "contains": "Part of",
	"part_of": "Contains", "owned_by": "Owns", "owns": "Owned by", "governed_by": "Governs", "member_of": "Members", "uses": "Used by",
	"calls": "Called by", "produces": "Produced by", "consumes": "Consumed by", "references": "Referenced by", "provides": "Provided by",
	"monitors": "Monitored by", "built_from": "Builds", "derived_from": "Source of", "documents": "Documented by", "tagged_with": "Tags",
}

func relation(edgeType string, outgoing bool) string {
	if outgoing {
		return capital(words(edgeType))
	}
	return cmp.Or(reversed[edgeType], capital(words(edgeType))+" this")
}

// seeds writes a URN as a list of one, which takes JSON if it could be read as more.
func seeds(urn string) string {
	if !strings.ContainsAny(urn, ",[{") {
		return urn
	}
	text, _ := json.Marshal([]string{urn}) // a string
	return string(text)
}

// untitled drops the heading with which a document repeats its title.
func untitled(body, title string) string {
	if first, rest, _ := strings.Cut(strings.TrimLeft(body, "\r\n"), "\n"); strings.TrimSpace(first) == "# "+title {
		return rest
	}
	return body
}

// counted is a name with its count.
type counted struct {
	Name  string
	Count int
}

// tally orders counts, the largest first.
func tally(counts map[string]int) []counted {
	var all []counted
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		all = append(all, counted{name, counts[name]})
	}
	slices.SortStableFunc(all, func(a, b counted) int { return cmp.Compare(b.Count, a.Count) })
	return all
}

// Each named group is a class of the style sheet.
var (
	sqlTokens = regexp.MustCompile(`(?is)(?P<comment>--[^\n]*|/\*.*?\*/|\{#.*?#\})|(?P<template>\{\{.*?\}\}|\{%.*?%\})|(?P<text>'[^'\n]*')|"[^"\n]*"|` +
		`\b(?P<keyword>select|from|where|with|as|on|using|join|left|right|inner|outer|full|cross|group|order|partition|by|having|limit|union|all|` +
		`distinct|case|when|then|else|end|and|or|not|in|is|null|over|cast|between|like|qualify|interval|create|view|true|false)\b`)
	jsonTokens = regexp.MustCompile(`(?P<keyword>"(?:[^"\\]|\\.)*":)|(?P<text>"(?:[^"\\]|\\.)*")`)
)

func sql(text string) template.HTML { return coloured(text, sqlTokens) }

func rewrite(was, now string) history.Rewrite { return history.Rewrite{Was: was, Now: now} }

func indented(text string) template.HTML {
	var b bytes.Buffer
	// Indenting deep nesting would multiply its size.
	if strings.Count(text, "{")+strings.Count(text, "[") < 1000 && json.Indent(&b, []byte(text), "", "  ") == nil {
		text = b.String()
	}
	return coloured(text, jsonTokens)
}

// coloured escapes text, and marks its tokens unless it is very long.
func coloured(text string, tokens *regexp.Regexp) template.HTML {
	var b strings.Builder
	done := 0
	for _, m := range tokens.FindAllStringSubmatchIndex(text[:min(len(text), maxRendered)], -1) {
		for group, class := range tokens.SubexpNames() {
			if class != "" && m[2*group] >= 0 {
				fmt.Fprintf(&b, `%s<span class="%s">%s</span>`, html.EscapeString(text[done:m[0]]), class, html.EscapeString(text[m[0]:m[1]]))
				done = m[1]
			}
		}
	}
	return template.HTML(b.String() + html.EscapeString(text[done:]))
}
