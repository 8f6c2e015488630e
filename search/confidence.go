package search

import (
	"math"
	"slices"
)

// The scale of confidence in a cosine. At the edge of chance it is the default
// threshold, and it rises by 1 over this much cosine.
const cosineSpan = 0.45

// chance returns the greatest cosine that a query about something else is
// likely to reach. That is higher among more entities, and much higher for a
// query whose words the graph never uses: the encoder then goes by spelling.
func (r *ranking) chance() float64 {
	known := 0
	for _, q := range r.query {
		if q.known {
			known++
		}
	}
	foreign := 1 / float64(1+known*known)
	crowd := clamp(math.Log10(float64(r.wholes.entities+1)/200) / 1.5)
	return r.w.chance + r.w.foreign*foreign + r.w.crowd*crowd*(1-foreign/2)
}

func cosineEvidence(cosine, chance float64) float64 {
	return clamp(DefaultMinConfidence + (cosine-chance)/cosineSpan)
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
