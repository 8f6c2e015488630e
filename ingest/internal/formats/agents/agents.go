// Package agents reads the files that tell an AI agent what to do and which
// tools it has: skills, rules, commands, subagents, permission lists and MCP
// client configs. It starts nothing.
//
// A file's entity keeps the names and the text as they were written. Its edges
// to tools are worked out from those alone, by the linker, whenever the
// tools change, so it does not matter whether the file or the tools came first.
package agents

import (
	"cmp"
	"path"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/markdown"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

const (
	source   = "agents"
	maxBytes = 2 << 20
)

// Format is a file of instructions or permissions.
var Format = reader.Format{
	Name:      source,
	Local:     true,
	Version:   2,
	Rank:      graph.RankOf(source),
	Title:     "agents' skills, rules, commands and permission lists",
	Placed:    func(file string) bool { return placeOf(file) != nil },
	Recognize: func(name string, head []byte) bool { return pluginPlace(name, head) != nil },
	Read:      read,
	Inference: &reader.Inference{Prepare: prepare, Concerned: concerned},
}

// The properties of a file's entity.
const (
	pathKey    = "path"
	allowedKey = "allowed" // the line of each name in a list of tools
	deniedKey  = "denied"
)

// The properties of its document.
const (
	lineKey            = "line" // of the body's start
	descriptionLineKey = "description_line"
)

func read(in *reader.Input) (reader.Extract, error) {
	data, err := reader.ReadText(in, maxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	at := placeOf(in.Place(in.Name))
	if at = cmp.Or(at, pluginPlace(in.Place(in.Name), data)); at == nil {
		return reader.Extract{}, reader.Unusable("it is in no folder where an editor looks for instructions")
	}
	var f *file
	if at.isJSON() {
		f, err = readPermissions(text)
	} else {
		f = readInstructions(text)
	}
	switch {
	case err != nil:
		return reader.Extract{}, err
	case f.body == "" && f.description == "" && len(f.allowed)+len(f.denied) == 0 && in.Previous(in.Origin("")).Len() == 0:
		return reader.Extract{}, reader.Unusable("it has no instructions, and permits no MCP tool")
	}

	shown := shownPath(in, at)
	e := graph.Entity{
		Type: at.typ, Description: f.description, Source: source,
		Properties: graph.NewProperties(map[string]any{"kind": at.kind, pathKey: shown, allowedKey: f.allowed, deniedKey: f.denied}),
	}
	e.URN, e.Name = at.identify(f.name)
	var x reader.Extract
	doc := graph.Document{
		Entity: e.URN, Title: e.Name, Body: cmp.Or(f.body, f.description), Source: source, SourceID: shown,
		Properties: graph.NewProperties(map[string]any{lineKey: f.bodyLine, descriptionLineKey: f.descriptionLine}),
	}
	if doc.Body != "" {
		err = markdown.Attach(&x, in, text, doc)
	}
	x.Entities = []graph.Entity{e}
	x.Define(e.URN, "", 1)
	return x, err
}

// shownPath is a file's path in the imported folder or, if that is longer, in
// its project or in the larger folder that it was imported with before.
func shownPath(in *reader.Input, at *place) string {
	shown := in.Name
	others := []string{at.inProject}
	for _, e := range in.Previous(in.Origin("")).Entities {
		others = append(others, e.Properties.Get(pathKey))
	}
	for _, other := range others {
		if strings.HasSuffix(other, "/"+shown) {
			shown = other
		}
	}
	return shown
}

// file is what a file says, without its secrets.
type file struct {
	name, description, body   string
	descriptionLine, bodyLine int
	allowed                   map[string]int
	denied                    []string
}

func (f *file) allow(name string, line int) {
	if f.allowed == nil {
		f.allowed = map[string]int{}
	}
	f.allowed[name] = cmp.Or(f.allowed[name], line)
}

// identify names a skill or an agent as its editor does. A rule has no name of
// its own, and every project has a CLAUDE.md, so its URN has the project's folder.
func (p *place) identify(declared string) (urn, name string) {
	if p.typ == "rule" {
		return "rule:" + naming.Safe(path.Join(p.project, p.inProject)), cmp.Or(p.stem, p.inProject)
	}
	name = cmp.Or(declared, p.stem)
	return p.typ + ":" + naming.Safe(name), name
}
