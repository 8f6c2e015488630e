// Package markdown reads runbooks, decisions and notes, and attaches each to
// the entities that it is about.
//
// Front matter that names entities is the last word. Any other file is an
// entity of its own, so that it can be found, and is also attached by the
// config's path rules and, as an inference, by what it mentions.
package markdown

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

const (
	source     = "markdown"
	entityType = "document"
	maxBytes   = 2 << 20
)

// Format is a Markdown file.
var Format = reader.Format{
	Name:      source,
	Local:     true,
	Version:   2,
	Rank:      graph.RankProse,
	Title:     "Markdown",
	Recognize: recognize,
	Read:      read,
	Inference: &reader.Inference{
		Prepare: func(g *graph.Graph) func(*reader.Extract) { return func(x *reader.Extract) { Infer(g, x) } },
	},
}

var boilerplate = regexp.MustCompile(`(?i)(^|/)((un)?licen[cs]es?([.-].*)?|copying|notices?|code[_-]of[_-]conduct|authors|contributors|` +
	`third[_-]party[_-].*|(pull_request|issue)_template)\.\w+$|(^|/)(vendor|third_party|(issue|pull_request|merge_request)_templates?)/`)

func recognize(name string, _ []byte) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(path.Ext(name)))
}

func read(in *reader.Input) (reader.Extract, error) {
	text, err := reader.ReadText(in, maxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	whole := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	front, body, err := splitFrontMatter(whole, in.Warnf)
	if err != nil {
		return reader.Extract{}, err
	}
	first := 1 + strings.Count(whole, "\n") - strings.Count(strings.TrimLeft(body, " \t\n"), "\n")
	body = strings.TrimSpace(body)
	declared := declaredIn(front, in)
	ruled, err := ruledBy(in)
	switch isAttached := len(ruled) > 0 || slices.ContainsFunc(declared, func(r reader.Reference) bool { return r.Role != reader.Optional }); {
	case err != nil:
		return reader.Extract{}, err
	case body == "":
		return reader.Extract{}, reader.Unusable("it has no text")
	case isAttached || in.Named:
	case boilerplate.MatchString(in.Name):
		return reader.Extract{}, reader.Unusable("a licence, a template or someone else's file; name it to import it")
	case strings.HasPrefix(body, "{% docs "):
		return reader.Extract{}, reader.Unusable("holds dbt docs blocks, which the manifest covers")
	}

	file, outline := pathOf(in), outlineOf(body)
	doc := graph.Document{
		Title: cmp.Or(front.Field("title").Prose(), outline.title, path.Base(file)), Body: body, Source: source, SourceID: file,
		Properties: graph.NewProperties(map[string]any{graph.KeyAuthor: front.Field("author").Prose()}),
	}
	own := graph.Entity{
		URN: ownURN(in, file, doc.Title), Type: entityType, Name: doc.Title, Description: cmp.Or(front.Field("description").Prose(), outline.opening), Source: source,
		Properties: graph.NewProperties(map[string]any{graph.KeyPath: file, graph.KeyTags: front.Field("tags").Texts()}),
	}
	var x reader.Extract
	x.Entities, doc.Entity = []graph.Entity{own}, own.URN
	x.Define(own.URN, "", first)
	attach(&x, doc, declared, ruled)
	return x, nil
}

// ruledBy lists the entities that the config's path rules give a file. A
// pattern matches the end of its path, whichever folder was imported.
func ruledBy(in *reader.Input) (references []reader.Reference, err error) {
	for _, pattern := range slices.Sorted(maps.Keys(in.DocumentPaths)) {
		glob := "**/" + strings.Trim(strings.TrimPrefix(filepath.ToSlash(pattern), "./"), "/")
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("the config's document_paths has %q, want a pattern such as runbooks/orders/**", pattern)
		}
		if file := in.Place(in.Name); doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file) {
			for _, name := range in.DocumentPaths[pattern] {
				references = append(references, reader.Reference{Text: name})
			}
		}
	}
	return references, nil
}

// pathOf returns a file's path in the imported folder or, if it was imported
// with a larger folder before, in that.
func pathOf(in *reader.Input) string {
	for _, d := range in.Previous(in.Origin("")).Documents {
		if strings.HasSuffix(d.SourceID, "/"+in.Name) {
			return d.SourceID
		}
	}
	return in.Name
}

// ownURN names a document by its path, with the folder above if a document that belongs to no repository has that.
func ownURN(in *reader.Input, file, title string) string {
	urn, g, origin := entityType+":"+naming.Safe(file), in.Stored, in.Origin("")
	if slices.ContainsFunc(g.Assertions(g.Lookup(urn)), func(a graph.Assertion) bool { return a.URN == urn && a.Stamp.Origin != origin && a.Name != title }) {
		folder := path.Base(strings.TrimSuffix(in.Place(in.Name), file))
		return entityType + ":" + naming.Safe(folder+"/"+file)
	}
	return urn
}
