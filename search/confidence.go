package search

import (
	"math"
	"slices"
)

// The scale of confidence in a cosine. At the edge of chance it is the default
// threshold, and it rises by 1 over this much cosine.
const cosineSpan = 0.45

// unknownWeight scales a word that no entity has, which is a sign that the
// query is about something else.
const unknownWeight = 1.25

// weighQuery works out how much of the query an entity needs for full
// evidence. Of a long question that is a few words' worth: fewer, the more of
// its words the graph knows. rarest is the weight of a word that one entity has.
func (r *ranking) weighQuery(rarest float64) {
	var whole, unknown float64
	for _, q := range r.query {
		r.queryWeight += q.weight
		if q.known {
			r.known++
		}
		if len(q.terms) == 0 {
			unknown += q.weight * unknownWeight
		} else {
			whole += q.weight
		}
	}
	if whole += unknown; whole > 0 {
		share := unknown / whole
		r.enough = min(whole, rarest*(r.w.enough+3*share*share*share))
	}
	if r.known == 0 && unknown > 0 {
		r.enough *= 1.5 // all that matched was guessed at
	}
}

// keywordEvidence says, from 0 to 1, how much of the query an entity has.
func (r *ranking) keywordEvidence(s sum) float64 {
	if r.enough == 0 {
		return 0
	}
	return clamp(float64(s.evidence) / r.enough)
}

// chance returns the greatest cosine that a query about something else is
// likely to reach. That is higher among more entities, and much higher for a
// query whose words the graph never uses: the encoder then goes by spelling.
func (r *ranking) chance() float64 {
	foreign := 1 / float64(1+r.known*r.known)
	crowd := clamp(math.Log10(float64(r.wholes.entities+1)/200) / 1.5)
	return r.w.chance + r.w.foreign*foreign + r.w.crowd*crowd*(1-foreign/2)
}

func cosineEvidence(cosine, chance float64) float64 {
	return clamp(defaultMinConfidence + (cosine-chance)/cosineSpan)
}

// either joins two kinds of evidence, of which one can be enough. Having a
// few of the words says little once the meaning has been compared.
func either(cosine, keywords float64) float64 { return 1 - (1-cosine)*(1-keywords*keywords) }

// dropWeak removes the candidates whose confidence is under the threshold.
//
// First those that score nearly as well as the best share in its confidence,
// because a question often needs several entities, none of which answers it all.
func (r *ranking) dropWeak() {
	var confidence, score float64
	for _, c := range r.candidates {
		confidence, score = max(confidence, c.confidence), max(score, c.score)
	}
	r.candidates = slices.DeleteFunc(r.candidates, func(c *candidate) bool {
		if c.tier.exact() {
			return false
		}
		if c.score > 0 {
			part := c.score / score
			c.confidence = max(c.confidence, min(confidence*math.Sqrt(part), part*part))
		}
		return c.confidence < *r.MinConfidence || c.score <= 0 && c.tier == tierNone
	})
}
