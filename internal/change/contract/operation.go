package contract

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/md"
)

// exchange is a request with its responses, in two versions.
type exchange struct {
	was, now *operation
	// request is Input, unless the API is the one that calls, as in a webhook.
	request, response Side
}

func compareOperations(was, now *operation) []Change {
	if !was.contract.IsObject() || !now.contract.IsObject() {
		return []Change{{Kind: OperationUnknown, Verdict: Unjudged, Text: "its parameters and fields are not known in both versions; import its OpenAPI file again"}}
	}
	x := exchange{was, now, Input, Output}
	if was.webhook() {
		x.request, x.response = Output, Input
	}
	changes := x.compare()
	for name, contract := range was.contract.Get("x-callbacks").ForEach {
		found := []Change{{Side: Output, Kind: OperationRemoved, Verdict: Breaks, Text: "removed"}}
		if next := now.contract.Get("x-callbacks").Map()[name.Str]; next.Exists() {
			found = exchange{&operation{of: was.of, contract: contract}, &operation{of: now.of, contract: next}, x.response, x.request}.compare()
		}
		for _, c := range found {
			c.Text = "callback " + show(name.Str) + ": " + c.Text
			changes = append(changes, c)
		}
	}
	return changes
}

// compare has oasdiff judge which parts there are, and judges what is in each
// part as a tool's schemas are: oasdiff takes two spellings of a schema for a break.
func (x exchange) compare() []Change {
	changes := slices.Concat(x.renames(x.structure()), x.parameters())
	was, now := x.was.contract, x.now.contract
	changes = append(changes, x.content(x.request, was.Get("requestBody"), now.Get("requestBody"), "request body", "request field ")...)
	for status, before := range was.Get("responses").ForEach {
		after := now.Get("responses").Map()[status.Str]
		name := "response " + md.Brief(status.Str, 20)
		if status.Str == "2XX" && !after.Exists() { // oasdiff knows only numbers
			changes = append(changes, Change{Side: x.response, Kind: "response-success-status-removed", Verdict: Unjudged, Text: name + " removed"})
		}
		changes = append(changes, x.content(x.response, before, after, name, name+" field ")...)
		for header, a := range before.Get("headers").ForEach {
			if b := after.Get("headers").Map()[header.Str]; b.Exists() {
				changes = append(changes, x.values(x.response, a, b, "."+header.Str, "", name+" header ")...)
			}
		}
	}
	return changes
}

// parameterKey tells a parameter from the others. One in the path is known by its place there.
func (o *operation) parameterKey(p gjson.Result) string {
	in, name := p.Get("in").Str, p.Get("name").Str
	if i := slices.Index(placeholder.FindAllString(o.route, -1), "{"+name+"}"); in == "path" && i >= 0 {
		name = strconv.Itoa(i)
	}
	return in + " " + name
}

func (o *operation) parameters() map[string]gjson.Result {
	all := map[string]gjson.Result{}
	for _, p := range o.contract.Get("parameters").ForEach {
		all[o.parameterKey(p)] = p
	}
	return all
}

func (x exchange) parameters() (changes []Change) {
	now := x.now.parameters()
	for key, a := range x.was.parameters() {
		b, ok := now[key]
		if !ok {
			continue
		}
		path, noun := "."+a.Get("name").Str, md.Brief(a.Get("in").Str, 20)+" parameter "
		changes = append(changes, x.values(x.request, a, b, path, "", noun)...)
		if a.Get("style").Raw != b.Get("style").Raw || a.Get("explode").Raw != b.Get("explode").Raw {
			changes = append(changes, difference{how: retyped, path: path, words: "is written in another style"}.judged(x.request, "", noun))
		}
	}
	return changes
}

// renames joins a parameter that went with the one that came in its place.
func (x exchange) renames(changes []Change) []Change {
	was, now := x.was.parameters(), x.now.parameters()
	only := func(in, notIn map[string]gjson.Result) (parameters []*gjson.Result) {
		for key, p := range in {
			if !notIn[key].Exists() {
				parameters = append(parameters, &p)
			}
		}
		return parameters
	}
	for a, b := range pairOff(only(was, now), only(now, was),
		func(p *gjson.Result) string { return p.Get("in").Str + " " + folded(p.Get("name").Str) },
		func(p *gjson.Result) string { return p.Get("[in,required,schema]").Raw }) {
		from, to := a.Get("name").Str, b.Get("name").Str
		changes = slices.DeleteFunc(changes, func(c Change) bool {
			return c.Path == from && c.Kind == removed.kind(x.request) ||
				c.Path == to && (c.Kind == added.kind(x.request) || c.Kind == demanded.kind(x.request))
		})
		changes = append(changes, rename(from, to).judged(x.request, "", md.Brief(a.Get("in").Str, 20)+" parameter "))
	}
	return changes
}

// content compares the bodies of two requests or responses, in each media type that both have.
func (x exchange) content(side Side, was, now gjson.Result, whole, part string) (changes []Change) {
	before, after := was.Get("content").Map(), now.Get("content").Map()
	for media, a := range before {
		for other, b := range after {
			if media == other || !after[media].Exists() && !before[other].Exists() && (len(before)+len(after) == 2 || strings.Contains(media+other, "*")) {
				changes = append(changes, x.values(side, a, b, "", whole, part)...)
			}
		}
	}
	return changes
}

// values compares the schemas of two parameters, headers or media types.
func (x exchange) values(side Side, was, now gjson.Result, path, whole, part string) (changes []Change) {
	c := comparer{side: side, oneWay: true}
	for _, d := range below(path, c.all(x.was.of.schemas.Parse(was.Get("schema").Raw), x.now.of.schemas.Parse(now.Get("schema").Raw))) {
		changes = append(changes, d.judged(side, whole, part))
	}
	return changes
}
