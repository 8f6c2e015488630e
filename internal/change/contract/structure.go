package contract

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/oasdiff/oasdiff/checker"
	"github.com/oasdiff/oasdiff/diff"
	"github.com/oasdiff/oasdiff/load"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/md"
)

var (
	rules   = sync.OnceValue(func() *checker.Config { return checker.NewConfig(checker.GetAllChecks()) })
	english = sync.OnceValue(checker.NewDefaultLocalizer)
)

// known are oasdiff's findings that a tool can have too, so that they get the
// same kinds, and verdicts that turn round with a webhook.
var known = map[string]difference{
	"request-parameter-removed":                  {how: removed, words: "removed"},
	"request-parameter-removed-with-deprecation": {how: removed, words: "removed, having been deprecated"},
	"new-required-request-parameter":             {how: demanded, words: "added, and required"},
	"new-optional-request-parameter":             {how: added, words: "added"},
	"request-parameter-became-required":          {how: required, words: "is now required"},
	"request-parameter-became-optional":          {how: optional, words: "is now optional"},
	"request-body-removed":                       {how: removed, words: "removed"},
	"request-body-added-required":                {how: demanded, words: "added, and required"},
	"request-body-added-optional":                {how: added, words: "added"},
	"request-body-became-required":               {how: required, words: "is now required"},
	"request-body-became-optional":               {how: optional, words: "is now optional"},
}

// structure compares which parameters, bodies, statuses, media types, headers and credentials there are.
func (x exchange) structure() (changes []Change) {
	if x.was.contract.Raw == x.now.contract.Raw && x.was.route == x.now.route {
		return nil
	}
	found, err := x.ask()
	if err != nil {
		return []Change{{Kind: OperationUnknown, Verdict: Unjudged, Text: "it could not be compared: " + md.Brief(err.Error(), 200)}}
	}
	for _, f := range found {
		id, args := f.GetId(), f.GetArgs()
		if d, ok := known[id]; ok {
			noun := ""
			if len(args) >= 2 { // a parameter's place and name
				noun, d.path = md.Brief(fmt.Sprint(args[0]), 20)+" parameter ", fmt.Sprint(".", args[1])
			}
			changes = append(changes, d.judged(x.request, "request body", noun))
			continue
		}
		c := Change{Side: x.request, Kind: id, Text: md.Line(f.Text(english(), show)),
			Verdict: map[checker.Level]Verdict{checker.ERR: Breaks, checker.WARN: Unjudged}[f.GetLevel()]}
		if strings.Contains(id, "response") {
			c.Side = x.response
		} else if !strings.Contains(id, "request") {
			c.Side = Whole
		}
		if x.request == Output && c.Side != Whole { // oasdiff judges as if the API were the one called
			c.Verdict = Unjudged
		}
		changes = append(changes, c)
	}
	return changes
}

func (x exchange) ask() (checker.Changes, error) {
	// oasdiff pairs operations by method and path, and ours are paired already.
	route := x.now.route
	if placeholder.ReplaceAllString(route, "") != placeholder.ReplaceAllString(x.was.route, "") {
		route = x.was.route
	}
	was, err := document(x.was.route, x.was.contract)
	if err != nil {
		return nil, err
	}
	now, err := document(route, x.now.contract)
	if err != nil {
		return nil, err
	}
	report, sources, err := diff.GetWithOperationsSourcesMap(diff.NewConfig(), was, now)
	if err != nil {
		return nil, err
	}
	return checker.CheckBackwardCompatibilityUntilLevel(rules(), report, sources, checker.INFO), nil
}

// document makes a description of one operation, without its schemas.
// It has no reference, so nothing is loaded.
func document(route string, contract gjson.Result) (*load.SpecInfo, error) {
	bare, err := json.Marshal(withoutSchemas(contract))
	if err != nil {
		return nil, err
	}
	var op openapi3.Operation
	if err := json.Unmarshal(bare, &op); err != nil {
		return nil, err
	}
	paths := openapi3.NewPaths(openapi3.WithPath("/"+route, &openapi3.PathItem{Post: &op}))
	return &load.SpecInfo{Spec: &openapi3.T{OpenAPI: "3.1.0", Info: &openapi3.Info{}, Paths: paths}}, nil
}

func withoutSchemas(value gjson.Result) any {
	switch {
	case value.IsArray():
		items := []any{}
		for _, item := range value.ForEach {
			items = append(items, withoutSchemas(item))
		}
		return items
	case value.IsObject():
		members := map[string]any{}
		for key, member := range value.ForEach {
			if key.Str != "schema" && key.Str != "$ref" && key.Str != "x-callbacks" {
				members[key.Str] = withoutSchemas(member)
			}
		}
		return members
	}
	return value.Value()
}
