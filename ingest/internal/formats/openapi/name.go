package openapi

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

var majorNumber = regexp.MustCompile(`^[vV]?(\d{1,2})(\.|$)`)

// untitled are the titles that generators give, which tell no API from another.
var untitled = []string{"", "api", "fastapi", "openapi", "openapi-definition", "swagger", "api-documentation", "rest-api", "my-api", "generated-api", "title"}

// URN returns the URN of the API that a file describes. If another file of the
// folder has its title first, and other paths, the two are different APIs, and
// this one's URN ends in its file's name. It then keeps that URN.
func URN(in *reader.Input, file string, doc *tree.Node) string {
	urn := titleURN(in, file, doc)
	for _, e := range in.Previous(in.OriginOf(file)).Entities {
		if e.URN == urn || strings.HasPrefix(e.URN, urn+"@") {
			return e.URN
		}
	}
	holder := in.Claim(urn, cmp.Or(storedHolder(in, urn), file))
	if holder == file {
		return urn
	}
	// A holder that cannot be read is reported by its own import.
	if other, _ := tree.Open(in, holder); titleURN(in, holder, other) != urn || slices.Equal(routes(other), routes(doc)) {
		return urn
	}
	return urn + "@" + naming.Safe(strings.TrimSuffix(file, path.Ext(file)))
}

// storedHolder returns the file of the imported folder that gave a URN before, or "".
func storedHolder(in *reader.Input, urn string) string {
	g := in.Stored
	for _, a := range g.Assertions(g.Lookup(urn)) {
		file, inside := strings.CutPrefix(filepath.ToSlash(a.Stamp.Origin), strings.TrimSuffix(filepath.ToSlash(in.OriginOf("-")), "-"))
		if _, err := fs.Stat(in.FS, file); inside && err == nil && a.Source == Source && a.URN == urn {
			return file
		}
	}
	return ""
}

// routes lists a description's paths with their methods, in order.
func routes(doc *tree.Node) (all []string) {
	for route, item := range doc.Get("paths").Members() {
		all = append(all, route)
		for key := range item.Members() {
			if slices.Contains(methods, key) {
				all = append(all, key+" "+route)
			}
		}
	}
	slices.Sort(all)
	return all
}

// titleURN is made of the title and, from 2 on, the major version, so it outlasts moves and releases.
func titleURN(in *reader.Input, file string, doc *tree.Node) string {
	if name := naming.Slug(doc.Get("info", "x-sextant-name").Text()); name != "" {
		return "api:" + name
	}
	name := naming.Slug(doc.Get("info", "title").Prose())
	if slices.Contains(untitled, name) {
		name = cmp.Or(nameFromPath(in.Place(file)), name, "untitled")
	}
	if m := majorNumber.FindStringSubmatch(doc.Get("info", "version").Text()); m != nil && m[1] != "0" && m[1] != "1" && !strings.HasSuffix(name, "-v"+m[1]) {
		name += "-v" + m[1]
	}
	return "api:" + name
}

// nameFromPath returns the last part of a file's path that says something of its own.
func nameFromPath(file string) string {
	for _, part := range slices.Backward(strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")) {
		name := naming.Slug(part)
		if !slices.Contains(untitled, name) && !majorNumber.MatchString(name) &&
			!slices.Contains([]string{"doc", "docs", "spec", "specs", "src", "main", "resources", "static"}, name) {
			return name
		}
	}
	return ""
}
