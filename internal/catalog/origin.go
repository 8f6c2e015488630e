package catalog

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// originSubject is what states that describe origins have in place of a URN.
const originSubject = ""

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
func (s *Snapshot) Origin(name string) Origin { return s.origins[name] }

// Origins lists, in order, the origins that have a say in the graph.
func (s *Snapshot) Origins() []string { return ingest.Origins(s.Graph) }

// HasEvents reports whether an origin holds OpenLineage events, whose facts it shares with all others that do.
func (s *Snapshot) HasEvents(origin string) bool {
	return s.origins[origin].Format == "openlineage" && !s.Asserts(origin)
}

// Changed lists the files that have been written to since they were imported,
// and those that are gone.
func (o Origin) Changed() (modified, missing []string) {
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
	was, now := s.origins[name], Origin{Format: im.Format, Path: im.Path, Elsewhere: im.Elsewhere}
	for _, path := range im.Files {
		if im.Elsewhere {
			now.Files = append(now.Files, File{Path: path})
		} else if file, ok := statFile(path); ok {
			now.Files = append(now.Files, file)
		}
	}
	if len(im.Files)+im.Batch.Len()+len(im.Batch.States) == 0 { // it has been removed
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

func decodeOrigin(s graph.State) (o Origin, ok bool) {
	ok = json.Unmarshal([]byte(s.Value), &o) == nil // an empty value removes the origin
	return o, ok
}
