package scrub

import (
	"hash/maphash"
	"sync"
)

// seen has the hashes of long texts that were found to hold no secret. A project that is
// read again after an edit repeats nearly all of its texts, and hashing is far quicker than searching.
type seen struct {
	mu     sync.Mutex
	seed   maphash.Seed
	hashes map[uint64]struct{}
}

var cleanText, cleanJSON seen

// skipping returns a function that gives what clean does.
func (s *seen) skipping(clean func(string) string) func(string) string {
	const shortest, most = 64, 200_000
	return func(text string) string {
		if len(text) < shortest {
			return clean(text)
		}
		s.mu.Lock()
		if s.hashes == nil {
			s.seed, s.hashes = maphash.MakeSeed(), map[uint64]struct{}{}
		} else if len(s.hashes) >= most {
			clear(s.hashes)
		}
		hash := maphash.String(s.seed, text)
		_, known := s.hashes[hash]
		s.mu.Unlock()
		if known {
			return text
		}
		cleaned := clean(text)
		if cleaned == text {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.hashes[hash] = struct{}{}
		}
		return cleaned
	}
}
