package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/editor"
	"github.com/sextant/sextant/internal/text/jsonc"
)

// findSources reads the editors' lists of servers, the user's own first.
func (p *Plan) findSources() (sources []*Source) {
	var seen []string
	read := func(e editor.Editor, scope, path string, above ...string) *jsonc.File {
		s := &Source{Editor: e.Title, Scope: scope, File: path, editor: e, section: append(above, e.Section()), Servers: []Server{}}
		file, err := jsonc.Read(path)
		if err == nil {
			s.members, err = file.Members(s.section...)
		}
		// Editors can share a file through a link, and Sextant can be told to use an editor's.
		identity := fmt.Sprint(resolved(path), s.section)
		switch {
		case errors.Is(err, fs.ErrNotExist) || slices.Contains(seen, identity):
		case resolved(path) == resolved(p.options.Config):
			p.Notes = append(p.Notes, path+" is Sextant's own config here, so it is left alone.")
		case err != nil:
			// The parser's own words can quote the file.
			where, _, _ := strings.Cut(err.Error(), ": invalid ")
			if s.Error = err.Error(); where != s.Error {
				s.Error = where + ": this is not valid JSON; correct it there"
			}
			fallthrough
		default:
			sources = append(sources, s)
		}
		seen = append(seen, identity)
		return file
	}
	files := map[string]*jsonc.File{}
	for _, e := range p.options.Editors {
		if path, err := e.UserFile(); err == nil {
			files[e.Name] = read(e, "user", path)
		}
	}
	for _, e := range p.options.Editors {
		if path, err := e.UserFile(); e.Name == "claude" && files[e.Name] != nil && err == nil {
			projects, _ := files[e.Name].Members("projects") // in any other shape it holds no servers
			for _, m := range projects {
				if resolved(m.Name) == resolved(p.options.Root) {
					read(e, "local", path, "projects", m.Name)
				} else if p.hasOthers(m) {
					p.Notes = append(p.Notes, fmt.Sprintf("Claude Code has servers for %s alone. Run this there to move them.", m.Name))
				}
			}
		}
		if path, ok := e.ProjectFile(p.options.Root); ok {
			read(e, "project", path)
		}
	}
	return sources
}

func (p *Plan) hasOthers(project jsonc.Member) bool {
	for _, server := range gjson.GetBytes(project.Value, "mcpServers").Map() {
		if e, err := parseEntry([]byte(server.Raw)); err == nil && !p.startsSextant(e) {
			return true
		}
	}
	return false
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}
