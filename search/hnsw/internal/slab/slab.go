// Package slab stores rows of equal width in fixed-size pages. A table grows
// without copying, wastes less than a page, and gives the garbage collector
// one pointer for every page rather than for every row.
package slab

const (
	pageBits = 8
	pageRows = 1 << pageBits
)

// Table is a growing array of rows. A row never moves.
type Table[T any] struct {
	pages [][]T
	width int
}

// New returns an empty table whose rows hold width values.
func New[T any](width int) Table[T] { return Table[T]{width: width} }

// Cap returns the number of rows that exist.
func (t *Table[T]) Cap() int { return len(t.pages) * pageRows }

// Reach adds zeroed rows until row i exists.
func (t *Table[T]) Reach(i uint32) {
	for t.Cap() <= int(i) {
		t.pages = append(t.pages, make([]T, pageRows*t.width))
	}
}

// Row returns row i, which the caller may change.
func (t *Table[T]) Row(i uint32) []T {
	at := int(i%pageRows) * t.width
	return t.pages[i>>pageBits][at : at+t.width]
}

// At returns the value in row i of a table of width 1.
func (t *Table[T]) At(i uint32) *T { return &t.pages[i>>pageBits][i%pageRows] }

// From returns the values in row i and the rest of its page, for a quick pass
// over a table of width 1.
func (t *Table[T]) From(i uint32) []T { return t.pages[i>>pageBits][i%pageRows:] }
