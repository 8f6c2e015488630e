package ingest

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/codeowners"
	"github.com/sextant/sextant/ingest/internal/link"
)

// The keys of the states that say what an origin was read from.
const (
	inputsKey = "inputs"
	// watchedKey is set only for an origin that cannot be found from the name
	// of a changed file alone, so that an edit looks at few origins.
	watchedKey = "watched"
)

// inputs is what an origin of a [Tree] was read from.
type inputs struct {
	origin, repository string
	format, main       string
	digest             string   // of the main file, and of the reader's version
	watched            []string // the other files that were read or looked for, and the folders that were listed
	included           []string // the files that it had imported under origins of their own
}

// Inputs returns the repository that [ReadTree] read an origin from, and the
// files and folders that its facts depend on, the main file first.
func Inputs(g *graph.Graph, origin string) (repository string, paths []string) {
	in := inputsOf(g, origin)
	if in.main == "" {
		return "", nil
	}
	return in.repository, append([]string{in.main}, in.watched...)
}

// separator is in no path that can be stored.
const separator = "\x1f"

func inputsOf(g *graph.Graph, origin string) inputs {
	fields := strings.Split(g.OriginState(origin, inputsKey), separator)
	if len(fields) != 4 {
		return inputs{}
	}
	watched, included, _ := strings.Cut(g.OriginState(origin, watchedKey), "\x1e")
	split := func(list string) []string {
		return strings.FieldsFunc(list, func(r rune) bool { return string(r) == separator })
	}
	return inputs{origin, fields[0], fields[1], fields[2], fields[3], split(watched), split(included)}
}

func (in inputs) states(namedAfterMain bool) []graph.State {
	join := func(paths []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(paths))), separator)
	}
	watched := ""
	if !namedAfterMain || len(in.watched) > 0 {
		watched = join(in.watched) + "\x1e" + join(in.included)
	}
	return []graph.State{
		graph.StateFor("", inputsKey, strings.Join([]string{in.repository, in.format, in.main, in.digest}, separator)),
		graph.StateFor("", watchedKey, watched),
	}
}

// dependsOn reports whether any of some sorted paths is an input.
func (in inputs) dependsOn(changed []string) bool {
	hit := func(name string) bool {
		_, found := slices.BinarySearch(changed, name)
		return found || len(filesIn(changed, name)) > 0
	}
	return hit(in.main) || slices.ContainsFunc(in.watched, hit)
}

func newDigest() hash.Hash {
	h := sha256.New()
	h.Write([]byte(version()))
	return h
}

var version = sync.OnceValue(Version)

func sum(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)[:12]) }

// digestOf returns what [inputs] would keep of a file, or something else if it cannot be read.
func (r *run) digestOf(name string) string {
	f, err := r.fsys.Open(name)
	if err != nil {
		return "unreadable"
	}
	defer f.Close()
	h := newDigest()
	if _, err := io.Copy(h, f); err != nil {
		return "unreadable"
	}
	return sum(h)
}

// Owners lists the URNs of those to whom CODEOWNERS gives a file, whether or
// not it defines an entity. The repository is named as in a [graph.Site].
func Owners(g *graph.Graph, repository, path string) (urns []string) {
	for origin, rules := range link.Rules(g, &codeowners.Format) {
		urns = append(urns, codeowners.Of(g, origin, rules, repository, path)...)
	}
	return urns
}
