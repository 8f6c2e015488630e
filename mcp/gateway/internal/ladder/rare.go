package ladder

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const (
	// fewValues is the most that a field of a log's lines takes while a rare one is worth showing, as a status does.
	fewValues = 8
	// maxPatterns bounds the kinds of line that are counted. With more, none is routine.
	maxPatterns = 5000
)

// pattern is the lines that differ only in their numbers.
type pattern struct {
	first, count int
	fields       []map[string]*pattern // by each number's place and value; nil where it takes many
}

// findRare returns the first of each rare kind of line, the rarest first, and whether most lines are routine.
// A line is rare by its words, or by a number that hardly ever varies.
func findRare(texts []string) (rare []int, routine bool) {
	patterns := map[string]*pattern{}
	var key []byte
	var numbers []string
	for i, text := range texts {
		key, numbers = key[:0], numbers[:0]
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != ':' && r != '-' && r != '.'
		}) {
			if strings.ContainsAny(word, "0123456789") || len(word) >= 8 && strings.Trim(word, "abcdef-") == "" {
				numbers, word = append(numbers, word), "#"
			}
			key = append(append(key, word...), ' ')
		}
		p := patterns[string(key)]
		if p == nil && len(patterns) == maxPatterns {
			return nil, false
		} else if p == nil {
			p = &pattern{first: i, fields: make([]map[string]*pattern, len(numbers))}
			for n := range p.fields {
				p.fields[n] = map[string]*pattern{}
			}
			patterns[string(key)] = p
		}
		p.add(i, numbers)
	}
	var found []*pattern
	common := 0
	for _, p := range patterns {
		if p.count*100 <= len(texts) {
			found = append(found, p)
			continue
		}
		common += p.count
		for _, field := range p.fields {
			for _, value := range field {
				if value.count*50 <= p.count {
					found = append(found, value)
				}
			}
		}
	}
	if common*2 < len(texts) {
		return nil, false
	}
	slices.SortFunc(found, func(a, b *pattern) int { return cmp.Or(a.count-b.count, a.first-b.first) })
	for _, p := range found {
		rare = append(rare, p.first)
	}
	return rare, true
}

func (p *pattern) add(line int, numbers []string) {
	p.count++
	for n, field := range p.fields {
		switch value := field[numbers[n]]; {
		case value != nil:
			value.count++
		case len(field) == fewValues:
			p.fields[n] = nil
		case field != nil:
			field[numbers[n]] = &pattern{first: line, count: 1}
		}
	}
}

// traceAfter returns the last line of the stack trace that starts at a line, which is that line if there is none.
func traceAfter(texts []string, pieces []piece, start int) int {
	end := start
	for i := start + 1; i < len(texts); i++ {
		switch text, indented := texts[i], strings.IndexAny(texts[i], " \t") == 0; {
		case indented || pieces[i].continues && end > start || strings.HasPrefix(text, "Caused by"):
		case strings.Contains(texts[start], "Traceback") && end > start: // Python names the error after the frames
			return i
		case strings.HasPrefix(texts[start], "panic") && (text == "" && i == start+1 || strings.HasPrefix(text, "goroutine ") || i+1 < len(texts) && strings.HasPrefix(texts[i+1], "\t")):
		default:
			return end
		}
		end = i
	}
	return end
}
