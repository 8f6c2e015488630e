package search

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/search/internal/postings"
)

const (
	maxQuery       = 4000 // bytes of a query that are read
	maxWords       = 64   // distinct words of it that are searched for
	maxCompletions = 24
	maxRespellings = 3
	maxEnding      = 7  // bytes that a form of a word adds to its root
	maxCompleted   = 11 // bytes that a word adds to a prefix
	// shortQuery is the most words of a query that may be a name being typed.
	shortQuery = 6
)

// word is a word of the query, with the indexed terms that stand for it.
type word struct {
	text, stem string
	joined     []string           // with its neighbours: "high school" may be written "highschool"
	terms      map[string]float64 // what each counts for
	weight     float64            // its rarity, once the postings have been read
	guessed    bool               // no entity has it as it was typed
	begins     bool               // some have a longer word that starts with it
	known      bool               // some have, and it says what the query is about
	respelled  string
	worths     []float32   // of its terms, in their order
	present    []*presence // by segment
}

// queryWords returns the distinct words of a query that carry meaning.
func queryWords(text string) []*word {
	all := slices.Collect(keywords.Split(text))
	meaningful := slices.ContainsFunc(all, func(w keywords.Word) bool { return !keywords.Stop(w.Text) })
	var found []*word
	for i, w := range all {
		if len(found) == maxWords {
			break
		}
		stem := keywords.Stem(w.Text)
		if meaningful && keywords.Stop(w.Text) || slices.ContainsFunc(found, func(o *word) bool { return o.stem == stem }) {
			continue
		}
		next := &word{text: w.Text, stem: stem, terms: map[string]float64{}}
		if w.Whole != "" {
			next.joined = append(next.joined, w.Whole)
		}
		if i > 0 && !keywords.Stop(all[i-1].Text) {
			next.joined = append(next.joined, all[i-1].Text+w.Text)
		}
		if i+1 < len(all) && !keywords.Stop(all[i+1].Text) {
			next.joined = append(next.joined, w.Text+all[i+1].Text)
		}
		found = append(found, next)
	}
	return found
}

// vocabulary is the fields that a query reads.
type vocabulary []*postings.Field

// expand finds the terms for each word: its other forms and, where it has
// none, what it may be the start or a misspelling of.
func (v vocabulary) expand(query []*word, w *weights) {
	for i, q := range query {
		v.addForms(q, q.text, 1, w)
		for _, joined := range q.joined {
			v.addForms(q, joined, 1, w)
		}
		letters := utf8.RuneCountInString(q.text)
		if keywords.Asking(q.text) && len(query) > 1 || strings.ContainsFunc(q.text, unicode.IsDigit) {
			continue
		}
		q.guessed = len(q.terms) == 0
		typing := len(query) <= shortQuery && i == len(query)-1
		if len(q.text) >= 3 && (q.guessed || typing) || typing && q.guessed && letters == 2 {
			completions := v.prefixed(q.text, maxCompleted)
			if len(completions) > maxCompletions {
				completions = v.commonest(completions, maxCompletions)
			}
			for _, term := range slices.DeleteFunc(completions, func(term string) bool { return !v.has(term) }) {
				q.terms[term], q.begins = max(q.terms[term], w.prefix), true
			}
		}
		if q.guessed && letters >= 3 && (len(query) <= shortQuery || letters >= 6 && len(q.terms) == 0) {
			v.respell(q, letters, w)
		}
	}
}

func (v vocabulary) addForms(q *word, text string, worth float64, w *weights) {
	stem := keywords.Stem(text)
	forms := []string{text, text + "s"}
	if root := keywords.Root(stem); !strings.ContainsFunc(text, unicode.IsLetter) {
		forms = forms[:1]
	} else if len(stem) >= 3 {
		if forms = v.prefixed(root, maxEnding); !strings.HasPrefix(text, root) || len(text) > len(root)+maxEnding {
			forms = append(forms, text)
		}
	}
	for _, term := range forms {
		if term == text && v.has(term) {
			q.terms[term] = max(q.terms[term], worth)
		} else if keywords.Stem(term) == stem && v.has(term) {
			q.terms[term] = max(q.terms[term], worth*w.form)
		}
	}
}

func (v vocabulary) respell(q *word, letters int, w *weights) {
	near := func(edits uint8) []string {
		terms := v.list(func(f *postings.Field) []string { return f.Near(q.text, edits) })
		return v.commonest(slices.DeleteFunc(terms, func(term string) bool { return len(term) < 4 || keywords.Stop(term) }), maxRespellings)
	}
	terms := near(1)
	if len(terms) == 0 && len(q.terms) == 0 && letters >= 9 {
		terms = near(2)
	}
	if len(terms) > 0 && len(q.terms) == 0 {
		q.respelled = terms[0]
	}
	worth := w.typo
	if q.begins { // the start of a word is far more often typed than a slip is made
		worth *= w.prefix / 2
	}
	for _, term := range terms {
		v.addForms(q, term, worth, w)
	}
}

// commonest returns up to n of the terms that live entities have.
func (v vocabulary) commonest(terms []string, n int) []string {
	counts := map[string]int{}
	for _, term := range terms {
		if count := v.count(term); count > 0 {
			counts[term] = count
		}
	}
	terms = slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return terms[:min(n, len(terms))]
}

func (v vocabulary) prefixed(prefix string, more int) []string {
	return v.list(func(f *postings.Field) []string { return f.Prefixed(prefix, more) })
}

func (v vocabulary) list(terms func(*postings.Field) []string) (all []string) {
	for _, f := range v {
		all = append(all, terms(f)...)
	}
	return all
}

func (v vocabulary) has(term string) bool {
	return slices.ContainsFunc(v, func(f *postings.Field) bool { return f.Has(term) })
}

func (v vocabulary) err() (err error) {
	for _, f := range v {
		err = errors.Join(err, f.Err)
	}
	return err
}

func (v vocabulary) count(term string) (n int) {
	for _, f := range v {
		n += f.Count(term)
	}
	return n
}

// respelled returns the text with its misspelled words replaced, or "" if it has none.
func respelled(text string, query []*word) string {
	changed := false
	text = strings.ToLower(text)
	for _, q := range query {
		for at := 0; q.respelled != ""; {
			i := strings.Index(text[at:], q.text)
			if i < 0 {
				break
			}
			start, end := at+i, at+i+len(q.text)
			before, _ := utf8.DecodeLastRuneInString(text[:start])
			after, _ := utf8.DecodeRuneInString(text[end:])
			if at = end; !unicode.IsLetter(before) && !unicode.IsLetter(after) {
				text, at, changed = text[:start]+q.respelled+text[end:], start+len(q.respelled), true
			}
		}
	}
	if !changed {
		return ""
	}
	return text
}
