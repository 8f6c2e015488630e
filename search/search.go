// Package search finds entities, tools and passages of documents by what an
// engineer or an agent would type: a name, part of one, a misspelling, or a
// question in plain words.
//
// An [Index] follows the versions of a graph. Keywords are searchable when
// [Index.Sync] returns, and vectors follow in the background. A search fuses
// the two scores, and returns nothing when neither is good evidence of a match.
//
// Other programs may keep an index of their own graph. Scores, the order of hits
// and the files of an index may change between releases; old files are rebuilt.
package search

import (
	"context"
	"log/slog"

	"github.com/sextant/sextant/search/hnsw"
)

// defaultMinConfidence is the confidence that a hit needs unless told otherwise.
const defaultMinConfidence = 0.3

// Embedder turns text into vectors.
type Embedder interface {
	// ID names the model. Vectors of different IDs are never compared.
	ID() string
	// Prepare makes the embedder ready, which may take a download.
	Prepare(ctx context.Context) error
	// Ready reports whether Query is worth calling now.
	Ready() bool
	Query(ctx context.Context, text string) ([]float32, error)
	// Documents may give an empty vector for a text that it will never take.
	Documents(ctx context.Context, texts []string) ([][]float32, error)
}

// VectorStore keeps vectors by model and hash of text, so that no text is embedded twice.
type VectorStore interface {
	// Vectors returns those of the hashes that it has.
	Vectors(ctx context.Context, model string, hashes []uint64) (map[uint64][]float32, error)
	PutVectors(ctx context.Context, model string, vectors map[uint64][]float32) error
}

// Options configure an [Index]. The zero value searches by keyword alone.
type Options struct {
	Embedder Embedder    // nil turns vectors off
	Vectors  VectorStore // may be nil
	HNSW     hnsw.Options
	// Fusion is "score", the default, or "rrf" for reciprocal rank fusion.
	Fusion string
	// MinConfidence is the confidence that a hit needs. The default is 0.3.
	MinConfidence *float64
	// NoHybrid makes a hybrid search use vectors alone, when there are any.
	NoHybrid bool
	// NoExactNameBoost ranks an exact name like any other match.
	NoExactNameBoost bool
	// ExactMatchConfidence is the confidence reported for an exact name; 0 means 1.
	ExactMatchConfidence float64
	Log                  *slog.Logger
}

// Query is what to search for.
type Query struct {
	Text string `json:"text"`
	// Mode is "keyword", "semantic" or "hybrid", the default.
	Mode string `json:"mode,omitempty"`
	// Types keeps entities of these types. Columns and tests are shown under
	// their table unless it names them.
	Types []string `json:"types,omitempty"`
	// Source keeps entities that any origin asserts with this source, in any letter case.
	Source string `json:"source,omitempty"`
	// Prefixes, if there are any, keep entities whose URN starts with one of them.
	Prefixes []string `json:"prefixes,omitempty"`
	// Size is the most hits to return, after skipping Offset; 0 means 10.
	Size   int `json:"size,omitempty"`
	Offset int `json:"offset,omitempty"`
	// Spread lets relevance travel along edges, so that a table that is needed
	// only for a join is found too.
	Spread bool `json:"spread,omitempty"`
	// MinConfidence replaces the index's threshold.
	MinConfidence *float64 `json:"min_confidence,omitempty"`
}

// Results are a page of the matches of a query.
type Results struct {
	// Total counts the matches on all pages, and Types counts them by type.
	Total int            `json:"total"`
	Types map[string]int `json:"types,omitempty"`
	Hits  []Hit          `json:"hits"`
	// Degraded says, in a sentence, why the search was less than was asked for.
	Degraded string `json:"degraded,omitempty"`
	// Corrected is the query as it was respelled, if it was.
	Corrected string `json:"corrected,omitempty"`
}

// Hit is an entity that matched.
type Hit struct {
	URN string `json:"urn"`
	// Score orders the hits of one query.
	Score float64 `json:"score"`
	// Confidence, from 0 to 1, is the evidence that this is what was asked
	// for. Unlike Score, it can be compared between queries.
	Confidence float64 `json:"confidence"`
	// Exact is set if the query is the entity's name, URN or alias.
	Exact bool `json:"exact,omitempty"`
	// Columns names the entity's columns that matched best.
	Columns []string `json:"columns,omitempty"`
	// Document is the title of the entity's document that matched.
	Document string `json:"document,omitempty"`
	// Via is the URN of the neighbour that brought the entity, under Spread.
	Via string `json:"via,omitempty"`
}

// Passage is a part of a document.
type Passage struct {
	URN     string `json:"urn"`
	Title   string `json:"title"`
	Heading string `json:"heading,omitempty"`
	// Text is as it was written, without its heading's line.
	Text string `json:"text"`
	// Document is its document's index among the entity's documents, and Order
	// its own position in that document.
	Document int `json:"document"`
	Order    int `json:"order"`
	// Score runs from 0, for unrelated to the text, to 1.
	Score float64 `json:"score"`
}
