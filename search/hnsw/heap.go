package hnsw

import "cmp"

// scored is a node and its similarity to something.
type scored struct {
	sim  float32
	slot uint32
}

func bestFirst(a, b scored) int {
	switch {
	case a.sim > b.sim:
		return -1
	case a.sim < b.sim:
		return 1
	}
	return cmp.Compare(a.slot, b.slot)
}

// heap keeps its least similar node at index 0. It is on the path of every
// step of a walk, where container/heap would allocate.
type heap []scored

func (h *heap) push(c scored) {
	s := append(*h, c)
	i := len(s) - 1
	for parent := (i - 1) / 2; i > 0 && c.sim < s[parent].sim; parent = (i - 1) / 2 {
		s[i], i = s[parent], parent
	}
	s[i], *h = c, s
}

func (h *heap) pop() scored {
	s := *h
	least, end := s[0], len(s)-1
	c, i := s[end], 0
	for child := 1; child < end; child = 2*i + 1 {
		if child+1 < end && s[child+1].sim < s[child].sim {
			child++
		}
		if c.sim <= s[child].sim {
			break
		}
		s[i], i = s[child], child
	}
	s[i], *h = c, s[:end]
	return least
}
