package search

// weights are the numbers that ranking depends on. One set serves every kind
// of graph; TestTuning cross-validates changes to it.
type weights struct {
	// BM25F.
	zone       [zones]float64
	saturation float64 // k1
	length     float64 // b
	// What a word counts for in another form, as a prefix, or respelled, and
	// if it only says what the asker wants done.
	form, prefix, typo, asking float64

	// The shares of the name and the description in an entity's cosine, and
	// what the cosine of one of its passages counts for.
	nameCos, descriptionCos, passage float64

	// What is added to the cosine.
	keywords  float64 // BM25F
	coverage  float64 // the share of the query's words that the entity has
	nameShare float64 // the share of the entity's name that the query has
	used      float64 // having many dependants
	subject   float64 // likeness to the other good hits
	home      float64 // the gap to the best hit of its server or schema

	// What is added for likeness to the queries that led to an entity before: to
	// their mean, to the nearest of them, and to the words of one, with vectors and without.
	taughtMean, taughtNearest, taughtWords, taughtWordsAlone ramp

	// Spreading.
	spread float64 // the share of a score that comes from the best neighbour
	alone  float64 // the least that is assumed of it, as a share of the entity's own score
	bridge float64 // joining two entities that have different words of the query

	// The cosine that chance reaches, and what it rises by for a query whose
	// words are foreign to the graph, and in a large graph.
	chance, foreign, crowd float64
	// enough is how many rare words' worth of a long query is full evidence.
	enough float64
}

var tuned = weights{
	zone:       [zones]float64{zoneName: 3, zoneDescription: 1, zoneAddress: 0.5, zoneParts: 1, zoneDetail: 0.3, zoneDocuments: 0.4, zoneCode: 0.4},
	saturation: 1.2, length: 0.6,
	form: 0.9, prefix: 0.6, typo: 0.7, asking: 0.5,
	nameCos: 0.35, descriptionCos: 0.45, passage: 0.85,
	keywords: 0.02, coverage: 0.12, nameShare: 0.03, used: 0.01, subject: 0.3, home: 0.3,
	taughtMean: ramp{0.3, 0.5}, taughtNearest: ramp{0.5, 0.4}, taughtWords: ramp{0.3, 0.2}, taughtWordsAlone: ramp{0.15, 0.5},
	spread: 0.3, alone: 0.7, bridge: 0.2,
	chance: 0.21, foreign: 0.17, crowd: 0.1, enough: 2,
}
