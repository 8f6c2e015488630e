package search

// weights are the numbers that ranking depends on. One set serves every kind
// of graph; TestTune fits them and reports how they do on held-out queries.
type weights struct {
	// BM25F.
	zone       [zones]float64
	saturation float64 // k1
	length     float64 // b
	// What a word counts for in another form, as a prefix, or respelled, and
	// if it only says what the asker wants done.
	form, prefix, typo, asking float64

	// The shares of a hybrid score, beside the cosine.
	keywords  float64 // BM25F over the best BM25F
	coverage  float64 // the share of the query's words that the entity has
	nameShare float64 // the share of the entity's name that the query has
	nameCos   float64 // how much of the cosine is that of the name alone
	passage   float64 // what a passage's cosine counts for
	used      float64 // having many dependants

	// Spreading: the share of a score that comes from the best neighbour, what
	// is assumed of one without neighbours, and the reward for a neighbour that
	// has the words which the entity lacks.
	spread, alone, complement float64

	// Confidence: the cosines that are no evidence and full evidence, and how
	// many rare words' worth of a long query an entity can be expected to have.
	unrelated, related, enough float64
}

var tuned = weights{
	zone:       [zones]float64{zoneName: 3, zoneDescription: 1, zoneAddress: 0.5, zoneParts: 1, zoneDetail: 0.3, zoneDocuments: 0.4},
	saturation: 1.2, length: 0.6,
	form: 0.9, prefix: 0.6, typo: 0.7, asking: 0.5,
	keywords: 0.15, coverage: 0.1, nameShare: 0.03, nameCos: 0.2, passage: 0.85, used: 0.01,
	spread: 0.3, alone: 0.7, complement: 0.1,
	unrelated: 0.15, related: 0.65, enough: 3,
}
