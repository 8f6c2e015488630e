package search

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// commonWord is the number of occurrences from which decoding them again is worth avoiding.
	commonWord = 256
	// The bytes kept are bounded by these two together.
	leastRemembered     = 12 << 20
	rememberedPerEntity = 160
)

// scaling is how counts in zones become a gain.
type scaling struct {
	weight, slope    [zones]float32
	flat, saturation float32
}

func newScaling(w *weights, c census) scaling {
	s := scaling{flat: float32(1 - w.length), saturation: float32(w.saturation)}
	for zone := range zones {
		s.weight[zone] = float32(w.zone[zone])
		// The mean length is rounded to within half a percent, so that most writes leave it, and all gains, alone.
		fraction, exponent := math.Frexp(float64(c.having[zone]) / float64(max(c.words[zone], 1)))
		s.slope[zone] = float32(w.length * math.Ldexp(math.Round(fraction*256)/256, exponent))
	}
	return s
}

// frequency sums a posting's counts over the zones, each weighted and scaled by its length.
func (s *scaling) frequency(counts uint32, lengths *[zones]uint16) (f float32) {
	for counts != 0 {
		zone := uint(bits.TrailingZeros32(counts)) / countBits
		count := counts >> (zone * countBits) & maxCount
		counts &^= maxCount << (zone * countBits)
		f += s.weight[zone] * float32(count) / (s.flat + s.slope[zone]*float32(lengths[zone]))
	}
	return f
}

// locate finds a word in each segment. Deleted entities are among those found.
func (r *ranking) locate(q *word, scale scaling) error {
	terms := slices.Sorted(maps.Keys(q.terms)) // in order, so that sums round alike
	for _, term := range terms {
		q.worths = append(q.worths, float32(q.terms[term]))
	}
	key := wordKey{fmt.Sprint(terms, q.worths), r.wantsParts, scale}
	known := r.common.get(key)
	q.present = make([]*presence, len(r.segments))
	var unread []int
	for i, s := range r.segments {
		var ok bool
		if q.present[i], ok = known[s.id]; !ok {
			unread = append(unread, i)
		}
	}
	if len(unread) == 0 || len(terms) == 0 {
		return nil
	}
	err := errors.Join(divide(len(unread), func(s *scratch, share iter.Seq[int]) error {
		fields := r.vocabulary()
		for i := range share {
			q.present[unread[i]] = r.read(s, unread[i], fields, terms, q.worths, &scale)
		}
		return fields.err()
	})...)
	if err != nil {
		return err
	}
	found := make(wordLists, len(r.segments))
	for i, s := range r.segments {
		found[s.id] = q.present[i]
	}
	r.common.put(key, found, leastRemembered+rememberedPerEntity*len(r.rows))
	return nil
}

// read decodes the postings of a word's terms in one segment.
func (r *ranking) read(s *scratch, segment int, fields vocabulary, terms []string, worths []float32, scale *scaling) *presence {
	var list []occurrence
	briefs := r.segments[segment].briefs
	for t, term := range terms {
		for _, f := range fields {
			s.postings = f.Postings(s.postings[:0], segment, term)
			more := make([]occurrence, len(s.postings))
			for i, p := range s.postings {
				frequency := worths[t] * scale.frequency(p.Value, &briefs[p.Number].lengths)
				more[i] = occurrence{p.Number, frequency, uint16(p.Value), uint16(t)}
			}
			list = union(list, more, worths)
		}
	}
	for i, o := range list {
		list[i].gain = worths[o.term] * o.gain / (scale.saturation + o.gain)
	}
	return newPresence(list, worths, len(briefs))
}

// union merges the occurrences of two terms, whose gains are still frequencies.
func union(a, b []occurrence, worths []float32) []occurrence {
	if len(a) == 0 {
		return b
	} else if len(b) == 0 {
		return a
	}
	both := make([]occurrence, 0, len(a)+len(b))
	for _, o := range b {
		for len(a) > 0 && a[0].number < o.number {
			both, a = append(both, a[0]), a[1:]
		}
		if len(a) > 0 && a[0].number == o.number {
			if o.gain, o.zones = a[0].gain+o.gain, a[0].zones|o.zones; worths[a[0].term] > worths[o.term] {
				o.term = a[0].term
			}
			a = a[1:]
		}
		both = append(both, o)
	}
	return append(both, a...)
}

type wordKey struct {
	terms string
	parts bool
	scaling
}

// wordLists holds a word's occurrences by the ID of their segment.
type wordLists map[uint64]*presence

func (w wordLists) size() (occurrences, bytes int) {
	for _, p := range w {
		if p != nil {
			occurrences, bytes = occurrences+len(p.list), bytes+p.bytes()
		}
	}
	return occurrences, bytes
}

// commonWords remembers the occurrences of the words that a catalogue uses
// everywhere, whose decoding would be most of the work of a search. Segments
// never change, so a write leaves nearly all of it good.
type commonWords struct {
	mu    sync.Mutex
	words *simplelru.LRU[wordKey, wordLists]
	size  int // in bytes
}

func newCommonWords() *commonWords {
	c := &commonWords{}
	c.words, _ = simplelru.NewLRU(math.MaxInt, func(_ wordKey, w wordLists) { // fails only for a size under 1
		_, bytes := w.size()
		c.size -= bytes
	})
	return c
}

func (c *commonWords) get(key wordKey) wordLists {
	c.mu.Lock()
	defer c.mu.Unlock()
	lists, _ := c.words.Get(key)
	return lists
}

func (c *commonWords) put(key wordKey, lists wordLists, room int) {
	occurrences, size := lists.size()
	if occurrences < commonWord {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.words.Remove(key)
	c.words.Add(key, lists)
	for c.size += size; c.size > room; {
		c.words.RemoveOldest()
	}
}
