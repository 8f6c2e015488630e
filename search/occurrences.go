package search

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/internal/postings"
)

const (
	// commonTerm is the number of occurrences from which decoding them again is worth avoiding.
	commonTerm = 256
	// maxRemembered bounds the occurrences kept, at 12 bytes each.
	maxRemembered = 1 << 20
)

// occurrence is a term in one entity.
type occurrence struct {
	id        graph.ID
	frequency float32 // summed over zones, each weighted and scaled by its length
	zones     uint16  // as in a posting
}

// scaling is how counts in zones become one frequency.
type scaling struct {
	weight, slope [zones]float32
	flat          float32
}

type termKey struct {
	field int
	term  string
	scaling
}

// commonTerms remembers the occurrences of the words that a catalogue uses
// everywhere, which are most of the work of a search. It serves one snapshot.
type commonTerms struct {
	mu    sync.Mutex
	lists map[termKey][]occurrence
	size  int
}

func (c *commonTerms) get(key termKey) []occurrence {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lists[key]
}

func (c *commonTerms) put(key termKey, list []occurrence) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += len(list); c.lists == nil || c.size > maxRemembered {
		c.lists, c.size = map[termKey][]occurrence{}, len(list)
	}
	c.lists[key] = list
}

// occurrences returns where a term is. The result is good until the next call.
func (r *ranking) occurrences(f *postings.Field, key termKey) []occurrence {
	if list := r.common.get(key); list != nil {
		return list
	}
	list := r.scratch[:0]
	var lengths [][zones]uint16
	f.Postings(key.term, func(segment int, some []postings.Posting) {
		// Fetching first, in a loop that does nothing else, lets the reads from memory overlap.
		ids := r.entities[segment]
		lengths = lengths[:0]
		for _, p := range some {
			lengths = append(lengths, r.briefs[ids[p.Number]].lengths)
		}
		for i, p := range some {
			o := occurrence{id: ids[p.Number], zones: uint16(p.Value)}
			for rest := p.Value; rest != 0; {
				zone := uint(bits.TrailingZeros32(rest)) / countBits
				count := rest >> (zone * countBits) & maxCount
				rest &^= maxCount << (zone * countBits)
				o.frequency += key.weight[zone] * float32(count) / (key.flat + key.slope[zone]*float32(lengths[i][zone]))
			}
			list = append(list, o)
		}
	})
	if r.scratch = list; len(list) >= commonTerm && len(list) <= maxRemembered && f.Err == nil {
		r.common.put(key, slices.Clone(list))
	}
	return list
}
