package postings

import (
	"github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"
)

const noteField = "note"

// Terms gives each term of a field a positive number, which its posting carries.
type Terms map[string]int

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
		frequencies := make(index.TokenFrequencies, len(terms))
		values := make([]index.TokenFreq, 0, len(terms))
		for term, n := range terms {
			values = append(values, index.TokenFreq{})
			value := &values[len(values)-1]
			value.SetFrequency(n)
			frequencies[term] = value
		}
		doc.AddField(analysed{document.NewTextFieldWithIndexingOptions(name, nil, nil, index.IndexField), frequencies})
		b.terms += len(terms)
	}
	b.open().Update(doc)
}

// Delete removes the document with this key, if there is one.
func (b *Batch) Delete(key string) {
	b.open().Delete(key)
	b.terms++
}

// Full reports whether the batch takes as much memory as one should.
func (b *Batch) Full() bool { return b.terms >= 100_000 }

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
	frequencies index.TokenFrequencies
}

func (analysed) Analyze()                                           {}
func (analysed) AnalyzedLength() int                                { return 1 }
func (a analysed) AnalyzedTokenFrequencies() index.TokenFrequencies { return a.frequencies }
