// Package locate ranks definitions by how likely a task is to concern them. To what
// a search found it adds their names and paths, the identifiers in their files, and
// what git knows: earlier commits' messages, how lately a file changed, and with what.
package locate

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// The weights of the signals, in units of log odds. They were fitted to real commits of several
// dbt repositories, leaving out one repository at a time; docs/benchmarks.md has the method.
const (
	keywordWeight     = 1.7
	keywordRankWeight = 0.4
	hybridRankWeight  = 0.8
	namedWeight       = 1.0
	nameShareWeight   = 2.0
	phraseWeight      = 1.1
	pathWeight        = 2.45
	identifierWeight  = 1.6
	columnWeight      = 1.35
	likenessWeight    = 1.05
	heatWeight        = 0.65
	companionWeight   = 1.6
)

// leaders is how many of the best definitions lift those that change with them.
const leaders = 5

// Definition is an entity that a file defines.
type Definition struct {
	Name, Path string
	Repository *Repository
	Columns    []string
	// Keywords is its score in a keyword search, as a share of the best one's.
	Keywords float64
	// KeywordRank and HybridRank are its places in two searches, from 1, or 0 if a search did not find it.
	KeywordRank, HybridRank int
	// Named is set if the task has its name, written as code.
	Named bool
	// Identifiers has, for each of the task's identifiers that is in its file, the number of files that have it.
	Identifiers []int
	// Prior is added to its score.
	Prior float64
}

// Scores gives each definition the log odds, up to a constant, that a task concerns it.
func Scores(task string, definitions []Definition) []float64 {
	stemmer := stemmer{}
	asked, phrase := stemmer.distinct(task), " "+strings.Join(stemmer.all(task), " ")+" "
	has := func(stem string) bool { _, ok := slices.BinarySearch(asked, stem); return ok }
	inPhrase := func(stems []string) bool { return strings.Contains(phrase, " "+strings.Join(stems, " ")+" ") }

	n := len(definitions)
	scores, paths, likeness := make([]float64, n), make([]float64, n), make([]float64, n)
	columns, holders := make([][]string, n), map[string]int{}
	for i, d := range definitions {
		name := stemmer.all(d.Name)
		var whole, matched, pairs float64
		for j, stem := range name {
			if whole += d.Repository.inPaths.of(stem); has(stem) {
				matched += d.Repository.inPaths.of(stem)
			}
			if j > 0 && inPhrase(name[j-1:j+1]) {
				pairs++
			}
		}
		for _, stem := range stemmer.distinct(withoutExtension(d.Path) + " " + d.Name) {
			if has(stem) {
				paths[i] += d.Repository.inPaths.of(stem)
			}
		}
		for _, column := range d.Columns {
			if stems := stemmer.all(column); len(stems) > 1 && inPhrase(stems) {
				columns[i] = append(columns[i], column)
				holders[column]++
			}
		}
		share := matched / max(whole, math.SmallestNonzeroFloat64)
		likeness[i] = d.Repository.likeness(d.Path, asked)
		scores[i] = d.Prior + keywordWeight*d.Keywords*d.Keywords*d.Keywords + keywordRankWeight*ofRank(d.KeywordRank) + hybridRankWeight*ofRank(d.HybridRank) +
			nameShareWeight*share*share + phraseWeight*min(pairs, 3)/3 + identifierWeight*scarcity(d.Identifiers) + heatWeight*d.Repository.heat(d.Path)
		if d.Named {
			scores[i] += namedWeight
		}
	}
	for i := range definitions {
		var counts []int
		for _, column := range columns[i] {
			counts = append(counts, holders[column])
		}
		scores[i] += columnWeight * scarcity(counts)
	}
	addShares(scores, paths, pathWeight)
	addShares(scores, likeness, likenessWeight)
	addCompanions(scores, definitions)
	return scores
}

func ofRank(rank int) float64 {
	if rank == 0 {
		return 0
	}
	return 1 / math.Sqrt(float64(rank))
}

// scarcity values having some things, given how many others have each.
func scarcity(holders []int) (sum float64) {
	for _, n := range holders {
		sum += 1 / math.Sqrt(float64(n))
	}
	return min(sum, 2)
}

// addShares adds each value as a share of the greatest.
func addShares(scores, values []float64, weight float64) {
	if len(values) == 0 {
		return
	}
	if best := slices.Max(values); best > 0 {
		for i, v := range values {
			scores[i] += weight * v / best
		}
	}
}

// addCompanions lifts the definitions whose files change with those of the likeliest.
func addCompanions(scores []float64, definitions []Definition) {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	order = order[:min(leaders, len(order))]
	lifts, total := make([]float64, len(scores)), 0.0
	for _, leader := range order {
		odds := math.Exp(scores[leader] - scores[order[0]])
		total += odds
		companions := definitions[leader].Repository.companions(definitions[leader].Path)
		for i, d := range definitions {
			if d.Repository == definitions[leader].Repository {
				lifts[i] += odds * companions[d.Path]
			}
		}
	}
	for i, lift := range lifts {
		scores[i] += companionWeight * math.Sqrt(lift/total)
	}
}
