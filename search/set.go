package search

import (
	"iter"
	"math/bits"
)

// set holds some of the numbers of a segment, a bit each.
type set []uint64

func newSet(size int) set { return make(set, (size+63)/64) }

func (s set) add(n uint32)      { s[n/64] |= 1 << (n % 64) }
func (s set) remove(n uint32)   { s[n/64] &^= 1 << (n % 64) }
func (s set) has(n uint32) bool { return s[n/64]>>(n%64)&1 != 0 }

// common counts the numbers that are in both sets.
func (s set) common(other set) (n int) {
	for i, word := range s {
		n += bits.OnesCount64(word & other[i])
	}
	return n
}

// blocks is a set without its empty words, so that a small one is quick to divide.
type blocks []block

type block struct {
	at   uint32
	bits uint64
}

// with appends a number that is above all the others.
func (b blocks) with(n uint32) blocks {
	if len(b) == 0 || b[len(b)-1].at != n/64 {
		b = append(b, block{at: n / 64})
	}
	b[len(b)-1].bits |= 1 << (n % 64)
	return b
}

// common counts the numbers that are in s too.
func (b blocks) common(s set) (n int) {
	for _, one := range b {
		n += bits.OnesCount64(one.bits & s[one.at])
	}
	return n
}

// appendBlocks appends the words of s that are not empty.
func (s set) appendBlocks(b blocks) blocks {
	for at, word := range s {
		if word != 0 {
			b = append(b, block{uint32(at), word})
		}
	}
	return b
}

// filter writes to room the numbers that are in s or, with flip all ones, are not.
// Which words come out empty is past predicting, so the loop has no branch.
func (b blocks) filter(room blocks, s set, flip uint64) blocks {
	room, n := room[:len(b)], uint64(0)
	for _, one := range b {
		one.bits &= s[one.at] ^ flip
		room[n] = one
		n += (one.bits | -one.bits) >> 63
	}
	return room[:n]
}

func (b blocks) within(room blocks, s set) blocks  { return b.filter(room, s, 0) }
func (b blocks) outside(room blocks, s set) blocks { return b.filter(room, s, ^uint64(0)) }

func (b blocks) all() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for _, one := range b {
			for word := one.bits; word != 0; word &= word - 1 {
				if !yield(one.at*64 + uint32(bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
