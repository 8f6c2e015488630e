package slab

import (
	"slices"
	"testing"
)

func TestRowsAreSeparateAndStayPut(t *testing.T) {
	const rows = 3*pageRows + 1
	table := New[uint32](3)
	table.Reach(0)
	first := &table.Row(0)[0]
	for i := range uint32(rows) {
		table.Reach(i)
		copy(table.Row(i), []uint32{i, i + 1, i + 2, i + 3})
	}
	for i := range uint32(rows) {
		if got := table.Row(i); !slices.Equal(got, []uint32{i, i + 1, i + 2}) {
			t.Fatalf("row %d = %v", i, got)
		}
	}
	if first != &table.Row(0)[0] {
		t.Error("growing moved the first row")
	}
	if table.Cap() != 4*pageRows {
		t.Errorf("Cap = %d for %d rows, want %d", table.Cap(), rows, 4*pageRows)
	}
}

func TestFromCoversEachRowOnce(t *testing.T) {
	table := New[int](1)
	table.Reach(pageRows)
	*table.At(5), *table.At(pageRows) = 1, 2
	if rest := table.From(5); len(rest) != pageRows-5 || rest[0] != 1 || table.From(pageRows)[0] != 2 {
		t.Errorf("From(5) has %d rows starting with %d, and the next page starts with %d", len(rest), rest[0], table.From(pageRows)[0])
	}
}
