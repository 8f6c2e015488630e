package postings

import (
	"math/bits"
	"sync"

	index "github.com/blevesearch/bleve_index_api"
)

const (
	keyField  = "_id" // the engine's name
	noteField = "note"
)

// document is what the engine indexes. Its first field is its key.
type document struct{ fields []field }

func (d *document) ID() string { return d.fields[0].key }

func (d *document) VisitFields(visit index.FieldVisitor) {
	for i := range d.fields {
		visit(&d.fields[i])
	}
}

func (*document) VisitComposite(index.CompositeFieldVisitor) {}
func (*document) HasComposite() bool                         { return false }
func (*document) AddIDField()                                {}
func (*document) Indexed() bool                              { return true }

// The engine only counts these.
func (*document) Size() int                 { return 0 }
func (*document) NumPlainTextBytes() uint64 { return 0 }
func (*document) StoredFieldsBytes() uint64 { return 0 }

// field is one whose terms are already known: a key, or a run of its batch's entries.
type field struct {
	name    string
	options index.FieldIndexingOptions
	value   []byte
	key     string

	*content // nil if it has no terms
	from, to int
}

func (f *field) Name() string                        { return f.name }
func (f *field) Options() index.FieldIndexingOptions { return f.options }
func (f *field) Value() []byte                       { return f.value }
func (*field) ArrayPositions() []uint64              { return nil }
func (*field) EncodedFieldType() byte                { return 't' }
func (*field) Analyze()                              {}
func (*field) AnalyzedLength() int                   { return 1 }
func (*field) NumPlainTextBytes() uint64             { return 0 }

// loan picks a map to lend. Clearing and reading one cost what its largest use did, so sizes are kept apart.
type loan struct {
	field     string
	magnitude int
}

// AnalyzedTokenFrequencies lends the engine a map, which the next document's
// field of this name fills again. The engine builds a segment in one goroutine,
// a document at a time, and a map for each would be most of a batch's cost.
func (f *field) AnalyzedTokenFrequencies() index.TokenFrequencies {
	if f.content == nil {
		return nil
	}
	which, shared := loan{f.name, bits.Len(uint(f.to - f.from))}, frequencies()
	terms := f.lent[which]
	if terms == nil {
		terms = index.TokenFrequencies{}
		f.lent[which] = terms
	}
	if clear(terms); f.name == keyField {
		terms[f.key] = &shared[1]
	}
	for _, e := range f.entries[f.from:f.to] {
		terms[f.texts[e.term]] = &shared[e.value]
	}
	return terms
}

// frequencies is shared by all postings, since the engine only reads them.
var frequencies = sync.OnceValue(func() []index.TokenFreq {
	all := make([]index.TokenFreq, MaxValue+1)
	for n := range all {
		all[n].SetFrequency(n)
	}
	return all
})
