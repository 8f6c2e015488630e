// Package intern numbers strings. A map would do the same, but reading back a
// large graph is mostly waiting for memory, and a [Table] can wait for many
// strings at once. It also grows without reading them again, and gives the
// collector little to follow.
package intern

import (
	"hash/maphash"
	"math/bits"
	"runtime"
	"slices"
	"sync"
)

// group is how many strings are looked for together, under one lock.
const group = 128

// Table numbers strings from 1, in the order in which they are added. It is safe for concurrent use.
type Table struct {
	seed maphash.Seed

	mu      sync.RWMutex
	entries []entry // open addressing, at most half full
	texts   []string
}

type entry struct {
	hash   uint32
	number int32 // 0 if the entry is free
}

// New returns an empty table.
func New() *Table {
	return &Table{seed: maphash.MakeSeed(), entries: make([]entry, 2*group), texts: []string{""}}
}

// Find returns a string's number, or 0.
func (t *Table) Find(text string) int32 {
	hash := t.hash(text)
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.entry(hash, text).number
}

// Add returns a string's number, and gives it one if it has none.
func (t *Table) Add(text string) int32 {
	hash := t.hash(text)
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.add(hash, text, nil)
}

// AddAll is [Table.Add] for n strings. If keep is not nil, the table holds what it makes of a new one.
func (t *Table) AddAll(n int, text func(int) string, keep func(string) string) []int32 {
	numbers := make([]int32, n)
	var hashes [group]uint32
	for start := 0; start < n; start += group {
		some := hashes[:min(group, n-start)]
		for i := range some {
			some[i] = t.hash(text(start + i))
		}
		t.mu.Lock()
		t.fetch(some, numbers[start:])
		for i, hash := range some {
			numbers[start+i] = t.add(hash, text(start+i), keep)
		}
		t.mu.Unlock()
	}
	return numbers
}

// fetch brings what the hashes lead to into the cache, in loops so short that
// the processor overlaps their reads.
func (t *Table) fetch(hashes []uint32, scratch []int32) {
	for i, hash := range hashes {
		scratch[i] = t.entries[t.home(hash)].number
	}
	var sum byte
	for _, number := range scratch[:len(hashes)] {
		if text := t.texts[number]; text != "" {
			sum += text[0] + text[len(text)-1]
		}
	}
	runtime.KeepAlive(sum)
}

func (t *Table) hash(text string) uint32 { return uint32(maphash.String(t.seed, text)) }

// home keeps the order of the hashes, so that growing writes memory in sequence.
func (t *Table) home(hash uint32) int {
	at, _ := bits.Mul32(hash, uint32(len(t.entries)))
	return int(at)
}

// entry returns the entry that has a string, or the free one where it belongs.
func (t *Table) entry(hash uint32, text string) *entry {
	for at := t.home(hash); ; at = (at + 1) & (len(t.entries) - 1) {
		if e := &t.entries[at]; e.number == 0 || e.hash == hash && t.texts[e.number] == text {
			return e
		}
	}
}

func (t *Table) add(hash uint32, text string, keep func(string) string) int32 {
	e := t.entry(hash, text)
	if e.number != 0 {
		return e.number
	}
	if keep != nil {
		text = keep(text)
	}
	number := int32(len(t.texts))
	*e, t.texts = entry{hash, number}, append(t.texts, text)
	if 2*len(t.texts) > len(t.entries) {
		t.grow()
	}
	return number
}

func (t *Table) grow() {
	old := t.entries
	t.entries, t.texts = make([]entry, 2*len(old)), slices.Grow(t.texts, len(t.texts))
	for _, e := range old {
		if e.number == 0 {
			continue
		}
		at := t.home(e.hash)
		for t.entries[at].number != 0 {
			at = (at + 1) & (len(t.entries) - 1)
		}
		t.entries[at] = e
	}
}

// Text returns the string that has a number.
func (t *Table) Text(number int32) string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.texts[number]
}
