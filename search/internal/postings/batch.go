package postings

import (
	"strings"

	index "github.com/blevesearch/bleve_index_api"
)

// MaxValue is the greatest number that a posting can carry.
const MaxValue = 1<<14 - 1

// Term stands for a term within one batch.
type Term int32

// Batch gathers changes for [Store.Write] or [Store.WritePart], which empty it. A document is
// written by giving terms a [Batch.Value], ending each field with
// [Batch.EndField], and then calling [Batch.Put]. The zero value is ready to use.
type Batch struct {
	changes *index.Batch
	deleted int
	numbers map[string]Term
	latest  []int32 // by Term: one more than the place of its last entry
	fields  []field // of the document being written
	start   int     // of the field being written, in entries
	*content
}

// content is the terms of all a batch's documents, in few pieces and nearly without pointers.
type content struct {
	texts   []string // by Term
	entries []entry
	lent    map[loan]index.TokenFrequencies
}

type entry struct {
	term  Term
	value uint16
}

// Term returns what stands for a term until the batch is written.
func (b *Batch) Term(text string) Term {
	t, ok := b.open().numbers[text]
	if !ok {
		t, text = Term(len(b.texts)), strings.Clone(text)
		b.numbers[text], b.texts, b.latest = t, append(b.texts, text), append(b.latest, 0)
	}
	return t
}

// Value adds a term to the field being written, unless it is there, and returns
// the number that its posting carries. Make that positive before the next call.
func (b *Batch) Value(t Term) *uint16 {
	if int(b.latest[t]) <= b.start {
		b.entries = append(b.entries, entry{term: t})
		b.latest[t] = int32(len(b.entries))
	}
	return &b.entries[b.latest[t]-1].value
}

// EndField names the field that has the terms given since the last one.
func (b *Batch) EndField(name string) {
	b.fields = append(b.fields, field{name: name, options: index.IndexField, content: b.open().content, from: b.start, to: len(b.entries)})
	b.start = len(b.entries)
}

// Put adds or replaces the document with this key, which has the fields ended
// since the last one. Its note is stored, not searched.
func (b *Batch) Put(key string, note []byte) {
	c := b.open().content
	fields := append(make([]field, 0, 2+len(b.fields)),
		field{name: keyField, options: index.IndexField | index.StoreField, value: []byte(key), key: key, content: c},
		field{name: noteField, options: index.StoreField, value: note})
	b.changes.Update(&document{append(fields, b.fields...)})
	b.fields = b.fields[:0]
}

// Delete removes the document with this key, if there is one.
func (b *Batch) Delete(key string) {
	b.open().changes.Delete(key)
	b.deleted++
}

// Full reports whether the batch takes as much memory as one should, or would
// make a segment too large for the engine to spend time on merging.
func (b *Batch) Full() bool {
	return len(b.open().entries)+b.deleted >= 800_000 || len(b.changes.IndexOps) > maxSegment/2
}

func (b *Batch) open() *Batch {
	if b.changes == nil {
		b.changes, b.numbers, b.content = index.NewBatch(), map[string]Term{}, &content{lent: map[loan]index.TokenFrequencies{}}
	}
	return b
}

func (b *Batch) take() *index.Batch {
	changes := b.open().changes
	*b = Batch{}
	return changes
}
