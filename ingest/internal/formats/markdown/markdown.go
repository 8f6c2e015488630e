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
	"github.com/sextant/sextant/internal/text/redact"
)

const (
	source     = "markdown"
	entityType = "document"
	maxBytes   = 2 << 20
)

// Format is a Markdown file.
var Format = reader.Format{
	Name:      source,
	Title:     "Markdown",
	Late:      true,
	Recognize: recognize,
	Read:      read,
	Relink:    relink,
	Awaits:    Awaits,
}

var boilerplate = regexp.MustCompile(`(?i)(^|/)((un)?licen[cs]es?([.-].*)?|copying|notices?|code[_-]of[_-]conduct|authors|contributors|` +
	`third[_-]party[_-].*|(pull_request|issue)_template)\.\w+$|(^|/)(vendor|third_party|(issue|pull_request|merge_request)_templates?)/`)

func recognize(name string, _ []byte) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(path.Ext(name)))
}

func read(in *reader.Input) (graph.Batch, error) {
	text, err := reader.ReadText(in, maxBytes)
	if err != nil {
		return graph.Batch{}, err
	}
	front, body, err := splitFrontMatter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), in.Warnf)
	if err != nil {
		return graph.Batch{}, err
	}
	body = redact.Text(strings.TrimSpace(body))
	p := page{Declared: declaredIn(front, in)}
	p.Ruled, err = ruledBy(in)
	p.bind(in.Known())
	switch isAttached := len(urnsOf(p.Declared))+len(p.Ruled) > 0; {
	case err != nil:
		return graph.Batch{}, err
	case body == "":
		return graph.Batch{}, reader.Unusable("it has no text")
	case isAttached || in.Named:
	case boilerplate.MatchString(in.Name):
		return graph.Batch{}, reader.Unusable("a licence, a template or someone else's file; name it to import it")
	case strings.HasPrefix(body, "{% docs "):
		return graph.Batch{}, reader.Unusable("holds dbt docs blocks, which the manifest covers")
	}

	file, outline := pathOf(in), outlineOf(body)
	doc := graph.Document{
		Title: cmp.Or(front.Field("title").Prose(), outline.title, path.Base(file)), Body: body, Source: source, SourceID: file,
		Properties: graph.NewProperties(map[string]any{"author": front.Field("author").Prose()}),
	}
	p.Own = graph.Entity{
		URN: ownURN(in, file, doc.Title), Type: entityType, Name: doc.Title, Description: cmp.Or(front.Field("description").Prose(), outline.opening), Source: source,
		Properties: graph.NewProperties(map[string]any{"path": file, "tags": front.Field("tags").Texts()}),
	}
	if len(p.Declared)+len(p.Ruled) > 0 {
		in.Keep(reader.JSON(p))
	}
	return graph.Batch{Records: p.records(in.Known(), doc, outline)}, nil
}

// ruledBy lists the entities that the config's path rules give a file. A
// pattern matches the end of its path, whichever folder was imported.
func ruledBy(in *reader.Input) (references []reference, err error) {
	for _, pattern := range slices.Sorted(maps.Keys(in.DocumentPaths)) {
		glob := "**/" + strings.Trim(strings.TrimPrefix(filepath.ToSlash(pattern), "./"), "/")
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("the config's document_paths has %q, want a pattern such as runbooks/orders/**", pattern)
		}
		if file := strings.TrimPrefix(in.FullPath(in.Name), "/"); doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file) {
			for _, name := range in.DocumentPaths[pattern] {
				references = append(references, reference{Name: name})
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

// ownURN names a document by its path, with the folder above if another repository's has that.
func ownURN(in *reader.Input, file, title string) string {
	urn, g, origin := entityType+":"+naming.Safe(file), in.Known(), in.Origin("")
	if slices.ContainsFunc(g.Assertions(g.Lookup(urn)), func(a graph.Assertion) bool { return a.Stamp.Origin != origin && a.Name != title }) {
		folder := path.Base(strings.TrimSuffix(in.FullPath(in.Name), file))
		return entityType + ":" + naming.Safe(folder+"/"+file)
	}
	return urn
}
