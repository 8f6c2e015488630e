package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gin-gonic/gin"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sextant/sextant/internal/text/jsonerror"
)

// maxName bounds a parameter that is stored, as a URN is bounded.
const maxName = 4096

// arguments are a request's query parameters, checked against its operation.
type arguments map[string]string

func (a arguments) integer(name string) int64 {
	n, _ := strconv.ParseInt(a[name], 10, 64) // it has been checked
	return n
}

// answering makes a handler of a route that is in [operations]. The answer's
// body is sent as JSON, unless it has answered by itself.
func (s server) answering(answer func(*gin.Context, arguments) (any, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		values, ok := parameters(c)
		if !ok {
			return
		}
		var body any
		a, err := operations[c.Request.Method+" "+c.FullPath()].check(values)
		if err == nil {
			body, err = answer(c, a)
		}
		if !c.Writer.Written() {
			s.respond(c, body, err)
		}
	}
}

// check refuses what the operation does not take, since a misspelt origin or
// filter would quietly do something else.
func (o operation) check(values url.Values) (arguments, error) {
	a, names := arguments{}, []string{}
	for _, p := range o.parameters {
		names = append(names, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			return nil, invalid("unknown parameter %.40q; this route takes only %s", name, cmp.Or(strings.Join(names, ", "), "its path"))
		} else if len(values[name]) > 1 {
			return nil, invalid("%s is given %d times; give it once", name, len(values[name]))
		}
	}
	for _, p := range o.parameters {
		text := values.Get(p.Name)
		switch {
		case strings.TrimSpace(text) == "" && p.Required:
			return nil, invalid("%s is required: %s", p.Name, p.Description)
		case text == "":
			text = strings.Trim(string(p.Schema.Default), `"`)
		default:
			if wanted := unfit(text, p.Schema); wanted != "" {
				return nil, invalid("%s is %.60q, and must be %s", p.Name, text, wanted)
			}
		}
		a[p.Name] = text
	}
	return a, nil
}

// unfit says what text should have been, if it does not fit.
func unfit(text string, s *jsonschema.Schema) (wanted string) {
	switch n, err := strconv.ParseInt(text, 10, 64); {
	case s.Type == "integer" && (err != nil || float64(n) < *s.Minimum || float64(n) > *s.Maximum):
		return fmt.Sprintf("a whole number from %.0f to %.0f", *s.Minimum, *s.Maximum)
	case s.Enum != nil && !slices.Contains(s.Enum, any(text)):
		return fmt.Sprint("one of ", s.Enum)
	case s.MaxLength != nil && (len(text) > *s.MaxLength || strings.ContainsFunc(text, unicode.IsControl)):
		return fmt.Sprintf("at most %d bytes, with no control character", *s.MaxLength)
	}
	return ""
}

// decode reads a body of JSON, or else refuses the request.
func (s server) decode(c *gin.Context, into any) bool {
	body, ok := s.body(c)
	if !ok {
		return false
	}
	decoder := json.NewDecoder(&recordCounter{Reader: body})
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		var rest []byte // decoder.Token would take quadratic time over a run of spaces
		if rest, err = io.ReadAll(io.MultiReader(decoder.Buffered(), body)); err == nil && len(bytes.TrimSpace(rest)) == 0 {
			return true
		} else if err == nil {
			err = errors.New("more follows the first; POST /v1/batch takes several records")
		}
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		s.refuseSize(c)
	} else if errors.Is(err, errTooManyRecords) {
		refuse(c, http.StatusRequestEntityTooLarge, "too_large", "%v", err)
	} else {
		s.respond(c, nil, invalid("the body must be one JSON object, as /v1/openapi.json describes it: %v", jsonerror.Plain(err)))
	}
	return false
}
