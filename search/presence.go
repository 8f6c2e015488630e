package search

import (
	"cmp"
	"math/bits"
	"slices"
)

// occurrence is a word in one entity.
type occurrence struct {
	number uint32  // the entity's, in its segment
	gain   float32 // its share of the word's weight under BM25F
	zones  uint16  // where it is, as in a posting
	term   uint16  // which of the word's terms there counts for most
}

func (o occurrence) inName() bool { return o.zones&maxCount != 0 }

// presence is where a word is in one segment, deleted entities included. It is nil if that is nowhere.
type presence struct {
	list    []occurrence
	holders set
	before  []uint32 // for each word of holders, how many come before it
	// The holders are divided in two ways, the best group first: coarsely, which is
	// enough to count them, and finely, which bounds their scores.
	coarse, fine []group
}

// group is entities in which a word is worth the same, and gains at most so much.
type group struct {
	members     set
	worth, gain float32
	inName      bool
	kind        int
}

func newPresence(list []occurrence, worths []float32, size int) *presence {
	if len(list) == 0 {
		return nil
	}
	p := &presence{list: list, holders: newSet(size)}
	for _, o := range list {
		worth, kind := worths[o.term], 0
		if o.inName() {
			kind = 2
		} else if 2*o.gain > worth {
			kind = 1
		}
		p.holders.add(o.number)
		p.coarse, p.fine = join(p.coarse, o, worth, 0, size), join(p.fine, o, worth, kind, size)
	}
	slices.SortFunc(p.fine, func(a, b group) int { return cmp.Compare(b.gain, a.gain) })
	p.before = make([]uint32, len(p.holders))
	for i := 1; i < len(p.before); i++ {
		p.before[i] = p.before[i-1] + uint32(bits.OnesCount64(p.holders[i-1]))
	}
	return p
}

func join(groups []group, o occurrence, worth float32, kind, size int) []group {
	i := 0
	for i < len(groups) && (groups[i].worth != worth || groups[i].kind != kind) {
		i++
	}
	if i == len(groups) {
		groups = append(groups, group{members: newSet(size), worth: worth, kind: kind})
	}
	g := &groups[i]
	g.members.add(o.number)
	g.gain, g.inName = max(g.gain, o.gain), g.inName || o.inName()
	return groups
}

// in returns the word's occurrence in an entity, or nil.
func (p *presence) in(number uint32) *occurrence {
	if p == nil || !p.holders.has(number) {
		return nil
	}
	return &p.list[p.before[number/64]+uint32(bits.OnesCount64(p.holders[number/64]&(1<<(number%64)-1)))]
}

func (p *presence) bytes() int {
	return 12*cap(p.list) + 8*len(p.holders)*(2+len(p.coarse)+len(p.fine))
}
