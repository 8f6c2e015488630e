// Package adopt moves the MCP servers of a user's editors into Sextant's config,
// leaves each editor one entry that starts Sextant, and can undo that.
//
// [Prepare] only reads. Its plan is a list of edits, each of one member of one
// file, which [Plan.Apply] records before it makes them. A server that would
// behave differently behind Sextant stays where it is, with the reason.
package adopt

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/sextant/sextant/internal/editor"
	"github.com/sextant/sextant/internal/text/jsonc"
)

// callTimeout is a new config's, in seconds. Editors wait far longer for a call
// than Sextant does by default, and what worked before must go on working.
const callTimeout = 120

// Options say what to import, and where to.
type Options struct {
	Editors []editor.Editor
	// Root is the project in which the command runs. Its own files, which came
	// from whoever can commit to it, are imported only with Project.
	Root    string
	Project bool
	// Skip names servers to leave.
	Skip []string

	// Dir is Sextant's folder for settings, and Config the file for the user's own servers.
	Dir, Config string
	// Implicit is whether Sextant finds Config without being told.
	Implicit bool
	// Program and Args start Sextant. The config is added to them.
	Program string
	Args    []string
	// Port is where `sextant serve` would listen.
	Port int
}

// Plan is what an import would do. What it exports is free of secrets.
type Plan struct {
	Sources []*Source `json:"sources"`
	// Notes tell of servers that were not looked at.
	Notes []string `json:"notes,omitempty"`

	options Options
	targets []*target
	uses    []Use
	edits   []edit // of editors' files
}

// Source is one list of servers in an editor's file.
type Source struct {
	Editor string `json:"editor"`
	// Scope is "user", "project", or "local" for Claude Code's private servers of one project.
	Scope string `json:"scope"`
	File  string `json:"file"`
	// Error says why the file could not be read. It is left alone.
	Error   string   `json:"error,omitempty"`
	Servers []Server `json:"servers"`
	// Config is where its servers go, and Entry is the name under which it starts Sextant.
	Config string `json:"config,omitempty"`
	Entry  string `json:"entry,omitempty"`

	editor  editor.Editor
	section []string
	members []jsonc.Member
}

// Server is what becomes of one entry.
type Server struct {
	Name string `json:"name"`
	// Runs is its program or host. For a project's file it has the arguments too, redacted.
	Runs string `json:"runs,omitempty"`
	// Backend is its name in Sextant's config, which Shared says another entry has already given it.
	Backend string `json:"backend,omitempty"`
	Shared  bool   `json:"shared,omitempty"`
	// Stays says why it is not moved.
	Stays string `json:"stays,omitempty"`
	// Uses are where its tools are named as the editor spells them, if it is moved.
	Uses []Use `json:"uses,omitempty"`
}

// Prepare works out an import.
func Prepare(o Options) (*Plan, error) {
	p := &Plan{options: o, Sources: []*Source{}}
	user, err := openTarget(o.Config)
	if err != nil {
		return nil, err
	}
	project, err := openTarget(projectConfig(o.Dir, o.Root))
	if err != nil {
		return nil, err
	}
	project.beside, p.targets = user, []*target{user, project}
	p.uses = findUses(o.Root)
	sources, held := p.findSources(), findRestrictions(o.Root, p.uses)
	for _, s := range sources {
		to := project
		if s.Scope == "user" {
			to = user
		}
		if p.take(s, to, held); len(s.Servers) > 0 || s.Error != "" {
			p.Sources = append(p.Sources, s)
		}
	}
	return p, nil
}

var notInName = regexp.MustCompile(`[^\w-]+`)

// projectConfig is outside the project, where its secrets cannot be committed
// and no later commit can change what it starts.
func projectConfig(dir, root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(dir, "projects", fmt.Sprintf("%s-%x.json", notInName.ReplaceAllString(filepath.Base(root), "-"), sum[:4]))
}

