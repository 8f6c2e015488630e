// Package openapi reads OpenAPI descriptions, 2.0 to 3.2, in YAML or JSON: the
// API, its operations and its named schemas.
//
// A change travels from a schema to the operations that use it, and on to their
// API. It also travels from the API to its operations, so the two are joined both ways.
// Each entity's property "contract" holds what package contract compares.
package openapi

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/redact"
)

// Source is the name of this format, and the source of its entities.
const Source = "openapi"

// Format is an OpenAPI description.
var Format = reader.Format{
	Name:      Source,
	Version:   3,
	Rank:      graph.RankOf(Source),
	Contract:  true,
	Defines:   usualName.MatchString,
	Title:     "OpenAPI 2.0 to 3.2",
	Recognize: recognize,
	Read:      read,
}

var (
	usualName   = regexp.MustCompile(`(?i)(^|[/._-])(openapi|swagger)[^/]*\.(ya?ml|json)$`)
	declaration = regexp.MustCompile(`(?m)(^ *|[{,]\s*)["']?(openapi|swagger)["']?\s*:\s*["']?[23]\.\d`)
	// With sorted keys, the declaration can come a long way after one of these.
	sortedStart = regexp.MustCompile(`^(\s|#.*\n|---|\{)*"?(basePath|components|consumes|definitions|externalDocs|host|info|paths)"?\s*:`)
)

func recognize(name string, head []byte) bool {
	return tree.MayHold(name) && (declaration.Match(head) || len(head) == reader.HeadSize && sortedStart.Match(head))
}

func read(in *reader.Input) (reader.Extract, error) {
	text, err := reader.ReadText(in, tree.MaxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	foreign := reader.Unusable(`it is not an OpenAPI description, which has "openapi" or "swagger" at its top level`)
	if !declaration.Match(text) {
		return reader.Extract{}, foreign
	}
	docs, err := tree.Parse(text)
	if err != nil {
		return reader.Extract{}, err
	}
	if len(docs) == 0 || Version(docs[0]) == "" {
		return reader.Extract{}, foreign
	}
	if CutShort(docs[0]) {
		return reader.Extract{}, reader.Unusable(`it has neither "info" nor "paths"; is it cut short?`)
	}
	return Describe(in, in.Name, docs[0], URN(in, in.Name, docs[0]))
}

// Version returns the version of OpenAPI that a document declares, or "".
func Version(doc *tree.Node) string {
	return cmp.Or(doc.Get("openapi").Text(), doc.Get("swagger").Text())
}

// CutShort reports whether a description ends before it has said anything.
func CutShort(doc *tree.Node) bool { return !doc.Get("info").Is(tree.Map) && doc.Get("paths") == nil }

// Describe returns the records of a description that lies in a file, as those of the API with this URN.
func Describe(in *reader.Input, file string, doc *tree.Node, urn string) (reader.Extract, error) {
	if v := Version(doc); !strings.HasPrefix(v, "2") && !strings.HasPrefix(v, "3") {
		return reader.Extract{}, errors.New("it is OpenAPI " + v + ", want 2.0 to 3.2")
	}
	r := &description{in: in, api: urn, root: place{doc, file}, files: map[string]*tree.Node{file: doc}, named: map[*tree.Node]string{}, taken: map[string]bool{}}
	info := doc.Get("info")
	r.records.Entities = []graph.Entity{{
		URN: urn, Type: graph.KindAPI, Name: info.Get("title").Prose(), Source: Source,
		Description: cmp.Or(info.Get("description").Prose(), info.Get("summary").Prose()),
		Properties: graph.NewProperties(map[string]any{
			"version": info.Get("version").Text(), "openapi": Version(doc), graph.KeyServers: servers(doc),
			graph.KeyContract: addressOf(doc),
		}),
	}}
	r.records.Define(urn, file, cmp.Or(info, doc).Line)
	r.declareSchemas(r.root)
	r.relate()
	r.addOperations(r.root.get("paths"), false)
	r.addOperations(r.root.get("webhooks"), true)
	r.addSchemas()
	return r.records, r.err
}

func servers(doc *tree.Node) (urls []string) {
	for _, server := range doc.Get("servers").Items() {
		urls = append(urls, redact.URL(server.Get("url").Text()))
	}
	if host := doc.Get("host").Text(); host != "" {
		scheme := append(doc.Get("schemes").Texts(), "https")[0]
		urls = append(urls, redact.URL(scheme+"://"+host+doc.Get("basePath").Text()))
	}
	return urls
}
