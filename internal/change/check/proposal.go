package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

// Proposal is a state that has been read and not stored. As JSON it is the
// body of POST /v1/check. It holds what an import would store, and no file.
type Proposal struct {
	Parts   []Part   `json:"parts"`
	Folders []Folder `json:"folders,omitempty"`
	Gaps    []Gap    `json:"gaps,omitempty"`
	Notes   []string `json:"notes,omitempty"`

	// read and base are the folders that were read on this machine, of the proposal and of its earlier version.
	read readings
	base []*reading
}

// Part is what one file, dbt project or backend says.
type Part struct {
	Path     string          `json:"path"` // as the user would name it
	Origin   string          `json:"origin"`
	Entities []graph.Entity  `json:"entities"`
	Edges    []graph.Edge    `json:"edges"`
	States   []graph.State   `json:"states,omitempty"`
	Sites    []graph.Located `json:"sites,omitempty"`
	Gaps     []graph.Gap     `json:"gaps,omitempty"`
	// Unnamed is set for a saved list of tools that nobody said the backend of.
	Unnamed bool `json:"unnamed,omitempty"`
}

// Folder is a folder that was read whole, so that a file which it lacks is deleted.
type Folder struct {
	// Prefix begins the origin of each of its files, and Was that of their earlier versions, if that is known.
	Prefix string `json:"prefix"`
	Was    string `json:"was,omitempty"`
	// Unread gives the reason for each file or folder that is there and gave nothing, by its path in this one.
	Unread map[string]string `json:"unread,omitempty"`
}

// Gap is something that could not be read, or not in full.
type Gap struct {
	Subject string       `json:"subject"`
	Reason  string       `json:"reason"`
	Sites   []graph.Site `json:"sites,omitempty"`
	// Lost lists the words that the file had, and has no more.
	Lost []string `json:"lost,omitempty"`

	kind *graph.Gap // set if no reader knows the file's kind
}

// uncompared are the formats that only say who relies on what, so that a fault in one hides no change.
var uncompared = []string{"markdown", "codeowners", "openlineage"}

// Read adds a file or folder to the proposal. What cannot be read becomes a
// gap; the error is for a path that does not exist, or a cancelled context.
func (p *Proposal) Read(ctx context.Context, path string, o ingest.Options) error {
	result, err := readPath(ctx, path, o)
	if errors.Is(err, os.ErrNotExist) || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	} else if err != nil {
		p.Gap(path, err.Error())
		return nil
	}
	unread := map[string]string{}
	note := func(shown, reason string) {
		if rel, err := filepath.Rel(path, shown); err == nil {
			unread[filepath.ToSlash(rel)] = reason
		}
	}
	for _, skip := range result.Skipped {
		note(skip.Path, skip.Reason)
		// A dbt project is passed over only if it has neither source nor a manifest.
		if _, err := os.Stat(filepath.Join(skip.Path, "dbt_project.yml")); err == nil && slices.ContainsFunc(result.Folders, func(dir string) bool { return folderPrefix(dir) == folderPrefix(skip.Path) }) {
			p.Gap(skip.Path, skip.Reason)
		}
	}
	for _, im := range result.Imports {
		switch {
		case im.Err != nil && slices.Contains(uncompared, im.Format):
			p.Notes = append(p.Notes, md.Line(im.Err.Error()))
		case im.Err != nil:
			p.Gap(im.Path, im.Err.Error())
		case !im.Batch.Partial:
			p.readImport(im)
		}
		if im.Err != nil {
			note(im.Path, "")
		}
	}
	if prefix := folderPrefix(path); prefix != "" {
		p.Folders = append(p.Folders, Folder{Prefix: prefix, Unread: unread})
		p.read = append(p.read, newReading(prefix, result))
	}
	return nil
}

// readPath takes what comes through a pipe for a whole state, and not for additions to one.
func readPath(ctx context.Context, path string, o ingest.Options) (ingest.Result, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		o.Origin = path
	}
	result, err := ingest.Path(ctx, path, o)
	if err != nil && ctx.Err() == nil && len(result.Skipped) > 0 && (len(SavedIn(path)) > 0 || slices.ContainsFunc(result.Gaps, func(g graph.Gap) bool { return g.Contract })) {
		err = nil // saved lists are read apart, and files of other kinds are compared as text
	}
	return result, err
}

// Valid refuses a proposal that no reading could have made.
func (p *Proposal) Valid() error {
	for i, part := range p.Parts {
		if part.Origin == "" || slices.ContainsFunc(part.Entities, func(e graph.Entity) bool { return e.URN == "" }) ||
			slices.ContainsFunc(part.Edges, func(e graph.Edge) bool { return e.Source == "" || e.Target == "" || e.Type == "" }) {
			return fmt.Errorf("part %d lacks its origin, an entity's urn, or an edge's ends or type", i+1)
		}
	}
	return nil
}

// Gap records that something could not be read.
func (p *Proposal) Gap(subject, reason string) {
	p.Gaps = append(p.Gaps, Gap{Subject: subject, Reason: md.Brief(strings.TrimPrefix(reason, subject+": "), 1000)})
}

var compiledCode = lazyregexp.New(`"compiled_code"\s*:\s*"[^"]`)

func (p *Proposal) readImport(im ingest.Import) {
	b := im.Batch
	p.Parts = append(p.Parts, Part{Path: im.Path, Origin: b.Origin, Entities: b.Entities, Edges: b.Edges, States: b.States, Sites: b.Sites, Gaps: b.Gaps})
	// An import takes the compiled SQL that a manifest lacks from the last one, which would hide a changed macro.
	if im.Format == dbtKind && len(im.Files) > 0 && filepath.Ext(im.Files[0]) == ".json" {
		if text, err := os.ReadFile(im.Files[0]); err == nil && !compiledCode.Match(text) {
			p.Gap(im.Path, "it has no compiled SQL, so what macros and variables make of the models is not known; run `dbt compile` first")
		}
	}
}

// folderPrefix returns what the origins of a folder's files begin with, or "" for anything but a folder.
func folderPrefix(path string) string {
	abs, err := filepath.Abs(path)
	if info, statErr := os.Stat(path); err != nil || statErr != nil || !info.IsDir() {
		return ""
	}
	return strings.TrimSuffix(abs, string(filepath.Separator)) + string(filepath.Separator)
}

// ReadBase adds the state in a file or folder to a graph, to stand in for a stored
// one. The files that it had to leave out become gaps of the proposal.
func (p *Proposal) ReadBase(ctx context.Context, path string, o ingest.Options) (*graph.Graph, error) {
	result, err := readPath(ctx, path, o)
	if err != nil {
		return nil, fmt.Errorf("the base: %w", err)
	}
	if prefix := folderPrefix(path); prefix != "" {
		p.base = append(p.base, newReading(prefix, result))
	}
	g := o.Graph
	for _, im := range result.Imports {
		if im.Err == nil {
			g = g.With(time.Time{}, im.Batch)
		} else if !slices.Contains(uncompared, im.Format) {
			p.Gap(im.Path, "the base could not be read: "+im.Err.Error())
		}
	}
	return g.With(time.Time{}, ingest.Relink(o.Graph, g)...), nil
}

// Replaces says that the proposal's one folder is a later version of the one folder among some paths.
func (p *Proposal) Replaces(paths []string) {
	folders := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return folderPrefix(path) == "" })
	if len(folders) == 1 && len(p.Folders) == 1 {
		p.Folders[0].Was = folderPrefix(folders[0])
	}
}
