package search

import (
	"math"
	"strings"

	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/search/internal/postings"
)

// draft turns entries into a batch of documents.
type draft struct {
	postings.Batch
	// A catalogue says the same words over and over, so each run of letters is split once.
	runs  map[string]span
	terms []runTerm
}

// span is a part of a draft's terms.
type span struct{ from, to int32 }

type runTerm struct {
	postings.Term
	stop bool
}

func newDraft() *draft { return &draft{runs: map[string]span{}} }

func (d *draft) put(e *entry, content uint64) {
	r := row{content: content}
	for zone, texts := range e.text {
		length := 0
		for _, text := range texts {
			length += d.add(zone, text)
		}
		r.lengths[zone] = uint16(min(length, math.MaxUint16))
	}
	if e.class.part {
		d.EndField(fieldParts)
	} else {
		d.EndField(fieldWholes)
	}
	if name := keywords.Squashed(e.Name); name != "" && len(name) <= maxName {
		*d.Value(d.Term(name)) = 1
		d.EndField(fieldNames)
	}
	r.lengths[zoneName] = 0
	for w := range keywords.Split(keywords.Clip(e.Name, maxEmbedded)) {
		if !keywords.Stop(w.Text) {
			r.lengths[zoneName]++
		}
	}
	for _, text := range e.embedded() {
		r.keys = append(r.keys, hash(text))
	}
	d.Put(e.URN, r.encode(e.class))
}

// add counts the terms of a text in a zone, and returns their number.
func (d *draft) add(zone int, text string) (length int) {
	shift := zone * countBits
	for run := range keywords.Runs(text) {
		for _, t := range d.termsOf(run) {
			if t.stop && zone != zoneName {
				continue
			}
			length++
			if counts := d.Value(t.Term); *counts>>shift&maxCount < maxCount {
				*counts += 1 << shift
			}
		}
	}
	return length
}

func (d *draft) termsOf(run string) []runTerm {
	s, ok := d.runs[run]
	if !ok {
		s.from = int32(len(d.terms))
		for term := range keywords.Terms(run) {
			d.terms = append(d.terms, runTerm{d.Term(term), keywords.Stop(term)})
		}
		s.to = int32(len(d.terms))
		d.runs[strings.Clone(run)] = s
	}
	return d.terms[s.from:s.to]
}
