// Package assemble fits an answer into a token budget. A caller lists what it
// could say, the most valuable first, on a [Page]; [Tokenizer.Pack] renders
// what fits and counts what does not. Every answer goes through it, so the
// budget is kept in one place, on the very text that is sent.
//
// Other programs may pack pages of their own. The budget is promised, and the
// wording of the foot is not.
package assemble

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

const (
	// maxPiece bounds a run that is counted exactly, since tiktoken takes time
	// quadratic in its length. A longer one counts a token a byte, which is never too few.
	maxPiece = 1024
	// maxCached bounds the memory of the cache of counts.
	maxCached = 100_000
)

var useOfflineVocabularies = sync.OnceFunc(func() { tiktoken.SetBpeLoader(loader.NewOfflineLoader()) })

// Tokenizer counts tokens as tiktoken does. It is safe for concurrent use.
type Tokenizer struct {
	encoding func() *tiktoken.Tiktoken

	mu     sync.RWMutex
	counts map[string]int
}

// NewTokenizer returns a tokenizer for cl100k_base, which is the default, or
// o200k_base. Its vocabulary is loaded on first use.
func NewTokenizer(name string) (*Tokenizer, error) {
	name = cmp.Or(name, tiktoken.MODEL_CL100K_BASE)
	if name != tiktoken.MODEL_CL100K_BASE && name != tiktoken.MODEL_O200K_BASE {
		return nil, fmt.Errorf("unknown tokenizer %q: use cl100k_base or o200k_base", name)
	}
	return &Tokenizer{counts: map[string]int{}, encoding: sync.OnceValue(func() *tiktoken.Tiktoken {
		useOfflineVocabularies()
		encoding, err := tiktoken.GetEncoding(name)
		if err != nil {
			panic("assemble: the embedded vocabulary does not load: " + err.Error())
		}
		return encoding
	})}, nil
}

// Count returns the number of tokens in text. It is exact, except that a run of
// over 1,024 bytes with no break between words is over-counted.
func (t *Tokenizer) Count(text string) int {
	total, start := 0, 0
	var unknown []string
	count := func(piece string) {
		if len(piece) <= 1 || len(piece) > maxPiece {
			total += len(piece)
		} else if n, ok := t.counts[piece]; ok {
			total += n
		} else {
			unknown = append(unknown, piece)
		}
	}
	splits, previous := asciiSplits(), rune(0)
	t.mu.RLock()
	for i, r := range text {
		if ascii := previous|r < utf8.RuneSelf; i > 0 && (ascii && splits[previous][r] || !ascii && alwaysSplit(previous, r)) {
			count(text[start:i])
			start = i
		}
		previous = r
	}
	count(text[start:])
	t.mu.RUnlock()
	for _, piece := range unknown {
		total += t.learn(piece)
	}
	return total
}

// asciiSplits is alwaysSplit as a table.
var asciiSplits = sync.OnceValue(func() *[utf8.RuneSelf][utf8.RuneSelf]bool {
	var splits [utf8.RuneSelf][utf8.RuneSelf]bool
	for before := range splits {
		for after := range splits[before] {
			splits[before][after] = alwaysSplit(rune(before), rune(after))
		}
	}
	return &splits
})

// alwaysSplit reports whether both vocabularies end a token between two
// characters whatever surrounds them, so that the two sides can be counted, and
// cached, apart.
func alwaysSplit(before, after rune) bool {
	switch {
	case after == ' ':
		return !unicode.IsSpace(before)
	case before == '\n':
		return !unicode.IsSpace(after) && after != '/'
	case unicode.IsLetter(after):
		return '0' <= before && before <= '9'
	default:
		return (unicode.IsLetter(before) || unicode.IsDigit(before)) && after != '\'' && (unicode.IsPunct(after) || unicode.IsSymbol(after))
	}
}

// learn counts a piece, which may have been learned earlier in the same text.
func (t *Tokenizer) learn(piece string) int {
	t.mu.RLock()
	n, ok := t.counts[piece]
	t.mu.RUnlock()
	if ok {
		return n
	}
	n = len(t.encoding().EncodeOrdinary(piece))
	if len(piece) <= 64 {
		t.mu.Lock()
		if len(t.counts) >= maxCached {
			clear(t.counts)
		}
		t.counts[strings.Clone(piece)] = n
		t.mu.Unlock()
	}
	return n
}
