package ladder

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/md"
)

const (
	lineWidth = 300 // the bytes shown of a line among many
	headLines = 20
	tailLines = 30
	samples   = 10
	// overhead is the room for a line's number and the mark of a gap.
	overhead = 10
	// footnote is the room for the count of troubles that were left out.
	footnote = 70
)

// piece is a line, or a part of a long one.
type piece struct {
	line      int
	continues bool
}

// sample shows the troubles among lines, the first and the last, and some in
// between, in about room bytes.
func sample(lines []string, room int) string {
	texts, pieces := split(lines, min(lineWidth, max(20, room/6)))
	shown := map[int]bool{}
	room -= footnote
	take := func(i int, share *int) bool {
		if cost := len(texts[i]) + overhead; !shown[i] {
			if cost > min(room, *share) {
				return false
			}
			shown[i], room, *share = true, room-cost, *share-cost
		}
		return true
	}
	last, share := len(texts)-1, room
	take(0, &share)
	take(last, &share)

	// takeTrace works inwards from both ends, where a trace too long to fit has its cause.
	traced := map[string]bool{}
	takeTrace := func(start, end int) {
		if whole := strings.Join(texts[start+1:end+1], "\n"); !traced[whole] {
			traced[whole] = true
			for from, to := start+1, end; from <= to && take(to, &share) && take(from, &share); {
				from, to = from+1, to-1
			}
		}
	}
	rare, routine := findRare(texts)
	takeRare := func(share int) {
		for len(rare) > 0 && take(rare[0], &share) {
			rare = rare[1:]
		}
	}

	troubles, missed := findTroubles(texts), 0
	share = room * 3 / 4
	for n, t := range troubles {
		if t.variant && (n == 0 || !troubles[n-1].variant) {
			takeRare(room / 2) // before the same errors again
		}
		if t.weight == mentioned || t.variant {
			share = min(share, room-footnote-lineWidth*4) // these must not crowd out the ends
		}
		if take(t.index, &share) {
			// The rest of a line that was split may hold the cause.
			if t.index < last && pieces[t.index+1].continues && !t.variant {
				take(t.index+1, &share)
			}
			if t.weight == failure && (!t.variant || strings.Contains(texts[t.index], "Traceback")) {
				takeTrace(t.index, traceAfter(texts, pieces, t.index))
			}
		} else if t.weight > mentioned {
			missed++
		}
	}
	takeRare(room * 2 / 3)
	head, tail := headLines, tailLines
	if routine {
		head, tail = headLines/4, tailLines/4
	}
	share = room * 2 / 5
	for i := 0; i < min(last, head) && take(i, &share); {
		i++
	}
	share = room * 2 / 3
	for i := last; i > max(0, last-tail) && take(i, &share); {
		i--
	}
	share = room
	for n := 1; n <= samples; n++ {
		take(n*last/(samples+1), &share)
	}

	var b strings.Builder
	previous := -1
	for _, i := range slices.Sorted(maps.Keys(shown)) {
		switch joined := i == previous+1; {
		case joined && pieces[i].continues:
		case joined:
			fmt.Fprintf(&b, "\n%d: ", pieces[i].line)
		case pieces[i].continues:
			fmt.Fprintf(&b, "\n…\n%d: …", pieces[i].line)
		default:
			fmt.Fprintf(&b, "\n…\n%d: ", pieces[i].line)
		}
		b.WriteString(texts[i])
		previous = i
	}
	if missed > 0 {
		fmt.Fprintf(&b, "\n[At least %s with an error or warning did not fit.]", md.Count(missed, "more line"))
	}
	return strings.TrimPrefix(b.String(), "\n")
}

// split cuts long lines into pieces, between words where it can, so that a text
// on one line has a head, a tail and troubles like any other.
func split(lines []string, width int) (texts []string, pieces []piece) {
	for i, line := range lines {
		for continues := false; !continues || line != ""; continues = true {
			part := strings.TrimSuffix(Excerpt(line, 0, width), "…")
			if len(line) <= width || part == "" {
				part = line[:min(width, len(line))]
			} else if gap := strings.LastIndexAny(part, " ,;"); gap > width/2 {
				part = part[:gap+1]
			}
			texts, pieces, line = append(texts, part), append(pieces, piece{i + 1, continues}), line[len(part):]
		}
	}
	return texts, pieces
}
