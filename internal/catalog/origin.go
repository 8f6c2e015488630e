package catalog

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// A state that describes an origin is stored with originSubject in place of a URN, and held under originKey.
const (
	originSubject = ""
	originKey     = "read from"
)

// Origin says where an origin's facts were last read from.
type Origin struct {
	Format string `json:"format"`
	Path   string `json:"path"`
	Files  []File `json:"files,omitempty"`
	// Elsewhere says that the files are a client's, of which only the names are known.
	Elsewhere bool `json:"elsewhere,omitempty"`
}

// File is a file as it was when it was imported.
type File struct {
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"` // Unix nanoseconds
}

// Origin describes an origin; it is empty for one that was read from no file.
func (s *Snapshot) Origin(name string) (o Origin) {
	_ = json.Unmarshal([]byte(s.OriginState(name, originKey)), &o) // there is no state for such an origin
	if s.files == nil {                                            // a mirror, to which the server is elsewhere
		o.Elsewhere = !o.Elsewhere
	}
	return o
}

// Origins lists, in order, the origins that have a say in the graph.
func (s *Snapshot) Origins() []string { return ingest.Origins(s.Graph) }

// HasEvents reports whether an origin holds OpenLineage events, whose facts it shares with all others that do.
func (s *Snapshot) HasEvents(origin string) bool {
	return s.Origin(origin).Format == "openlineage" && !s.Asserts(origin)
}

// ChangedFiles lists an origin's files that have been written to since they
// were imported, and those that are gone. The asking checkout has none.
func (s *Snapshot) ChangedFiles(origin string) (modified, missing []string) {
	from, paths := ingest.Inputs(s.Graph, origin)
	if from == "" {
		return s.Origin(origin).changed()
	}
	r, _ := s.RepositoryOf(origin)
	if r.Root == "" || s.WorkingTree().Read && s.WorkingTree().Name == r.Name {
		return nil, nil
	}
	for i, path := range paths {
		path = filepath.Join(r.Root, path)
		if info, err := os.Stat(path); err != nil && i == 0 { // the others may only have been looked for
			missing = append(missing, path)
		} else if err == nil && !info.IsDir() && info.ModTime().After(r.Imported) {
			modified = append(modified, path)
		}
	}
	return modified, missing
}

func (o Origin) changed() (modified, missing []string) {
	if o.Elsewhere {
		return nil, nil
	}
	for _, was := range o.Files {
		if now, ok := statFile(was.Path); !ok {
			missing = append(missing, was.Path)
		} else if now != was {
			modified = append(modified, was.Path)
		}
	}
	return modified, missing
}

func statFile(path string) (File, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, false
	}
	return File{path, info.Size(), info.ModTime().UnixNano()}, true
}

// originState returns the state that records where an import came from, if that is news.
func (s *Snapshot) originState(im ingest.Import) []graph.State {
	name := im.Batch.Origin
	if name == "" || im.Batch.Partial {
		return nil
	}
	was, now := s.Origin(name), Origin{Format: im.Format, Path: im.Path, Elsewhere: im.Elsewhere}
	for _, path := range im.Files {
		if im.Elsewhere {
			now.Files = append(now.Files, File{Path: path})
		} else if file, ok := statFile(path); ok {
			now.Files = append(now.Files, file)
		}
	}
	if len(im.Files)+im.Batch.Len()+len(im.Batch.States) == 0 || im.Format == ingest.Deleted { // it has been removed
		now = Origin{}
	}
	if now.Format == was.Format && slices.Equal(now.Files, was.Files) {
		return nil
	}
	state := graph.State{URN: originSubject, Key: name}
	if now.Format != "" {
		value, _ := json.Marshal(now) // strings and numbers always marshal
		state.Value = string(value)
	}
	return []graph.State{state}
}
