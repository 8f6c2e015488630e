package postings

import (
	"sync"

	"github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"
)

const noteField = "note"

// MaxValue is the greatest number that a posting can carry.
const MaxValue = 1<<12 - 1

// Terms gives each term of a field a positive number, which its posting carries.
type Terms index.TokenFrequencies

// values is shared by all postings, since the engine only reads them.
var values = sync.OnceValue(func() []index.TokenFreq {
	all := make([]index.TokenFreq, MaxValue+1)
	for n := range all {
		all[n].SetFrequency(n)
	}
	return all
})

// Get returns a term's number, or 0.
func (t Terms) Get(term string) int {
	if value := t[term]; value != nil {
		return value.Frequency()
	}
	return 0
}

// Set gives a term a number, and returns t.
func (t Terms) Set(term string, n int) Terms {
	t[term] = &values()[n]
	return t
}

// Batch gathers changes for [Store.Write], which empties it. The zero value is ready to use.
type Batch struct {
	changes *index.Batch
	terms   int
}

// Put adds or replaces the document with this key. Its note is stored, not searched.
func (b *Batch) Put(key string, note []byte, fields map[string]Terms) {
	doc := document.NewDocument(key)
	doc.AddField(document.NewTextFieldWithIndexingOptions(noteField, nil, note, index.StoreField))
	for name, terms := range fields {
		doc.AddField(analysed{document.NewTextFieldWithIndexingOptions(name, nil, nil, index.IndexField), terms})
		b.terms += len(terms)
	}
	b.open().Update(doc)
}

// Delete removes the document with this key, if there is one.
func (b *Batch) Delete(key string) {
	b.open().Delete(key)
	b.terms++
}

// Full reports whether the batch takes as much memory as one should, or would
// make a segment too large for the engine to spend time on merging.
func (b *Batch) Full() bool { return b.terms >= 800_000 || len(b.open().IndexOps) > maxSegment/2 }

func (b *Batch) open() *index.Batch {
	if b.changes == nil {
		b.changes = index.NewBatch()
	}
	return b.changes
}

func (b *Batch) take() *index.Batch {
	changes := b.open()
	*b = Batch{}
	return changes
}

// analysed is a field whose terms are already known.
type analysed struct {
	*document.TextField
	terms Terms
}

func (analysed) Analyze()            {}
func (analysed) AnalyzedLength() int { return 1 }
func (a analysed) AnalyzedTokenFrequencies() index.TokenFrequencies {
	return index.TokenFrequencies(a.terms)
}
