package locate

import (
	"math"
	"path"
	"slices"

	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/workspace/git"
)

const (
	// Commits is how many of a repository's newest commits are worth reading.
	Commits = 2000
	// halfLife is the number of later commits after which a commit says half as much about where work is going on.
	halfLife = 200
	// messageBytes of a commit's message are read.
	messageBytes = 1500
	// sweeping is the number of files past which a commit says nothing about any one of them.
	sweeping = 200
)

// Repository is what a repository's paths and commits say about its files. It never changes.
type Repository struct {
	inPaths, inMessages rarities
	commits             []commit
	byFile              map[string][]int32 // the commits that touched each
}

type commit struct {
	stems []string // sorted
	files []string
	heat  float64 // how recent it is, shared among its files
}

// rarities count the texts that have each stem.
type rarities struct {
	texts  int
	having map[string]int
}

func (r *rarities) add(stems []string) {
	r.texts++
	for _, stem := range stems {
		r.having[stem]++
	}
}

// of is BM25's inverse document frequency.
func (r rarities) of(stem string) float64 {
	n := float64(r.having[stem])
	return math.Log(1 + (float64(r.texts)-n+0.5)/(n+0.5))
}

// NewRepository digests the paths of a repository's files, and its commits, the newest first.
func NewRepository(paths []string, changes []git.Change) *Repository {
	r := &Repository{inPaths: rarities{having: map[string]int{}}, inMessages: rarities{having: map[string]int{}}, byFile: map[string][]int32{}}
	stemmer, present := stemmer{}, map[string]bool{}
	for _, p := range paths {
		present[p] = true
		r.inPaths.add(stemmer.distinct(withoutExtension(p)))
	}
	for age, c := range changes {
		files := slices.DeleteFunc(slices.Clone(c.Paths), func(p string) bool { return !present[p] })
		if len(files) == 0 || len(c.Paths) > sweeping {
			continue
		}
		stems := stemmer.distinct(keywords.Clip(c.Message, messageBytes))
		r.inMessages.add(stems)
		for _, file := range files {
			r.byFile[file] = append(r.byFile[file], int32(len(r.commits)))
		}
		r.commits = append(r.commits, commit{stems, files, math.Exp2(-float64(age)/halfLife) / math.Sqrt(float64(len(c.Paths)))})
	}
	return r
}

func withoutExtension(file string) string { return file[:len(file)-len(path.Ext(file))] }

// stemmer remembers stems, since a repository says the same words over and over.
type stemmer map[string]string

func (s stemmer) all(text string) (stems []string) {
	for w := range keywords.Split(text) {
		stem, known := s[w.Text]
		if !known && !keywords.Stop(w.Text) {
			stem = keywords.Stem(w.Text)
		}
		if s[w.Text] = stem; stem != "" {
			stems = append(stems, stem)
		}
	}
	return stems
}

func (s stemmer) distinct(text string) []string {
	stems := s.all(text)
	slices.Sort(stems)
	return slices.Compact(stems)
}

// heat says how often and how lately a file has changed.
func (r *Repository) heat(file string) (sum float64) {
	for _, i := range r.byFile[file] {
		sum += r.commits[i].heat
	}
	return math.Log1p(2 * sum)
}

// likeness says how like a task the messages of a file's commits are. Only its order among files means anything.
func (r *Repository) likeness(file string, task []string) (sum float64) {
	for _, i := range r.byFile[file] {
		c, shared := r.commits[i], 0.0
		for _, stem := range task {
			if _, has := slices.BinarySearch(c.stems, stem); has {
				shared += r.inMessages.of(stem)
			}
		}
		sum += math.Pow(shared/math.Sqrt(float64(len(c.stems)+8)), 3) / math.Sqrt(float64(len(c.files)))
	}
	return math.Sqrt(sum)
}

// companions gives, for each file that has changed with one, about the share of that one's commits in which it did.
func (r *Repository) companions(file string) map[string]float64 {
	shares := map[string]float64{}
	for _, i := range r.byFile[file] {
		for _, other := range r.commits[i].files {
			if other != file {
				shares[other] += 1 / math.Sqrt(float64(len(r.commits[i].files))) / float64(len(r.byFile[file])+1)
			}
		}
	}
	return shares
}
