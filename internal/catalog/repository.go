package catalog

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// repositorySubject files each repository's record, by its name.
const repositorySubject = "repositories:"

// Repository is a git repository or a plain folder, as it was read.
type Repository struct {
	// Name is what sites call it.
	Name string `json:"name"`
	// Origin starts the origins of its files, and is the origin of its own gaps.
	Origin string `json:"origin"`
	// Root is the checkout that was read. It is "" if that is on another machine.
	Root   string `json:"root,omitempty"`
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Dirty says that the files were not those of the commit.
	Dirty bool `json:"dirty,omitempty"`
	// Under lists the files and subfolders that were imported; "." is all.
	Under    []string  `json:"under"`
	Files    int       `json:"files"`
	Imported time.Time `json:"imported"`

	Reading Reading `json:"-"`
}

// Reading is what the next import of a repository needs to know of the last.
type Reading struct {
	// Readers stands for the readers' versions and settings.
	Readers string `json:"readers"`
	// Renamed says that the user chose Origin.
	Renamed bool `json:"renamed,omitempty"`
	// Forced are the files and folders that git ignores, and the user named all the same.
	Forced []string `json:"forced,omitempty"`
	// Projects are its origins that are named for a project, which another repository may take over.
	Projects []string `json:"projects,omitempty"`
	// Sender names the machine that sent a folder with no git identity.
	Sender string `json:"sender,omitempty"`
}

// repositoryRecord is a repository as it is stored.
type repositoryRecord struct {
	Repository
	Reading Reading `json:"reading"`
	// Base indexes its files as they once were, and Recent those that have differed since.
	Base   segmentInfo `json:"base"`
	Recent segmentInfo `json:"recent"`
}

func (s *Snapshot) repositoryRecord(name string) (repositoryRecord, bool) {
	r, ok := decodeRepository(s.StateOf(repositorySubject, name))
	if s.files == nil { // a mirror: the server's checkouts are elsewhere, and a folder that was sent is where its name says
		if r.Root = ""; r.Reading.Sender != "" {
			r.Root = r.Origin
		}
	}
	return r, ok
}

func decodeRepository(value string) (r repositoryRecord, ok bool) {
	ok = json.Unmarshal([]byte(value), &r) == nil
	r.Repository.Reading = r.Reading
	return r, ok
}

// Repository returns an imported repository, or the asking checkout's as it is on disk.
func (s *Snapshot) Repository(name string) (Repository, bool) {
	if s.work != nil && s.work.Read && s.work.Name == name {
		return s.work.Repository, true
	}
	r, ok := s.repositoryRecord(name)
	return r.Repository, ok
}

// Repositories lists, by name, all that [Snapshot.Repository] knows.
func (s *Snapshot) Repositories() (all []Repository) {
	var names []string
	for name := range s.StatesOf(repositorySubject) {
		names = append(names, name)
	}
	if s.work != nil {
		names = append(names, s.work.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if r, ok := s.Repository(name); ok {
			all = append(all, r)
		}
	}
	return all
}

// RepositoryOf returns the repository that an origin was read from.
func (s *Snapshot) RepositoryOf(origin string) (found Repository, ok bool) {
	from, _ := ingest.Inputs(s.Graph, origin)
	for _, r := range s.Repositories() {
		if from == r.Origin || from == r.Name {
			return r, true
		} else if r.Holds(origin) && len(r.Origin) > len(found.Origin) {
			found, ok = r, true
		}
	}
	return found, ok
}

// OriginsOf lists, in order, the origins that were read from a repository, even those that gave only gaps.
func (s *Snapshot) OriginsOf(r Repository) []string {
	origins := s.Origins()
	for _, gap := range s.Gaps() {
		origins = append(origins, gap.Origin)
	}
	slices.Sort(origins)
	return slices.DeleteFunc(slices.Compact(origins), func(origin string) bool {
		from, _ := ingest.Inputs(s.Graph, origin)
		return from != r.Origin
	})
}

// Holds reports whether an origin is named for the repository, or for a file of it.
func (r Repository) Holds(origin string) bool {
	rest, ok := strings.CutPrefix(origin, r.Origin)
	return ok && (rest == "" || rest[0] == '/' || rest[0] == '\\' || r.Reading.Renamed && rest[0] == ':')
}

// RepositoryUpdate records that a repository was read, or forgets it.
type RepositoryUpdate struct {
	Repository
	Reading Reading `json:"reading"`
	// Index holds all the repository's files if Whole is set, and else those that differ from its stored base.
	Index Segment `json:"index"`
	Whole bool    `json:"whole,omitempty"`
	// Over is the edition of the base that Index was compared with.
	Over   int64 `json:"over,omitempty"`
	Forget bool  `json:"forget,omitempty"`
}

// putRepository stores an update, and returns the state that records it.
func (s *Snapshot) putRepository(j journal, u RepositoryUpdate) (state graph.State, err error) {
	state = graph.State{URN: repositorySubject, Key: u.Name}
	was, _ := s.repositoryRecord(u.Name)
	now := repositoryRecord{Repository: u.Repository, Reading: u.Reading, Base: was.Base}
	recent := u.Index
	if u.Whole || u.Forget {
		if now.Base, err = putSegment(j, baseBlob+u.Name, u.Index); err != nil {
			return state, err
		}
		recent = Segment{}
	}
	if now.Recent, err = putSegment(j, recentBlob+u.Name, recent); err != nil || u.Forget {
		return state, err
	}
	value, err := json.Marshal(now)
	state.Value = string(value)
	return state, err
}

// check refuses an update that was made against files which another import has since replaced.
func (u RepositoryUpdate) check(s *Snapshot) error {
	if was, _ := s.repositoryRecord(u.Name); !u.Whole && !u.Forget && was.Base.Edition != u.Over {
		return ErrReimported
	}
	return nil
}