func (p *Plan) take(s *Source, to *target, held restrictions) {
	var variables []string
	for i, m := range s.members {
		e, err := parseEntry(m.Value)
		if slices.ContainsFunc(s.members[i+1:], func(later jsonc.Member) bool { return later.Name == m.Name }) ||
			err == nil && p.startsSextant(e) || err != nil && m.Value[0] != '{' {
			continue // replaced by a later one, our own, or a comment in the form of a key
		}
		server := Server{Name: m.Name, Runs: e.runs(s.Scope == "project")}
		var moved translation
		switch {
		case err != nil:
		case p.mayBeSextant(m.Name, e):
			err = errors.New("it may be Sextant itself")
		case slices.Contains(p.options.Skip, m.Name):
			err = errors.New("you asked to skip it")
		case s.Scope == "project" && !p.options.Project:
			err = errors.New("it came with the project; if you trust it, add --project")
		case held.on(s.editor.Name, m.Name, e) != "":
			err = errors.New(held.on(s.editor.Name, m.Name, e))
		default:
			moved, err = translate(m.Value, e, s, p.options.Root)
		}
		if err != nil {
			server.Stays = err.Error()
		} else {
			server.Backend, server.Shared = to.add(m.Name, s.editor.Name, moved.entry)
			server.Uses = slices.DeleteFunc(slices.Clone(p.uses), func(u Use) bool { return u.server != inToolName(m.Name) })
			variables = append(variables, moved.variables...)
			p.edits = append(p.edits, edit{File: s.File, Path: append(slices.Clone(s.section), m.Name), Before: m.Value})
			s.Config = to.path
		}
		s.Servers = append(s.Servers, server)
	}
	if s.Config != "" {
		p.connect(s, variables)
	}
}

// connect gives a source an entry that starts Sextant with its config, unless it has one.
func (p *Plan) connect(s *Source, variables []string) {
	o := p.options
	i := slices.IndexFunc(s.members, func(m jsonc.Member) bool {
		e, err := parseEntry(m.Value)
		named := e.flag("--config")
		return err == nil && p.startsSextant(e) && !e.Disabled && !slices.Contains(e.arguments(), "--demo") &&
			(named == s.Config || named == "" && s.Scope == "user" && o.Implicit)
	})
	var before json.RawMessage
	file, _ := jsonc.Parse("", nil) // empty text is an object
	if i >= 0 {
		s.Entry, before = s.members[i].Name, s.members[i].Value
		file, _ = jsonc.Parse("", before) // it has been parsed once
	} else {
		// Under the user's entry's name, a project's would hide it.
		name := map[bool]string{true: "sextant", false: "sextant-project"}[s.Scope == "user"]
		s.Entry = unique(name, "tools", func(name string) bool {
			return slices.ContainsFunc(s.members, func(m jsonc.Member) bool { return m.Name == name })
		})
		if s.editor.Typed() {
			_ = file.Set("stdio", "type") // these cannot fail on an empty object
		}
		_ = file.Set(o.Program, "command")
		_ = file.Set(slices.Concat(o.Args, []string{"--config", s.Config}), "args")
	}
	// An editor may keep its environment from the programs that it starts.
	for _, name := range slices.Compact(slices.Sorted(slices.Values(variables))) {
		if given, err := file.Get("env", name); given == nil && err == nil {
			_ = file.Set(s.editor.Variable(name), "env", name)
		}
	}
	if after := compact(file.Bytes()); !same(before, after) {
		p.edits = append(p.edits, edit{File: s.File, Path: append(slices.Clone(s.section), s.Entry), Before: before, After: after, Ours: true})
	}
}

// unique returns a name, or one made from it that is not taken.
func unique(name, suffix string, taken func(string) bool) string {
	candidate := name
	for n := 1; taken(candidate); n++ {
		if candidate = name + "-" + suffix; n > 1 {
			candidate += fmt.Sprint("-", n)
		}
	}
	return candidate
}

// Moves returns the number of entries that leave editors' files.
func (p *Plan) Moves() (n int) {
	for _, e := range p.edits {
		if !e.Ours {
			n++
		}
	}
	return n
}

// Configs lists the files that servers go to.
func (p *Plan) Configs() (paths []string) {
	for _, s := range p.Sources {
		if s.Config != "" && !slices.Contains(paths, s.Config) {
			paths = append(paths, s.Config)
		}
	}
	return paths
}

// allEdits has the configs' first, so that an interrupted import has lost no server.
func (p *Plan) allEdits() (all []edit) {
	for _, t := range p.targets {
		if len(t.edits) > 0 && t.fresh {
			all = append(all, edit{File: t.path, Path: []string{"call_timeout"}, After: json.RawMessage(fmt.Sprint(callTimeout)), Config: true})
		}
		all = append(all, t.edits...)
	}
	return append(all, p.edits...)
}

func backendName(name string) string {
	return cmp.Or(regexp.MustCompile(`[:,\s]+`).ReplaceAllString(name, "-"), "server")
}
